"""The records that a job reads."""

import itertools
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from .._errors import EditSpecError
from .._files.derived import contents_of
from .._files.entries import Entry
from .._files.find import STDIO, InputFile
from .._files.read import entries_of, example_files, read_entries
from .._files.select import Filters, select
from .._files.write import encode_specs
from .._formats import json_text
from .._formats.record import Record
from .._spec import ExampleSpec
from .._text.display import plural
from .console import Console
from .options import Streams

_Result = TypeVar("_Result")


def find_examples(paths: Iterable[str], console: Console) -> Iterator[InputFile]:
    """Yield the files that some paths mean, and say which of a folder's records are passed over."""

    def tell(path: str, count: int) -> None:
        console.note(
            f"skipped {plural(count, 'record')} of {path}, made from the examples beside it"
        )

    return example_files(paths, tell)


class Input:
    """The records that a job reads, after its filters."""

    def __init__(self, streams: Streams, console: Console, descriptor: int | None = None) -> None:
        """List the input files. `descriptor` is the output if that is open, and is never read."""
        self.filters = Filters(
            streams.offset, streams.name, streams.repo, tuple(streams.tag), streams.limit
        )
        self._max_duplicates: int | None = streams.max_duplicates
        # Listed first, or the output could turn up among its own inputs.
        self._files = list(_without_output(find_examples(streams.paths, console), descriptor))
        self._specs = [each for each in streams.inputs if isinstance(each, ExampleSpec)]
        self._console = console

    def put_runs_last(self) -> None:
        if len(self._files) > 1 and all(map(os.path.isfile, self.paths)):
            self._files.sort(key=lambda file: contents_of(entries_of(file[0])))

    def select(
        self,
        use: Callable[[Entry, Record], _Result],
        fail: Callable[[Entry, EditSpecError], _Result | None],
        *,
        shows_progress: bool,
    ) -> Iterator[_Result]:
        entries = itertools.chain(read_entries(self._files), _entries_of(self._specs))
        counted = self._console.counted(entries) if shows_progress else entries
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
            pairs,
            self._max_duplicates,
            lambda n: self._console.note(f"left out {plural(n, 'duplicate')}"),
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


def _entries_of(specs: list[ExampleSpec]) -> Iterator[Entry]:
    for index, data in enumerate(encode_specs(specs, json_text.dump, None)):
        yield Entry("example", index + 1, index, data)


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
