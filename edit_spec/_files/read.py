"""Stream the examples of files, folders and standard input."""

import codecs
import contextlib
import gzip
import io
import itertools
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import IO, TYPE_CHECKING, cast

from .._errors import EditSpecError, ParseError
from .derived import copies_among
from .entries import BrokenEntry, Entry, LineEntry, MarkdownEntry
from .find import STDIO, InputFile, StrPath, find_files, format_of, is_gzip, split_name
from .json_stream import READ_SIZE, ZedRefusals, read_head, split_json, split_json_lines
from .parquet import MAGIC, may_contain_examples, split_parquet
from .select import Filters, select

if TYPE_CHECKING:  # See docs/performance.md on start-up.
    from .._spec import ExampleSpec

# How many broken records may come before the one that shows what a file contains.
_MOST_BROKEN_RECORDS = 10
GZIP_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)
Opener = Callable[[str], contextlib.AbstractContextManager[IO[bytes]]]


def read_examples(
    *paths: StrPath, on_error: Callable[[EditSpecError], object] | None = None
) -> Iterator["ExampleSpec"]:
    """Read examples from files and folders, one at a time.

    Args:
        paths: `.md`, `.json` and `.jsonl` files (gzipped or not), `.parquet` files, folders, or `-`
            for standard input. In a folder, files that aren't examples are skipped, and so are
            a run's records of the folder's own examples.
        on_error: Called with the error of each bad record, which is then skipped.

    Raises:
        ParseError: A record is bad, and there is no `on_error`.
        OSError: A file can't be opened.
    """

    from .._spec import ExampleSpec

    def fail(_: Entry, error: EditSpecError) -> None:
        if on_error is None:
            raise error
        on_error(error)

    entries = read_entries(example_files(paths))
    yield from select(entries, Filters(), lambda _, record: ExampleSpec._from_record(record), fail)


def example_files(
    paths: Iterable[StrPath], on_copies: Callable[[str, int], object] = lambda *_: None
) -> Iterator[InputFile]:
    """Yield what `find_files` does, marking a run's records of the examples in the same folder.

    `on_copies` is told of each such run, and of how many of its records are skipped.
    """
    for path in paths:
        files = list(find_files([path]))
        copies = copies_among([file.path for file in files], _examples_in)
        for file in files:
            if skipped := copies.get(file.path):
                on_copies(file.path, len(skipped))
            yield file._replace(skipped=skipped or frozenset())


def _examples_in(path: str) -> Iterator[Entry]:
    # Telling whether Markdown is an example means parsing it, which `contents_of` can mostly spare.
    return entries_of(path, only_examples=split_name(path)[1] != "md")


def read_entries(files: Iterable[InputFile]) -> Iterator[Entry]:
    for path, is_named, skipped in files:
        for entry in entries_of(path, only_examples=not is_named):
            if entry.index not in skipped:
                yield entry


@contextlib.contextmanager
def open_input(path: str) -> Iterator[IO[bytes]]:
    if path == STDIO:
        yield sys.stdin.buffer
        return
    with open(path, "rb", buffering=2**18) as stream:
        if is_gzip(path) and not cast(io.BufferedReader, stream).peek(1):
            raise EOFError("the file is empty")  # The gzip module takes that for no data.
        yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_gzip(path) else stream


def entries_of(
    path: str,
    *,
    only_examples: bool = False,
    zed_refusals: ZedRefusals | None = None,
    opener: Opener = open_input,
) -> Iterator[Entry]:
    """Yield a file's entries. With `only_examples`, a file of something else has none."""
    entries = _split_file(path, opener, {} if zed_refusals is None else zed_refusals)
    if not only_examples:
        return entries
    is_parquet = split_name(path)[1] == "parquet"
    if is_parquet:
        with opener(path) as stream:
            if not may_contain_examples(stream):
                return iter(())
    seen = []
    for entry in itertools.islice(entries, _MOST_BROKEN_RECORDS):
        seen.append(entry)
        is_example = entry.is_example()
        # A damaged archive hides its content, and skipping it could lose examples.
        if is_example or (isinstance(entry, BrokenEntry) and (is_parquet or is_gzip(path))):
            return itertools.chain(seen, entries)
        if is_example is False:
            break
    return iter(())


def contains_json_lines(path: str) -> bool:
    """Return whether a `.json` file contains JSON Lines, as `datasets` writes it."""
    return isinstance(next(entries_of(path), None), LineEntry)


def _split_file(path: str, opener: Opener, zed_refusals: ZedRefusals) -> Iterator[Entry]:
    line = 0
    try:
        with opener(path) as stream:
            for entry in _split_stream(path, stream, zed_refusals):
                line = entry.line
                yield entry
    except GZIP_ERRORS as error:
        yield BrokenEntry(path, line + 1, ParseError(f"the gzip data is damaged: {error}"))


def _split_stream(path: str, stream: IO[bytes], zed_refusals: ZedRefusals) -> Iterator[Entry]:
    format = None if path == STDIO else format_of(path)
    if format == "md":
        return iter([MarkdownEntry(path, 1, None, stream.read(READ_SIZE))])
    if format == "parquet":
        return split_parquet(path, stream)
    start = read_head(stream)
    if start.startswith(MAGIC):
        message = "this is Parquet, which is read only from a file whose name ends in .parquet"
        return iter([BrokenEntry(path, 1, ParseError(message))])
    head = start.removeprefix(codecs.BOM_UTF8)
    if format is None and head.lstrip().startswith((b"+++", b"# ", b"## ")):
        return iter([MarkdownEntry(path, 1, None, head + stream.read(READ_SIZE))])
    if head != start:
        zed_refusals["a byte order mark before JSON"] = 1
    return (split_json if format == "json" else split_json_lines)(path, head, stream, zed_refusals)
