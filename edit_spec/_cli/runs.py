"""What `eval`, `compare` and `bench` share: scoring stored runs, and writing reports on them."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from .._errors import EditSpecError
from .._files.find import STDIO, InputFile, find_files
from .._files.output import write_text
from .._files.read import read_entries
from .._files.select import Filters, select
from .._git.clones import Clones
from ..evaluation._reports.comparison import Comparison
from ..evaluation._reports.files import refuse_other_file
from ..evaluation._reports.ranking import Ranking
from ..evaluation._reports.rescoring import Ranker
from ..evaluation._reports.results import Results
from ..evaluation._running.job import Job
from .session import bad_job, failure, name_of, read_job
from .streams import find_examples
from .terminal import Progress, UsageError, note

Files = list[InputFile]


def example_files_of(path: str) -> Files:
    """List the files of the examples that runs are judged by."""
    files_of(path)
    return list(find_examples([path]))


def files_of(run: str) -> Files:
    """List the files of a run. Raise `OSError` if it does not exist."""
    if run != STDIO:
        os.stat(run)
    return list(find_files([run]))


def stored_jobs(files: Files, filters: Filters | None = None) -> Iterator[Job]:
    return select(read_entries(files), filters or Filters(), read_job, bad_job)


def add_job(results: Results, job: Job) -> None:
    if job.spec:
        results.add(job.spec, job.error)
    else:
        results.add_unreadable(name_of(job), job.error.message if job.error else "")


def add_stored_runs(ranker: Ranker, files: Mapping[str, Files], filters: Filters) -> list[Job]:
    """Score the runs in some files. Report each record that can't be scored, and return those."""
    failed = []

    def report(job: Job) -> None:
        note(f"error: {failure(job)}")
        failed.append(job)

    jobs = ((name, stored_jobs(found, filters)) for name, found in sorted(files.items()))
    ranker.add_runs([(name, Progress.of(each, "example")) for name, each in jobs], report)
    return failed


def refuse_clashes(reports: Iterable[str | None], records: Iterable[str]) -> None:
    """Refuse a report that would replace records, or that has no folder to go into."""
    taken = {os.path.realpath(path) for path in records if path != STDIO}
    for path in filter(None, reports):
        real = os.path.realpath(path)
        if real in taken:
            raise UsageError(
                f"{path} is already an input or an output: give the report another name"
            )
        if os.path.isdir(real) or not os.path.isdir(os.path.dirname(real)):
            raise UsageError(f"{path} must be a file in a folder that exists")
        taken.add(real)
        refuse_other_files(path)


def refuse_other_files(*reports: str) -> None:
    try:
        for path in set(reports) - {STDIO}:
            refuse_other_file(path)
    except EditSpecError as error:
        raise UsageError(error.message) from None


def write_json(path: str, value: Mapping[str, Any]) -> None:
    write_text(path, [json.dumps(value, indent=2), "\n"])


def write_page(
    path: str, ranking: Ranking, clones: Clones | None, comparisons: Sequence[Comparison] = ()
) -> None:
    from ..evaluation._reports.page import (
        render,  # Only this needs jinja2, which is slow to import.
    )

    write_text(path, render(ranking, clones, comparisons))
