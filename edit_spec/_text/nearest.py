"""Describe the nearest match for some lines that a text doesn't contain."""

import collections
from collections.abc import Sequence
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


def describe_nearest(
    wanted: list[str], lines: list[str], stated: int | None, excerpt: Sequence[str] = ()
) -> str:
    """Say where `wanted` nearly is. The part of `lines` that `excerpt` quotes is tried first."""
    start, votes = _vote(wanted, lines, stated or 0)
    if (top := _vote(excerpt, lines, stated or 0)[0]) is not None:
        top = max(top, 0)
        part = lines[top : top + len(excerpt)]
        near, near_votes = _vote(wanted, part, (stated or 0) - top)
        if near is None and votes <= 1:
            near, near_votes = _most_alike(wanted, part, None), 1
        if near is not None and 2 * near_votes >= votes:
            start = top + near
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


def _vote(wanted: Sequence[str], lines: list[str], stated: int) -> tuple[int | None, int]:
    """Return the row where `wanted` most likely starts, and how many of its lines match there."""
    rows = collections.defaultdict(list)
    for row, line in enumerate(lines):
        rows[line.strip(WHITESPACE)].append(row)
    votes: collections.Counter[int] = collections.Counter()
    for index, line in enumerate(wanted):
        trimmed = line.strip(WHITESPACE)
        if trimmed and len(rows[trimmed]) <= _MOST_VOTES_FROM_A_LINE:
            votes.update(row - index for row in rows[trimmed])
    start = max(votes, key=lambda start: (votes[start], -abs(start - stated)), default=None)
    return start, max(votes.values(), default=0)


def _most_alike(wanted: list[str], lines: list[str], stated: int | None) -> int | None:
    index = max(range(len(wanted)), key=lambda row: len(wanted[row]))
    first = max((stated or 0) - 1000, 0)
    nearby = [line[:100] for line in lines[first : first + 2000]]
    if (alike := most_alike(wanted[index][:100], nearby)) is not None:
        return first + nearby.index(alike) - index
    return stated if stated is not None and 0 <= stated < len(lines) else None
