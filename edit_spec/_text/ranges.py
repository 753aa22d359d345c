"""Grow ranges of rows around the cursor, within budgets of tokens, as Zed does."""

import bisect
import itertools
from collections.abc import Callable, Iterable
from typing import AnyStr, TypedDict

EDITABLE_TOKENS, CONTEXT_TOKENS = 350, 150  # Those of the Zeta formats.
EXCERPT_TOKENS = 8192
EVENTS_SHOWN = 6  # The most edits of the history that a Zeta prompt has.
RowSpan = tuple[int, int]  # The first row and the last.
_MOST_BYTES_FOR_A_TOKEN = 6  # A row of five bytes and its LF.
_EDITABLE_LIMITS = (150, 180, 350, 512)
_CONTEXT_LIMITS = {
    "editable_150_context_350": (150, 350),
    "editable_180_context_350": (180, 350),
    "editable_350_context_150": (350, 150),
    "editable_350_context_512": (350, 512),
    "editable_350_context_1024": (350, 1024),
    "context_4096": (350, 4096),
    "context_8192": (350, 8192),
}


class Range(TypedDict):
    start: int
    end: int


def estimated_tokens(size: int) -> int:
    """Return Zed's estimate of how many tokens `size` bytes are."""
    return size // 3


def _within_reach(data: AnyStr, lf: AnyStr, cursor: int, budget: int) -> tuple[int, int]:
    """Return the span of whole rows that `budget` tokens could reach from the cursor.

    Counting every row instead makes a prompt on pallets/click take 1.2 times as long.
    """
    reach = budget * _MOST_BYTES_FOR_A_TOKEN + 1
    above = data.rfind(lf, 0, cursor) + 1 - reach
    below = (data.find(lf, cursor) + 1 or len(data)) + reach
    end = data.find(lf, below)
    return data.rfind(lf, 0, max(above, 0)) + 1, len(data) if end < 0 else end


class Rows:
    """The rows of a text, each with its cost in tokens."""

    def __init__(
        self,
        data: bytes,
        cursor: int,
        syntax_ranges: Iterable[Range] = (),
        *,
        budget: int | None = None,
    ) -> None:
        """Measure the rows. With `budget`, measure only those that so many tokens can reach."""
        start, end = (
            (0, len(data)) if budget is None else _within_reach(data, b"\n", cursor, budget)
        )
        lengths = list(map(len, data[start:end].split(b"\n")))
        self._starts = list(itertools.accumulate([size + 1 for size in lengths], initial=start))
        self._costs = [length // 3 or 1 for length in lengths]
        self.cursor_row = self._row_of(cursor)
        self._nodes = [(self._row_of(n["start"]), self._row_of(n["end"])) for n in syntax_ranges]

    def range(self, span: RowSpan) -> Range:
        return {"start": self._starts[span[0]], "end": self._starts[span[1] + 1] - 1}

    def span(self, of: Range) -> RowSpan:
        return self._row_of(of["start"]), self._row_of(of["end"])

    def widened(self, span: RowSpan, above: int, below: int) -> RowSpan:
        return max(span[0] - above, 0), min(span[1] + below, len(self._costs) - 1)

    def all_ranges(self) -> dict[str, Range]:
        editable = {limit: self.editable(limit) for limit in _EDITABLE_LIMITS}
        spans = {f"editable_{limit}": span for limit, span in editable.items()}
        for name, (limit, further) in _CONTEXT_LIMITS.items():
            spans[name] = self.context(editable[limit], further)
        return {name: self.range(span) for name, span in spans.items()}

    def editable(self, limit: int) -> RowSpan:
        share = limit * 3 // 4
        even, left = self.grow_evenly(share)
        snapped, left = self._snap(even, left + limit - share)
        upwards_first = even[0] - snapped[0] <= snapped[1] - even[1]
        return self._grow_greedily(snapped, left, upwards_first)

    def context(self, editable: RowSpan, limit: int) -> RowSpan:
        snapped, left = self._snap(editable, limit)
        return self._grow_greedily(editable, left, True) if snapped == editable else snapped

    def grow_evenly(self, budget: int) -> tuple[RowSpan, int]:
        """Grow up and down in turn. Return the rows, and what is left of the budget."""
        costs, first = self._costs, self.cursor_row
        last, end = first, len(costs) - 1
        budget = max(budget - costs[first], 0)
        while first or last < end:
            if last < end:
                if costs[last + 1] > budget:
                    break
                last += 1
                budget -= costs[last]
            if first:
                if costs[first - 1] > budget:
                    break
                first -= 1
                budget -= costs[first]
        return (first, last), budget

    def _grow_greedily(self, span: RowSpan, budget: int, upwards_first: bool) -> RowSpan:
        costs, (first, last) = self._costs, span
        if sum(costs[:first]) + sum(costs[last + 1 :]) <= budget:
            return 0, len(costs) - 1
        upwards, misses, end = upwards_first, 0, len(costs) - 1
        while misses < 2:
            if upwards and first and costs[first - 1] <= budget:
                first -= 1
                budget, misses = budget - costs[first], 0
            elif not upwards and last < end and costs[last + 1] <= budget:
                last += 1
                budget, misses = budget - costs[last], 0
            else:
                misses += 1
            upwards = not upwards
        return first, last

    def _snap(self, span: RowSpan, budget: int) -> tuple[RowSpan, int]:
        first, last = span
        for top, bottom in self._nodes:
            cost = sum(self._costs[top:first]) + sum(self._costs[last + 1 : bottom + 1])
            if cost > budget:
                break
            first, last, budget = min(first, top), max(last, bottom), budget - cost
        return (first, last), budget

    def _row_of(self, offset: int) -> int:
        """Return the row of an offset, or the nearest measured row."""
        return bisect.bisect_right(self._starts, offset, 1, len(self._costs)) - 1


def ranges_around(text: str, cursor: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """Return the start and the stop of Zeta's editable range and of its context, as indexes."""
    rows, indexes = _rows_near(text, cursor, EDITABLE_TOKENS + CONTEXT_TOKENS)
    editable = rows.editable(EDITABLE_TOKENS)
    return indexes(editable), indexes(rows.context(editable, CONTEXT_TOKENS))


def excerpt_around(text: str, cursor: int) -> tuple[int, int]:
    """Return the start and the stop of the excerpt that loading takes, as indexes."""
    rows, indexes = _rows_near(text, cursor, EXCERPT_TOKENS)
    return indexes(rows.grow_evenly(EXCERPT_TOKENS)[0])


def _rows_near(
    text: str, cursor: int, budget: int
) -> tuple[Rows, Callable[[RowSpan], tuple[int, int]]]:
    """Return the rows that a budget can reach, and a function from some of them to indexes."""
    top, end = _within_reach(text, "\n", cursor, budget)
    data = text[top:end].encode()
    rows = Rows(data, len(text[top:cursor].encode()))

    def indexes(span: RowSpan) -> tuple[int, int]:
        found = rows.range(span)
        return top + len(data[: found["start"]].decode()), top + len(data[: found["end"]].decode())

    return rows, indexes
