"""Line hunks up with the excerpt, to see where they disagree with it.

Without the file, a hunk for similar code elsewhere looks much like a misspelt one. So only lines
that don't repeat are used to line a hunk up, and any sign that it belongs elsewhere clears it.
"""

import collections
from collections.abc import Iterator
from typing import NamedTuple

from .._formats.paths import Paths
from .._patch.diff import Diff, FileDiff, Hunk, Line
from .._patch.lines import Lines
from .._text.offsets import INLINE_CURSOR_MARKER, WHITESPACE, CursorText, split_lines, to_lf

# People's line numbers are off by a few lines, but not by this many more than the excerpt has.
_TYPED_SLACK = 20
# Exact counts come from a tool, and then only a line or two lost from the excerpt can shift them.
_EXACT_SLACK = 2
_MOST_COMPARED = 20
# If the excerpt cuts off a hunk's context, this many substantial lines must still match.
_FEWEST_IF_CUT = 2


def is_substantial(line: str) -> bool:
    """Return whether a line has enough text to identify a place, unlike a lone bracket."""
    return len(line.strip(WHITESPACE)) >= 3 and any(map(str.isalnum, line))


class Side(NamedTuple):
    """One side of a hunk, old or new, that the excerpt may show.

    `start` is the line number that the hunk's header gives for it.
    """

    diff: Diff
    hunk: Hunk
    lines: list[Line]
    start: int | None


class Mismatch(NamedTuple):
    diff: Diff
    line: Line
    found: str | None  # None if the excerpt has the text from before the line was added.


class Alignment:
    """Compares the hunks of an example with its excerpt."""

    def __init__(self, excerpt: CursorText[int], paths: Paths, history: Diff) -> None:
        self.paths = paths
        self.history = history
        self.lines = split_lines(to_lf(excerpt.text))
        self.searchable = Lines.of(self.lines)
        self.trimmed = [line.strip(WHITESPACE) for line in self.lines]
        self.cursor_row = excerpt.row
        self.ends_in_newline = excerpt.text.endswith("\n")
        self.indented = {line[1:] for line in self.lines if line[:1] == " " and line.strip(" ")}
        counts, repeated = collections.Counter(self.trimmed), _duplicated_lines(history)
        self.landmarks = {
            line: row
            for row, line in enumerate(self.trimmed)
            if counts[line] == 1 and line not in repeated and is_substantial(line)
        }

    def lost_spaces(self, diff: Diff) -> Iterator[Line]:
        """Yield the indented context lines that were pasted without their leading space."""
        if not any(line.sign == " " and line.text in self.indented for line in diff.lines()):
            return
        for side in self._sides(diff, diff.files):
            if self._occurrences(side):
                continue
            for shift, votes in self._votes(side).most_common(1):
                pairs = self._beside(side, shift)
                lost = [line for row, line in pairs if self._has_lost_space(row, line)]
                is_sure = votes > 1 or (len(pairs) == len(side.lines))
                # Code that is only indented one deeper has its other lines shifted too.
                if is_sure and self._first_wrong(side, shift) is None:
                    yield from lost

    def mismatches(self, patches: list[Diff]) -> Iterator[Mismatch]:
        """Yield the first wrong line of each hunk that overlaps the excerpt and disagrees."""
        sides = list(self._sides(self.history, self.history.files[-1:]))
        sides += [side for diff in patches for side in self._sides(diff, diff.files)]
        anchors: list[tuple[Side, list[int]]] = []
        suspects = []
        for side in sides:
            if shifts := self._occurrences(side):
                anchors.append((side, shifts))
            elif (shift := self._overlap(side)) is not None:
                if wrong := self._first_wrong(side, shift):
                    if not self._is_look_alike(side, shift):
                        suspects.append((side, shift, wrong))
                else:
                    anchors.append((side, [shift]))
        suspects += self._earlier_states(patches, [side.hunk for side, _, _ in suspects])
        for side, shift, wrong in suspects:
            if not any(
                all(self._is_apart(side, shift, anchor, at) for at in shifts)
                for anchor, shifts in anchors[:_MOST_COMPARED]
            ):
                yield wrong

    def _is_look_alike(self, side: Side, shift: int) -> bool:
        """Return whether a tool wrote this edit of the history for similar code elsewhere.

        Exact counts come from a tool, which copies no line wrongly. So more than one slip, or one
        at the very edge of the excerpt, means another place.
        """
        wrong = [row for row, line in self._beside(side, shift) if not self._agrees(row, line.text)]
        is_exact = side.diff is self.history and side.hunk.has_exact_counts
        return is_exact and (len(wrong) > 1 or (wrong == [0] and not self.lines[0]))

    def _earlier_states(
        self, patches: list[Diff], reported: list[Hunk]
    ) -> Iterator[tuple[Side, int, Mismatch]]:
        """Find the hunks of the last edit that the excerpt shows as not yet made."""
        expected = {_change_of(hunk) for diff in patches for hunk in diff.hunks()}
        present = set(self.trimmed)
        for _, hunk, _, start in self._sides(self.history, self.history.files[-1:]):
            added = [
                line for line in hunk.lines if line.sign == "+" and line.text.strip(WHITESPACE)
            ]
            is_undone = added and present.isdisjoint(line.text.strip(WHITESPACE) for line in added)
            if not is_undone or hunk in reported or _change_of(hunk) in expected:
                continue
            lines = hunk.lines[: len(hunk.lines) - hunk.loose_end]
            old = Side(self.history, hunk, [line for line in lines if line.sign != "+"], start)
            for shift in self._places_of_change(old, added[0])[:1]:
                yield old, shift, Mismatch(self.history, added[0], None)

    def _places_of_change(self, old: Side, added: Line) -> list[int]:
        """Return where the excerpt has a hunk's old lines, of which it may cut off some context."""
        above = sum(line.row < added.row for line in old.lines)
        changed = [index for index, line in enumerate(old.lines) if line.sign == "-"]
        places = []
        for shift, _ in self._votes(old).most_common(_MOST_COMPARED):
            beside = self._beside(old, shift)
            is_whole = len(beside) == len(old.lines)
            gap = max(shift + above, 0)
            shows_change = (
                all(0 <= shift + index < len(self.lines) for index in changed)
                if changed
                else any(self.trimmed[:gap]) and any(self.trimmed[gap:])  # Code on each side.
            )
            if (
                shows_change
                and all(self.lines[row] == line.text for row, line in beside)
                and (
                    is_whole
                    or sum(is_substantial(line.text) for _, line in beside) >= _FEWEST_IF_CUT
                )
            ):
                places.append(shift)
        return places

    def _sides(self, diff: Diff, files: list[FileDiff]) -> Iterator[Side]:
        """Yield the hunks for the cursor's file, except those that another hunk edits again."""
        is_past = diff is self.history
        other_sign = "-" if is_past else "+"
        hunks = [
            hunk
            for file in files
            if file.path is None or (file.new_path if is_past else file.old_path)
            if self.paths.identity(file.new_path if is_past else file.old_path) == self.paths.cursor
            for hunk in file.hunks
        ]
        between: set[str] = set()
        for hunk in reversed(hunks) if is_past else hunks:
            # A marker on any of these lines is another rule's to report.
            lines = [
                line._replace(text=line.text.replace(INLINE_CURSOR_MARKER, ""))
                if INLINE_CURSOR_MARKER in line.text
                else line
                for line in hunk.lines[: len(hunk.lines) - hunk.loose_end]
                if line.sign != other_sign
            ]
            if lines and between.isdisjoint(line.text for line in lines):
                start = hunk.numbers and (hunk.numbers.new_start if is_past else hunk.numbers[0])
                yield Side(diff, hunk, lines, start)
            edited = (line.content for line in hunk.lines if line.sign == other_sign)
            between.update(line for line in edited if line.strip(WHITESPACE))

    def _occurrences(self, side: Side) -> list[int]:
        return self.searchable.find([line.text for line in side.lines], _MOST_COMPARED)

    def _votes(self, side: Side) -> collections.Counter[int]:
        """Count, for each row where the side might start, how many of its lines agree."""
        rows = (self.landmarks.get(line.text.strip(WHITESPACE)) for line in side.lines)
        return collections.Counter(row - n for n, row in enumerate(rows) if row is not None)

    def _overlap(self, side: Side) -> int | None:
        votes = self._votes(side).most_common(5)
        if not votes or votes[0][1] < 2:
            return None
        shift = votes[0][0]
        beside = self._beside(side, shift)
        mine = [line.text.strip(WHITESPACE) for _, line in beside]
        theirs = [self.trimmed[row] for row, _ in beside]
        equal = [a == b for a, b in zip(mine, theirs, strict=True) if is_substantial(a)]
        is_moved = not all(equal) and sorted(mine) == sorted(theirs)
        if 2 * sum(equal) < len(equal) or is_moved:
            return None
        agreeing = (other for other, _ in votes if not self._first_wrong(side, other))
        return next(agreeing, shift)

    def _beside(self, side: Side, shift: int) -> list[tuple[int, Line]]:
        return [
            (row, line) for row, line in enumerate(side.lines, shift) if 0 <= row < len(self.lines)
        ]

    def _first_wrong(self, side: Side, shift: int) -> Mismatch | None:
        for row, line in self._beside(side, shift):
            if not self._agrees(row, line.text) and not self._has_lost_space(row, line):
                return Mismatch(side.diff, line, self.lines[row])
        return None

    def _has_lost_space(self, row: int, line: Line) -> bool:
        return (
            line.sign == " " and line.text in self.indented and self.lines[row] == " " + line.text
        )

    def _agrees(self, row: int, line: str) -> bool:
        mine = self.lines[row]
        if mine == line:
            return True
        if row == self.cursor_row or line.strip(WHITESPACE) == self.trimmed[row] or not mine:
            return False
        # An excerpt may start and end in the middle of a line.
        is_open_end = row == len(self.lines) - 1 and not self.ends_in_newline
        return (row == 0 and line.endswith(mine)) or (is_open_end and line.startswith(mine))

    def _is_apart(self, side: Side, shift: int, anchor: Side, at: int) -> bool:
        """Return whether a hunk that fits the excerpt shows that this one belongs elsewhere."""
        if side.start is not None and anchor.start is not None:
            is_exact = side.hunk.has_exact_counts and anchor.hunk.has_exact_counts
            slack = _EXACT_SLACK if is_exact else len(self.lines) + _TYPED_SLACK
            if abs((side.start - shift) - (anchor.start - at)) > slack:
                return True
        shared = min(at + len(anchor.lines), shift + len(side.lines)) - max(at, shift)
        return anchor.diff is side.diff and 2 * shared > len(side.lines)


def _change_of(hunk: Hunk) -> tuple[tuple[str, str], ...]:
    return tuple((line.sign, line.content) for line in hunk.lines if line.sign != " ")


def _duplicated_lines(history: Diff) -> set[str]:
    """Return the added lines that are copies of a context line in the same hunk."""
    found: set[str] = set()
    for hunk in history.hunks():
        added, kept = (
            {line.text.strip(WHITESPACE) for line in hunk.lines if line.sign == sign}
            for sign in "+ "
        )
        found |= added & kept
    return found
