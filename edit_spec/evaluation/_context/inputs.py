"""The inputs of a prompt, loaded from an example or read from its `prompt_inputs`."""

import contextlib
import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import attrs

from ..._errors import EditSpecError, ParseError
from ..._spec import ExampleSpec
from ..._text.digest import digest
from ..._text.display import quote
from ..._text.offsets import CursorText
from ..._text.ranges import (
    CONTEXT_TOKENS,
    EDITABLE_TOKENS,
    EXCERPT_TOKENS,
    Range,
    Rows,
    estimated_tokens,
)
from .._records import Event, PromptInputs, RelatedFile, require


class RowCount(NamedTuple):
    above: int
    below: int


class Extent(NamedTuple):
    """How far the editable range reaches, and its context beyond that, in tokens or in rows."""

    region: int | RowCount
    context: int | RowCount


ZETA_EXTENT = Extent(EDITABLE_TOKENS, CONTEXT_TOKENS)


def task_of(spec: ExampleSpec) -> str:
    """Hash what makes two records the same example: the name, the history and the cursor."""
    return digest(spec.name, spec.edit_history, spec.cursor_path, spec.cursor_position)


@attrs.define(slots=False, eq=False)
class Inputs:
    """The text around the cursor, the history and the related files. Offsets count bytes."""

    path: str
    text: str
    data: bytes
    cursor: int
    start_row: int | None
    events: list[Event]
    related_files: list[RelatedFile] | None
    syntax_ranges: list[Range] | None
    stored_ranges: dict[str, Range] = attrs.Factory(dict)
    _ranges: dict[Extent, tuple[Range, Range]] = attrs.field(factory=dict, init=False)

    def ranges(self, extent: Extent = ZETA_EXTENT) -> tuple[Range, Range]:
        """Return the editable range and its context."""
        if extent not in self._ranges:
            self._ranges[extent] = self._find_ranges(*extent)
        return self._ranges[extent]

    def _find_ranges(self, size: int | RowCount, further: int | RowCount) -> tuple[Range, Range]:
        at_cursor: Range = {"start": self.cursor, "end": self.cursor}
        editable = self._stored_range(f"editable_{size}", at_cursor)
        budget = None
        if not editable and isinstance(size, int) and isinstance(further, int):
            budget = size + further
        rows = Rows(self.data, self.cursor, self.syntax_ranges or (), budget=budget)
        if editable:
            span = rows.span(editable)
        else:
            row = rows.cursor_row
            span = rows.editable(size) if isinstance(size, int) else rows.widened((row, row), *size)
            editable = rows.range(span)
        if context := self._stored_range(f"editable_{size}_context_{further}", editable):
            return editable, context
        if isinstance(further, int):
            return editable, rows.range(rows.context(span, further))
        return editable, rows.range(rows.widened(span, *further))

    def _stored_range(self, name: str, inner: Range) -> Range | None:
        """Return a stored range. As in Zed, it only counts if there are no syntax ranges."""
        if self.syntax_ranges is not None or self.stored_ranges.get(name) is None:
            return None
        outer = _checked_range(self.data, self.stored_ranges, name)
        if not outer["start"] <= inner["start"] <= inner["end"] <= outer["end"]:
            editable, is_context, _ = name.partition("_context_")
            inner_key = f"excerpt_ranges.{editable}" if is_context else "cursor_offset_in_excerpt"
            raise ParseError(
                f"prompt_inputs.{inner_key} is outside prompt_inputs.excerpt_ranges.{name}"
            )
        return outer

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the fields that affect prompts and parsing.

        It ignores the null columns that Parquet or pandas add.
        """
        parts: list[object] = [self.path, self.text, self.cursor, self.start_row]
        for event in self.events:
            parts += event["path"], event["old_path"], event["diff"], bool(event.get("predicted"))
        for file in self.related_files or ():
            parts += file["path"], file["max_row"]
            for each in file["excerpts"]:
                rows = each["row_range"]
                parts += rows["start"], rows["end"], each["text"], each.get("order") or 0
        for span in self.every_range() if self.syntax_ranges is None else self.syntax_ranges:
            parts += span["start"], span["end"]
        return digest(*parts)

    def every_range(self) -> list[Range]:
        """Return the valid `excerpt_ranges`, and the ranges that the syntax ranges give."""
        spans = []
        for name in sorted(self.stored_ranges):
            with contextlib.suppress(ParseError):
                spans.append(_checked_range(self.data, self.stored_ranges, name))
        if self.syntax_ranges is not None:
            spans += Rows(self.data, self.cursor, self.syntax_ranges).all_ranges().values()
        distinct = dict.fromkeys((span["start"], span["end"]) for span in spans)
        return [{"start": start, "end": end} for start, end in distinct]

    def slice(self, start: int, stop: int | None = None) -> str:
        return self.data[start:stop].decode()

    def row_of(self, offset: int) -> int:
        return self.data.count(b"\n", 0, offset)

    def to_dict(self) -> PromptInputs:
        loaded: PromptInputs = {
            "cursor_path": self.path,
            "cursor_excerpt": self.text,
            "cursor_offset_in_excerpt": self.cursor,
            "events": self.events,
            "related_files": self.related_files,
            "excerpt_ranges": Rows(self.data, self.cursor, self.syntax_ranges or ()).all_ranges(),
            "syntax_ranges": self.syntax_ranges or [],
        }
        if self.start_row is not None:
            loaded["excerpt_start_row"] = self.start_row
        return loaded


def is_loaded(stored: object) -> bool:
    """Return whether `prompt_inputs` are complete. A user may give just `related_files`."""
    return stored is not None and not (
        isinstance(stored, dict) and set(stored) == {"related_files"}
    )


def is_excerpt_only(spec: ExampleSpec | None) -> bool:
    """Return whether an example was loaded without a clone."""
    stored = spec.extra.get("prompt_inputs") if spec else None
    return isinstance(stored, Mapping) and stored.get("excerpt_start_row") is None


def load(
    spec: ExampleSpec, cursor: CursorText[int], related: Any, *, is_whole_file: bool
) -> Inputs:
    data = cursor.text.encode(errors="surrogatepass")
    first = start = 0
    # A row costs at most one token more than its bytes do, so most texts need no closer look.
    if estimated_tokens(len(data)) + data.count(b"\n") >= EXCERPT_TOKENS:
        rows = Rows(data, cursor.offset)
        span, _ = rows.grow_evenly(EXCERPT_TOKENS)
        first, start, data = span[0], rows.range(span)["start"], data[: rows.range(span)["end"]]
    try:
        text = data[start:].decode()
    except UnicodeDecodeError:
        raise EditSpecError(f"{quote(spec.cursor_path)} is not UTF-8 text") from None
    try:
        history = spec.edit_events()
    except EditSpecError as error:
        raise type(error)(f"edit_history: {error.message}") from None
    events: list[Event] = [
        {
            "event": "BufferChange",
            "path": event.path,
            "old_path": event.old_path,
            "diff": event.diff,
            "predicted": event.predicted,
            "in_open_source_repo": False,
        }
        for event in history
    ]
    if related is not None:
        related = require(related, list[RelatedFile], "prompt_inputs.related_files")
    start_row = first if is_whole_file else None
    return Inputs(
        spec.cursor_path, text, data[start:], cursor.offset - start, start_row, events, related, []
    )


def read(stored: Any) -> Inputs:
    stored = require(stored, PromptInputs, "prompt_inputs")
    text, cursor = stored["cursor_excerpt"], stored["cursor_offset_in_excerpt"]
    try:
        data = text.encode()
    except UnicodeEncodeError:
        raise ParseError("prompt_inputs.cursor_excerpt has a lone surrogate") from None
    _require_place(data, cursor, "cursor_offset_in_excerpt")
    syntax, ranges = stored.get("syntax_ranges"), stored["excerpt_ranges"]
    for index, node in enumerate(syntax or ()):
        _require_range(data, node, f"syntax_ranges[{index}]")
    for name in ("editable_350", "editable_350_context_150"):
        _checked_range(data, ranges, name)
    start_row, related = stored.get("excerpt_start_row"), stored.get("related_files")
    path, events = stored["cursor_path"], stored["events"]
    inputs = Inputs(path, text, data, cursor, start_row, events, related, syntax, ranges)
    if syntax is None:
        inputs.ranges()  # Finding them checks them.
    return inputs


def _checked_range(data: bytes, ranges: Mapping[str, Any], name: str) -> Range:
    span: Range = require(ranges.get(name), Range, f"prompt_inputs.excerpt_ranges.{name}")
    _require_range(data, span, f"excerpt_ranges.{name}")
    return span


def _require_range(data: bytes, span: Range, key: str) -> None:
    _require_place(data, span["start"], f"{key}.start")
    _require_place(data, span["end"], f"{key}.end")
    if span["start"] > span["end"]:
        raise ParseError(f"prompt_inputs.{key} ends before it starts")


def _require_place(data: bytes, offset: int, key: str) -> None:
    if offset > len(data):
        raise ParseError(f"prompt_inputs.{key} is {offset}, past the excerpt's {len(data)} bytes")
    if offset != character_start(data, offset):
        raise ParseError(f"prompt_inputs.{key} is {offset}, which is inside a character")


def character_start(data: bytes, offset: int) -> int:
    """Return the nearest character boundary at or before `offset`."""
    offset = min(offset, len(data))
    while 0 < offset < len(data) and data[offset] & 0xC0 == 0x80:
        offset -= 1
    return offset
