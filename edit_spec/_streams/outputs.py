"""The file, folder or stream that a job writes its records to."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator

from .._errors import UsageError
from .._files.atomic import Transaction, descriptor_of, refuse_existing
from .._files.entries import Entry, LineEntry, MarkdownEntry
from .._files.find import STDIO, format_of, split_name
from .._files.folder import names_folder, write_folder
from .._files.parquet import refuse_other_columns, require_pyarrow
from .._files.read import contains_json_lines
from .._files.write import ENCODERS, write_file
from .._formats.json_text import refuse_lossy_rewrite
from .._formats.record import Record
from .._text.display import plural
from .console import Console
from .options import Streams

Item = bytes  # An example in the output's format.


class Output:
    """A job's output.

    `may_replace` is called with its path, and returns whether it needs no `--force` if it exists.
    """

    def __init__(
        self, streams: Streams, may_replace: Callable[[str], bool] = lambda _: False
    ) -> None:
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
        is_forced = streams.force or streams.in_place
        self._transaction = Transaction(
            replace=is_forced or (stored_output(streams) is not None and may_replace(self.path))
        )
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
                    counted(), self.path, self.format, transaction, sources=self.streams.paths
                )
            else:
                write_file(counted(), self.path, self.format, transaction)

    def report(self, console: Console, remark: str = "") -> None:
        where = "standard output" if self.path == STDIO else self.path
        wrote = f"wrote {plural(self.count, 'example')} to {where}"
        console.note(f"{wrote}, {remark}" if remark else wrote)
        if self._left_alone:
            console.note(f"left {plural(self._left_alone, 'other file')} of examples there alone")
        if (
            self.format == "json"
            and self.count > 1
            and self.descriptor is None
            and not self.is_folder
        ):
            console.note("Zed reads one example from a .json file: for Zed, write .jsonl")

    @property
    def is_terminal(self) -> bool:
        return self.path == STDIO and sys.stdout.isatty()


def stored_output(streams: Streams) -> str | None:
    """Return the file or folder that the records go to, or None if they go to a stream."""
    path = _choose_output(streams)[0]
    is_device = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return None if path == STDIO or descriptor_of(path) is not None or is_device else path


def _choose_output(streams: Streams) -> tuple[str, str]:
    if streams.in_place:
        path = next(iter(streams.paths), STDIO)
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
