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

    def keeps(self, name: str, url: str, tags: Iterable[str]) -> bool:
        is_tagged = not self.tags or any(tag in self.tags for tag in tags)
        return is_tagged and self.name in name and self.repo in url


def select(
    entries: Iterable[Entry],
    filters: Filters,
    use: Callable[[Entry, Record], _Result],
    fail: Callable[[Entry, EditSpecError], _Result | None],
) -> Iterator[_Result]:
    """Yield the result of `use` for each chosen record.

    For a bad record, `fail` may raise, return a replacement, or return None to skip it.
    """

    def results() -> Iterator[_Result]:
        for entry in itertools.islice(entries, filters.offset, None):
            try:
                record = entry.record()
                if not filters.keeps(
                    record["name"], record["repository_url"], record.get("tags", ())
                ):
                    continue
                result: _Result | None = use(entry, record)
            except EditSpecError as error:
                result = fail(entry, error if error.path else entry.place(error))
            if result is not None:
                yield result

    return itertools.islice(results(), filters.limit)
