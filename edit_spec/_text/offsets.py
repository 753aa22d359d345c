"""Markers, lines and UTF-8 offsets.

Only LF ends a line. `str.splitlines()` and a bare `str.strip()` know more line ends and more
whitespace than Zed does, so neither is used on an example's text.
"""

import io
import operator
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from .._errors import CursorError

CURSOR_POSITION_MARKER = "[CURSOR_POSITION]"
INLINE_CURSOR_MARKER = "<|user_cursor|>"
ACCEPTED_MARKER = "// User accepted prediction:"
BOM = "\ufeff"
# Unicode's White_Space, which is what Rust's `trim` removes.
WHITESPACE = (
    " \t\n\v\f\r\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009"
    "\u200a\u2028\u2029\u202f\u205f\u3000"
)


if TYPE_CHECKING:
    import typing_extensions

    # With the default, a bare `CursorText` in an annotation allows None.
    _Offset = typing_extensions.TypeVar(
        "_Offset", bound=int | None, default=int | None, covariant=True
    )
else:
    _Offset = TypeVar("_Offset")


class CursorText(NamedTuple, Generic[_Offset]):
    """A text and a cursor in it. `offset` counts UTF-8 bytes, and is None without a cursor.

    Without a cursor, `before`, `after`, `row` and `column` raise `CursorError`.
    """

    text: str
    offset: _Offset

    @property
    def before(self) -> str:
        """The text before the cursor."""
        return self.text[: self._index()]

    @property
    def after(self) -> str:
        """The text after the cursor."""
        return self.text[self._index() :]

    @property
    def row(self) -> int:
        """The cursor's line, from 0."""
        return self.before.count("\n")

    @property
    def column(self) -> int:
        """The cursor's place in its line, from 0, in bytes."""
        return utf8_length(self.before.rpartition("\n")[2])

    def _index(self) -> int:
        if self.offset is None:
            raise CursorError("this text has no cursor")
        return char_index(self.text, self.offset)


def utf8_length(text: str) -> int:
    # Lone surrogates are the writers' to refuse, since they can name the field.
    return len(text) if text.isascii() else len(text.encode("utf-8", "surrogatepass"))


def byte_offset(text: str, index: int) -> int:
    """Turn an index into `text` into a UTF-8 offset. Raise `CursorError` if it is out of range."""
    return utf8_length(text[: _within("index", index, len(text), "characters")])


def char_index(text: str, offset: int) -> int:
    """Turn a UTF-8 offset into an index into `text`.

    Raise `CursorError` if the offset is out of range or inside a character.
    """
    data = text.encode("utf-8", "surrogatepass")
    try:
        return len(
            data[: _within("offset", offset, len(data), "bytes")].decode("utf-8", "surrogatepass")
        )
    except UnicodeDecodeError:
        raise CursorError(f"offset {offset} is inside a character: offsets count bytes") from None


def _within(what: str, position: int, size: int, unit: str) -> int:
    try:
        position = operator.index(position)
    except TypeError:
        raise CursorError(f"the {what} must be an integer, not {type(position).__name__}") from None
    if not 0 <= position <= size:
        raise CursorError(f"{what} {position} is outside the text, which has {size} {unit}")
    return position


def to_lf(text: str) -> str:
    return text.replace("\r\n", "\n") if "\r" in text else text


def protect_cr(text: str) -> str:
    """Double the CR of each CRLF, so that a CR that is part of a line survives `to_lf`."""
    return text.replace("\r\n", "\r\r\n")


def split_lines(text: str) -> list[str]:
    """Split a text into lines without their LF. A final LF doesn't start a new line."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def lines_with_ends(text: str) -> list[str]:
    return io.StringIO(text, newline="\n").readlines()


def with_final_lf(text: str) -> str:
    """Return the text with a final LF, unless it is empty."""
    return text if not text or text.endswith("\n") else text + "\n"


def text_between(text: str, head: str, tail: str) -> str | None:
    """Return the middle of a text that starts with `head` and ends with `tail`, or else None."""
    if text.startswith(head) and text.endswith(tail, len(head)):
        return text[len(head) : len(text) - len(tail)]
    return None


def ending_like(line: str, typed: str) -> str:
    """Return `line`, ending in the same CRs as `typed`."""
    return line.rstrip("\r") + typed[len(typed.rstrip("\r")) :]
