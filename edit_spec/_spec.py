"""`ExampleSpec`, and the small records inside it."""

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any, Self

import attrs

from ._errors import CursorError, EditSpecError, ParseError
from ._formats import json_text, names
from ._formats.layouts import in_our_layout, read_json
from ._formats.markdown.document import Document
from ._formats.markdown.update import update
from ._formats.markdown.writer import write_markdown
from ._formats.record import (
    FIELDS,
    IF_NOT_EMPTY,
    IF_SET,
    KEYS,
    RECENT_FILE_KEYS,
    Record,
    normalize,
    refuse_non_json,
    to_plain,
)
from ._formats.rows import JSON_COLUMNS, from_row
from ._patch.cursor import encode_cursor_in_patch, extract_cursor_from_patch
from ._patch.events import EditEvent, split_history
from ._text.display import quote
from ._text.excerpt import decode_excerpt, encode_excerpt
from ._text.offsets import CursorText


@attrs.define
class RecentFile:
    """A file that the user had open. `cursor_position` is a byte offset in it, if known."""

    path: str
    cursor_position: int | None = None


@attrs.define
class HumanFeedback:
    """What a user said about a prediction."""

    message: str


@attrs.define(kw_only=True)
class ExampleSpec:
    """An example: one moment of editing, and the edits that a model should predict next.

    Attributes:
        repository_url, revision: The code that the example starts from.
        uncommitted_diff: Changes to that code that a model isn't told about.
        edit_history: The diffs of the edits just made, oldest first.
        cursor_path: The file that the cursor is in.
        cursor_position: An excerpt of that file after the history, with a cursor marker.
            `cursor_excerpt()` decodes it.
        expected_patches: Each patch that would be a right answer. "" means no edit.
        rejected_patch: A known wrong answer.
        extra: Any other keys of the record, such as `predictions` and `score`.
    """

    name: str = ""
    repository_url: str = ""
    revision: str = ""
    tags: list[str] = attrs.Factory(list)
    reasoning: str | None = None
    uncommitted_diff: str = ""
    recently_opened_files: list[RecentFile] = attrs.Factory(list)
    recently_viewed_files: list[RecentFile] = attrs.Factory(list)
    uncommitted_diff_contains_edit_history: bool = False
    cursor_path: str = ""
    cursor_position: str = ""
    edit_history: str = ""
    expected_patches: list[str] = attrs.Factory(list)
    rejected_patch: str | None = None
    telemetry: dict[str, Any] | None = None
    human_feedback: list[HumanFeedback] = attrs.Factory(list)
    rating: str | None = None
    extra: dict[str, Any] = attrs.Factory(dict)
    zed_version: str | None = None

    @classmethod
    def from_markdown(cls, text: str) -> Self:
        """Read an example from Markdown. Raise `ParseError`, with the line, if it is malformed."""
        return cls._from_record(Document(text).record())

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Read an example from one JSON record. Raise `ParseError` if it is malformed."""
        return cls._from_record(read_json(text))

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Self:
        """Read an example from a mapping, such as a row from pandas or `datasets`.

        The values are copied. Raise `ParseError` if a key is missing or has the wrong type.
        """
        plain = to_plain(record)
        is_row = isinstance(plain, dict) and all(column in plain for column in JSON_COLUMNS)
        return cls._from_record(normalize(from_row(plain) if is_row else in_our_layout(plain)))

    def to_markdown(self) -> str:
        """Return Markdown in Zed's layout, which `from_markdown` reads back without loss.

        Raise `EditSpecError`, naming the field, for a value that Markdown can't store.
        """
        return write_markdown(self._writable_record())

    def to_json(self) -> str:
        """Return one line of JSON, without a line end.

        Raise `EditSpecError`, naming the field, for a value that JSON can't store.
        """
        return json_text.dump(self._writable_record()).decode()

    def to_dict(self) -> dict[str, Any]:
        """Return the record as plain values. Those of `telemetry` and `extra` aren't copied."""
        record: Record = {}
        for key, (_, rule) in FIELDS.items():
            value = getattr(self, key)
            if (rule is IF_SET and value is None) or (rule is IF_NOT_EMPTY and not value):
                continue
            record[key] = (
                list(map(_plain_item, value)) if isinstance(value, list | tuple) else value
            )
        if not isinstance(self.extra, Mapping):
            raise EditSpecError(f"extra must be a dict, not {type(self.extra).__name__}")
        for key, value in self.extra.items():
            if key in KEYS or (key == "expected_patch" and value is None):
                raise EditSpecError(f"extra can't contain {quote(key)}, a key of the record")
            record[key] = value
        record["zed_version"] = self.zed_version
        return record

    def filename(self) -> str:
        """Return the name with `-` for each character that Zed keeps out of file names."""
        return names.filename(self.name)

    def repo_name(self) -> tuple[str, str]:
        """Return the repository's owner and name. Raise `EditSpecError` if the URL lacks them."""
        return names.repo_name(self.repository_url)

    def cursor_excerpt(self) -> CursorText[int]:
        """Return the excerpt without its marker, and the cursor's byte offset in it.

        Raise `CursorError` if the marker is missing or points nowhere.
        """
        return decode_excerpt(self.cursor_position)

    def set_cursor_excerpt(self, text: str, offset: int, line_comment_prefix: str | None) -> None:
        """Set the excerpt to `text`, with the cursor at a byte offset in it.

        With a prefix such as "#", the cursor is marked by a comment line under its own. With None,
        it is marked inline. Raise `CursorError` if the offset isn't a place in the text.
        """
        old, new = self.cursor_position, encode_excerpt(text, offset, line_comment_prefix)
        # A Markdown block ends in a newline, and losing it would add a key to the front matter.
        if old.endswith("\n") and not new.endswith("\n"):
            if decode_excerpt(new + "\n") == decode_excerpt(new):
                new += "\n"
            with contextlib.suppress(CursorError):
                if not new.endswith("\n") and decode_excerpt(old) == (text, offset):
                    return  # Only the form that it has can keep both the text and the newline.
        self.cursor_position = new

    def expected_patches_with_cursor_positions(self) -> list[tuple[str, int | None]]:
        """Return what `extract_cursor_from_patch` gives for each expected patch."""
        return [extract_cursor_from_patch(patch) for patch in self.expected_patches]

    def set_expected_patches_with_cursor_positions(
        self, pairs: Iterable[tuple[str, int | None]], *, strict: bool = True
    ) -> None:
        """Set the expected patches from pairs of a patch and its cursor's offset.

        The offset and `strict` mean what they do in `encode_cursor_in_patch`.
        """
        own = {}
        for patch in self.expected_patches:
            with contextlib.suppress(EditSpecError):
                own[extract_cursor_from_patch(patch)] = patch

        def encoded(patch: str, offset: int | None) -> str:
            try:
                return encode_cursor_in_patch(
                    patch, offset, strict=strict or (patch, offset) in own
                )
            except CursorError:
                # A legacy marker can be where no inline one can, so the patch stays as it is.
                if (patch, offset) in own:
                    return own[patch, offset]
                raise

        self.expected_patches = [encoded(*pair) for pair in pairs]

    def edit_events(self) -> list[EditEvent]:
        """Return the history as a list of events, one for each file section.

        Raise `PatchError` if the history is not a valid diff.
        """
        return split_history(self.edit_history, self.cursor_path)

    @classmethod
    def _from_record(cls, record: Record) -> Self:
        """Build a spec from a normal record, taking over its values."""
        if not KEYS.issuperset(record):
            record["extra"] = {key: record.pop(key) for key in list(record) if key not in KEYS}
        for key in RECENT_FILE_KEYS:
            if key in record:
                record[key] = [RecentFile(**item) for item in record[key]]
        if "human_feedback" in record:
            record["human_feedback"] = [HumanFeedback(**item) for item in record["human_feedback"]]
        return cls(**record)

    def _writable_record(self) -> Record:
        """Return the normal record, after checking the type of every attribute."""
        record = self.to_dict()
        refuse_non_json(record)
        try:
            return normalize(record)
        except ParseError as error:
            raise EditSpecError(error.message) from None


def update_markdown(text: str, spec: ExampleSpec) -> str:
    """Return `text` with only the fields that differ from `spec` rewritten.

    Prose, comments, layout and line ends stay as they are.

    Raises:
        ParseError: `text` is not a valid example.
        EditSpecError: The change can't be written into this layout.
    """
    return update(text, spec._writable_record())


def _plain_item(item: object) -> object:
    if isinstance(item, RecentFile):
        if item.cursor_position is None:
            return {"path": item.path}
        return {"path": item.path, "cursor_position": item.cursor_position}
    return {"message": item.message} if isinstance(item, HumanFeedback) else item
