"""An editor's text, as the changes of the Language Server Protocol describe it.

Positions count UTF-16 units, and only CR, LF and CRLF end a line.
"""

import re
from typing import Any, NamedTuple

from ..._text.align import changes, common_ends
from ..._text.digest import digest
from .steps import NEAR_ROWS

_LINES = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)").findall
_ROWS_AROUND = 4  # Enough to see a key's name, or the marker above its body.
_MOST_COMPARED_LINES = 2000


class Replacement(NamedTuple):
    """The least change that an editor's change comes down to. Offsets count UTF-16 units."""

    start: int
    stop: int
    text: str
    rows: tuple[int, int]  # The first and the last row that was written.
    is_scattered: bool  # Whether it changes distant places, and leaves those between them alone.
    surroundings: str  # The new lines, with a few on each side.


class Buffer:
    """A text as a list of lines, so that a change takes little time however long the text is."""

    def __init__(self, text: str) -> None:
        self._lines = _split(_as_units(text))

    @property
    def digest(self) -> str:
        return digest("".join(self._lines))

    def offset(self, position: Any) -> int:
        row, column = self._place(position)
        return sum(map(len, self._lines[:row])) + column

    def apply(self, change: Any) -> Replacement | None:
        """Make a change. Return None if it changes nothing."""
        lines = self._lines
        (top, left), (bottom, right) = (0, 0), (len(lines) - 1, len(lines[-1]))
        if span := change.get("range"):
            (top, left), (bottom, right) = sorted(map(self._place, (span["start"], span["end"])))
        # A CR and an LF may come together, so the lines beside the change are split again too.
        first, last = max(top - _ROWS_AROUND, 0), min(bottom + _ROWS_AROUND + 1, len(lines))
        before = "".join(lines[first:top]) + lines[top][:left]
        after = lines[bottom][right:] + "".join(lines[bottom + 1 : last])
        whole = "".join(lines[first:last])
        old, new = whole[len(before) : len(whole) - len(after)], _as_units(change["text"])
        if old == new:
            return None
        head, tail = common_ends(old, new)
        head -= _is_inside_pair(old, head) or _is_inside_pair(new, head)
        tail -= any(_is_inside_pair(each, len(each) - tail) for each in (old, new))
        start = sum(map(len, lines[:first])) + len(before)
        written = _split(before + new + after)
        lines[first:last] = written if last == len(lines) else written[:-1]

        removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
        row = top + new.count("\n", 0, head)
        near = before + new + after
        if not span:  # The editor sent the whole text, of which only the change needs a look.
            near = "".join(
                lines[max(row - _ROWS_AROUND, 0) : row + added.count("\n") + _ROWS_AROUND]
            )
        rows = row, row + added.count("\n")
        stop = start + len(old) - tail
        return Replacement(start + head, stop, added, rows, _is_scattered(removed, added), near)

    def _place(self, position: Any) -> tuple[int, int]:
        """Return a row and a column. A position past the end of a line or the text is that end."""
        row, column = position["line"], position["character"]
        if row >= len(self._lines):
            return len(self._lines) - 1, len(self._lines[-1])
        return row, min(column, len(self._lines[row].rstrip("\r\n")))


def is_position(value: Any) -> bool:
    numbers = [value.get(key) for key in ("line", "character")] if isinstance(value, dict) else [-1]
    return all(type(each) is int and each >= 0 for each in numbers)


def is_change(value: Any) -> bool:
    if not (isinstance(value, dict) and isinstance(value.get("text"), str)):
        return False
    span = value.get("range")
    is_range = isinstance(span, dict) and all(
        is_position(span.get(end)) for end in ("start", "end")
    )
    return span is None or is_range


def _split(text: str) -> list[str]:
    """Split a text into lines with their ends. The last has none, and may be empty."""
    lines: list[str] = _LINES(text)
    return lines[:-1] if text and text[-1] not in "\r\n" else lines


def _as_units(text: str) -> str:
    """Split each character beyond U+FFFF into its two surrogates, so that indexes count UTF-16."""

    def pair(found: re.Match[str]) -> str:
        high, low = divmod(ord(found[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return text if text.isascii() else re.sub("[\U00010000-\U0010ffff]", pair, text)


def _is_inside_pair(text: str, index: int) -> bool:
    """Return whether an index lies between two surrogates, or between CR and LF."""
    return 0 < index < len(text) and (
        "\ud800" <= text[index - 1] < "\udc00" or text[index - 1 : index + 1] == "\r\n"
    )


def _is_scattered(removed: str, added: str) -> bool:
    if min(removed.count("\n"), added.count("\n")) <= NEAR_ROWS:
        return False
    old, new = removed.split("\n"), added.split("\n")
    if len(old) + len(new) > _MOST_COMPARED_LINES:  # Nobody types that much at once.
        return True
    runs = changes(old, new)
    return len(runs) > 1 and runs[-1].old_start - runs[0].old_stop > NEAR_ROWS
