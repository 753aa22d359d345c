"""`ExampleSpec` and the small records inside it. Each method hands its work to a codec."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import attrs

from ._errors import EditSpecError, ParseError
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
    """A file that the user had open, and where known the cursor's UTF-8 offset in it."""

    path: str
    cursor_position: int | None = None


@attrs.define
class HumanFeedback:
    """What a user said about a prediction."""

    message: str


@attrs.define(kw_only=True)
class ExampleSpec:
    """One moment of editing, and the edits that a model should predict next."""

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
        """Read an example's Markdown, or raise its first problem as a `ParseError`."""
        return cls._from_record(Document(text).record())

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Read one JSON record."""
        return cls._from_record(read_json(text))

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Self:
        """Read a record, such as a row from pandas or `datasets`. Its values are copied."""
        plain = to_plain(record)
        is_row = isinstance(plain, dict) and all(column in plain for column in JSON_COLUMNS)
        return cls._from_record(normalize(from_row(plain) if is_row else in_our_layout(plain)))

    def to_markdown(self) -> str:
        """Markdown that reads back equal to this example, in Zed's layout."""
        return write_markdown(self._writable_record())

    def to_json(self) -> str:
        """One line of compact JSON, without a line end."""
        return json_text.dump(self._writable_record()).decode()

    def to_dict(self) -> dict[str, Any]:
        """The record as plain values. Those of `telemetry` and `extra` are not copied."""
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
                raise EditSpecError(f"extra can't hold {quote(key)}, a key of the record")
            record[key] = value
        record["zed_version"] = self.zed_version
        return record

    def filename(self) -> str:
        """The name, with `-` for each character that Zed keeps out of file names."""
        return names.filename(self.name)

    def repo_name(self) -> tuple[str, str]:
        """The repository's owner and name."""
        return names.repo_name(self.repository_url)

    def cursor_excerpt(self) -> CursorText[int]:
        """The excerpt without its marker, and the cursor's offset in it."""
        return decode_excerpt(self.cursor_position)

    def set_cursor_excerpt(self, text: str, offset: int, line_comment_prefix: str | None) -> None:
        """Mark the cursor with a comment line under it, or inline if the prefix is None."""
        self.cursor_position = encode_excerpt(text, offset, line_comment_prefix)

    def expected_patches_with_cursor_positions(self) -> list[tuple[str, int | None]]:
        """Each expected patch without markers, and the cursor's offset in its new text."""
        return [extract_cursor_from_patch(patch) for patch in self.expected_patches]

    def set_expected_patches_with_cursor_positions(
        self, pairs: Iterable[tuple[str, int | None]], *, strict: bool = True
    ) -> None:
        """Set the expected patches, each with a marker at its offset."""
        self.expected_patches = [encode_cursor_in_patch(*pair, strict=strict) for pair in pairs]

    def edit_events(self) -> list[EditEvent]:
        """The history, as one event for each file section."""
        return split_history(self.edit_history, self.cursor_path)

    @classmethod
    def _from_record(cls, record: Record) -> Self:
        """Build a spec from a normal record, which is used up."""
        if not KEYS.issuperset(record):
            record["extra"] = {key: record.pop(key) for key in list(record) if key not in KEYS}
        for key in RECENT_FILE_KEYS:
            if key in record:
                record[key] = [RecentFile(**item) for item in record[key]]
        if "human_feedback" in record:
            record["human_feedback"] = [HumanFeedback(**item) for item in record["human_feedback"]]
        return cls(**record)

    def _writable_record(self) -> Record:
        """The normal record. Attributes can be set to anything, so they are checked here."""
        record = self.to_dict()
        refuse_non_json(record)
        try:
            return normalize(record)
        except ParseError as error:
            raise EditSpecError(error.message) from None


def update_markdown(text: str, spec: ExampleSpec) -> str:
    """`text` with only the fields that differ from `spec` rewritten. Prose and comments stay."""
    return update(text, spec._writable_record())


def _plain_item(item: object) -> object:
    if isinstance(item, RecentFile):
        if item.cursor_position is None:
            return {"path": item.path}
        return {"path": item.path, "cursor_position": item.cursor_position}
    return {"message": item.message} if isinstance(item, HumanFeedback) else item
