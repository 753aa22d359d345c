"""`ExampleSpec`, and the small records inside it."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

import attrs

from ._errors import CursorError, EditSpecError, ParseError
from ._formats import json_text, names
from ._formats.layouts import in_our_layout, read_json
from ._formats.markdown.document import Document
from ._formats.markdown.update import update
from ._formats.markdown.writer import write_markdown
from ._formats.paths import Paths, normal
from ._formats.record import (
    FIELDS,
    IF_NOT_EMPTY,
    IF_SET,
    KEYS,
    MORE_REJECTED,
    RECENT_FILE_KEYS,
    Record,
    normalize,
    refuse_non_json,
    to_plain,
)
from ._formats.rows import JSON_COLUMNS, from_row
from ._patch.apply import Buffer
from ._patch.cursor import encode_cursor_in_patch, extract_cursor_from_patch, find_cursor
from ._patch.diff import Diff
from ._patch.events import EditEvent, split_history
from ._patch.overhang import apply_to_excerpt
from ._patch.rename import with_paths
from ._patch.write import make_patch
from ._text.display import quote
from ._text.excerpt import decode_excerpt, encode_excerpt, unique_excerpt
from ._text.offsets import CursorText, char_index, to_lf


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

    @classmethod
    def from_texts(
        cls,
        path: str,
        texts: Sequence[str],
        *,
        cursor: int,
        expected: Sequence[str | CursorText[int | None]] = (),
        **fields: Any,
    ) -> Self:
        """Make an example from versions of one file, as `edit-spec new` does from a clone.

        Args:
            path: The file's path in its repository.
            texts: The file's whole text at each step, ending with the present one. Each pair of
                neighbours becomes one edit of the history.
            cursor: A byte offset in the last text.
            expected: Each text that the file may rightly have next. A `CursorText` also says where
                the cursor ends up. The present text means no edit.
            fields: Any other fields, such as `name` and `revision`.

        Raises:
            EditSpecError: There is no text, or a cursor is not a place in its text.
        """
        if not texts or isinstance(texts, str) or isinstance(expected, str | CursorText):
            raise EditSpecError("texts and expected must be lists, and texts must not be empty")
        index = char_index(texts[-1], cursor)
        index -= texts[-1].count("\r\n", 0, index + 1)
        text = to_lf(texts[-1])
        answers = (CursorText(each, None) if isinstance(each, str) else each for each in expected)
        return cls(
            cursor_path=path,
            cursor_position=unique_excerpt(text, index, index, index),
            edit_history="".join(
                make_patch(*pair, path=path) for pair in itertools.pairwise(texts)
            ),
            expected_patches=[make_patch(text, new, path=path, cursor=at) for new, at in answers],
            **fields,
        )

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

    def expected_excerpts(self) -> list[CursorText[int | None]]:
        """Return the excerpt as each expected patch leaves it, with the patch's cursor if any.

        A patch may go past the excerpt, and what it changes outside is not shown. Raise
        `PatchError` if it edits the cursor's file and doesn't fit the excerpt.
        """
        excerpt, paths = Buffer.of(to_lf(self.cursor_excerpt().text)), self._paths()
        results = []
        for index, diff in enumerate(map(Diff, self.expected_patches)):
            own = (
                file
                for file in diff.files
                if paths.identity(file.old_path or file.path) == paths.cursor
            )
            try:
                if refusal := diff.refusal():
                    raise refusal
                hunks = [hunk for file in own for hunk in file.hunks]
                results.append(apply_to_excerpt(excerpt, hunks, find_cursor(diff)).cursor_text())
            except EditSpecError as error:
                message = f"expected_patches[{index}]: {error.message}"
                raise type(error)(message, line=error.line) from None
        return results

    def rename_path(self, old: str, new: str) -> None:
        """Give a file another path in the cursor, the diffs and the recent files.

        A path that starts with the repository's name still does so afterwards.
        """
        paths = self._paths()
        identity = paths.identity(old)
        moves = {identity: normal(new).removeprefix(normal(old).removesuffix(identity))}
        self._map_paths(lambda path: paths.renamed(path, moves))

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

    def _patches(self) -> list[str]:
        """Return every expected and rejected patch."""
        rejected = [] if self.rejected_patch is None else [self.rejected_patch]
        more = self.extra.get(MORE_REJECTED)
        more = [each for each in more if isinstance(each, str)] if isinstance(more, list) else []
        return [*self.expected_patches, *rejected, *more]

    def _map_patches(self, change: Callable[[str], str]) -> None:
        self.expected_patches = list(map(change, self.expected_patches))
        if self.rejected_patch is not None:
            self.rejected_patch = change(self.rejected_patch)
        if isinstance(more := self.extra.get(MORE_REJECTED), list):
            self.extra[MORE_REJECTED] = [change(p) if isinstance(p, str) else p for p in more]

    def _paths(self) -> Paths:
        diffs = map(Diff, (self.uncommitted_diff, self.edit_history, *self._patches()))
        named = [path for diff in diffs for path in diff.paths()]
        return Paths(self.repository_url, self.cursor_path, named)

    def _map_paths(self, renamed: Callable[[str], str]) -> None:
        self.cursor_path = renamed(self.cursor_path)
        self.uncommitted_diff = with_paths(self.uncommitted_diff, renamed)
        self.edit_history = with_paths(self.edit_history, renamed)
        self._map_patches(lambda patch: with_paths(patch, renamed))
        for file in (*self.recently_opened_files, *self.recently_viewed_files):
            file.path = renamed(file.path)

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
