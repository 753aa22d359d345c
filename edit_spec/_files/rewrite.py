"""Change examples in their files, and leave every other byte as it is."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator, Mapping
from typing import IO

from .._errors import EditSpecError
from .._formats import json_text
from .._formats.markdown.update import update
from .._formats.record import Record
from .._lock import lock, try_to_lock
from .._text.digest import digest
from .atomic import Transaction
from .entries import BrokenEntry, Entry, MarkdownEntry
from .find import split_name
from .output import open_output
from .parquet import refuse_other_columns, write_parquet
from .read import entries_of, open_input
from .splice import splice


@contextlib.contextmanager
def locked(path: str, *, waits: bool = True) -> Iterator[None]:
    """Keep other processes of ours from changing a file. If one is at it, wait or else raise."""
    folder, name = os.path.split(os.path.realpath(path))
    # The file itself can't carry the lock, since writing replaces it.
    lock_path = os.path.join(folder, f".edit-spec-{digest(name)}.lock")
    while True:
        with open(lock_path, "ab") as stream:
            if waits:
                lock(stream)
            elif not try_to_lock(stream):
                message = "another run is writing this: wait for it, or choose another output"
                raise EditSpecError(message, path=path)
            if os.fstat(stream.fileno()).st_nlink:  # Or else the process before has removed it.
                try:
                    yield
                finally:
                    if sys.platform == "win32":  # It can't remove a file that is open.
                        stream.close()
                    with contextlib.suppress(OSError):
                        os.unlink(lock_path)
                return


def with_record(entry: Entry, record: Record) -> Entry:
    """Return the entry with another record, in which only the fields that differ are rewritten."""
    old, text = entry.record(), entry.text()
    if json_text.is_same(old, record):
        return entry
    if isinstance(entry, MarkdownEntry):
        if record["name"] == old["name"]:  # If only its file names it, it gets no title.
            record = record | {"name": entry.document.fields["name"]}
        return MarkdownEntry(entry.path, entry.line, entry.index, update(text, record).encode())

    data = _with_members(text, old, record).encode()
    for indented in (False, True):  # What we wrote keeps our layout and our order of keys.
        if entry.data.rstrip(b"\n") == (ours := json_text.dump(old, indented=indented)):
            data = json_text.dump(record, indented=indented) + entry.data[len(ours) :]
    new = type(entry)(entry.path, entry.line, entry.index, data)
    if not json_text.is_same(new.record(), record | {"name": record["name"] or new.default_name}):
        raise EditSpecError("its record has another layout than ours: convert the file first")
    return new


def _with_members(text: str, old: Record, new: Record) -> str:
    for key in old.keys() - new.keys():
        text = json_text.without_member(text, key)
    for key, value in new.items():
        if key not in old or not json_text.is_same(old[key], value):
            text = json_text.with_member(text, key, value)
    return text


def rewrite_records(
    path: str, records: Mapping[int | None, Record], transaction: Transaction
) -> None:
    """Give some of a file's entries, by index, new records. An unchanged file is not touched."""
    if changed := _changed_entries(path, records):
        with open_output(path, transaction) as target:
            _copy(path, changed, target)


def rewritten(path: str, records: Mapping[int | None, Record]) -> bytes:
    """Return what `rewrite_records` would write, before any compression."""
    _copy(path, _changed_entries(path, records), target := io.BytesIO())
    return target.getvalue()


def _changed_entries(path: str, records: Mapping[int | None, Record]) -> dict[int | None, bytes]:
    changed = {}
    for entry in entries_of(path):
        try:
            if isinstance(entry, BrokenEntry):
                raise entry.error
            new = with_record(entry, records[entry.index]) if entry.index in records else entry
            if new is not entry:
                changed[entry.index] = new.data
        except EditSpecError as error:
            error.message += ", so the file was left as it is: repair or remove it first"
            raise (error if error.path else entry.place(error)) from None
    return changed


def _copy(path: str, changed: Mapping[int | None, bytes], target: IO[bytes]) -> None:
    changes = ((entry.data, changed.get(entry.index, entry.data)) for entry in entries_of(path))
    with open_input(path) as source:
        if split_name(path)[1] == "parquet":
            refuse_other_columns(path, source)
            write_parquet((new for _, new in changes), target)
        else:
            splice(source, changes, target)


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
