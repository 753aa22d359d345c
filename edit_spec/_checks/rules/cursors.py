"""Rules about cursor markers, in the excerpt and in diffs."""

import bisect
import re
from collections.abc import Iterator

from ..._errors import CursorError
from ..._patch.cursor import legacy_place, with_marker
from ..._patch.diff import LegacyMarker, Line
from ..._text.display import plural, quote, width
from ..._text.excerpt import decode_excerpt, find_marker_line
from ..._text.offsets import INLINE_CURSOR_MARKER, char_index, utf8_length
from ..model import Edits, Example, Fault, Field, Place

_MARK_IT = f"put {INLINE_CURSOR_MARKER} where the cursor is"
_MARKER_LINE = r"[\^<][ \t]*\[CURSOR_POSITION\]"


def excerpt_cursor(example: Example) -> Iterator[Fault]:
    field = example.cursor_position
    if field is None:
        return
    text = field.text
    if INLINE_CURSOR_MARKER in text:
        yield from _second_marker(
            field, text.find(INLINE_CURSOR_MARKER, text.index(INLINE_CURSOR_MARKER) + 1)
        )
        return
    try:
        marker = find_marker_line(text)
        lines, row, arrow = marker
        if second := re.compile(_MARKER_LINE).search(text, len("\n".join(lines[: row + 1]))):
            yield from _second_marker(field, second.start())
        line = lines[row - 1]
        if marker.column > utf8_length(line):
            yield _past_line_end(field.at(row, arrow), line, marker.column, lines[row])
            return
        decode_excerpt(text)
        if lines[row][arrow] == "^":
            yield from _misaligned(field.at(row, arrow), line, marker.column, lines[row][:arrow])
    except CursorError as error:
        place = field.at(error.line - 1) if error.line else field.start()
        yield Fault("cursor-marker", place, error.message, _MARK_IT)


def _second_marker(field: Field, at: int) -> Iterator[Fault]:
    if at >= 0:
        place = field.at(field.text.count("\n", 0, at), at - field.text.rfind("\n", 0, at) - 1)
        message = "this second cursor marker is read as part of the file's text"
        yield Fault("cursor-marker", place, message, "keep one marker")


def _past_line_end(place: Place, line: str, column: int, marker_line: str) -> Fault:
    excess = plural(column - utf8_length(line), "byte")
    hint = (
        "was trailing space trimmed from the line, or does the marker line have spaces where it "
        "has tabs? A tab is one column"
    )
    if "^" not in marker_line:
        hint += ", and with `<` the cursor is where the comment starts"
    message = (
        f"the marker is {excess} past the end of its line, so the cursor lands on a later line"
    )
    return Fault("cursor-past-line-end", place, message, hint)


def _misaligned(place: Place, line: str, column: int, before_caret: str) -> Iterator[Fault]:
    index = char_index(line, column)
    before = line[:index]
    if (before.isascii() and before_caret.isascii()) or width(before) == width(before_caret):
        return
    selected = f"before {quote(line[index])}" if index < len(line) else "at the line's end"
    inline = f"{before[-40:]}{INLINE_CURSOR_MARKER}{line[index:][:40]}"
    yield Fault(
        "cursor-misaligned",
        place,
        f"the `^` counts bytes, so the cursor is {selected} and not where it seems to be",
        f"mark it inline, and move the marker if this is not the place: {quote(inline)}",
    )


def patch_cursors(example: Example) -> Iterator[Fault]:
    for field in example.patches():
        inline = _inline_markers(field)
        counted = next((marker for marker in inline if marker[0].sign == "+"), None)
        for marker in inline:
            line, index = marker
            if line.sign != "+":
                kind = "context" if line.sign == " " else "removed"
                message = f"a cursor marker on a {kind} line is read as part of the file's text"
                hint = "remove the line with `-` and add it again with `+` and the marker"
            elif marker is not counted:
                message, hint = "a patch has one cursor, and this is a second", "keep one marker"
            else:
                continue
            yield Fault("misplaced-cursor", field.at(line.row, index + 1), message, hint)
        if field.diff.legacy_markers:
            yield from _legacy_markers(field, has_inline=counted is not None)


def history_cursors(example: Example) -> Iterator[Fault]:
    for field in example.past_edits():
        places = [field.at(line.row, index + 1) for line, index in _inline_markers(field)]
        places += [field.at(marker.row) for marker in field.diff.legacy_markers]
        for place in places:
            message = "an edit that was already made can't have a cursor marker"
            hint = "remove it: the cursor belongs in the excerpt and in expected patches"
            yield Fault("misplaced-cursor", place, message, hint)


def _inline_markers(field: Field) -> list[tuple[Line, int]]:
    """Up to two on each line, which is enough to show what is wrong with it."""
    markers = []
    for line in field.diff.lines() if INLINE_CURSOR_MARKER in field.text else ():
        if (first := line.text.find(INLINE_CURSOR_MARKER)) >= 0:
            markers.append((line, first))
            if (second := line.text.find(INLINE_CURSOR_MARKER, first + 1)) >= 0:
                markers.append((line, second))
    return markers


def _legacy_markers(field: Field, *, has_inline: bool) -> Iterator[Fault]:
    diff = field.diff
    edits = _inline_edits(field, has_inline=has_inline)
    for marker in diff.legacy_markers:
        text = diff.rows[marker.row]
        place = field.at(marker.row, max(text.find("^") if "^" in text else text.find("<"), 0))
        message = (
            "Zed no longer reads this marker line: it loses the cursor and the rest of the patch"
        )
        hint = f"remove the line, and {_MARK_IT} in an added line"
        try:
            line, column = legacy_place(diff, marker)
            if _follows_stray(field, marker):
                pass  # What it points into is the stray line's fault.
            elif column > utf8_length(line.content):
                yield _past_line_end(place, line.content, column, text)
            else:
                index = char_index(line.content, column)
                if "^" in text:
                    yield from _misaligned(place, line.content, column, text[1 : text.index("^")])
                if edits and not has_inline and marker is diff.legacy_markers[-1]:
                    hint = f"remove the line, and write {quote(with_marker(line, index))}"
        except CursorError as error:
            hint = f"{error.message}; {hint}"
        yield Fault("legacy-patch-cursor", place, message, hint, edits)


def _follows_stray(field: Field, marker: LegacyMarker) -> bool:
    strays = field.diff.strays
    before = bisect.bisect_left(strays, marker.row)
    return bool(before and marker.target and strays[before - 1] > marker.target.row)


def _inline_edits(field: Field, *, has_inline: bool) -> Edits | None:
    """One repair for all of a patch's legacy markers, if it keeps the cursor where it is."""
    diff = field.diff
    rows: dict[int, str | None] = dict.fromkeys(marker.row for marker in diff.legacy_markers)
    try:
        line, column = [legacy_place(diff, marker) for marker in diff.legacy_markers][-1]
        if not has_inline:
            if line.sign != "+" or _follows_stray(field, diff.legacy_markers[-1]):
                return None
            rows[line.row] = with_marker(line, char_index(line.content, column))
    except CursorError:
        return None
    return field.rewrite(rows)
