"""Describe the nearest match for some lines that a text doesn't contain."""

import collections
from typing import NamedTuple

from .display import quote, quote_pair
from .fuzzy import most_alike
from .offsets import WHITESPACE

# A line that appears in more places than this says nothing about where the others belong.
_MOST_VOTES_FROM_A_LINE = 20


class Difference(NamedTuple):
    wanted: str
    found: str

    def describe(self, wanted_side: str, found_side: str) -> str:
        wanted, found = quote_pair(self.wanted, self.found)
        same_words = self.wanted.split() == self.found.split()
        note = " (only whitespace differs)" if same_words else ""
        return f"{wanted_side} has {wanted} where {found_side} has {found}{note}"


def describe_nearest(wanted: list[str], lines: list[str], stated: int | None) -> str:
    start = _vote(wanted, lines, stated or 0)
    if start is None:
        start = _most_alike(wanted, lines, stated)
    if start is None:
        return f"nothing in it is like {quote(next(filter(None, wanted), ''))}"
    place = f"the nearest place is line {max(start, 0) + 1}"
    for row, line in enumerate(wanted, start):
        if not 0 <= row < len(lines):
            edge = "before the first" if row < 0 else "after the last"
            return f"{place}, but {quote(line)} would come {edge} line"
        if line != lines[row]:
            return f"{place}, but {Difference(line, lines[row]).describe('it', f'line {row + 1}')}"
    return f"{place}, but the text has no final newline"


def _vote(wanted: list[str], lines: list[str], stated: int) -> int | None:
    """Return the row where `wanted` most likely starts, by a vote of its lines that match."""
    rows = collections.defaultdict(list)
    for row, line in enumerate(lines):
        rows[line.strip(WHITESPACE)].append(row)
    votes: collections.Counter[int] = collections.Counter()
    for index, line in enumerate(wanted):
        trimmed = line.strip(WHITESPACE)
        if trimmed and len(rows[trimmed]) <= _MOST_VOTES_FROM_A_LINE:
            votes.update(row - index for row in rows[trimmed])
    return max(votes, key=lambda start: (votes[start], -abs(start - stated)), default=None)


def _most_alike(wanted: list[str], lines: list[str], stated: int | None) -> int | None:
    index = max(range(len(wanted)), key=lambda row: len(wanted[row]))
    first = max((stated or 0) - 1000, 0)
    nearby = [line[:100] for line in lines[first : first + 2000]]
    if (alike := most_alike(wanted[index][:100], nearby)) is not None:
        return first + nearby.index(alike) - index
    return stated if stated is not None and 0 <= stated < len(lines) else None
