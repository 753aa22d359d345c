"""Apply hunks to a text, by their lines rather than by their numbers."""

import itertools

from .._errors import PatchError
from .._text.display import plural, quote
from .._text.nearest import describe_nearest
from .._text.offsets import CursorText, char_index, split_lines, to_lf, utf8_length
from .cursor import PatchCursor, find_cursor
from .diff import Diff, Hunk, Section
from .lines import Lines

_MOST_LISTED = 10


def apply_patch(patch: str, text: str, *, path: str | None = None) -> CursorText:
    """Apply one file's hunks, and give the new text with the patch's cursor in it.

    A patch for several files needs `path`. CRLF reads as LF, in the patch and in the text.
    """
    diff = Diff(patch)
    diff.refuse_cut_off_hunks()
    cursor = find_cursor(diff)
    buffer = Buffer(text)
    for section in _sections_for(diff, path):
        buffer.apply(section.hunks, cursor)
    return buffer.result()


def _sections_for(diff: Diff, path: str | None) -> list[Section]:
    if not diff.has_header:
        return diff.sections
    files: list[list[Section]] = []
    by_latest_path: dict[str | None, list[Section]] = {}
    for section in diff.sections:
        file = (
            None if section.copied else by_latest_path.pop(section.old_path or section.path, None)
        )
        if file is None:
            files.append(file := [])
        file.append(section)
        by_latest_path[section.path] = file

    if path is None and len(files) == 1:
        return files[0]
    if path is not None:
        for file in files:
            if any(path in (section.old_path, section.new_path) for section in file):
                return file
    names = ", ".join(quote(file[0].path or "") for file in files[:_MOST_LISTED])
    if path is None:
        raise PatchError(f"the patch is for {len(files)} files ({names}): choose one with `path`")
    raise PatchError(f"the patch does not name {quote(path)}, only {names}")


class Buffer:
    """A text that hunks are applied to, one after another."""

    def __init__(self, text: str, *, count_like_zed: bool = False) -> None:
        self.lines = Lines(split_lines(to_lf(text)))
        self.ends_in_newline = text.endswith("\n") or not text
        self.count_like_zed = count_like_zed
        self.cursor_row: int | None = None
        self.cursor_column = 0

    def text(self) -> str:
        lines = self.lines.items
        return "\n".join(lines) + ("\n" if lines and self.ends_in_newline else "")

    def result(self) -> CursorText:
        text = self.text()
        if self.cursor_row is None:
            return CursorText(text, None)
        above = sum(utf8_length(line) + 1 for line in self.lines.items[: self.cursor_row])
        offset = min(above + self.cursor_column, utf8_length(text))
        char_index(text, offset)
        return CursorText(text, offset)

    def apply(self, hunks: list[Hunk], cursor: PatchCursor | None = None) -> None:
        """Apply one section's hunks."""
        shift = 0
        for hunk in hunks:
            if hunk.is_blank:
                continue
            old, new = hunk.old_lines(), hunk.new_lines()
            row = self._find(hunk, old, shift) if old else self._find_insertion(hunk, shift)
            is_at_end = row + len(old) == len(self.lines.items)
            if is_at_end and (hunk.new_lacks_newline or hunk.old_lacks_newline):
                self.ends_in_newline = not hunk.new_lacks_newline
            self.lines.replace(row, row + len(old), new)
            self._move_cursor(hunk, row, cursor)
            shift += len(new) - len(old)

    def _find(self, hunk: Hunk, old: list[str], shift: int) -> int:
        lines = self.lines
        last = len(lines.items) - len(old)
        if hunk.old_lacks_newline and not self.ends_in_newline and lines.has_at(old, last):
            return last
        stated = hunk.numbers.old_start - 1 + shift if hunk.numbers else None
        # A match there wins whether it is the only one or not, so no search is needed.
        if stated is not None and lines.has_at(old, stated):
            return stated

        rows = lines.find(old, _MOST_LISTED + 1)
        if not rows:
            message = (
                f"the hunk does not match the text: {describe_nearest(old, lines.items, stated)}"
            )
            raise PatchError(message, line=hunk.row + 1)
        inside = ""
        if len(rows) == 1 and self.count_like_zed:
            rows = list(itertools.islice(lines.scan(old, whole_lines=False), _MOST_LISTED + 1))
            inside = " (Zed also matches the end of a line)"
        if len(rows) == 1:
            return rows[0]
        listed = ", ".join(str(row + 1) for row in rows[:_MOST_LISTED])
        more = " and more" if len(rows) > _MOST_LISTED else ""
        raise PatchError(
            f"the hunk matches at lines {listed}{more}{inside}, and its header names none of them",
            line=hunk.row + 1,
        )

    def _find_insertion(self, hunk: Hunk, shift: int) -> int:
        size = len(self.lines.items)
        if not size and (not hunk.numbers or hunk.numbers.old_start <= 1):
            return 0
        if not hunk.numbers:
            message = "the hunk only adds lines and has no line number, so it has no place"
        elif 0 <= (row := hunk.numbers.old_start + shift) <= size:
            return row
        else:
            message = (
                f"the hunk adds lines after line {row}, but the text has {plural(size, 'line')}"
            )
        raise PatchError(message, line=hunk.row + 1)

    def _move_cursor(self, hunk: Hunk, row: int, cursor: PatchCursor | None) -> None:
        """Put the cursor down if this is its hunk, and otherwise keep it with its line."""
        was_at = self.cursor_row
        old_row = new_row = row
        for line in hunk.lines:
            if cursor and line is cursor.line:
                self.cursor_row, self.cursor_column = new_row, cursor.column
                return
            if line.sign != "+":
                if old_row == was_at:
                    self.cursor_row = new_row
                    if line.sign == "-":
                        self.cursor_column = 0
                old_row += 1
            new_row += line.sign != "-"
        if was_at is not None and was_at >= old_row:
            self.cursor_row = was_at + new_row - old_row
