"""What the commands share: colour, notes on standard error, and the complaint about usage."""

import os
import sys
from typing import TextIO

from .._text.display import printable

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
CLEAR_LINE = "\r\x1b[K"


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
    print(f"edit-spec: {defuse(printable(text))}", file=sys.stderr)


def describe(error: OSError) -> str:
    if isinstance(error, FileExistsError):
        return f"{error.filename} exists; --force replaces it"
    if error.filename is None:
        return error.strerror or str(error)
    return f"{error.filename}: {error.strerror}"
