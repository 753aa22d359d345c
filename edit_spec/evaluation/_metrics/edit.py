"""The difference between two texts, which every metric starts from."""

import functools
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from ..._errors import EditSpecError
from ..._limits import MAX_SCORED_CHANGE
from ..._text.align import Change, changes
from ..._text.offsets import split_lines


class ChangedLines(NamedTuple):
    """A run of changed lines. `rows` counts lines of the two texts, and `span` their characters."""

    removed: list[str]
    added: list[str]
    rows: Change
    span: Change


class Edit:
    """The change from one text to another. Only the lines that differ are ever looked at."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        self.trimmed = trimmed(old, new)
        self.span = whole_lines(old, new, self.trimmed)

    def refuse_if_large(self) -> None:
        if _changed(self.trimmed) > MAX_SCORED_CHANGE:
            texts = ((self.old[a:b], self.new[c:d]) for *_, (a, b, c, d) in self.runs)
            refuse_large(sum(_changed(trimmed(*pair)) for pair in texts))

    @functools.cached_property
    def runs(self) -> list[ChangedLines]:
        start, old_stop, _, new_stop = self.span
        old, new = split_lines(self.old[start:old_stop]), split_lines(self.new[start:new_stop])
        top = self.old.count("\n", 0, start)
        runs = []
        row, old_at, new_at = 0, start, start
        for old_row, old_end, new_row, new_end in changes(old, new):
            gap = _size(old[row:old_row])
            removed, added = old[old_row:old_end], new[new_row:new_end]
            old_at, new_at, row = old_at + gap, new_at + gap, old_end
            span = Change(old_at, old_at + _size(removed), new_at, new_at + _size(added))
            rows = Change(top + old_row, top + old_end, top + new_row, top + new_end)
            runs.append(ChangedLines(removed, added, rows, span))
            old_at, new_at = span.old_stop, span.new_stop
        return runs


def _changed(span: Change) -> int:
    return span.old_stop - span.old_start + span.new_stop - span.new_start


def _size(lines: list[str]) -> int:
    return sum(map(len, lines)) + len(lines)


def trimmed(old: str, new: str) -> Change:
    """Return the span from the first character that differs to the last."""
    # On a few lines this is ten times as fast as `common_ends`, which needs no extra.
    head = Prefix.similarity(old, new)
    tail = min(Postfix.similarity(old, new), len(old) - head, len(new) - head)
    return Change(head, len(old) - tail, head, len(new) - tail)


def whole_lines(old: str, new: str, span: Change) -> Change:
    start = old.rfind("\n", 0, span.old_start) + 1
    rest = (old.find("\n", span.old_stop) + 1 or len(old)) - span.old_stop
    return Change(start, span.old_stop + rest, start, span.new_stop + rest)


def refuse_large(size: int) -> None:
    if size > MAX_SCORED_CHANGE:
        limit = f"the limit for scoring is {MAX_SCORED_CHANGE:,}"
        raise EditSpecError(f"the edit removes and adds {size:,} characters, and {limit}")
