"""The metrics that count changed lines, their tokens and their brackets."""

from collections import Counter
from collections.abc import Callable

from rapidfuzz.distance import LCSseq

from ..._text.offsets import WHITESPACE
from ..._text.tokens import fine_tokens
from .edit import Edit

_BRACKETS = ("{}", "()", "[]")
_ROWS_TO_CHECK = 3


def signed_lines(edit: Edit) -> Counter[str]:
    removed = ["-" + line for run in edit.runs for line in run.removed]
    return Counter(removed + ["+" + line for run in edit.runs for line in run.added])


def exact_lines(expected: Counter[str], actual: Counter[str]) -> tuple[int, int, int]:
    """Return the true positives, false positives and false negatives among the changed lines."""
    shared = sum([min(count, expected[line]) for line, count in actual.items() if line in expected])
    return shared, actual.total() - shared, expected.total() - shared


def token_counts(edit: Edit) -> tuple[int, int]:
    """Return how many tokens an edit inserts, and how many it deletes."""
    inserted = deleted = 0
    for run in edit.runs:
        old, new = fine_tokens("\n".join(run.removed)), fine_tokens("\n".join(run.added))
        shared = LCSseq.similarity(old, new)
        inserted, deleted = inserted + len(new) - shared, deleted + len(old) - shared
    return inserted, deleted


def braces_disbalance(edit: Edit) -> int:
    start, old_stop, _, new_stop = edit.span
    old, new = edit.old[start:old_stop], edit.new[start:new_stop]
    excess = 0
    for opening, closing in map(tuple, _BRACKETS):
        shift = new.count(opening) - new.count(closing) - old.count(opening) + old.count(closing)
        if shift:
            before = edit.old.count(opening) - edit.old.count(closing)
            excess += abs(before + shift) - abs(before)
    return max(excess, 0)


def has_isolated_whitespace(edit: Edit, cursor: int | None) -> bool:
    """Return whether a run of changed lines is all blank, other than a new line at the cursor.

    `cursor` is an index in the new text.
    """
    for run in edit.runs:
        if "".join(run.removed + run.added).strip(WHITESPACE):
            continue
        if run.removed or len(run.added) > 1 or cursor is None:
            return True
        # Among equal blank lines, any one may be the added one.
        ends = sorted((run.span.new_start, edit.new.rfind("\n", 0, cursor) + 1))
        between = edit.new[ends[0] : ends[1]] + edit.new[ends[1] :].partition("\n")[0]
        if set(between.split("\n")) != set(run.added):
            return True
    return False


def removes_first_rows(edit: Edit, find_rows: Callable[[], range]) -> bool:
    """Return whether an edit removes the first three of the rows that `find_rows` gives."""
    long_runs = [run.rows for run in edit.runs if len(run.removed) >= _ROWS_TO_CHECK]
    if not long_runs or len(rows := find_rows()) < _ROWS_TO_CHECK:
        return False
    return any(run.old_start <= rows[0] <= run.old_stop - _ROWS_TO_CHECK for run in long_runs)


def place_of(edit: Edit, row: int) -> str:
    """Return "cursor", "above" or "below" for the change that is nearest to `row`."""
    last = edit.old.count("\n", 0, len(edit.old) - 1)  # If no line changes, the final LF does.
    gaps = []
    for start, stop in [run.rows[:2] for run in edit.runs] or [(last, last + 1)]:
        if start <= row < stop or start == stop in (row, row + 1):
            return "cursor"
        gaps.append((start - row, "below") if start > row else (row - stop + 1, "above"))
    return min(gaps)[1]
