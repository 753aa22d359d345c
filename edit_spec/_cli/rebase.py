"""The `rebase` command: move examples to another revision, in their files."""

import argparse
import collections

from .._errors import EditSpecError, UsageError
from .._files.atomic import Transaction
from .._files.find import STDIO, InputFile, split_name
from .._files.read import example_files, open_input, read_entries
from .._files.rewrite import rewrite_records, rewritten, with_record
from .._git.clones import Clones
from .._rebase.move import rebase
from .._spec import ExampleSpec
from .._text.display import plural, quote
from .checkouts import add_checkouts, open_clones
from .repair import print_diff
from .terminal import Progress, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a .md, .json, .jsonl or .parquet file, or a folder",
    )
    add("--to", default="HEAD", metavar="REV", help="the new revision (default: the clone's HEAD)")
    add("--diff", action="store_true", help="print the changes as a diff, and change nothing")
    add_checkouts(parser)


def run(options: argparse.Namespace) -> int:
    if STDIO in options.paths:
        raise UsageError("standard input can't be changed: save it to a file first")
    counts: collections.Counter[str] = collections.Counter()
    with open_clones(options) as clones:
        for file in example_files(options.paths):
            try:
                counts += _move_file(file, clones, options)
            except EditSpecError as error:
                note(f"error: {error}")
                counts["files"] += 1
    parts = [f"{'would move' if options.diff else 'moved'} {plural(counts['moved'], 'example')}"]
    if counts["there"]:
        parts.append(f"{counts['there']:,} already there")
    if counts["stuck"]:
        parts.append(f"{counts['stuck']:,} could not move")
    note("; ".join(parts))
    return 1 if counts["stuck"] or counts["files"] else 0


def _move_file(
    file: InputFile, clones: Clones, options: argparse.Namespace
) -> collections.Counter[str]:
    if options.diff and split_name(file.path)[1] == "parquet":
        raise EditSpecError("Parquet has no lines for --diff to show", path=file.path)
    counts: collections.Counter[str] = collections.Counter()
    transaction, records = Transaction(replace=True), {}
    transaction.watch(file.path)
    for entry in Progress.of(read_entries([file]), "example"):
        name = ""
        try:
            spec = ExampleSpec._from_record(entry.record())
            name = f"{quote(spec.name)}: "
            record = rebase(spec, clones, options.to)._writable_record()
            moved = with_record(entry, record)
        except EditSpecError as error:
            line = error.line if error.path else entry.line  # Or else it counts a field's lines.
            note(f"error: {file.path}:{line}: {name}{error.message}")
            counts["stuck"] += 1
            continue
        counts["there" if moved is entry else "moved"] += 1
        if moved is not entry:
            records[entry.index] = record
    if records and options.diff:
        with open_input(file.path) as source:
            print_diff(file.path, source.read(), rewritten(file.path, records))
    elif records:
        with transaction:
            rewrite_records(file.path, records, transaction)
    return counts
