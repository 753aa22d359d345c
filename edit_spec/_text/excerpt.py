"""Read and write the cursor in an excerpt: `<|user_cursor|>`, or a marker line below it."""

from typing import NamedTuple

from .._errors import CursorError
from .offsets import (
    CURSOR_POSITION_MARKER,
    INLINE_CURSOR_MARKER,
    WHITESPACE,
    CursorText,
    char_index,
    utf8_length,
)

NO_ARROW = f"cursor position marker line must contain '^' or '<' before {CURSOR_POSITION_MARKER}"

_LINES_AROUND = 5
_USE_INLINE = f"to mark a place inside a line, write {INLINE_CURSOR_MARKER}"
# What other prompt formats mark the cursor with.
OTHER_CURSOR_MARKERS = ("<|user_cursor_is_here|>", "<|cursor|>")
_SUCCESSORS = {"[SELECTION]": CURSOR_POSITION_MARKER} | dict.fromkeys(
    OTHER_CURSOR_MARKERS, INLINE_CURSOR_MARKER
)


class MarkerLine(NamedTuple):
    lines: list[str]
    row: int
    arrow: int  # The index in the marker line of the character that gives the column.

    @property
    def column(self) -> int:
        return utf8_length(self.lines[self.row][: self.arrow])


def find_marker_line(excerpt: str) -> MarkerLine:
    at = excerpt.find(CURSOR_POSITION_MARKER)
    if at < 0:
        hints = [
            f"; {new} took the place of {old}" for old, new in _SUCCESSORS.items() if old in excerpt
        ]
        raise CursorError(f"missing {CURSOR_POSITION_MARKER} marker{''.join(hints)}")
    lines = excerpt.split("\n")
    row = excerpt.count("\n", 0, at)
    line = lines[row]
    arrow = (
        line.find("^") if "^" in line else line.rfind("<", 0, line.index(CURSOR_POSITION_MARKER))
    )
    if arrow < 0:
        is_code = any(map(str.isalnum, line.replace(CURSOR_POSITION_MARKER, "")))
        raise CursorError(f"{NO_ARROW}; {_USE_INLINE}" if is_code else NO_ARROW, line=row + 1)
    if not is_marker_line(line[:arrow], line[arrow + 1 :]):
        message = f"{CURSOR_POSITION_MARKER} is typed into a line of code; {_USE_INLINE}"
        raise CursorError(message, line=row + 1)
    if row == 0:
        raise CursorError("the cursor marker line has no line above it to point into", line=1)
    return MarkerLine(lines, row, arrow if "^" in line else len(_indentation(line)))


def is_marker_line(before_arrow: str, after_arrow: str) -> bool:
    return (
        len(before_arrow.split()) <= 1
        and not before_arrow[-1:].isalnum()
        and after_arrow.startswith((" ", "\t", "-", "^", CURSOR_POSITION_MARKER))
    )


def decode_excerpt(excerpt: str) -> CursorText[int]:
    before, marker, after = excerpt.partition(INLINE_CURSOR_MARKER)
    if marker:
        return CursorText(before + after, utf8_length(before))

    marker_line = find_marker_line(excerpt)
    lines, row, _ = marker_line
    above = "".join(line + "\n" for line in lines[: row - 1])
    text = above + "\n".join([lines[row - 1], *lines[row + 1 :]]).rstrip("\n")
    offset = utf8_length(above) + marker_line.column
    try:
        char_index(text, offset)
    except CursorError as error:
        raise CursorError(f"the marker points at no place: {error.message}", line=row + 1) from None
    return CursorText(text, offset)


def encode_excerpt(text: str, offset: int, prefix: str | None) -> str:
    index = char_index(text, offset)
    if INLINE_CURSOR_MARKER in text:
        raise CursorError(f"the text already has {INLINE_CURSOR_MARKER}, so it can't be marked")
    before, after = text[:index], text[index:]
    follows_final_newline = not after and before.endswith("\n")
    if prefix is not None and "^" not in prefix and not follows_final_newline:
        excerpt = _with_marker_line(before, after, prefix)
        if _decodes_to(excerpt, text, offset):
            return excerpt
    return before + INLINE_CURSOR_MARKER + after


def unique_excerpt(text: str, index: int, start: int, stop: int) -> str:
    """Return an encoded excerpt of whole lines around `start:stop`, with the cursor at `index`.

    The excerpt grows until it appears only once in the text.
    """
    start, stop = text.rfind("\n", 0, start) + 1, text.find("\n", stop) + 1 or len(text)
    growth = _LINES_AROUND
    while True:
        for _ in range(growth):
            start = text.rfind("\n", 0, max(start - 1, 0)) + 1
            stop = text.find("\n", stop) + 1 or len(text)
        excerpt = text[start:stop]
        if text.find(excerpt) == text.rfind(excerpt):
            break
        growth += growth // 2
    # Zed adds a newline to a block that lacks one, and only a marker line takes it off again.
    prefix = None if excerpt.endswith("\n") else "//"
    return encode_excerpt(excerpt, utf8_length(excerpt[: index - start]), prefix)


def _with_marker_line(before: str, after: str, prefix: str) -> str:
    line_start = before.rpartition("\n")[2]
    line_end, _, below = after.partition("\n")
    column = utf8_length(line_start)
    if column < utf8_length(prefix):
        marker = f"{' ' * column}{prefix} <"
    else:
        lead = _indentation(line_start + line_end) + prefix
        if utf8_length(lead) > column:
            lead = prefix
        marker = f"{lead}{' ' * (column - utf8_length(lead))}^"
    marked = f"{before}{line_end}\n{marker}{CURSOR_POSITION_MARKER}"
    return f"{marked}\n{below}" if below else marked


def _decodes_to(excerpt: str, text: str, offset: int) -> bool:
    try:
        decoded = decode_excerpt(excerpt)
    except CursorError:
        return False
    return decoded.offset == offset and decoded.text.rstrip("\n") == text.rstrip("\n")


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(WHITESPACE))]
