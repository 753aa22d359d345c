"""Carry a cursor, an excerpt or a diff from a text over to its merged version."""

import itertools

from .._errors import CursorError, PatchError
from .._patch.diff import Diff, FileDiff, Line
from .._patch.write import write_hunks
from .._replay.workspace import Step
from .._text.align import Change, changes
from .._text.excerpt import encode_excerpt, find_marker_line, unique_excerpt
from .._text.offsets import (
    INLINE_CURSOR_MARKER,
    CursorText,
    lines_with_ends,
    protect_cr,
    to_lf,
    utf8_length,
    with_final_lf,
)


class Rows:
    """Tells where the lines of a text are in its merged version."""

    def __init__(self, text: str, merged: str) -> None:
        self.old, self.new = lines_with_ends(text), lines_with_ends(merged)
        self._runs = changes(self.old, self.new)

    def moved(self, row: int) -> int:
        """Return a line's new row. A line that has changed gets the row of what took its place."""
        run = next((run for run in reversed(self._runs) if run.old_start <= row), None)
        if run is None:
            return row
        return run.new_start if row < run.old_stop else row + run.new_stop - run.old_stop

    def cursor(self, cursor: CursorText[int], path: str) -> CursorText[int]:
        """Return the merged text, with the cursor at the same code."""
        row = self.moved(cursor.row)
        line, merged = "".join(self.old[cursor.row :][:1]), "".join(self.new[row:][:1])
        if line.removesuffix("\n") != merged.removesuffix("\n"):
            raise CursorError(f"the cursor's line in {path} has changed, at line {row + 1}")
        before = "".join(self.new[:row]) + cursor.before.rpartition("\n")[2]
        return CursorText("".join(self.new), utf8_length(before))


def carry_excerpt(
    encoded: str, excerpt: CursorText[int], rows: Rows, row: int, cursor: CursorText[int]
) -> str:
    """Return an excerpt of the same code around the moved `cursor`, which was in `row`."""
    text, index = cursor.text, len(cursor.before)
    before, wanted = to_lf(excerpt.before), to_lf(excerpt.text)
    if text.find(wanted) == text.rfind(wanted) == index - len(before):
        return encoded
    top = row - excerpt.row
    bottom = top + wanted.removesuffix("\n").count("\n")
    start, stop = (len("".join(rows.new[:at])) for at in (rows.moved(top), rows.moved(bottom) + 1))
    wanted = text[start : max(stop, index)]
    if text.find(wanted) != text.rfind(wanted) or not wanted.endswith("\n"):
        return unique_excerpt(text, index, start, max(stop - 1, index))
    prefix = None
    if INLINE_CURSOR_MARKER not in encoded:
        lines, marker_row, _ = find_marker_line(encoded)
        prefix = lines[marker_row].replace("<", "^").partition("^")[0].strip()
    return with_final_lf(encode_excerpt(wanted, utf8_length(text[start:index]), prefix))


def carry_hunks(diff: Diff, step: Step, before: str, after: str) -> str:
    """Return hunks between two merged texts, with the very lines that the step removes and adds.

    A new diff of the texts could choose other lines, and would lose the cursor.
    """
    rows = Rows(step.before.text(), before)
    old, new = rows.new.copy(), lines_with_ends(after)
    markers = {each.target: f"{diff.rows[each.row]}\n" for each in diff.legacy_markers}
    runs, shift = [], 0
    for start, stop, added in _runs(step, markers, rows, old):
        first = rows.moved(start)
        run = Change(first, first + stop - start, first + shift, first + shift + len(added))
        found = [each.removesuffix("\n") for each in new[run.new_start : run.new_stop]]
        if rows.new[first : run.old_stop] != rows.old[start:stop] or found != [
            line.content for line in added
        ]:
            raise PatchError("the merged edit would not remove and add the same lines")
        for at, line in enumerate(added, run.new_start):
            new[at] = line.text + new[at].removeprefix(line.content) + markers.get(line, "")
        runs.append(run)
        shift += len(added) - (stop - start)
    return protect_cr(write_hunks(old, new, runs))


def _runs(
    step: Step, markers: dict[Line | None, str], rows: Rows, old: list[str]
) -> list[tuple[int, int, list[Line]]]:
    """Return the rows that each of a step's runs removes, and the lines that it adds."""
    # Each line of the result is a row of the text before, or else an added line.
    count = len(step.before.lines)
    result: list[int | Line] = list(range(count))
    for hunk, at in step.before.places_of(step.file):
        for line in hunk.lines:
            if line.sign == "-":
                del result[at]
                continue
            if line.sign == "+":
                result.insert(at, line)
            elif line in markers and isinstance(kept := result[at], int):
                old[rows.moved(kept)] += markers[line]
            at += 1
    runs, start = [], 0
    added: list[Line] = []
    for item in itertools.chain(result, [count]):
        if isinstance(item, Line):
            added.append(item)
            continue
        if added or item > start:
            runs.append((start, item, added))
        start, added = item + 1, []
    return runs


def hunk_rows(diff: Diff, file: FileDiff) -> range:
    """Return the rows of a file's hunks, with the markers that follow their last line."""
    hunks = [hunk for hunk in file.hunks if not hunk.is_blank]
    stop, markers = hunks[-1].lines[-1].row + 1, {each.row for each in diff.legacy_markers}
    while stop in markers or "".join(diff.rows[stop : stop + 1]).startswith("\\ "):
        stop += 1
    return range(hunks[0].row, stop)
