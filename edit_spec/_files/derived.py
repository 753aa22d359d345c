"""Tell examples from the files that were made from them, such as a run saved in their folder."""

import contextlib
import enum
from collections.abc import Callable, Iterable, Iterator

from .._errors import EditSpecError
from .._formats.record import Record
from .entries import Entry
from .identity import Identity, match

EntriesOf = Callable[[str], Iterable[Entry]]


class Contents(enum.IntEnum):
    """How far a file's records have been taken."""

    WRITTEN = enum.auto()
    LOADED = enum.auto()
    PREDICTED = enum.auto()


def contents_of(entries: Iterable[Entry]) -> Contents:
    contents = Contents.WRITTEN
    for entry in entries:
        # Most files have neither key, and this spares parsing them twice.
        if b'"predictions"' in entry.data or b'"cursor_excerpt"' in entry.data:
            for _, record in records_of([entry]):
                if record.get("predictions"):
                    return Contents.PREDICTED
                inputs = record.get("prompt_inputs")
                if isinstance(inputs, dict) and inputs.get("cursor_excerpt") is not None:
                    contents = Contents.LOADED
    return contents


def copies_among(paths: list[str], entries_of: EntriesOf) -> dict[str, frozenset[int | None]]:
    """Return, for each file of results, the indexes of its records that a plain file has too."""
    kinds = {path: contents_of(entries_of(path)) for path in paths} if len(paths) > 1 else {}
    plain = [path for path in kinds if kinds[path] is Contents.WRITTEN]
    if len(plain) == len(kinds):
        return {}
    examples = [Identity.of(record) for path in plain for _, record in records_of(entries_of(path))]
    copies = {}
    for path in kinds.keys() - plain if examples else ():
        found = {entry.index: Identity.of(record) for entry, record in records_of(entries_of(path))}
        indexes = list(found)
        copies[path] = frozenset(indexes[at] for at in match(examples, list(found.values())))
    return copies


def records_of(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Record]]:
    """Yield each entry that can be read, with its record."""
    for entry in entries:
        with contextlib.suppress(EditSpecError):  # Whoever reads the file reports it.
            yield entry, entry.record()
