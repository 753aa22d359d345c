"""Apply diffs. A hunk is placed by its lines, and its numbers only break ties."""

from collections.abc import Iterator
from typing import NamedTuple

from .._errors import PatchError
from .._text.display import plural, quote
from .._text.nearest import describe_nearest
from .._text.offsets import BOM, CursorText, char_index, split_lines, to_lf, utf8_length
from .cursor import PatchCursor, find_cursor
from .diff import Diff, FileDiff, Hunk
from .lines import Lines

MOST_LISTED = 10


def apply_patch(patch: str, text: str, *, path: str | None = None) -> CursorText[int | None]:
    """Apply a patch to one file's text.

    CRLF reads as LF, in the patch and in the text. A hunk's counts need not be right.

    Args:
        path: The file to take from a patch that changes several.

    Returns:
        The new text, and the byte offset in it of the patch's cursor, or None if it has none.

    Raises:
        PatchError: A hunk matches nowhere or in several places, or the text is no patch.
        CursorError: The patch's cursor marker points nowhere.
    """
    diff = Diff(patch)
    if error := diff.refusal():
        raise error
    cursor = find_cursor(diff)
    buffer = Buffer.of(to_lf(text))
    for file in _choose_file(diff, path):
        buffer = buffer.apply(file, cursor)
    return buffer.cursor_text()


def _choose_file(diff: Diff, path: str | None) -> list[FileDiff]:
    """Return the parts of a diff that are about one file, following its renames."""
    if not diff.has_header:
        return diff.files
    chains: list[list[FileDiff]] = []
    by_latest_path: dict[str | None, list[FileDiff]] = {}
    for file in diff.files:
        chain = None if file.copied else by_latest_path.pop(file.old_path or file.path, None)
        if chain is None:
            chains.append(chain := [])
        chain.append(file)
        by_latest_path[file.path] = chain

    if path is None and len(chains) == 1:
        return chains[0]
    if path is not None:
        for chain in chains:
            if any(path in (file.old_path, file.new_path) for file in chain):
                return chain
    names = ", ".join(quote(chain[0].path or "") for chain in chains[:MOST_LISTED])
    if path is None:
        raise PatchError(f"the patch is for {len(chains)} files ({names}): choose one with `path`")
    raise PatchError(f"the patch does not name {quote(path)}, only {names}")


class Buffer(NamedTuple):
    """A file's text as an editor keeps it, with its BOM apart. Applying returns a new buffer."""

    lines: Lines
    ends_in_newline: bool
    bom: str = ""
    cursor: tuple[int, int] | None = None  # A row, and a column in bytes.
    # For an excerpt, its first row in the file. A header's line may count from either's top.
    first_row: int = 0

    @staticmethod
    def of(text: str, first_row: int = 0) -> "Buffer":
        lines = split_lines(text)
        bom = BOM if text.startswith(BOM) else ""
        if bom:
            lines[0] = lines[0][1:]
        return Buffer(Lines.of(lines), text.endswith("\n") or not text, bom, None, first_row)

    def text(self) -> str:
        return self.lines.text + ("\n" if self.lines and self.ends_in_newline else "")

    def offset(self) -> int | None:
        if self.cursor is None:
            return None
        row, column = self.cursor
        above = utf8_length("".join(self.lines.slice(0, row))) + row
        text = self.text()
        offset = min(above + column, utf8_length(text))
        char_index(text, max(offset, 0))
        return offset

    def cursor_text(self) -> CursorText[int | None]:
        """Return the whole text, with its BOM, and the cursor's offset in that."""
        offset = self.offset()
        return CursorText(
            self.bom + self.text(), None if offset is None else offset + utf8_length(self.bom)
        )

    def apply(self, file: FileDiff, cursor: PatchCursor | None = None, near: str = "") -> "Buffer":
        """Apply a diff. An error first looks for a hunk's place in the excerpt `near`."""
        if file.is_created and self.text():
            message = f"the diff makes {quote(file.path or '')}, which exists already"
            raise PatchError(message, line=file.row + 1)
        buffer = self
        for hunk in file.hunks:
            if not hunk.is_blank:
                buffer = buffer._apply_hunk(hunk, len(buffer.lines) - len(self.lines), cursor, near)
        return buffer

    def places_of(self, file: FileDiff) -> Iterator[tuple[Hunk, int]]:
        """Yield each hunk of a diff that applies, and its row once those before it are applied."""
        buffer = self
        for hunk in file.hunks:
            if not hunk.is_blank:
                shift = len(buffer.lines) - len(self.lines)
                yield hunk, buffer._match(hunk, shift)[0][0]
                buffer = buffer._apply_hunk(hunk, shift, None, "")

    def takes(self, hunk: Hunk) -> bool:
        return len(self._match(hunk, 0)[0]) == 1

    def row_of(self, hunk: Hunk) -> int:
        """Return the row at which a hunk that the buffer takes starts."""
        return self._match(hunk, 0)[0][0]

    def _match(self, hunk: Hunk, shift: int) -> tuple[list[int], list[str], list[str]]:
        """Return the rows where a hunk matches, and its old and new lines.

        Empty lines at its end are dropped if they turn out to be only spacing.
        """
        old, new = hunk.old_lines(), hunk.new_lines()
        rows = self._places(hunk, old, shift)
        if len(rows) != 1 and hunk.loose_end and (len(old) > hunk.loose_end or not self.lines):
            old, new = old[: -hunk.loose_end], new[: -hunk.loose_end]
            rows = self._places(hunk, old, shift)
        return rows, old, new

    def _apply_hunk(
        self, hunk: Hunk, shift: int, cursor: PatchCursor | None, near: str
    ) -> "Buffer":
        rows, old, new = self._match(hunk, shift)
        if len(rows) != 1:
            raise PatchError(self._explain(hunk, old, new, rows, shift, near), line=hunk.row + 1)

        (row,) = rows
        ends_in_newline, bom = self.ends_in_newline, self.bom
        if row + len(old) == len(self.lines) and (hunk.new_lacks_newline or hunk.old_lacks_newline):
            ends_in_newline = not hunk.new_lacks_newline
        place = self._moved_cursor(hunk, row, cursor)
        if row == 0 and new and new[0].startswith(BOM):
            bom, new[0] = BOM, new[0][1:]
            if place and cursor and place == (0, cursor.column):
                place = 0, cursor.column - utf8_length(BOM)
        elif row == 0 and old and old[0].startswith(BOM):
            bom = ""
        lines = self.lines.replace(row, row + len(old), new)
        return Buffer(lines, ends_in_newline, bom, place, self.first_row)

    def _stated_rows(self, hunk: Hunk, old: list[str], shift: int) -> list[int]:
        if not hunk.numbers:
            return []
        row = hunk.numbers.old_start - bool(old) + shift
        return [row - self.first_row, row]

    def _places(self, hunk: Hunk, old: list[str], shift: int) -> list[int]:
        """Return the one row where the hunk goes, or else all the rows where it might."""
        lines, stated = self.lines, self._stated_rows(hunk, old, shift)
        if not old:
            if not lines and (not hunk.numbers or hunk.numbers.old_start <= 1):
                return [0]
            return [row for row in stated if 0 <= row <= len(lines)][:1]
        if hunk.old_lacks_newline and not self.ends_in_newline:
            stated.insert(0, len(lines) - len(old))
        # A match there wins whether it is the only one or not, so no search is needed.
        for row in [*stated, 0] if old[0].startswith(BOM) else stated:
            if lines.has_at(old, row) or (row == 0 and lines.has_at(without_bom(old), 0)):
                return [row]
        return lines.find(old, MOST_LISTED + 1)

    def _explain(
        self, hunk: Hunk, old: list[str], new: list[str], rows: list[int], shift: int, near: str
    ) -> str:
        stated = next(iter(self._stated_rows(hunk, old, shift)), None)
        if rows:
            return describe_matches(rows)
        if not old and stated is None:
            return "the hunk only adds lines and has no line number: add a line of context"
        if not old:
            size = plural(len(self.lines), "line")
            return f"the hunk adds lines after line {stated}, but the text has {size}"
        nearest = describe_nearest(
            old, self.lines.slice(0, len(self.lines)), stated, split_lines(near)
        )
        if any(new) and self.lines.find(new, 1):
            cause = "seems reversed or already applied"
            return f"the hunk does not match the text, and {cause}: {nearest}"
        return f"the hunk does not match the text: {nearest}"

    def _moved_cursor(
        self, hunk: Hunk, row: int, cursor: PatchCursor | None
    ) -> tuple[int, int] | None:
        """Return the cursor after a hunk: its own, or else the old one moved with its line."""
        if cursor is None and self.cursor is None:
            return None
        place = self.cursor
        old_row = new_row = row
        for line in hunk.lines:
            if cursor and line is cursor.line:
                return new_row, cursor.column
            if line.sign != "+":
                if self.cursor and old_row == self.cursor[0]:
                    place = new_row, 0 if line.sign == "-" else self.cursor[1]
                old_row += 1
            new_row += line.sign != "-"
        if self.cursor and self.cursor[0] >= old_row:
            return self.cursor[0] + new_row - old_row, self.cursor[1]
        return place


def without_bom(lines: list[str]) -> list[str]:
    return [lines[0].removeprefix(BOM), *lines[1:]]


def describe_matches(rows: list[int], remark: str = "") -> str:
    listed = ", ".join(str(row + 1) for row in rows[:MOST_LISTED])
    more = " and more" if len(rows) > MOST_LISTED else ""
    return f"the hunk matches at lines {listed}{more}{remark}, and its header names none of them"
