"""Entries: the bytes of one example and their place in a file, parsed only on demand."""

import functools
import re
from typing import Any

from .._errors import EditSpecError, ParseError
from .._formats import json_text
from .._formats.layouts import read_json
from .._formats.markdown.document import Document
from .._formats.markdown.survey import is_example
from .._formats.record import KEYS, Record, key_meant_by
from .._formats.zeta_dataset import is_zeta_record
from .._limits import MAX_RECORD_SIZE, TOO_LARGE
from .find import STDIO, split_name


class Entry:
    """A JSON record. `index` is None for the only record of a `.json` file."""

    __slots__ = ("data", "index", "line", "path")

    def __init__(self, path: str, line: int, index: int | None, data: bytes) -> None:
        self.path = path
        self.line = line
        self.index = index
        self.data = data

    @property
    def default_name(self) -> str:
        stem = "stdin" if self.path == STDIO else split_name(self.path)[0]
        return stem if self.index is None else f"{stem}-{self.index}"

    def record(self) -> Record:
        """Return the normal record, with a default name. Errors get this entry's path and line."""
        try:
            record = self._read()
        except EditSpecError as error:
            raise self.place(error) from None
        if not record["name"]:
            record["name"] = self.default_name
        return record

    def place(self, error: EditSpecError) -> EditSpecError:
        """Return the error with its position in the file, instead of within this entry."""
        line = self.line + (error.line or 1) - 1
        return type(error)(error.message, path=self.path, line=line, column=error.column)

    def text(self) -> str:
        if len(self.data) > MAX_RECORD_SIZE:
            raise ParseError(TOO_LARGE)
        try:
            return self.data.decode()
        except UnicodeDecodeError as error:
            before = self.data[: error.start].decode()
            raise ParseError(
                f"byte 0x{self.data[error.start]:02x} is not UTF-8; save the file as UTF-8, "
                "not as UTF-16 or in a legacy encoding",
                line=before.count("\n") + 1,
                column=len(before) - before.rfind("\n"),
            ) from None

    def value(self) -> Any:
        return json_text.load(self.text())

    def is_example(self) -> bool | None:
        """Return whether this is meant as an example, or None if it is too broken to tell."""
        try:
            value = self.value()
        except ParseError:
            return _starts_an_example(self._ascii_start().strip()) or None
        if not isinstance(value, dict):
            return False
        if "cursor_position" in value or is_zeta_record(value):
            return True
        return not KEYS.isdisjoint(value.keys() - {"name", "tags"}) and (
            "cursor_position" in map(key_meant_by, value)
        )

    def _read(self) -> Record:
        return read_json(self.text())

    def _ascii_start(self) -> str:
        """Return the ASCII characters of the start, to recognise an example in any encoding."""
        return self.data[: 2**18].decode("ascii", "ignore").replace("\0", "")


def _starts_an_example(broken: str) -> bool:
    keys = set(re.findall(r'[{,]\s*"(\w+)"\s*:', broken))
    is_cut_short = bool(keys) and keys <= KEYS and not broken.endswith(("}", "]"))
    return is_cut_short or "cursor_position" in keys or {"repository_url", "revision"} <= keys


class LineEntry(Entry):
    """A line of JSON Lines."""

    __slots__ = ()

    @property
    def is_whole(self) -> bool:
        """Whether the line was read to its end. Of a line over the limit, only the start is."""
        return len(self.data) <= MAX_RECORD_SIZE


class MarkdownEntry(Entry):
    @functools.cached_property
    def document(self) -> Document:
        return Document(self.text())

    def is_example(self) -> bool:
        try:
            return is_example(self.document)
        except ParseError:
            return is_example(Document(self._ascii_start()))

    def _read(self) -> Record:
        return self.document.record().copy()  # The document is kept, and callers change a record.


class BrokenEntry(Entry):
    """The rest of a file that can't be read any further."""

    def __init__(self, path: str, line: int, error: ParseError, data: bytes = b"") -> None:
        super().__init__(path, line, None, data)
        self.error = error

    def text(self) -> str:
        raise self.error
