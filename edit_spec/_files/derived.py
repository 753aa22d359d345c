"""Tell examples from the files that were made from them, such as a run saved in their folder."""

import contextlib
import enum
import itertools
from collections.abc import Callable, Iterable, Iterator

from .._errors import EditSpecError
from .._formats.record import Record
from .entries import Entry

# A run's first records may all have failed, but hardly this many.
_MOST_INSPECTED = 50
EntriesOf = Callable[[str], Iterable[Entry]]


class Stage(enum.IntEnum):
    """How far a file's records have been taken."""

    WRITTEN = enum.auto()
    LOADED = enum.auto()
    PREDICTED = enum.auto()


def stage_of(entries: Iterable[Entry]) -> Stage:
    stage = Stage.WRITTEN
    for entry in itertools.islice(entries, _MOST_INSPECTED):
        # Most files have neither key, and this spares parsing them twice.
        if b'"predictions"' in entry.data or b'"cursor_excerpt"' in entry.data:
            for record in _records([entry]):
                if record.get("predictions"):
                    return Stage.PREDICTED
                inputs = record.get("prompt_inputs")
                if isinstance(inputs, dict) and inputs.get("cursor_excerpt") is not None:
                    stage = Stage.LOADED
    return stage


def copies_among(paths: list[str], entries_of: EntriesOf) -> set[str]:
    """Return the files that share an example's name with a file of an earlier stage."""
    stages = {path: stage_of(entries_of(path)) for path in paths} if len(paths) > 1 else {}
    copies: set[str] = set()
    earlier: set[str] = set()
    for stage in Stage if len(set(stages.values())) > 1 else ():
        names = {
            path: {record["name"] for record in _records(entries_of(path))}
            for path in paths
            if stages[path] is stage
        }
        copies.update(path for path, found in names.items() if not earlier.isdisjoint(found))
        earlier.update(*names.values())
    return copies


def _records(entries: Iterable[Entry]) -> Iterator[Record]:
    for entry in entries:
        with contextlib.suppress(EditSpecError):  # Whoever reads the file reports it.
            yield entry.record()
