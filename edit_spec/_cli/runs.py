"""What `eval`, `compare` and `bench` share: scoring stored runs, and writing reports on them."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from .._errors import EditSpecError
from .._files.find import STDIO, find_files
from .._files.read import read_entries
from .._files.select import Filters, select
from .._files.write import write_text
from .._git.clones import Clones
from ..evaluation._reports.files import refuse_other_file
from ..evaluation._reports.ranking import Ranking
from ..evaluation._reports.results import Results
from ..evaluation._running.job import Job
from ..evaluation._running.plan import Plan
from ..evaluation._running.pool import run_jobs
from .session import bad_job, failure, name_of, read_job
from .streams import find_examples
from .terminal import Progress, UsageError, note

Files = list[tuple[str, bool]]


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


def score_run(name: str, jobs: Iterable[Job], plan: Plan, page: str | None) -> Results:
    """Score a run's stored predictions, and report each one that can't be scored."""
    results = Results(name, page=page)
    for job in Progress.of(run_jobs(jobs, plan), "example", is_slow=True):
        add_job(results, job)
        if job.error:
            note(f"error: {failure(job)}")
    return results


def warn_of_several_models(results: Results) -> None:
    if len(results.models) > 1:
        names = ", ".join(sorted(model or "one with no name" for model in results.models))
        note(
            f"warning: the predictions of {results.source} come from several models ({names}), and "
            "are averaged; to rank models, give `edit-spec compare` one file for each"
        )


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


def write_page(path: str, ranking: Ranking, clones: Clones | None, warnings: Sequence[str]) -> None:
    from ..evaluation._reports.page import (
        render,  # Only this needs jinja2, which is slow to import.
    )

    write_text(path, render(ranking, clones, warnings))
