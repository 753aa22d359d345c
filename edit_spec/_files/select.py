"""Choose among records, as `convert`'s filters do."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from .._errors import EditSpecError
from .._formats.record import Record
from .entries import Entry

_Result = TypeVar("_Result")


class Filters(NamedTuple):
    """The filters that choose records, in the order in which they apply."""

    offset: int = 0
    name: str = ""
    repo: str = ""
    tags: tuple[str, ...] = ()  # Any one will do.
    limit: int | None = None


def select(
    entries: Iterable[Entry],
    filters: Filters,
    use: Callable[[Entry, Record], _Result],
    fail: Callable[[Entry, EditSpecError], _Result | None],
) -> Iterator[_Result]:
    """Yield the result of `use` for each chosen record.

    For a bad record, `fail` may raise, return a replacement, or return None to skip it.
    """
    offset, name, repo, tags, limit = filters

    def results() -> Iterator[_Result]:
        for entry in itertools.islice(entries, offset, None):
            try:
                record = entry.record()
                if name not in record["name"] or repo not in record["repository_url"]:
                    continue
                if tags and not any(tag in tags for tag in record.get("tags", ())):
                    continue
                result: _Result | None = use(entry, record)
            except EditSpecError as error:
                result = fail(entry, error if error.path else entry.place(error))
            if result is not None:
                yield result

    return itertools.islice(results(), limit)
