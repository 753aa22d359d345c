"""Repair one file for `check --fix`, or print its repairs for `check --diff`."""

import argparse
import io
import os
import re
import sys
import tempfile
from collections.abc import Callable

from .._checks.fix import fix_file
from .._checks.run import FindRevision
from .._errors import EditSpecError, UsageError
from .._files.atomic import Transaction
from .._files.find import STDIO, split_name
from .._files.json_stream import READ_SIZE
from .._files.output import open_output
from .._files.read import Opener, open_input
from .._patch.headers import file_header
from .._patch.write import unified_hunks
from .._paths import relative_path
from .._text.display import printable
from .._text.private import masked
from .terminal import describe, escape_log_commands


def repair(
    path: str,
    rules: set[str],
    options: argparse.Namespace,
    on_unsaved: Callable[[str], None],
    *,
    only_examples: bool,
    find: FindRevision | None,
    stdin: Opener | None,
) -> tuple[int, Opener]:
    """Repair a file. Return the number of repairs, and a function that opens the result.

    What comes from `stdin` goes to standard output, whether it needed a repair or not.
    """
    opener, transaction = _reopener(path, stdin), Transaction(replace=True)
    if options.diff and split_name(path)[1] == "parquet":
        raise EditSpecError("Parquet has no lines for --diff to show: use --fix", path=path)
    is_filter = stdin is not None and not options.diff
    if not (options.diff or is_filter):
        if opener is not open_input:
            raise UsageError("--fix can't write to a pipe: use --diff, or give `-` as the path")
        transaction.watch(path)
    with tempfile.SpooledTemporaryFile(READ_SIZE) as copy:
        repaired = fix_file(
            path, opener, rules, copy, only_examples=only_examples, on_refusal=on_unsaved, find=find
        )
        copy.seek(0)
        if is_filter:
            with opener(path) as original:
                sys.stdout.buffer.write(data := (copy if repaired else original).read())
            return repaired, _reading(data)
        if repaired and options.diff:
            with opener(path) as original:
                print_diff(path, original.read(), data := copy.read(), options.format)
            return repaired, _reading(data)
        if repaired:
            try:
                with transaction, open_output(path, transaction) as stream:
                    stream.writelines(copy)
            except (OSError, EditSpecError) as error:
                on_unsaved(describe(error) if isinstance(error, OSError) else str(error))
                return 0, opener
    return repaired, opener


def _reopener(path: str, stdin: Opener | None) -> Opener:
    """Return a function that can open the input repeatedly. A pipe is read into memory."""
    if not stdin and os.path.isfile(path):
        return open_input
    with (stdin or open_input)(path) as stream:
        data = stream.read(READ_SIZE)
    if len(data) == READ_SIZE:
        raise EditSpecError("this is too large to repair from a pipe: save it first", path=path)
    return _reading(data)


def _reading(data: bytes) -> Opener:
    return lambda _: io.BytesIO(data)


def print_diff(path: str, old: bytes, new: bytes, format: str = "") -> None:
    if path != STDIO:  # git takes neither `./` nor a link.
        path = relative_path(os.path.realpath(path), os.curdir)
    texts = (data.decode(errors="surrogateescape") for data in (old, new))
    diff = file_header(path, path) + unified_hunks(*texts)
    if sys.stdout.isatty():
        diff = printable(masked(diff), "\t\n")
    elif format == "github":  # Its log obeys `::` too, after any space.
        diff = masked(diff)
        diff = re.sub(r"(?m)^(\s*):(?=:)", r"\1:\\", escape_log_commands(printable(diff, "\t\n")))
    sys.stdout.flush()
    sys.stdout.buffer.write(diff.encode(errors="surrogateescape"))
