"""mistune's parser state, made to keep positions and to count prose against the limits."""

from typing import Any

from mistune.core import BlockState

from ..._limits import MAX_NESTING, MAX_PROSE_LINES, MAX_PROSE_SIZE
from .nodes import Node, Problem, Prose


class OverLimit(Exception):
    """Stops the parse when the input is past a limit. Its argument is the message."""


class Scan:
    """The result of a parse, which all its nested states add to."""

    __slots__ = (
        "complete",
        "floor",
        "links",
        "nodes",
        "problems",
        "prose_lines",
        "prose_size",
        "section",
    )

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.problems: list[Problem] = []
        self.links: dict[str, object] = {}  # Link definitions, as mistune keeps them.
        self.complete = True
        self.section: str | None = None
        self.floor = 0  # No nested node that is still to come starts before this.
        self.prose_lines = 0
        self.prose_size = 0


class State(BlockState):
    def __init__(self, source: str, scan: Scan, parent: "State | None" = None) -> None:
        super().__init__(parent)
        self.exact = source
        if "\r" in source:
            # Outside a code block any CR ends a line. Indexes must stay as they are.
            source = source.replace("\r\n", " \n").replace("\r", "\n")
        self.process(source)
        self.scan = scan
        self.paragraph: Prose | None = None
        self.in_container = False
        self.counted = 0

    def position(self, start: int) -> int:
        """Return the index in the whole document of the line at `start`."""
        if self.parent is None:
            return start
        # mistune parses a copy of a list's or quote's text, so the line has to be found again.
        root = self._root()
        line = self.get_line(start).strip(" \t\n")
        at = root.src.find(line, self.scan.floor, root.cursor)
        if at < 0:
            return self.scan.floor
        self.scan.floor = at + len(line)
        return at

    def is_lazy(self) -> bool:
        """Return whether the current line is a paragraph's lazy continuation, as in CommonMark."""
        if self.parent is None:
            return False
        # mistune keeps track of this in a quote, but not in a list.
        at = self.position(self.cursor)
        return self.cursor in self.lazy_line_starts or self._root().src.endswith("\n", 0, at)

    def _root(self) -> "State":
        state = self
        while state.parent:
            state = state.parent
        return state

    def open_paragraph(self) -> Prose | None:
        """Return the paragraph that the current line could continue, if any."""
        return self.paragraph if self.paragraph and self.paragraph.stop == self.cursor else None

    def add_prose(self, start: int, stop: int) -> Prose:
        prose = Prose(self.position(start), self.src, start, stop, self.parent is not None)
        self.scan.nodes.append(prose)
        return prose

    def add_paragraph(self, text: str) -> None:
        stop = self.cursor + len(text)
        self.count_prose(self.cursor, stop)
        if paragraph := self.open_paragraph():
            paragraph.stop = stop
        else:
            self.paragraph = self.add_prose(self.cursor, stop)

    def append_paragraph(self) -> int | None:
        paragraph = self.open_paragraph()
        if paragraph is None:
            return None
        paragraph.stop = self.find_line_end()
        return paragraph.stop

    def append_token(self, token: dict[str, Any]) -> None:
        """Ignore mistune's token, since we build nodes instead."""

    def prepend_token(self, token: dict[str, Any]) -> None:
        """Ignore mistune's token, since we build nodes instead."""

    def child_state(self, src: str, lazy_line_starts: set[int] | None = None) -> "State":
        if self.depth() >= MAX_NESTING:
            raise OverLimit(f"lists and quotes are nested deeper than the limit of {MAX_NESTING}")
        child = State(src, self.scan, self)
        child.lazy_line_starts = lazy_line_starts or set()
        child.count_prose(0, len(src))
        return child

    def find_line_end_at(self, pos: int) -> int:
        # Each of mistune's loops over prose comes through here.
        end = super().find_line_end_at(pos)
        self.count_prose(pos, end)
        return end

    def count_prose(self, start: int, stop: int) -> None:
        start = max(start, self.counted)
        if stop <= start:
            return
        self.counted = stop
        scan = self.scan
        scan.prose_size += stop - start
        scan.prose_lines += self.src.count("\n", start, stop)
        if scan.prose_size > MAX_PROSE_SIZE or scan.prose_lines > MAX_PROSE_LINES:
            raise OverLimit(
                f"the prose is longer than the limit of {MAX_PROSE_LINES:,} lines "
                f"or {MAX_PROSE_SIZE // 2**20} MiB"
            )
