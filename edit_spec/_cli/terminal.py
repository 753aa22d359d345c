"""Colour, progress and messages on standard error, for all commands."""

import argparse
import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO, TypeVar

from .._streams.console import Console, Paint
from .._text.display import plural, printable
from .._text.private import masked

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
_VIRTUAL_TERMINAL = 4  # Windows' ENABLE_VIRTUAL_TERMINAL_PROCESSING.
_SECONDS_BETWEEN_UPDATES = 0.2
_Item = TypeVar("_Item")


def add_allow_secrets(parser: argparse.ArgumentParser) -> None:
    about = "let private files and keys through, for a project whose keys are test data"
    parser.add_argument("--allow-secrets", action="store_true", help=about)


def takes_escapes(stream: TextIO) -> bool:
    """Return whether the stream is a terminal that obeys escape codes. Windows must be asked to."""
    if not stream.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        is_console = kernel.GetConsoleMode(handle, ctypes.byref(mode))
        return bool(is_console and kernel.SetConsoleMode(handle, mode.value | _VIRTUAL_TERMINAL))
    return True


def is_closed_pipe(error: OSError) -> bool:
    """Return whether the error says that nobody reads our output any more."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
        return stat.S_ISFIFO(os.fstat(1).st_mode)  # This is how Windows says it.
    return isinstance(error, BrokenPipeError)


class Painter:
    """Adds colour to text, if the stream is a terminal and the user hasn't turned it off."""

    def __init__(self, stream: TextIO) -> None:
        is_wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self.enabled = is_wanted and takes_escapes(stream)

    def __call__(self, text: str, *styles: str) -> str:
        if not self.enabled or not text or not styles:
            return text
        return f"\x1b[{';'.join(str(_STYLES[style]) for style in styles)}m{text}\x1b[0m"


def source_text(text: str) -> str:
    """Make a line of a user's file safe to print, with four spaces for each tab."""
    return printable(text.replace("\t", "    "))


def escape_log_commands(text: str) -> str:
    """Escape `##[command]`, which GitHub Actions obeys anywhere in a line of its log."""
    return text.replace("##[", "##\\[")


def note(text: str) -> None:
    """Print a message on standard error."""
    Progress.clear()
    tell(f"edit-spec: {escape_log_commands(printable(masked(text)))}\n")


def tell(text: str) -> None:
    """Write to standard error. If nobody reads it any more, the work still goes on."""
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send a stream to the null device, so that later writes and the last flush can't fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class Progress:
    """Shows a count and its rate on the terminal's last line."""

    _is_shown = False

    @classmethod
    def of(cls, items: Iterable[_Item], noun: str, *, is_slow: bool = False) -> Iterable[_Item]:
        """Count the items as they are used. If `is_slow`, show the count from the start."""
        return cls._counted(items, noun, is_slow) if takes_escapes(sys.stderr) else items

    @classmethod
    def clear(cls) -> None:
        if cls._is_shown:
            cls._is_shown = False
            tell(CLEAR_LINE)

    @classmethod
    def _counted(cls, items: Iterable[_Item], noun: str, is_slow: bool) -> Iterator[_Item]:
        start = drawn = time.monotonic()
        verb = "finished" if is_slow else "read"
        if is_slow:
            cls._draw(f"{verb} {plural(0, noun)}")
        for count, item in enumerate(items, 1):
            if (now := time.monotonic()) >= drawn + _SECONDS_BETWEEN_UPDATES:
                drawn = now
                cls._draw(f"{verb} {plural(count, noun)}, {count / (now - start):,.1f} a second")
            yield item
        cls.clear()

    @classmethod
    def _draw(cls, text: str) -> None:
        cls._is_shown = True
        tell(CLEAR_LINE + text)


class Terminal(Console):
    """Prints a job's messages, and its report to `stream`. `has_errors` is set by any error."""

    def __init__(
        self,
        stream: TextIO | None = None,
        *,
        is_verbose: bool = False,
        wants_markdown: bool = False,
    ) -> None:
        self._stream = stream or sys.stdout
        self.is_verbose, self.wants_markdown = is_verbose, wants_markdown
        self.has_errors = False

    def note(self, text: str) -> None:
        note(text)

    def warn(self, text: str) -> None:
        note(f"warning: {text}")

    def error(self, text: str) -> None:
        self.has_errors = True
        note(f"error: {text}")

    def show(self, report: Callable[[Paint], Iterable[str]]) -> None:
        text = "\n".join(report(Painter(self._stream)))
        print(escape_log_commands(text), file=self._stream, flush=True)

    def counted(self, items: Iterable[_Item], *, is_slow: bool = False) -> Iterable[_Item]:
        return Progress.of(items, "example", is_slow=is_slow)


def describe(error: OSError) -> str:
    if isinstance(error, FileExistsError):
        return f"{error.filename} exists; --force replaces it"
    if error.filename is None:
        return error.strerror or str(error)
    return f"{error.filename}: {error.strerror}"
