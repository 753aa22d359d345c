"""Cut excerpts from a file around the definitions in it. Rows count from 0."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..._text.offsets import WHITESPACE, utf8_length
from ..._text.ranges import RowSpan
from .._records import RelatedExcerpt

Position = tuple[int, int]  # A row, and a column in the server's units.
_LONGEST_WHOLE_BODY = 512


class TextSpan(NamedTuple):
    start: Position
    end: Position

    @property
    def rows(self) -> RowSpan:
        """The first and last row. A span that ends at the start of a row doesn't include it."""
        is_before_row = self.end[1] == 0 and self.end[0] > self.start[0]
        return self.start[0], self.end[0] - 1 if is_before_row else self.end[0]

    def contains(self, other: "TextSpan") -> bool:
        return self.start <= other.start and other.end <= self.end


class OutlineItem(NamedTuple):
    """What an outline shows: a function, a class, a type, a field or a constant."""

    span: TextSpan
    name: TextSpan


class Definition(NamedTuple):
    span: TextSpan
    order: int


class Outline:
    def __init__(self, lines: list[str], items: Iterable[OutlineItem]) -> None:
        self.lines = lines
        self.items = [item for item in items if item.span.rows[1] < len(lines)]

    def body(self, item: OutlineItem) -> RowSpan | None:
        """Return the rows from the first to the last that is indented deeper than the item."""
        first, last = item.span.rows
        depth = _indentation(self.lines[first])
        deeper = [
            row for row in range(first + 1, last + 1) if _indentation(self.lines[row]) > depth
        ]
        return (deeper[0], deeper[-1]) if deeper else None

    def excerpts(self, targets: Iterable[Definition]) -> list[RelatedExcerpt]:
        taken = sorted((rows, each.order) for each in targets for rows in self._rows_for(each.span))
        joined: list[list[int]] = []
        for (first, last), order in taken:
            if joined and first <= joined[-1][1] + 2:  # One row between them is not worth a gap.
                joined[-1][1:] = max(joined[-1][1], last), min(joined[-1][2], order)
            else:
                joined.append([first, last, order])
        return [
            {
                "row_range": {"start": first, "end": last},
                "text": self._text((first, last)),
                "order": order,
                "context_source": "lsp",
            }
            for first, last, order in joined
        ]

    def _rows_for(self, target: TextSpan) -> Iterator[RowSpan]:
        yield target.rows
        for item in self.items:
            if not item.span.contains(target):
                continue
            body = self.body(item)
            if body is None or utf8_length(self._text(body)) <= _LONGEST_WHOLE_BODY:
                yield item.span.rows
                continue
            yield from self._head_and_tail(item)
            for child in self._children(item) if item.name.contains(target) else ():
                yield from self._head_and_tail(child)

    def _head_and_tail(self, item: OutlineItem) -> list[RowSpan]:
        (first, last), body = item.span.rows, self.body(item)
        if body is None:
            return [(first, last)]
        return [(first, body[0]), (body[1] + 1, last)] if body[1] < last else [(first, body[0])]

    def _children(self, parent: OutlineItem) -> Iterator[OutlineItem]:
        """Yield an item's direct children.

        They are found by span, since some servers don't nest.
        """
        inside = [i for i in self.items if parent.span.contains(i.span) and i.span != parent.span]
        reached = parent.span.start
        for item in sorted(inside, key=lambda i: (i.span.start, -i.span.end[0], -i.span.end[1])):
            if item.span.end > reached:
                reached = item.span.end
                yield item

    def _text(self, rows: RowSpan) -> str:
        return "\n".join(self.lines[rows[0] : rows[1] + 1])


def _indentation(line: str) -> int:
    """Return a line's indentation, or 0 for a blank line."""
    content = line.lstrip(WHITESPACE)
    return len(line) - len(content) if content else 0
