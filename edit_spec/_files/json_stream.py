"""Split a stream of JSON into one entry for each record, in bounded memory."""

import codecs
import functools
import itertools
import json
import re
from collections.abc import Iterator
from typing import IO

from .._errors import ParseError
from .._formats import json_text
from .._limits import MAX_LINES, MAX_RECORD_SIZE, TOO_LARGE
from .entries import BrokenEntry, Entry, LineEntry

# One byte more than a record may have shows that it has too many.
READ_SIZE = MAX_RECORD_SIZE + 1
# A line that is too long is skipped for this many reads. It may never end.
_MOST_SKIPPED_READS = 8
_REST_UNREAD = ", and the rest of the file was not read"

# What we read and Zed does not, each with the line where it first appears.
ZedRefusals = dict[str, int]


def read_head(stream: IO[bytes]) -> bytes:
    """Read the stream up to the end of its next line that isn't blank."""
    head = bytearray()
    for _ in range(MAX_LINES):
        line = stream.readline(READ_SIZE)
        head += line
        if not line.removeprefix(codecs.BOM_UTF8).isspace() or len(head) > MAX_RECORD_SIZE:
            break
    return bytes(head)


def split_json(
    path: str, head: bytes, stream: IO[bytes], zed_refusals: ZedRefusals
) -> Iterator[Entry]:
    """Split a `.json` file, which may contain one record, an array or JSON Lines."""
    if head.lstrip().startswith(b"["):
        zed_refusals["an array in a .json file"] = head.count(b"\n", 0, head.index(b"[")) + 1
        return _split_array(path, head, stream)
    more = read_head(stream)
    if starts_json_lines(head, more):
        zed_refusals["JSON Lines in a .json file"] = 1
        return split_json_lines(path, head + more, stream, {})
    blank = len(head) - len(head.lstrip())
    data = head[blank:] + more + stream.read(READ_SIZE)
    return iter([Entry(path, head.count(b"\n", 0, blank) + 1, None, data)] if data else [])


def starts_json_lines(first: bytes, second: bytes) -> bool:
    """Return whether the second line starts a new record, rather than continuing the first."""
    first = first.strip()
    if first.startswith(b"[") or first.endswith((b":", b"[", b",")) or not second.strip():
        return False
    return first.endswith(b"}") or second.lstrip().startswith(b"{")


def split_json_lines(
    path: str, head: bytes, stream: IO[bytes], zed_refusals: ZedRefusals
) -> Iterator[Entry]:
    first_lines = re.findall(rb".*\n|.+", head)
    lines = itertools.chain(first_lines, iter(functools.partial(stream.readline, READ_SIZE), b""))
    blank_lines = blank_size = 0
    for index, line in enumerate(lines):
        if line.isspace() and len(line) <= MAX_RECORD_SIZE:
            zed_refusals.setdefault("a blank line in JSON Lines", index + 1)
            blank_lines += 1
            blank_size += len(line)
            if blank_lines > MAX_LINES or blank_size > MAX_RECORD_SIZE:
                message = f"there are more blank lines in a row than the limit{_REST_UNREAD}"
                yield BrokenEntry(path, index + 1, ParseError(message))
                return
            continue
        blank_lines = blank_size = 0
        yield LineEntry(path, index + 1, index, line)
        if len(line) >= MAX_RECORD_SIZE - 2 and not _skip_to_line_end(line, stream):
            yield BrokenEntry(path, index + 1, ParseError(f"the line has no end{_REST_UNREAD}"))
            return


def _skip_to_line_end(piece: bytes, stream: IO[bytes]) -> bool:
    for _ in range(_MOST_SKIPPED_READS):
        if not piece or piece.endswith(b"\n"):
            return True
        piece = stream.readline(READ_SIZE)
    return False


class _Window:
    """A sliding view of a stream, decoded as Latin-1.

    JSON's punctuation is ASCII, so this finds where each record ends. The record is then decoded as
    UTF-8 on its own, like a line of JSON Lines.
    """

    def __init__(self, head: bytes, stream: IO[bytes]) -> None:
        self.stream = stream
        self.text = head.decode("latin-1")
        self.at = 0
        self.line = 1
        self.at_end = False

    def advance(self, to: int) -> str:
        """Move to `to`, skip white space and return the next character.

        Enough is read ahead for a whole record.
        """
        if not self.at_end and len(self.text) - to < READ_SIZE:
            self.line += self.text.count("\n", self.at, to)
            more = self.stream.read(2 * READ_SIZE)
            self.at_end = len(more) < 2 * READ_SIZE
            self.text = self.text[to:] + more.decode("latin-1")
            self.at = to = 0
        if blank := re.compile(r"[ \t\r\n]+").match(self.text, to):
            to = blank.end()
        self.line += self.text.count("\n", self.at, to)
        self.at = to
        return self.text[to : to + 1]

    def error(self, cause: ValueError | RecursionError) -> ParseError:
        """Turn a decoding error into ours, with lines counted from the current record."""
        if isinstance(cause, json.JSONDecodeError):
            is_cut_short = cause.msg.startswith("Unterminated") or cause.pos > len(self.text) - 16
            if is_cut_short and not self.at_end:
                return ParseError(TOO_LARGE + _REST_UNREAD)
            start = self.text.rfind("\n", 0, self.at) + 1
            cause = json.JSONDecodeError(cause.msg, self.text[start:], cause.pos - start)
        return json_text.explain(cause)


def _split_array(path: str, head: bytes, stream: IO[bytes]) -> Iterator[Entry]:
    window = _Window(head, stream)
    try:
        if window.advance(head.index(b"[") + 1) != "]":
            for index in itertools.count():
                _, end = json_text.DECODER.raw_decode(window.text, window.at)
                yield Entry(
                    path, window.line, index, window.text[window.at : end].encode("latin-1")
                )
                separator = window.advance(end)
                if separator == "]":
                    break
                if separator != ",":
                    raise json.JSONDecodeError("Expecting ',' or ']'", window.text, window.at)
                if window.advance(window.at + 1) == "]":
                    raise json.JSONDecodeError(json_text.TRAILING_COMMA, window.text, window.at)
        if window.advance(window.at + 1):
            raise json.JSONDecodeError("Extra data", window.text, window.at)
    except (ValueError, RecursionError) as cause:
        rest = window.text[window.at : window.at + READ_SIZE].encode("latin-1")
        yield BrokenEntry(path, window.line, window.error(cause), rest)
