"""Rules about cursor markers, in the excerpt and in diffs."""

import bisect
import contextlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._errors import CursorError
from ..._patch.cursor import legacy_place, with_marker
from ..._patch.diff import LegacyMarker, Line
from ..._text.display import plural, quote, width
from ..._text.excerpt import OTHER_CURSOR_MARKERS, decode_excerpt, find_marker_line, is_marker_line
from ..._text.offsets import CURSOR_POSITION_MARKER, INLINE_CURSOR_MARKER, char_index, utf8_length
from ..model import Fault, Field, Place, Subject
from ..registry import ERROR, rule
from ..samples import CURSOR, cursor, expected

_MARK_IT = f"put {INLINE_CURSOR_MARKER} where the cursor is"
# In quotes it is code or prose about a marker.
_PROMPT_MARKER = re.compile(
    r"""(?<!["'`])<\|(?:editable_region_(?:start|end)|marker_[0-9]+|user_cursor_is_here|cursor)\|>"""
)
_MARKER_LINE = r"[\^<][ \t]*\[CURSOR_POSITION\]"


@rule(
    "cursor-marker",
    ERROR,
    "An excerpt whose cursor can't be decoded, or that has two markers",
    "An excerpt has one `<|user_cursor|>`, or one marker line with `^` or `<` under the "
    "cursor's line. Another format's marker, such as `<|cursor|>`, is fixed into ours.",
    cursor("pri<|cursor|>"),
    cursor("pri<|user_cursor|>"),
    fixable=True,
)
def cursor_marker(subject: Subject) -> Iterator[Fault]:
    if (field := subject.cursor_position) is None:
        return
    text = field.text
    if INLINE_CURSOR_MARKER in text:
        second = text.find(INLINE_CURSOR_MARKER, text.index(INLINE_CURSOR_MARKER) + 1)
        yield from _second_marker(field, second)
        return
    others = [each for each in OTHER_CURSOR_MARKERS if each in text]
    if CURSOR_POSITION_MARKER not in text and sum(map(text.count, others)) == 1:
        yield _other_marker(field, others[0])
        return
    try:
        lines, row, _ = marker = find_marker_line(text)
        if match := re.compile(_MARKER_LINE).search(text, len("\n".join(lines[: row + 1]))):
            yield from _second_marker(field, match.start())
        if marker.column <= utf8_length(lines[row - 1]):
            decode_excerpt(text)
    except CursorError as error:
        yield Fault(
            field.at(error.line - 1) if error.line else field.start(), error.message, _MARK_IT
        )


def _other_marker(field: Field, marker: str) -> Fault:
    at = field.text.index(marker)
    row = field.text.count("\n", 0, at)
    line = field.text.split("\n")[row].replace(marker, INLINE_CURSOR_MARKER)
    message = f"missing {CURSOR_POSITION_MARKER} marker: Zed reads {marker} as part of the text"
    hint = f"write {INLINE_CURSOR_MARKER} for {marker}"
    return Fault(_place_of(field, at), message, hint, field.rewrite({row: line}))


def _second_marker(field: Field, at: int) -> Iterator[Fault]:
    if at >= 0:
        message = "this second cursor marker is read as part of the file's text"
        yield Fault(_place_of(field, at), message, "keep one marker")


def _place_of(field: Field, at: int) -> Place:
    return field.at(field.text.count("\n", 0, at), at - field.text.rfind("\n", 0, at) - 1)


class _Arrow(NamedTuple):
    """The `^` or `<` of a marker line, with the line and the byte column that it points at."""

    place: Place
    line: str
    column: int
    lead: str | None  # The text before a `^`.


def _arrows(subject: Subject) -> Iterator[_Arrow]:
    field = subject.cursor_position
    if field and INLINE_CURSOR_MARKER not in field.text:
        with contextlib.suppress(CursorError):
            lines, row, index = found = find_marker_line(field.text)
            lead = lines[row][:index] if "^" in lines[row] else None
            yield _Arrow(field.at(row, index), lines[row - 1], found.column, lead)
    for field in subject.patches():
        for marker in field.diff.legacy_markers:
            if not _follows_stray(field, marker):  # What it points into is that line's fault.
                with contextlib.suppress(CursorError):
                    line, column = legacy_place(field.diff, marker)
                    before, caret, _ = field.diff.rows[marker.row].partition("^")
                    lead = before[1:] if caret else None
                    yield _Arrow(_arrow_place(field, marker), line.content, column, lead)


def _arrow_place(field: Field, marker: LegacyMarker) -> Place:
    text = field.diff.rows[marker.row]
    return field.at(marker.row, max(text.find("^" if "^" in text else "<"), 0))


@rule(
    "cursor-past-line-end",
    ERROR,
    "A `^` or `<` beyond the end of its line",
    "The cursor runs on into a later line. The usual causes are trimmed trailing space, and "
    "spaces in the marker line under tabs.",
    cursor("pri", "#     ^[CURSOR_POSITION]", "checkout()"),
    cursor("pri", "#  ^[CURSOR_POSITION]", "checkout()"),
)
def cursor_past_line_end(subject: Subject) -> Iterator[Fault]:
    for place, line, column, lead in _arrows(subject):
        if column > utf8_length(line):
            excess = plural(column - utf8_length(line), "byte")
            hint = (
                "was trailing space trimmed from the line, or does the marker line have spaces "
                "where it has tabs? A tab is one column"
            )
            if lead is None:
                hint += ", and with `<` the cursor is where the comment starts"
            yield Fault(
                place,
                f"the marker is {excess} past the end of its line, so the cursor lands on "
                "a later line",
                hint,
            )


@rule(
    "cursor-misaligned",
    ERROR,
    "A `^` that appears under a different character than the one it selects",
    "The column counts bytes, so wide or multi-byte text before the cursor shifts it.",
    cursor("café = pri", "#         ^[CURSOR_POSITION]"),
    cursor("café = pri<|user_cursor|>"),
)
def cursor_misaligned(subject: Subject) -> Iterator[Fault]:
    for place, line, column, lead in _arrows(subject):
        try:
            index = char_index(line, column)
        except CursorError:
            continue
        before = line[:index]
        if lead is None or (before + lead).isascii() or width(before) == width(lead):
            continue
        selected = f"before {quote(line[index])}" if index < len(line) else "at the line's end"
        inline = f"{before[-40:]}{INLINE_CURSOR_MARKER}{line[index:][:40]}"
        yield Fault(
            place,
            f"the `^` counts bytes, so the cursor is {selected} and not where it seems to be",
            f"mark it inline, and move the marker if this is not the place: {quote(inline)}",
        )


@rule(
    "misplaced-cursor",
    ERROR,
    "An inline marker outside an added line or twice in a patch, or any marker in the history",
    "Anywhere but once in a patch's added lines, a marker is read as the file's text or ignored.",
    expected("-pri", "+print()", " <|user_cursor|>checkout()"),
    expected("-pri", "+print()<|user_cursor|>", " checkout()"),
)
def misplaced_cursor(subject: Subject) -> Iterator[Fault]:
    for field in subject.past_edits():
        places = [field.at(line.row, index + 1) for line, index in _inline_markers(field)]
        for place in places + [field.at(marker.row) for marker in field.diff.legacy_markers]:
            message = "an edit that was already made can't have a cursor marker"
            hint = "remove it: the cursor belongs in the excerpt and in expected patches"
            yield Fault(place, message, hint)
    for field in subject.patches():
        has_cursor, changes = False, any(line.sign != " " for line in field.diff.lines())
        for line, index in _inline_markers(field):
            if line.sign != "+":
                kind = "context" if line.sign == " " else "removed"
                message = f"a cursor marker on a {kind} line is read as part of the file's text"
                hint = "remove the line with `-` and add it again with `+` and the marker"
                if not changes:
                    hint = (
                        "a cursor move alone can't be written; for no edit, leave the patch empty"
                    )
            elif has_cursor:
                message, hint = "a patch has one cursor, and this is a second", "keep one marker"
            else:
                has_cursor = True
                continue
            yield Fault(field.at(line.row, index + 1), message, hint)


def _inline_markers(field: Field) -> list[tuple[Line, int]]:
    """Find the inline cursor markers in a diff. Two on a line are enough to show a mistake."""
    markers = []
    for line in field.diff.lines() if INLINE_CURSOR_MARKER in field.text else ():
        if (first := line.text.find(INLINE_CURSOR_MARKER)) >= 0:
            markers.append((line, first))
            if (second := line.text.find(INLINE_CURSOR_MARKER, first + 1)) >= 0:
                markers.append((line, second))
    return markers


@rule(
    "legacy-patch-cursor",
    ERROR,
    "A `# ^[CURSOR_POSITION]` line in a patch",
    "Zed has not read this form since June 2026: it loses the cursor and drops the rest of the "
    "patch. It is fixed when it points inside an added line.",
    expected("-pri", "+print()", "#      ^[CURSOR_POSITION]"),
    expected("-pri", "+print(<|user_cursor|>)"),
    fixable=True,
)
def legacy_patch_cursor(subject: Subject) -> Iterator[Fault]:
    message = "Zed no longer reads this marker line: it loses the cursor and the rest of the patch"
    for field in subject.patches():
        diff = field.diff
        rows = _inline_rows(field) if diff.legacy_markers else None
        edits = field.rewrite(rows) if rows else None
        for marker in diff.legacy_markers:
            hint = f"remove the line, and {_MARK_IT} in an added line"
            try:
                line, column = legacy_place(diff, marker)
                if rows and marker is diff.legacy_markers[-1] and (marked := rows.get(line.row)):
                    hint = f"remove the line, and write {quote(marked)}"
                elif column <= utf8_length(line.content):
                    char_index(line.content, column)
            except CursorError as error:
                hint = f"{error.message}; {hint}"
            yield Fault(_arrow_place(field, marker), message, hint, edits)


def _follows_stray(field: Field, marker: LegacyMarker) -> bool:
    strays = field.diff.strays
    before = bisect.bisect_left(strays, marker.row)
    return bool(before and marker.target and strays[before - 1] > marker.target.row)


def _inline_rows(field: Field) -> dict[int, str | None] | None:
    """Return the rows that turn a patch's legacy markers into one inline marker.

    Return None if that would move the cursor.
    """
    diff = field.diff
    rows: dict[int, str | None] = dict.fromkeys(marker.row for marker in diff.legacy_markers)
    try:
        line, column = [legacy_place(diff, marker) for marker in diff.legacy_markers][-1]
        if not any(marked.sign == "+" for marked, _ in _inline_markers(field)):
            if line.sign != "+" or _follows_stray(field, diff.legacy_markers[-1]):
                return None
            rows[line.row] = with_marker(line, char_index(line.content, column))
    except CursorError:
        return None
    return rows


@rule(
    "leftover-marker",
    ERROR,
    "A prompt's marker left in the excerpt or a diff",
    "Zed reads region markers, `<|marker_N|>`, `<|user_cursor_is_here|>` and an added "
    "`^[CURSOR_POSITION]` line as code. One in quotes is taken to be meant.",
    cursor("<|editable_region_start|>", "pri<|user_cursor|>"),
    CURSOR,
)
def leftover_marker(subject: Subject) -> Iterator[Fault]:
    found: list[tuple[Place, str]] = []
    field = subject.cursor_position
    if field and "<|" in field.text and not subject.applies_to_clone:
        for row, text in enumerate(field.text.split("\n")):
            # With no other cursor, `cursor-marker` tells of the old one.
            if (match := _PROMPT_MARKER.search(text)) and (
                subject.excerpt or "cursor" not in match[0]
            ):
                found.append((field.at(row, match.start()), match[0]))
    for field in subject.diffs():
        for line in field.diff.lines() if "<|" in field.text or "[CURSOR" in field.text else ():
            match = _PROMPT_MARKER.search(line.text)
            if line.sign == "+" and (arrow := re.search(_MARKER_LINE, line.text)):
                is_marker = is_marker_line(line.text[: arrow.start()], arrow[0][1:])
                is_quoted = line.text[: arrow.start()].endswith(('"', "'", "`"))
                match = arrow if is_marker and not is_quoted else match
            if match and (line.sign == "+" or not subject.applies_to_clone):
                found.append((field.at(line.row, match.start() + 1), match[0]))
    for place, marker in found:
        hint = f"remove it; the cursor is written {INLINE_CURSOR_MARKER}, inside its line"
        yield Fault(place, f"Zed reads {quote(marker)} as part of the file's text", hint)
