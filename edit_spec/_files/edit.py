"""Edit examples as Python objects, and save each one where it came from."""

import collections
import contextlib
import json
import os
from collections.abc import Iterator

from .._errors import EditSpecError
from .._formats.record import Record
from .._spec import ExampleSpec
from .._text.display import quote
from .atomic import Transaction
from .find import STDIO, StrPath
from .identity import is_same_example
from .read import example_files, read_entries
from .rewrite import rewrite_records

_CHANGED_LIST = "edit_examples can't add or remove an example, so nothing was saved"


@contextlib.contextmanager
def edit_examples(*paths: StrPath) -> Iterator[list[ExampleSpec]]:
    """Give a `with` block a list of examples to change, and save the changes when it ends.

    Each changed example is saved where it came from, and the rest of its file stays as it is,
    prose included. All are saved or none, and none if the block raises. An item of the list may
    be replaced by a new version of itself, such as `fix_spec` returns.

    Args:
        paths: Files and folders of any format, as for `read_examples`.

    Raises:
        EditSpecError: An example is bad, one was added or removed, or a file changed meanwhile.
        OSError: A file can't be opened or written.
    """
    if STDIO in paths:
        raise EditSpecError("standard input can't be edited")
    with Transaction(replace=True) as transaction:
        files = {os.path.realpath(file.path): file for file in example_files(paths)}
        originals, origins = [], []
        for file in files.values():
            for number, entry in enumerate(read_entries([file])):
                if not number:
                    transaction.watch(file.path)
                record = entry.record()
                origins.append((file.path, entry.index, json.dumps(record)))
                originals.append(ExampleSpec._from_record(record))

        specs = originals.copy()
        yield specs

        changed: dict[str, dict[int | None, Record]] = collections.defaultdict(dict)
        arranged = _in_order_of(originals, specs)
        for spec, original, (path, index, old) in zip(arranged, originals, origins, strict=True):
            try:
                record = spec._writable_record()
            except EditSpecError as error:
                raise EditSpecError(f"{quote(original.name)}: {error.message}", path=path) from None
            if spec is not original and not is_same_example(json.loads(old), record):
                raise EditSpecError(_CHANGED_LIST)
            if json.dumps(record) != old:
                changed[path][index] = record
        for path, records in changed.items():
            rewrite_records(path, records, transaction)


def _in_order_of(originals: list[ExampleSpec], specs: list[ExampleSpec]) -> list[ExampleSpec]:
    """Undo any sorting of the list. Its new objects take the places of those that are gone."""
    present, known = set(map(id, specs)), set(map(id, originals))
    if not len(originals) == len(specs) == len(present):
        raise EditSpecError(_CHANGED_LIST)
    new = (spec for spec in specs if id(spec) not in known)
    return [spec if id(spec) in present else next(new) for spec in originals]
