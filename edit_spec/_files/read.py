"""Stream the examples of files, folders and standard input."""

import contextlib
import itertools
import sys
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, cast

from .._errors import ParseError
from .._spec import ExampleSpec
from .entries import BrokenEntry, Entry, MarkdownEntry
from .find import STDIO, StrPath, find_files, format_of, is_gzip
from .split import READ_SIZE, read_head, split_json, split_lines, starts_json_lines

# How many broken records may come before the one that shows what a file holds.
_MOST_UNTELLING = 10


def read_examples(*paths: StrPath) -> Iterator[ExampleSpec]:
    """Lazily read `.md`, `.json` and `.jsonl` files (gzipped too), folders, and `-`.

    In a folder, files that are not examples are skipped. Bad content raises `ParseError`, and a
    file that can't be opened raises `OSError`.
    """
    for entry in read_entries(find_files(paths)):
        yield ExampleSpec._from_record(entry.record())


def read_entries(files: Iterable[tuple[str, bool]]) -> Iterator[Entry]:
    return itertools.chain.from_iterable(
        entries_of(path, only_examples=not named) for path, named in files
    )


def entries_of(path: str, *, only_examples: bool) -> Iterator[Entry]:
    entries = _split_file(path)
    if not only_examples:
        return entries
    seen = []
    for entry in itertools.islice(entries, _MOST_UNTELLING):
        seen.append(entry)
        verdict = entry.is_example()
        # A damaged archive hides what it holds, and passing over it could lose examples.
        if verdict or (isinstance(entry, BrokenEntry) and is_gzip(path)):
            return itertools.chain(seen, entries)
        if verdict is False:
            break
    return iter(())


def holds_json_lines(path: str) -> bool:
    """Whether a `.json` file is laid out as JSON Lines, as `datasets` writes it."""
    with _open(path) as stream, contextlib.suppress(*_gzip_errors(path)):
        return starts_json_lines(read_head(stream), read_head(stream))
    return False


def _split_file(path: str) -> Iterator[Entry]:
    line = 0
    with _open(path) as stream:
        try:
            for entry in _split_stream(path, stream):
                line = entry.line
                yield entry
        except _gzip_errors(path) as error:
            yield BrokenEntry(path, line + 1, ParseError(f"the gzip data is damaged: {error}"))


def _split_stream(path: str, stream: IO[bytes]) -> Iterator[Entry]:
    if path != STDIO and format_of(path) == "md":
        return iter([MarkdownEntry(path, 1, None, stream.read(READ_SIZE))])
    head = read_head(stream)
    if path == STDIO and head.lstrip().startswith((b"+++", b"# ", b"## ")):
        return iter([MarkdownEntry(path, 1, None, head + stream.read(READ_SIZE))])
    if path != STDIO and format_of(path) == "json":
        return split_json(path, head, stream)
    return split_lines(path, head, stream)


def _open(path: str) -> contextlib.AbstractContextManager[IO[bytes]]:
    if path == STDIO:
        return contextlib.nullcontext(sys.stdin.buffer)
    if is_gzip(path):
        import gzip

        return cast(IO[bytes], gzip.open(path))
    return open(path, "rb", buffering=2**18)


def _gzip_errors(path: str) -> tuple[type[Exception], ...]:
    if not is_gzip(path):
        return ()
    from gzip import BadGzipFile

    return BadGzipFile, EOFError, zlib.error
