"""The `excerpt-mismatch` rule: a hunk that is about the excerpt's lines but has them wrong.

Without the file, a hunk for similar code elsewhere looks much like a misspelt one. So a hunk is
lined up only by lines not known to repeat, and anything that places it elsewhere clears it.
"""

import collections
from collections.abc import Iterator
from typing import NamedTuple

from ..._formats.names import spellings
from ..._patch.diff import Hunk, Line, Section
from ..._text.nearest import Difference
from ..._text.offsets import INLINE_CURSOR_MARKER, WHITESPACE, CursorText, split_lines, to_lf
from ..model import Example, Fault, Field

# People's line numbers are off by a few lines, but not by this many more than the excerpt has.
_LINE_NUMBER_SLACK = 20


class _Overlap(NamedTuple):
    field: Field
    shift: int  # The excerpt's row of the hunk's first line.
    size: int
    excerpt_start: int | None  # The excerpt's line in the file, going by the hunk's header.
    wrong: tuple[Line, str] | None


def _is_substantial(trimmed: str) -> bool:
    return len(trimmed) >= 3 and any(map(str.isalnum, trimmed))


class _Excerpt:
    def __init__(self, excerpt: CursorText, repeated: set[str]) -> None:
        self.lines = split_lines(to_lf(excerpt.text))
        self.trimmed = [line.strip(WHITESPACE) for line in self.lines]
        self.cursor_row = excerpt.row
        self.ends_in_newline = excerpt.text.endswith("\n")
        counts = collections.Counter(self.trimmed)
        self.landmarks = {
            line: row
            for row, line in enumerate(self.trimmed)
            if counts[line] == 1 and line not in repeated and _is_substantial(line)
        }

    def overlap(self, field: Field, lines: list[Line], start: int | None) -> _Overlap | None:
        trimmed = [line.text.strip(WHITESPACE) for line in lines]
        votes = collections.Counter(
            self.landmarks[line] - index
            for index, line in enumerate(trimmed)
            if line in self.landmarks
        )
        if not votes or (best := votes.most_common(1)[0])[1] < 2:
            return None
        shift = best[0]
        rows = self._rows_beside(lines, shift)
        pairs = [(trimmed[row - shift], self.trimmed[row]) for row in rows]
        equal = [mine == theirs for mine, theirs in pairs if _is_substantial(mine)]
        if 2 * sum(equal) < len(equal):
            return None
        is_moved = not all(equal) and sorted(pair[0] for pair in pairs) == sorted(
            pair[1] for pair in pairs
        )
        if is_moved:
            return None
        wrong = self._first_wrong(lines, shift)
        if wrong and not all(self._first_wrong(lines, other) for other, _ in votes.most_common(5)):
            return None  # It also lines up in another way, in which it agrees.
        excerpt_start = None if start is None else start - shift
        return _Overlap(field, shift, len(lines), excerpt_start, wrong)

    def _rows_beside(self, lines: list[Line], shift: int) -> range:
        return range(max(shift, 0), min(shift + len(lines), len(self.lines)))

    def _first_wrong(self, lines: list[Line], shift: int) -> tuple[Line, str] | None:
        for row in self._rows_beside(lines, shift):
            if not self._agrees(row, lines[row - shift].text):
                return lines[row - shift], self.lines[row]
        return None

    def _agrees(self, row: int, line: str) -> bool:
        mine = self.lines[row]
        if mine == line:
            return True
        if row == self.cursor_row or line.strip(WHITESPACE) == self.trimmed[row] or not mine:
            return False
        # An excerpt may start and end in the middle of a line.
        is_open_end = row == len(self.lines) - 1 and not self.ends_in_newline
        return (row == 0 and line.endswith(mine)) or (is_open_end and line.startswith(mine))

    def is_elsewhere(self, overlap: _Overlap, anchors: list[_Overlap]) -> bool:
        """Whether a hunk that agrees with the excerpt shows this one to be about other lines."""
        for anchor in anchors:
            if overlap.excerpt_start is not None and anchor.excerpt_start is not None:
                distance = abs(overlap.excerpt_start - anchor.excerpt_start)
                if distance > len(self.lines) + _LINE_NUMBER_SLACK:
                    return True
            shared = min(anchor.shift + anchor.size, overlap.shift + overlap.size) - max(
                anchor.shift, overlap.shift
            )
            if anchor.field is overlap.field and 2 * shared > overlap.size:
                return True
        return False


def excerpt_mismatch(example: Example) -> Iterator[Fault]:
    if example.excerpt is None or example.cursor_path is None:
        return
    excerpt = _Excerpt(example.excerpt, _duplicated_lines(example.history))
    url = example.repository_url.text if example.repository_url else ""
    names = set(spellings(example.cursor_path.text, url))

    def is_cursor_file(section: Section, path: str | None) -> bool:
        return section.path is None or bool(path and names.intersection(spellings(path, url)))

    sides: list[tuple[Field, list[Line], int | None]] = []
    if example.history and is_cursor_file(last := example.history.diff.sections[-1], last.new_path):
        for hunk, lines in _unedited(last.hunks[::-1], "-"):
            sides.append((example.history, lines, hunk.numbers and hunk.numbers.new_start))
    for field in example.expected:
        hunks = [
            hunk
            for section in field.diff.sections
            if is_cursor_file(section, section.old_path)
            for hunk in section.hunks
        ]
        for hunk, lines in _unedited(hunks, "+"):
            sides.append((field, lines, hunk.numbers and hunk.numbers.old_start))

    overlaps = [overlap for side in sides if (overlap := excerpt.overlap(*side))]
    anchors = [overlap for overlap in overlaps if not overlap.wrong][:20]
    for overlap in overlaps:
        if overlap.wrong and not excerpt.is_elsewhere(overlap, anchors):
            line, found = overlap.wrong
            side = "the last edit" if overlap.field is example.history else "the patch"
            yield Fault(
                "excerpt-mismatch",
                overlap.field.at(line.row, 1 if overlap.field.diff.rows[line.row] else 0),
                Difference(line.text, found).describe(side, "the excerpt"),
                "the excerpt shows the file after the history and before the expected patch",
            )


def _duplicated_lines(history: Field | None) -> set[str]:
    """Lines that an edit added beside their equals."""
    found: set[str] = set()
    for section in history.diff.sections if history else ():
        for hunk in section.hunks:
            added, kept = (
                {line.text.strip(WHITESPACE) for line in hunk.lines if line.sign == sign}
                for sign in "+ "
            )
            found |= added & kept
    return found


def _unedited(hunks: list[Hunk], other_sign: str) -> Iterator[tuple[Hunk, list[Line]]]:
    """Each hunk's lines on the excerpt's side, unless a hunk in between has edited them."""
    between: set[str] = set()
    for hunk in hunks:
        # A marker on any of these lines is another rule's to report.
        lines = [
            line._replace(text=line.text.replace(INLINE_CURSOR_MARKER, ""))
            if INLINE_CURSOR_MARKER in line.text
            else line
            for line in hunk.lines
            if line.sign != other_sign
        ]
        if not between or between.isdisjoint(line.text for line in lines):
            yield hunk, lines
        between.update(
            line.content
            for line in hunk.lines
            if line.sign == other_sign and line.content.strip(WHITESPACE)
        )
