"""Change one example in its file, and leave every other byte as it is."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from .._errors import EditSpecError
from .._formats import json_text
from .._formats.markdown.document import Document
from .._formats.markdown.update import update
from .._lock import lock
from .._text.digest import digest
from .atomic import Transaction
from .entries import Entry, MarkdownEntry
from .read import entries_of, open_input
from .splice import splice
from .write import open_output


@contextlib.contextmanager
def locked(path: str) -> Iterator[None]:
    """Wait until no other process of ours is changing the file, and keep them out meanwhile."""
    folder, name = os.path.split(os.path.realpath(path))
    # The file itself can't carry the lock, since writing replaces it.
    lock_path = os.path.join(folder, f".edit-spec-{digest(name)}.lock")
    while True:
        with open(lock_path, "ab") as stream:
            lock(stream)
            if os.fstat(stream.fileno()).st_nlink:  # Or else the process before has removed it.
                try:
                    yield
                finally:
                    if sys.platform == "win32":  # It can't remove a file that is open.
                        stream.close()
                    with contextlib.suppress(OSError):
                        os.unlink(lock_path)
                return


def with_fields(entry: Entry, fields: Mapping[str, Any]) -> Entry:
    """Return the entry as it would be with other values for some of its record's keys."""
    text = entry.text()
    if isinstance(entry, MarkdownEntry):
        # The entry's own record may have a name that only its file gave it.
        text = update(text, Document(text).record() | dict(fields))
    else:
        for key, value in fields.items():
            text = json_text.with_member(text, key, value)
    new = type(entry)(entry.path, entry.line, entry.index, text.encode())
    if new.record() != entry.record() | dict(fields):
        raise EditSpecError("its record has another layout than ours: convert the file first")
    return new


def replace_entry(old: Entry, new: Entry) -> None:
    """Write an entry's new bytes to its file. Raise if the old ones are no longer there."""
    transaction = Transaction(replace=True)
    transaction.watch(old.path)

    def changes() -> Iterator[tuple[bytes, bytes]]:
        is_found = False
        for entry in entries_of(old.path):
            is_ours = (entry.index, entry.data) == (old.index, old.data)
            is_found |= is_ours
            yield entry.data, new.data if is_ours else entry.data
        if not is_found:
            raise EditSpecError("the example has changed since it was read", path=old.path)

    with transaction, open_output(old.path, transaction) as target, open_input(old.path) as source:
        splice(source, changes(), target)
