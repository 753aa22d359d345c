"""What the commands share: colour, notes on standard error, and the complaint about usage."""

import contextlib
import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

from .._text.display import plural, printable

_STYLES = {
    "bold": 1,
    "dim": 2,
    "reverse": 7,
    "red": 31,
    "green": 32,
    "yellow": 33,
    "blue": 34,
    "cyan": 36,
}
PATH_HELP = "a .md, .json, .jsonl or .parquet file, a folder, or -"
CLEAR_LINE = "\r\x1b[K"
_SECONDS_BETWEEN_UPDATES = 0.2
_Item = TypeVar("_Item")


class UsageError(Exception):
    """Arguments that parse, but do not go together."""


class Painter:
    def __init__(self, stream: TextIO) -> None:
        self.enabled = (
            stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )

    def __call__(self, text: str, *styles: str) -> str:
        if not self.enabled or not text or not styles:
            return text
        return f"\x1b[{';'.join(str(_STYLES[style]) for style in styles)}m{text}\x1b[0m"


def source_text(text: str) -> str:
    """A line of a user's file, safe to print and with a width that does not depend on its place."""
    return printable(text.replace("\t", "    "))


def defuse(text: str) -> str:
    """GitHub Actions obeys `##[command]` anywhere in a line of the log."""
    return text.replace("##[", "##\\[")


def note(text: str) -> None:
    clearing = CLEAR_LINE * (Progress.is_shown or Progress.is_kept)
    tell(f"{clearing}edit-spec: {defuse(printable(text))}\n")
    Progress.is_shown = False


def tell(text: str) -> None:
    """Write to standard error. If nobody reads it any more, the work still goes on."""
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Keep later writes, and Python's own last flush, from failing."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class Progress:
    """A count on the terminal's last line."""

    is_shown = is_kept = False

    @classmethod
    @contextlib.contextmanager
    def elsewhere(cls) -> Iterator[None]:
        """While something else draws on that line, each note clears it first."""
        cls.is_kept = True
        try:
            yield
        finally:
            cls.is_kept = False

    @classmethod
    def of(cls, items: Iterable[_Item], noun: str) -> Iterable[_Item]:
        return cls._counted(items, noun) if sys.stderr.isatty() else items

    @classmethod
    def _counted(cls, items: Iterable[_Item], noun: str) -> Iterator[_Item]:
        due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        for count, item in enumerate(items):
            if time.monotonic() >= due:
                due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
                cls.is_shown = True
                tell(f"{CLEAR_LINE}read {plural(count, noun)}")
            yield item


def describe(error: OSError) -> str:
    if isinstance(error, FileExistsError):
        return f"{error.filename} exists; --force replaces it"
    if error.filename is None:
        return error.strerror or str(error)
    return f"{error.filename}: {error.strerror}"


def version() -> str:
    from importlib import metadata  # See docs/performance.md on start-up.

    return f"edit-spec {metadata.version('edit-spec')}"
