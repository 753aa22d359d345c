"""The types that rules take and return."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs

from .._errors import CursorError
from .._formats.keys import RecordKeys
from .._formats.markdown.document import Document
from .._formats.paths import Paths
from .._formats.record import Record
from .._patch.diff import Diff
from .._text.display import printable
from .._text.excerpt import decode_excerpt
from .._text.offsets import CursorText
from .._text.private import Allowance
from .alignment import Alignment
from .trial import Trial


@attrs.frozen(kw_only=True)
class Finding:
    """One mistake in an example.

    Attributes:
        path, line, column: Where it is, or None if unknown. Lines and columns count from 1.
        rule: The name of the rule that found it. `edit-spec rules NAME` explains it.
        severity: "error" or "warning".
        message, hint: What is wrong, and what to do about it.
        fixable: Whether `fix_markdown` or `fix_spec` repairs it.
        example: The example's name, if it is known.
    """

    path: str | None
    line: int | None
    column: int | None
    rule: str
    severity: str
    message: str
    hint: str | None
    fixable: bool
    example: str | None = None

    def __str__(self) -> str:
        """Return the line that `edit-spec check --format concise` prints."""
        place = ":".join(str(part) for part in (self.path, self.line, self.column) if part)
        text = f"{self.severity}[{self.rule}] {self.message}"
        return printable(
            (place and f"{place}: ") + text + (f" (hint: {self.hint})" if self.hint else "")
        )


class Place(NamedTuple):
    """Where a fault is: a line of a Markdown file, or a field of a record and a line in it."""

    line: int | None = None
    column: int = 1
    field: str = ""


# The new text of lines, by their field ("" for a Markdown file) and number. None removes one.
# Line 0 of a record's field is its key.
Edits = dict[tuple[str, int], str | None]


class Fault(NamedTuple):
    """A mistake that a rule found, with the edits that repair it if there are any."""

    place: Place
    message: str
    hint: str | None = None
    edits: Edits | None = None
    may_be_meant: bool = False  # If so, it is only a warning, whatever its rule is.


class FoundKey(NamedTuple):
    place: Place
    kind: str
    text: str
    files: list[str]  # Those of the example's files that have it.


class Field:
    """The text of one field of a record, and the positions of its rows."""

    # The rows at which a new block of the history starts.
    block_starts: frozenset[int] = frozenset()

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    @functools.cached_property
    def diff(self) -> Diff:
        return Diff(self.text)

    def mistaken_strays(self) -> Iterator[int]:
        """Yield the rows of the diff that lack a prefix and aren't part of a commit message."""
        for file in self.diff.files if self.diff.strays else ():
            rows = [hunk.row for hunk in file.hunks if hunk.has_header or not hunk.is_blank]
            first, last = (rows[0], rows[-1]) if rows else (len(self.diff.rows), 0)
            for row in file.strays:
                # A later block of the history may start with a commit message, as the first may.
                if row in self.block_starts and row > last:
                    break
                if self.diff.has_header or row > first:
                    yield row

    def start(self) -> Place:
        return Place(None, 1, self.name)

    def at(self, row: int, index: int = 0) -> Place:
        return Place(row + 1, index + 1, self.name)

    def where(self, row: int | None = None) -> str:
        """Describe where this field or one of its rows is, for use in a message."""
        return self.name if row is None else f"line {row + 1} of {self.name}"

    def rewrite(self, rows: dict[int, str | None]) -> Edits | None:
        """Return the edits that change these rows, or None if they can't be edited."""
        return {(self.name, row + 1): text for row, text in rows.items()}


@attrs.define(eq=False, repr=False, kw_only=True, slots=False)
class Subject:
    """The example that is being checked.

    A field is None if it could not be read. That is reported once, and rules skip the field.
    """

    record: Record = attrs.Factory(dict)  # As far as it could be read.
    name: str = ""
    name_place: Place = Place()
    repository_url: Field | None = None
    revision: Field | None = None
    cursor_path: Field | None = None
    cursor_position: Field | None = None
    is_recorded: bool = False  # Whether it comes from a source that has no repositories.
    recent_paths: Sequence[Field] = ()
    uncommitted: Field | None = None
    history: Field | None = None
    history_is_uncommitted: bool = False
    expected: Sequence[Field] = ()
    no_patches_at: Place | None = None  # Set if there is surely no expected patch.
    rejected: Field | None = None
    # Every text of a JSON record, at any depth. A Markdown file is searched as a whole.
    texts: Sequence[Field] = ()

    is_read: bool = False  # Whether the reader got far enough to find the fields.
    has_lines: bool = False  # Whether places are lines of the file, as in Markdown.
    ignored: frozenset[str] = frozenset()
    allow_secrets: Allowance = False
    conflicts: Sequence[Place] = ()  # If there are any, the fields are not looked for.
    unreadable: Sequence[Fault] = ()
    refused_by_zed: Sequence[Fault] = ()
    document: Document | None = None
    has_predictions: bool = False
    same_name_at: str | None = None  # Where an earlier example of the run has the same file name.
    trial: Trial | None = None

    def patches(self) -> list[Field]:
        return [*self.expected, self.rejected] if self.rejected else list(self.expected)

    def past_edits(self) -> list[Field]:
        return [field for field in (self.uncommitted, self.history) if field]

    def diffs(self) -> list[Field]:
        return self.past_edits() + self.patches()

    @property
    def url(self) -> str:
        return self.repository_url.text if self.repository_url else ""

    @property
    def never_had_repository(self) -> bool:
        fields = self.repository_url, self.revision
        return self.is_recorded and all(field and not field.text for field in fields)

    @property
    def applies_to_clone(self) -> bool:
        """Whether everything applied to the real files, so that rules need not guess."""
        return self.trial is not None and self.trial.is_clean

    @functools.cached_property
    def keys(self) -> list[FoundKey]:
        """The credentials that are not allowed."""
        finder = RecordKeys(self.record, self.allow_secrets)
        if document := self.document:
            source = document.source
            return [
                FoundKey(
                    Place(*document.locate(key.start)),
                    key.kind,
                    source[key.start : key.stop],
                    files,
                )
                for key, files in finder.find(source)
            ]
        found = []
        for field in self.texts:
            text, row, counted = field.text, 0, 0
            for key, files in finder.find(text):
                row, counted = row + text.count("\n", counted, key.start), key.start
                place = field.at(row, key.start - text.rfind("\n", 0, key.start) - 1)
                found.append(FoundKey(place, key.kind, text[key.start : key.stop], files))
        return found

    @functools.cached_property
    def paths(self) -> Paths:
        named = [path for field in self.diffs() for path in field.diff.paths()]
        return Paths(self.url, self.cursor_path.text if self.cursor_path else "", named)

    @functools.cached_property
    def excerpt(self) -> CursorText[int] | None:
        try:
            return decode_excerpt(self.cursor_position.text) if self.cursor_position else None
        except CursorError:
            return None

    @functools.cached_property
    def alignment(self) -> Alignment | None:
        if self.excerpt is None or self.cursor_path is None or self.applies_to_clone:
            return None
        history = self.history.diff if self.history else Diff("")
        return Alignment(self.excerpt, self.paths, history)
