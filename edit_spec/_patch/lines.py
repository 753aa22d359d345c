"""An immutable list of lines that can be edited and searched without reading all of it.

Lines are kept in pages. An edit rebuilds one page and shares the rest, and a search asks an index
which pages may contain the block. Ten times the hunks in ten times the text take 10 to 20 times as
long this way, against 60 to 140 times with one plain list.
"""

import bisect
import functools
import itertools
from collections.abc import Collection, Iterable, Iterator

_PAGE_SIZE = 512
_LONGEST_RUN = 16
# Building an index costs about as much as this many passes.
_PLAIN_SEARCHES = 16
_FEW_PAGES = 4


class _Index:
    """Maps each run of lines to the pages that it has been on, in any version of one text.

    It only grows, so all versions share it. It may name too many pages, but never too few. A
    *shape* is the number of lines in a run or, if negative, a number of characters at a line's end.
    """

    def __init__(self) -> None:
        self.page_ids = itertools.count()
        # A page, some lines in and around it, and the start and stop of the new ones among them.
        self.passages: list[tuple[int, list[str], int, int]] = []
        self.searches = 0
        self._tables: dict[int, tuple[int, dict[int, list[int]]]] = {}

    def pages_with(self, block: list[str]) -> Collection[int]:
        """Return the pages that may contain a block, trying longer runs if its lines are common."""
        size = 1
        while len(pages := self.rarest(block, size)) > _FEW_PAGES:
            if size >= min(len(block), _LONGEST_RUN):
                break
            size = min(2 * size, len(block))
        return pages

    def rarest(self, block: list[str], shape: int) -> Collection[int]:
        done, table = self._tables.get(shape, (0, {}))
        reach = max(shape - 1, 0)
        for page, lines, start, stop in self.passages[done:]:
            for key in set(_keys(lines[max(start - reach, 0) : stop + reach], shape)):
                if (pages := table.setdefault(key, []))[-1:] != [page]:
                    pages.append(page)
        self._tables[shape] = len(self.passages), table
        return min((table.get(key, []) for key in _keys(block, shape)), key=len)


def _keys(lines: list[str], shape: int) -> Iterable[int]:
    if shape < 0:
        return (hash(line[shape:]) for line in lines)
    return map(hash, zip(*(lines[start:] for start in range(shape)), strict=False))


class Lines:
    def __init__(self, pages: list[list[str]], places: dict[int, int], index: _Index) -> None:
        self._pages = pages
        self._places = places  # Each page's id and its place, in order.
        self._index = index
        self._starts = [0, *itertools.accumulate(map(len, pages))]

    @staticmethod
    def of(lines: list[str]) -> "Lines":
        if len(lines) <= 2 * _PAGE_SIZE:  # One page is never looked up in the index.
            return Lines([lines], {}, _Index())
        return Lines([], {}, _Index())._with_pages(0, 0, lines)

    def __len__(self) -> int:
        return self._starts[-1]

    @functools.cached_property
    def text(self) -> str:
        """The lines, joined by LF."""
        return "\n".join(["\n".join(page) for page in self._pages if page])

    def slice(self, start: int, stop: int) -> list[str]:
        if len(self._pages) == 1:
            return self._pages[0][max(start, 0) : stop]
        lines: list[str] = []
        for place in range(self._place_of(start), self._place_of(stop) + 1):
            first = self._starts[place]
            lines += self._pages[place][max(start - first, 0) : max(stop - first, 0)]
        return lines

    def has_at(self, block: list[str], row: int) -> bool:
        return row >= 0 and self.slice(row, row + len(block)) == block

    def find(self, block: list[str], most: int, *, loose: bool = False) -> list[int]:
        """Return up to `most` rows at which `block` starts.

        If `loose`, it may start inside a line.
        """
        wanted = "\n".join([*block, ""] if loose else ["", *block, ""])
        rows: list[int] = []
        for row, text in self._stretches(block, loose):
            text, counted, at = f"\n{text}\n", 1, int(loose)
            while len(rows) < most and (at := text.find(wanted, at)) >= 0:
                row += text.count("\n", counted, at + (not loose))
                rows.append(row)
                counted, at = at + (not loose), at + 1
            if len(rows) == most:
                break
        return rows

    def replace(self, start: int, stop: int, new: list[str]) -> "Lines":
        if len(self._pages) == 1:  # Most texts are short, and this is twice as fast.
            (page,) = self._pages
            return Lines.of(page[:start] + new + page[stop:])
        first, last = self._place_of(start), self._place_of(stop)
        base = self._starts[first]
        lines = self.slice(base, start) + new + self.slice(stop, self._starts[last + 1])
        if first != last or not 0 < len(lines) <= 2 * _PAGE_SIZE:
            if not lines and first:  # The seam needs a page to be indexed under.
                first, lines = first - 1, self._pages[first - 1]
            return self._with_pages(first, last + 1, lines)
        pages = self._pages.copy()
        pages[first] = lines
        edited = Lines(pages, self._places, self._index)
        edited._log(next(itertools.islice(self._places, first, None)), start, start + len(new))
        return edited

    def _place_of(self, row: int) -> int:
        return min(max(bisect.bisect_right(self._starts, row), 1), len(self._pages)) - 1

    def _with_pages(self, first: int, stop: int, lines: list[str]) -> "Lines":
        cut = [lines[at : at + _PAGE_SIZE] for at in range(0, len(lines) or 1, _PAGE_SIZE)]
        ids = list(self._places)
        ids[first:stop] = itertools.islice(self._index.page_ids, len(cut))
        pages = self._pages[:first] + cut + self._pages[stop:]
        edited = Lines(pages, {page: place for place, page in enumerate(ids)}, self._index)
        for place in range(first, first + len(cut)):
            edited._log(ids[place], *edited._starts[place : place + 2])
        return edited

    def _log(self, page: int, start: int, stop: int) -> None:
        first = max(start - _LONGEST_RUN, 0)
        lines = self.slice(first, stop + _LONGEST_RUN)
        self._index.passages.append((page, lines, start - first, stop - first))

    def _stretches(self, block: list[str], loose: bool) -> Iterator[tuple[int, str]]:
        """Yield the first row and the text of each part that may contain the block."""
        index = self._index
        index.searches += 1
        choices = []
        if index.searches > _PLAIN_SEARCHES and len(self._pages) > _FEW_PAGES:
            if whole_lines := block[loose:]:
                choices.append(index.pages_with(whole_lines))
            if loose and block[0]:
                ending = min(2 ** (len(block[0]).bit_length() - 1), _LONGEST_RUN)
                choices.append(index.rarest(block[:1], -ending))
        if not choices:
            yield from [(0, self.text)] if len(self) else []
            return
        spans: list[list[int]] = []
        rarest = min(choices, key=len)
        for place in sorted(map(self._places.__getitem__, self._places.keys() & rarest)):
            start, stop = (
                max(self._starts[place] - len(block), 0),
                self._starts[place + 1] + len(block),
            )
            if spans and start <= spans[-1][1]:
                spans[-1][1] = stop
            else:
                spans.append([start, stop])
        yield from ((start, "\n".join(self.slice(start, stop))) for start, stop in spans)
