"""The inputs, filters and outputs that the commands on records share."""

import argparse
import itertools
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from .._errors import EditSpecError
from .._files.atomic import Transaction, descriptor_of, refuse_existing
from .._files.derived import stage_of
from .._files.entries import Entry, LineEntry, MarkdownEntry
from .._files.find import STDIO, InputFile, format_of, split_name
from .._files.folder import names_folder, write_folder
from .._files.parquet import refuse_other_columns, require_pyarrow
from .._files.read import contains_json_lines, entries_of, example_files, read_entries
from .._files.select import Filters, select
from .._files.write import ENCODERS, write_file
from .._formats.json_text import refuse_lossy_rewrite
from .._formats.record import Record
from .._text.display import plural
from .terminal import PATH_HELP, Progress, UsageError, note

Item = bytes  # An example in the output's format.
_Result = TypeVar("_Result")


class Streams(NamedTuple):
    """What a command reads and writes. The fields have the names of the options that set them."""

    inputs: Sequence[str] = ()
    offset: int = 0
    name: str = ""
    repo: str = ""
    tag: Sequence[str] = ()
    max_duplicates: int | None = None
    limit: int | None = None
    output: str | None = None
    to: str | None = None
    markdown: bool = False
    force: bool = False
    in_place: bool = False
    failed: str | None = None
    failfast: bool = False
    raw: bool = False

    @staticmethod
    def of(options: argparse.Namespace) -> "Streams":
        return Streams(
            **{key: value for key, value in vars(options).items() if key in Streams._fields}
        )


def whole_number(text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise argparse.ArgumentTypeError(f"expected a whole number from 0, not {text!r}")
    return int(text)


def counting_number(text: str) -> int:
    if not text.isdecimal() or not whole_number(text):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def find_examples(paths: Iterable[str]) -> Iterator[InputFile]:
    """Yield the files that some paths mean, and say which of a folder's records are passed over."""

    def tell(path: str, count: int) -> None:
        note(f"skipped {plural(count, 'record')} of {path}, made from the examples beside it")

    return example_files(paths, tell)


def add_output(parser: argparse.ArgumentParser, default: str = "standard output") -> None:
    add = parser.add_argument
    add(
        "-o",
        "--output",
        metavar="OUT",
        help=f"write the records here, in the format of the suffix (default: {default})",
    )
    add(
        "--to", choices=list(ENCODERS), help="the format, where no suffix gives it (default: jsonl)"
    )
    add(
        "-m", "--markdown", action="store_true", help="write a file per example into the folder OUT"
    )
    add("--force", action="store_true", help="replace an output that exists")


def add_choices(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--name", default="", metavar="TEXT", help="keep the examples with TEXT in their name")
    add("--repo", default="", metavar="TEXT", help="keep those with TEXT in their repository URL")
    add("--tag", action="append", default=[], help="keep those with this tag; may be repeated")


def add_filters(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--offset", type=whole_number, default=0, metavar="N", help="first, skip N examples")
    add_choices(parser)
    about = "then keep N of each cluster of near-duplicates"
    add("--max-duplicates", type=counting_number, metavar="N", help=about)
    add("--limit", type=whole_number, metavar="N", help="then stop after N examples")


def add_streams(
    parser: argparse.ArgumentParser, failed_help: str, output: str = "standard output"
) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help=PATH_HELP)
    add_output(parser, output)
    add("-i", "--in-place", action="store_true", help="rewrite the one input in its own format")
    add_filters(parser)
    failure = parser.add_mutually_exclusive_group()
    failure.add_argument("--failfast", action="store_true", help="stop at the first bad example")
    failure.add_argument(
        "--failed",
        choices=["keep", "skip", "skip-no-files"],
        metavar="{keep,skip}",
        help=failed_help,
    )


class Output:
    """The file, folder or stream that a command writes its records to.

    `resumes` is called with the file's path, and returns whether it may be replaced without
    `--force`.
    """

    def __init__(self, streams: Streams, resumes: Callable[[str], bool] = lambda _: False) -> None:
        self.streams = streams
        self.path, self.format = _choose_output(streams)
        self.is_folder = streams.markdown or (self.path != STDIO and names_folder(self.path))
        self.descriptor = 1 if self.path == STDIO else descriptor_of(self.path)
        if self.format == "parquet":
            require_pyarrow()
            if streams.in_place:
                with open(self.path, "rb") as stream:
                    refuse_other_columns(self.path, stream)
        self.encode = ENCODERS[self.format]
        self.count = self._left_alone = 0
        is_resumed = stored_output(streams) is not None and resumes(self.path)
        self._transaction = Transaction(replace=streams.force or streams.in_place or is_resumed)
        if streams.in_place:
            self._transaction.watch(self.path)
        elif not (self._transaction.replace or self.is_folder or self.path == STDIO):
            refuse_existing(self.path)

    def item(self, entry: Entry, record: Record) -> Item:
        self.refuse_loss(entry)
        return self.encode(record)

    def refuse_loss(self, entry: Entry) -> None:
        if self.streams.in_place and not isinstance(entry, MarkdownEntry):
            # Rewriting is how a user gets rid of a key that is given twice.
            refuse_lossy_rewrite(entry.text(), takes_repeats=True)

    def verbatim(self, entry: Entry) -> Item | None:
        """Return a bad line unchanged, or None if the output's format can't take it."""
        if isinstance(entry, LineEntry) and self.format == "jsonl" and entry.is_whole:
            return entry.data.removesuffix(b"\n")
        return None

    def write(self, items: Iterable[Item]) -> None:
        def counted() -> Iterator[Item]:
            for item in items:
                self.count += 1
                yield item

        with self._transaction as transaction:
            if self.is_folder:
                self._left_alone = write_folder(
                    counted(), self.path, self.format, transaction, sources=self.streams.inputs
                )
            else:
                write_file(counted(), self.path, self.format, transaction)

    def report(self, remark: str = "") -> None:
        where = "standard output" if self.path == STDIO else self.path
        wrote = f"wrote {plural(self.count, 'example')} to {where}"
        note(f"{wrote}, {remark}" if remark else wrote)
        if self._left_alone:
            note(f"left {plural(self._left_alone, 'other file')} of examples there alone")
        if (
            self.format == "json"
            and self.count > 1
            and self.descriptor is None
            and not self.is_folder
        ):
            note("Zed reads one example from a .json file: for Zed, write .jsonl")

    @property
    def is_terminal(self) -> bool:
        return self.path == STDIO and sys.stdout.isatty()


class Input:
    """The records that a command reads, after its filters."""

    def __init__(self, streams: Streams, descriptor: int | None = None) -> None:
        """List the input files. `descriptor` is the output if that is open, and is never read."""
        self.filters = Filters(
            streams.offset, streams.name, streams.repo, tuple(streams.tag), streams.limit
        )
        self._max_duplicates: int | None = streams.max_duplicates
        # Listed first, or the output could turn up among its own inputs.
        self._files = list(_without_output(find_examples(streams.inputs), descriptor))

    def put_runs_last(self) -> None:
        if len(self._files) > 1 and all(map(os.path.isfile, self.paths)):
            self._files.sort(key=lambda file: stage_of(entries_of(file[0])))

    def select(
        self,
        use: Callable[[Entry, Record], _Result],
        fail: Callable[[Entry, EditSpecError], _Result | None],
        *,
        shows_progress: bool,
    ) -> Iterator[_Result]:
        entries = read_entries(self._files)
        counted = Progress.of(entries, "example") if shows_progress else entries
        if self._max_duplicates is None:
            return select(counted, self.filters, use, fail)
        from ..datasets._duplicates import (
            Likeness,
            likeness_of,
            thin,
        )  # See docs/performance.md on start-up.

        pairs: Iterator[tuple[Likeness | None, _Result]] = select(
            counted,
            self.filters._replace(limit=None),
            lambda entry, record: (
                likeness_of(record["cursor_position"], record["expected_patches"]),
                use(entry, record),
            ),
            lambda entry, error: None if (kept := fail(entry, error)) is None else (None, kept),
        )
        thinned = thin(
            pairs, self._max_duplicates, lambda n: note(f"left out {plural(n, 'duplicate')}")
        )
        return itertools.islice(thinned, self.filters.limit)

    def select_in_place(
        self,
        use: Callable[[Entry, Record], _Result],
        fail: Callable[[Entry, EditSpecError], _Result],
        leave: Callable[[Entry], _Result],
    ) -> Iterator[_Result]:
        """Yield a result for every record. `leave` handles those that the filters don't choose."""

        def place(entry: Entry, _: object = None) -> tuple[int, int | None]:
            return entry.line, entry.index

        chosen = set(self.select(place, place, shows_progress=False))
        for entry in read_entries(self._files):
            if place(entry) in chosen:
                yield from select([entry], Filters(), use, fail)
            else:
                yield leave(entry)

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self._files]

    @property
    def is_filtered(self) -> bool:
        return self.filters != Filters() or self._max_duplicates is not None


def _without_output(files: Iterable[InputFile], descriptor: int | None) -> Iterator[InputFile]:
    """Yield the files, except the one that the shell has redirected our output to.

    We would read that file as it grows, and never finish.
    """
    output = None if descriptor is None else os.fstat(descriptor)
    for file in files:
        path = file.path
        is_file = (
            output and stat.S_ISREG(output.st_mode) and (path == STDIO or os.path.exists(path))
        )
        if (
            output
            and is_file
            and os.path.samestat(output, os.fstat(0) if path == STDIO else os.stat(path))
        ):
            if file.is_named or output.st_size:
                message = "this input is also the output: use --in-place, or another file"
                raise EditSpecError(message, path=path)
        else:
            yield file


def stored_output(streams: Streams) -> str | None:
    """Return the file or folder that the records go to, or None if they go to a stream."""
    path = _choose_output(streams)[0]
    is_device = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return None if path == STDIO or descriptor_of(path) is not None or is_device else path


def _choose_output(streams: Streams) -> tuple[str, str]:
    if streams.in_place:
        path = streams.inputs[0]
        if len(streams.inputs) > 1 or path == STDIO or os.path.isdir(path):
            raise UsageError("--in-place takes one file")
        if streams.output or streams.to or streams.markdown:
            raise UsageError("--in-place can't be combined with -o, --to or --markdown")
        format = format_of(path)
        return path, "jsonl" if format == "json" and contains_json_lines(path) else format
    output = streams.output or STDIO
    if streams.markdown:
        if output == STDIO or streams.to not in (None, "md"):
            raise UsageError("--markdown needs -o with a folder, and no other format")
        return output, "md"
    if output == STDIO or descriptor_of(output) is not None:
        return output, streams.to or "jsonl"
    if names_folder(output):
        if streams.to not in ("md", "json"):
            raise UsageError(
                f"{output} is a folder: add --markdown or --to json for a file per example"
            )
        return output, streams.to
    by_suffix = split_name(output)[1]
    if by_suffix and streams.to not in (None, by_suffix):
        raise UsageError(f"--to {streams.to} contradicts the suffix of {output}")
    if not (by_suffix or streams.to):
        raise UsageError(
            f"{output} does not end in .md, .json, .jsonl or .parquet: add --to, or --markdown"
        )
    return output, str(by_suffix or streams.to)
