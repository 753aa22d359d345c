"""A Markdown document's fields, located in its lines."""

import functools

from .._formats.markdown import sections
from .._formats.markdown.document import Document
from .._formats.markdown.nodes import Fence
from .._text.offsets import WHITESPACE, split_lines
from .model import Edits, Example, Field, Place


class File:
    """A document, with its lines as they were typed."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @functools.cached_property
    def lines(self) -> list[str]:
        return self.document.text.split("\n")

    def place(self, at: int) -> Place:
        return Place(*self.document.locate(at))


class _Value(Field):
    """A field that stands on one line."""

    def __init__(self, name: str, text: str, place: Place) -> None:
        super().__init__(name, text)
        self._place = place

    def start(self) -> Place:
        return self._place


class _Blocks(Field):
    def __init__(self, name: str, text: str, file: File, blocks: list[Fence]) -> None:
        super().__init__(name, text)
        self._file = file
        self._blocks = blocks
        if len(blocks) > 1:
            rows = enumerate(self._rows)
            self.block_starts = frozenset(
                row for row, (line, _) in rows if row and line != self._rows[row - 1][0] + 1
            )

    @functools.cached_property
    def _rows(self) -> list[tuple[int, int]]:
        """For each row, its line in the file and the indentation of its block."""
        rows = []
        for block in self._blocks:
            if block.marker:
                rows.append((self._file.document.locate(block.marker.at)[0], 0))
            first = self._file.document.locate(block.at)[0] + 1
            count = len(split_lines(block.text))
            rows += [(line, block.indent) for line in range(first, first + count)]
        return rows

    def start(self) -> Place:
        return self._file.place(self._blocks[0].at + self._blocks[0].indent)

    def at(self, row: int, index: int = 0) -> Place:
        line, indent = self._rows[row]
        if indent:
            typed = self._file.lines[line - 1]
            indent = min(indent, len(typed) - len(typed.lstrip(" ")))
        return Place(line, indent + index + 1)

    def where(self, row: int | None = None) -> str:
        return f"line {(self.start() if row is None else self.at(row)).line}"

    def rewrite(self, rows: dict[int, str | None]) -> Edits:
        edits: Edits = {}
        for row, text in rows.items():
            line, indent = self._rows[row]
            if text is not None:
                typed = self._file.lines[line - 1]
                text = " " * indent + text.rstrip("\r") + typed[len(typed.rstrip("\r")) :]
            edits[line] = text
        return edits


def locate_fields(file: File) -> Example:
    document = file.document
    record = document.fields
    outline = document.outline

    def blocks(section: str, key: str) -> Field | None:
        found = outline.blocks.get(section, [])
        if section != sections.HISTORY:
            found = found[:1]
        if not found:
            return Field(key, "") if section != sections.REJECTED else None
        return (
            None if any(block.broken for block in found) else _Blocks(key, record[key], file, found)
        )

    cursor = blocks(sections.CURSOR, "cursor_position")
    expected = outline.blocks.get(sections.EXPECTED, [])
    heading = outline.headings.get(sections.EXPECTED)
    keys = document.front.key_positions()
    path = record["cursor_path"]
    return Example(
        repository_url=_front_value(file, keys, "repository_url"),
        revision=_front_value(file, keys, "revision"),
        cursor_path=_Value("cursor_path", path, _info_place(file)) if path else None,
        cursor_position=cursor if cursor and cursor.text else None,
        recent_paths=_recent_paths(file),
        uncommitted=blocks(sections.UNCOMMITTED, "uncommitted_diff"),
        history=blocks(sections.HISTORY, "edit_history"),
        history_is_uncommitted="uncommitted_diff_contains_edit_history" in record,
        expected=[
            _Blocks("expected_patches", text, file, [block])
            for block, text in zip(expected, record["expected_patches"], strict=True)
            if not block.broken
        ],
        no_patches_at=None if expected else file.place(heading.at if heading else 0),
        rejected=blocks(sections.REJECTED, "rejected_patch"),
    )


def _front_value(file: File, keys: dict[str, int], key: str) -> Field | None:
    document = file.document
    is_unreadable = document.front.problems or document.has_misplaced_url
    if is_unreadable and key not in document.front.values:
        return None
    return _Value(key, document.fields[key], file.place(keys.get(key, 0)))


def _info_place(file: File) -> Place:
    at = file.document.outline.blocks[sections.CURSOR][0].at
    line = file.document.source[at : at + 100]
    return file.place(at + len(line) - len(line.lstrip(" `~")))


def _recent_paths(file: File) -> list[Field]:
    paths: list[Field] = []
    for section, key in sections.RECENT_FILES.items():
        block = file.document.block(section)
        if block and not block.broken:
            first = file.document.locate(block.at)[0] + 1
            for number, line in enumerate(block.text.split("\n"), first):
                paths.append(_Value(key, line.strip(WHITESPACE).partition("\t")[0], Place(number)))
    return paths
