"""Read the examples or the runs that a caller gives, as jobs."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..._errors import EditSpecError
from ..._files.entries import Entry
from ..._files.find import STDIO, InputFile, StrPath, find_files
from ..._files.read import read_entries
from ..._files.select import Filters, select
from ..._formats.record import Record
from ..._spec import ExampleSpec
from .._running.job import Job

# A file or a folder, or several of them, or the examples themselves.
Examples = StrPath | Iterable[StrPath | ExampleSpec]


def inputs_of(examples: Examples) -> list[str | ExampleSpec]:
    given = [examples] if isinstance(examples, str | os.PathLike | ExampleSpec) else examples
    return [each if isinstance(each, ExampleSpec) else os.fspath(each) for each in given]


def path_of(path: StrPath | None) -> str | None:
    return None if path is None else os.fspath(path)


def read_job(entry: Entry, record: Record) -> Job:
    return Job(ExampleSpec._from_record(record), place=f"{entry.path}:{entry.line}")


def bad_job(entry: Entry, error: EditSpecError) -> Job:
    return Job(None, error, f"{entry.path}:{error.line}")


class StoredRun(NamedTuple):
    """A run's files, or its records."""

    files: list[InputFile]
    specs: Iterable[ExampleSpec] = ()

    @staticmethod
    def of(run: StrPath | Iterable[ExampleSpec]) -> "StoredRun":
        """Take a caller's run. Raise `OSError` if it is a file that does not exist."""
        if not isinstance(run, str | os.PathLike):
            return StoredRun([], run)
        if run != STDIO:
            os.stat(run)
        return StoredRun(list(find_files([run])))

    def jobs(self, filters: Filters | None = None) -> Iterator[Job]:
        filters = filters or Filters()
        yield from select(read_entries(self.files), filters, read_job, bad_job)
        for spec in self.specs:
            if filters.keeps(spec.name, spec.repository_url, spec.tags):
                yield Job(spec)
