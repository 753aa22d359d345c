"""Read and write the cursor in a patch.

Its offset is into the patch's new text: the context and added lines, each ending in LF.
"""

from typing import NamedTuple

from .._errors import CursorError
from .._text.excerpt import NO_ARROW
from .._text.offsets import (
    CURSOR_POSITION_MARKER,
    INLINE_CURSOR_MARKER,
    char_index,
    protect_cr,
    to_lf,
    utf8_length,
)
from .diff import Diff, LegacyMarker, Line

_ADDED, _REMOVED, _HUNK, _EMPTY = b"+-@\n"
_NEW_SIGNS = frozenset(b" +")


class PatchCursor(NamedTuple):
    line: Line
    column: int  # In bytes. A legacy marker's may lie past the line's end.
    offset: int


def extract_cursor_from_patch(patch: str) -> tuple[str, int | None]:
    """Return the patch without its cursor markers, and the cursor's offset or None.

    The offset counts bytes in the patch's new text, which is its context and added lines. Raise
    `CursorError` if a legacy marker line points nowhere.
    """
    if CURSOR_POSITION_MARKER not in patch:
        before, marker, after = patch.partition(INLINE_CURSOR_MARKER)
        if not marker:
            return to_lf(patch), None
        if "\r" not in patch and marker not in after and (offset := _plain_offset(before)) >= 0:
            return before + after, offset
    diff = Diff(patch)
    cursor = find_cursor(diff)
    return _join(_clean_rows(diff), patch), cursor.offset if cursor else None


def _plain_offset(before: str) -> int:
    """Return the offset of a marker that comes after `before`, or -1 if the patch is unusual.

    This shortcut handles one file header followed by hunk lines, which is nearly every patch. It is
    eight times as fast as the diff reader, and a property test checks that they agree.
    """
    rows = before.encode("utf-8", "surrogatepass").split(b"\n")
    if len(rows) < 3 or rows[0][:4] != b"--- " or rows[1][:4] != b"+++ ":
        return -1
    offset = sign = 0
    for row in rows[2:]:
        if row:
            previous, sign = sign, row[0]
            if sign in _NEW_SIGNS and (sign != _ADDED or row[:4] != b"+++ "):
                offset += len(row)  # Its sign stands in for its newline.
            elif sign == _HUNK:
                if previous == _EMPTY:
                    return -1  # The empty line may be spacing.
            elif sign != _REMOVED or row[1:2] == b"-":
                return -1
        elif sign == _HUNK:
            return -1  # After a malformed hunk header, an empty line is no context line.
        else:
            offset, sign = offset + 1, _EMPTY
    return offset - 1 if sign == _ADDED else -1


def encode_cursor_in_patch(patch: str, offset: int | None, *, strict: bool = True) -> str:
    """Return the patch with one inline cursor marker, in place of any that it had.

    Args:
        offset: Bytes into the patch's new text, which is its context and added lines. With None,
            the patch is returned unchanged.
        strict: Only an added line can have a marker. Elsewhere, True raises `CursorError` and False
            leaves the cursor out.
    """
    if offset is None:
        return patch
    diff = Diff(patch)
    rows = _clean_rows(diff)
    try:
        line, index = _locate(diff, offset)
        rows[line.row] = with_marker(line, index)
    except CursorError:
        if strict:
            raise
    return protect_cr(_join(rows, patch))


def with_marker(line: Line, index: int) -> str:
    return f"+{line.content[:index]}{INLINE_CURSOR_MARKER}{line.content[index:]}"


def find_cursor(diff: Diff) -> PatchCursor | None:
    legacy = [legacy_place(diff, marker) for marker in diff.legacy_markers]
    for line in diff.lines():
        if line.sign == "+" and INLINE_CURSOR_MARKER in line.text:
            column = utf8_length(line.text.partition(INLINE_CURSOR_MARKER)[0])
            return PatchCursor(line, column, utf8_length(_new_text(diff, line.row)) + column)
    if not legacy:
        return None
    line, column = legacy[-1]
    offset = utf8_length(_new_text(diff, line.row)) + column
    try:
        char_index(_new_text(diff, len(diff.rows)), offset)
    except CursorError as error:
        message = f"the marker points at no place: {error.message}"
        raise CursorError(message, line=diff.legacy_markers[-1].row + 1) from None
    return PatchCursor(line, column, offset)


def cursor_columns(diff: Diff) -> dict[Line, int]:
    """Map the cursor's line to its index there. A legacy marker may run on into a later line."""
    if (cursor := find_cursor(diff)) is None:
        return {}
    column = cursor.column
    for line in diff.lines():
        if line.sign != "-" and line.row >= cursor.line.row:
            if column <= utf8_length(line.content):
                return {line: char_index(line.content, column)}
            column -= utf8_length(line.content) + 1
    return {cursor.line: len(cursor.line.content)}


def legacy_place(diff: Diff, marker: LegacyMarker) -> tuple[Line, int]:
    """Return the line that a legacy marker points into, and the column in bytes."""
    text = diff.rows[marker.row]
    if "^" not in text and "<" not in text:
        raise CursorError(NO_ARROW, line=marker.row + 1)
    if marker.target is None:
        message = "the cursor marker has no context or added line before it to point into"
        raise CursorError(message, line=marker.row + 1)
    # The `#` stands under the line's sign, which is not part of the text.
    return marker.target, utf8_length(text[1 : text.index("^")]) if "^" in text else 0


def _new_text(diff: Diff, end_row: int) -> str:
    return "".join(
        line.content + "\n" for line in diff.lines() if line.sign != "-" and line.row < end_row
    )


def _locate(diff: Diff, offset: int) -> tuple[Line, int]:
    index = char_index(_new_text(diff, len(diff.rows)), offset)
    for line in diff.lines():
        if line.sign == "-":
            continue
        if index <= len(line.content):
            if line.sign == "+":
                return line, index
            break
        index -= len(line.content) + 1
    raise CursorError(f"offset {offset} is not in an added line, the only place for a marker")


def _clean_rows(diff: Diff) -> dict[int, str]:
    rows = dict(enumerate(diff.rows))
    for line in diff.lines():
        if line.sign == "+":
            rows[line.row] = "+" + line.content
    for marker in diff.legacy_markers:
        del rows[marker.row]
    return rows


def _join(rows: dict[int, str], original: str) -> str:
    return "\n".join(rows.values()) + ("\n" if rows and original.endswith("\n") else "")
