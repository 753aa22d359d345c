"""The nodes that the block parser finds. `at` and `end` are indexes into the source."""

from typing import NamedTuple


class Problem(NamedTuple):
    """Something that the reader refuses."""

    at: int
    message: str
    hint: str | None = None


class Heading:
    __slots__ = ("at", "end", "level", "nested", "section", "setext", "text")

    def __init__(self, at: int, end: int, level: int, text: str, nested: bool) -> None:
        self.at = at
        self.end = end
        self.level = level
        self.text = text  # As typed: nothing is decoded.
        self.nested = nested  # In a list or a quote.
        self.setext = False
        self.section: str | None = None


class Fence:
    __slots__ = (
        "at",
        "broken",
        "closed",
        "end",
        "indent",
        "info",
        "marker",
        "nested",
        "section",
        "text",
    )

    def __init__(self, at: int, end: int, info: str, text: str, nested: bool) -> None:
        self.at = at
        self.end = end
        self.info = info
        self.text = text
        self.nested = nested
        self.indent = 0
        self.closed = True
        self.broken = False  # A problem was reported, and the text is only a guess.
        self.section: str | None = None
        self.marker: Prose | None = None  # The accepted-prediction paragraph before it.


class Prose:
    """A paragraph, or a block of HTML such as a comment."""

    __slots__ = ("at", "html", "nested", "section", "source", "start", "stop")

    def __init__(self, at: int, source: str, start: int, stop: int, nested: bool) -> None:
        self.at = at
        # A paragraph grows line by line, so its text is sliced only when asked for.
        self.source = source
        self.start = start
        self.stop = stop
        self.nested = nested
        self.html = False
        self.section: str | None = None

    @property
    def text(self) -> str:
        return self.source[self.start : self.stop]

    @property
    def end(self) -> int:
        return self.at + self.stop - self.start


Node = Heading | Fence | Prose
