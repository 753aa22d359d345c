"""Find the fields of a Markdown document, with the lines that they come from."""

import functools
import re
from collections.abc import Iterator

from .._formats.markdown import sections
from .._formats.markdown.document import Document
from .._formats.markdown.escapes import escape_info
from .._formats.markdown.nodes import Fence
from .._formats.names import RECORDING_TAG
from .._text.offsets import ending_like, split_lines
from .model import Edits, Fault, Field, Place, Subject


def place(document: Document, at: int) -> Place:
    return Place(*document.locate(at))


class _Value(Field):
    """A field that fits on one line."""

    def __init__(self, name: str, text: str, document: Document, at: int) -> None:
        super().__init__(name, text)
        self._document = document
        self._at = at

    def start(self) -> Place:
        return place(self._document, self._at)

    def rewrite(self, rows: dict[int, str | None]) -> Edits | None:
        number, _ = self._document.locate(self._at)
        before, equals, value = self._document.lines[number - 1].partition("=")
        if self.text not in value.partition("#")[0]:  # It has escapes, or is on a later line.
            return None
        return {("", number): before + equals + value.replace(self.text, rows[0] or "", 1)}


class _CursorPath(_Value):
    def rewrite(self, rows: dict[int, str | None]) -> Edits | None:
        number, column = self._document.locate(self._at)
        line = self._document.lines[number - 1]
        return {("", number): line[: column - 1] + ending_like(escape_info(rows[0] or ""), line)}


class _Blocks(Field):
    def __init__(self, name: str, text: str, document: Document, blocks: list[Fence]) -> None:
        super().__init__(name, text)
        self._document = document
        self._blocks = blocks
        if len(blocks) > 1:
            rows = enumerate(self._rows)
            self.block_starts = frozenset(
                row for row, (line, _) in rows if row and line != self._rows[row - 1][0] + 1
            )

    @functools.cached_property
    def _rows(self) -> list[tuple[int, int]]:
        """Return each row's line number in the file, and the indentation of its block."""
        rows = []
        for block in self._blocks:
            if block.marker:
                rows.append((self._document.locate(block.marker.at)[0], 0))
            first = self._document.locate(block.at)[0] + 1
            count = len(split_lines(block.text))
            rows += [(line, block.indent) for line in range(first, first + count)]
        return rows

    def start(self) -> Place:
        return place(self._document, self._blocks[0].at + self._blocks[0].indent)

    def at(self, row: int, index: int = 0) -> Place:
        line, indent = self._rows[row]
        if indent:
            typed = self._document.lines[line - 1]
            indent = min(indent, len(typed) - len(typed.lstrip(" ")))
        return Place(line, indent + index + 1)

    def where(self, row: int | None = None) -> str:
        return f"line {(self.start() if row is None else self.at(row)).line}"

    def rewrite(self, rows: dict[int, str | None]) -> Edits:
        edits: Edits = {}
        for row, text in rows.items():
            line, indent = self._rows[row]
            if text is not None:
                text = " " * indent + ending_like(text, self._document.lines[line - 1])
            edits["", line] = text
        return edits


def markdown_subject(document: Document) -> Subject:
    if conflicts := [place(document, at) for at in _conflicts(document)]:
        return Subject(conflicts=conflicts, has_lines=True)
    title = document.outline.title
    subject = Subject(
        record=document.fields,
        name_place=place(document, title.at if title else 0),
        has_lines=True,
        ignored=frozenset(name for _, names in ignore_comments(document) for name in names),
        unreadable=[Fault(place(document, at), text, hint) for at, text, hint in document.problems],
    )
    if document.complete:  # Otherwise what seems to be missing may only be unread.
        _locate_fields(document, subject)
    return subject


def _conflicts(document: Document) -> Iterator[int]:
    """Yield where each merge conflict starts, except those that a block may have as its code."""
    for first, last in document.conflicts:
        block = document.block_at(first)
        is_code = block and block.section in (None, sections.CURSOR, sections.REASONING)
        if not (is_code and block is document.block_at(last)):
            yield first


def ignore_comments(document: Document) -> Iterator[tuple[int, list[str]]]:
    """Yield the index and the names of each `<!-- edit-spec: ignore RULE, RULE -->` in prose."""
    for node in document.nodes if "edit-spec:" in document.source else ():
        if not isinstance(node, Fence):
            for found in re.finditer(r"<!--\s*edit-spec:\s*ignore\b([^<>]*?)-->", node.text):
                yield node.at + found.start(), found[1].replace(",", " ").split()


def _locate_fields(document: Document, subject: Subject) -> None:
    record, outline, front = document.fields, document.outline, document.front
    keys = front.key_positions()

    def front_value(key: str) -> Field | None:
        if (front.problems or document.has_misplaced_url) and key not in front.values:
            return None
        return _Value(key, record[key], document, keys.get(key, 0))

    def blocks(section: str, key: str) -> Field | None:
        found = outline.blocks.get(section, [])[: None if section == sections.HISTORY else 1]
        if not found:
            return Field(key, "") if section != sections.REJECTED else None
        is_broken = any(block.broken for block in found)
        return None if is_broken else _Blocks(key, record[key], document, found)

    subject.is_read, subject.document, subject.name = True, document, record["name"]
    subject.repository_url, subject.revision = (
        front_value("repository_url"),
        front_value("revision"),
    )
    subject.has_predictions = bool(record.get("predictions"))
    subject.is_recorded = RECORDING_TAG in record.get("tags", ())
    if record["cursor_path"]:
        at = outline.blocks[sections.CURSOR][0].at
        line = document.source[at : at + 100]
        at += len(line) - len(line.lstrip(" `~"))
        subject.cursor_path = _CursorPath("cursor_path", record["cursor_path"], document, at)
    if record["cursor_position"]:
        subject.cursor_position = blocks(sections.CURSOR, "cursor_position")
    subject.recent_paths = [_Value("", path, document, at) for path, at in document.recent_paths]
    subject.uncommitted = blocks(sections.UNCOMMITTED, "uncommitted_diff")
    subject.history = blocks(sections.HISTORY, "edit_history")
    subject.history_is_uncommitted = "uncommitted_diff_contains_edit_history" in record
    subject.expected = [
        _Blocks(f"expected_patches[{index}]", record["expected_patches"][index], document, [block])
        for index, block in enumerate(outline.blocks.get(sections.EXPECTED, []))
        if not block.broken
    ]
    if not record["expected_patches"]:
        heading = outline.headings.get(sections.EXPECTED)
        subject.no_patches_at = place(document, heading.at if heading else 0)
    subject.rejected = blocks(sections.REJECTED, "rejected_patch")
