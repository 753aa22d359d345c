"""What rules look at, and what they give back."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from .._errors import CursorError
from .._patch.diff import Diff
from .._text.excerpt import decode_excerpt
from .._text.offsets import CursorText


@attrs.frozen(kw_only=True)
class Finding:
    """One mistake. `severity` is "error" or "warning"; `line` and `column` count from 1."""

    path: str | None
    line: int | None
    column: int | None
    rule: str
    severity: str
    message: str
    hint: str | None
    fixable: bool


class Place(NamedTuple):
    """A line of a Markdown file, or for a record, a field and perhaps a line of its text."""

    line: int | None
    column: int = 1
    field: str = ""


# The new text of each line of the file, from 1. None removes the line.
Edits = dict[int, str | None]


class Fault(NamedTuple):
    rule: str
    place: Place
    message: str
    hint: str | None = None
    edits: Edits | None = None


class Field:
    """A field of a record."""

    # The rows at which a new block of the history starts.
    block_starts: frozenset[int] = frozenset()

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    @functools.cached_property
    def diff(self) -> Diff:
        return Diff(self.text)

    def start(self) -> Place:
        return Place(None, 1, self.name)

    def at(self, row: int, index: int = 0) -> Place:
        return Place(row + 1, index + 1, self.name)

    def where(self, row: int | None = None) -> str:
        """This field or one of its rows, for a message about another."""
        return self.name if row is None else f"line {row + 1} of {self.name}"

    def rewrite(self, rows: dict[int, str | None]) -> Edits | None:
        """The edits that change these rows, or None where nothing can be edited."""
        return None


@attrs.define(eq=False, repr=False, kw_only=True, slots=False)
class Example:
    """The fields that could be read. One that is None had a problem, which is reported once."""

    repository_url: Field | None
    revision: Field | None
    cursor_path: Field | None
    cursor_position: Field | None
    recent_paths: Sequence[Field]
    uncommitted: Field | None
    history: Field | None
    history_is_uncommitted: bool
    expected: Sequence[Field]
    no_patches_at: Place | None  # Set if there is surely no expected patch.
    rejected: Field | None

    def patches(self) -> list[Field]:
        return [*self.expected, self.rejected] if self.rejected else list(self.expected)

    def past_edits(self) -> list[Field]:
        return [field for field in (self.uncommitted, self.history) if field]

    def diffs(self) -> list[Field]:
        return self.past_edits() + self.patches()

    @functools.cached_property
    def excerpt(self) -> CursorText | None:
        try:
            return decode_excerpt(self.cursor_position.text) if self.cursor_position else None
        except CursorError:
            return None
