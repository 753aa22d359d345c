"""Kept rate: how much of what a prediction writes and deletes the expected edit keeps."""

import itertools
from typing import NamedTuple

from ..._text.align import Change, changes, common_ends, exact_pairs
from ..._text.offsets import utf8_length
from ..._text.tokens import tokens
from .edit import Edit

_MOST_APART = 512
# The exact match takes quadratic time.
# Past these sizes the lines are matched first, and then tokens.
_LONGEST_SPAN = 40_000
_MOST_CELLS = 12_000**2


class EditedTokens(NamedTuple):
    """The tokens that an edit adds, and for each that it deletes, its index and its bytes."""

    new: list[str]
    deleted: dict[int, int]

    @property
    def size(self) -> int:
        return utf8_length("".join(self.new)) + sum(self.deleted.values())


class Kept(NamedTuple):
    kept_rate: float
    recall_rate: float
    kept: int
    correctly_deleted: int
    discarded: int


def growth(edit: Edit) -> int:
    start, old_stop, _, new_stop = edit.span
    return abs(utf8_length(edit.new[start:new_stop]) - utf8_length(edit.old[start:old_stop]))


def are_comparable(expected: Edit, actual: Edit) -> bool:
    return abs(growth(expected) - growth(actual)) <= _MOST_APART


def edited_tokens(edit: Edit) -> EditedTokens:
    result = EditedTokens([], {})
    is_long = edit.span.old_stop - edit.span.old_start > _LONGEST_SPAN
    for span in [run.span for run in edit.runs] if is_long else [edit.span]:
        start, old_stop, new_start, new_stop = _with_line_ends(edit.old, span)
        old, new = tokens(edit.old[start:old_stop]), tokens(edit.new[new_start:new_stop])
        ends = common_ends(old, new)
        result.new.extend(map(new.__getitem__, _unmatched(new, old, *ends)))
        if gone := _unmatched(old, new, *ends):
            places = list(itertools.accumulate(map(len, old), initial=start))
            sizes = map(len if edit.old.isascii() else utf8_length, map(old.__getitem__, gone))
            result.deleted.update(zip(map(places.__getitem__, gone), sizes, strict=True))
    return result


def _with_line_ends(old: str, span: Change) -> Change:
    """Widen a span over neighbouring line ends, since a run of them is one token."""
    start, stop = span.old_start, span.old_stop
    while start and old[start - 1] in "\r\n":
        start -= 1
    while stop < len(old) and old[stop] in "\r\n":
        stop += 1
    before, after = span.old_start - start, stop - span.old_stop
    return Change(start, stop, max(span.new_start - before, 0), span.new_stop + after)


def _unmatched(first: list[str], second: list[str], head: int, tail: int) -> list[int]:
    """Return the indexes of `first` that have no match in `second`, given their common ends."""
    first, second = first[head : len(first) - tail], second[head : len(second) - tail]
    if len(first) * len(second) > _MOST_CELLS:
        return [head + at for run in changes(first, second) for at in range(*run[:2])]
    if not (first and second):
        return list(range(head, head + len(first)))
    matched = dict(exact_pairs(first, second))
    return [head + at for at in range(len(first)) if at not in matched]


def kept_rate(expected: EditedTokens, actual: EditedTokens) -> Kept:
    spare = _unmatched(actual.new, expected.new, *common_ends(actual.new, expected.new))
    discarded = utf8_length("".join(map(actual.new.__getitem__, spare)))
    kept = utf8_length("".join(actual.new)) - discarded
    deleted = sum(size for place, size in actual.deleted.items() if place in expected.deleted)
    made, wanted = actual.size, expected.size
    precision = (kept + deleted) / made if made else float(not wanted)
    recall = (kept + deleted) / wanted if wanted else float(not made)
    return Kept(precision, recall, kept, deleted, discarded)
