"""Rank stored runs, as the `compare` command does."""

import collections
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..._errors import EditSpecError
from ..._files.find import StrPath, split_name
from ..._files.select import Filters
from ..._git.clones import Clones
from ..._spec import ExampleSpec
from ..._streams.console import Console
from ..._streams.inputs import find_examples
from ..._text.private import Allowance
from .._printing.ranking_table import markdown_lines, terminal_lines
from .._reports.files import refuse_clashes, write_page, write_summary
from .._reports.rescoring import Ranker
from .._running.job import Job
from .._running.plan import Plan
from .outcome import Outcome
from .sources import Examples, StoredRun, inputs_of, path_of

Run = StrPath | Iterable[ExampleSpec]


def rank(
    runs: Mapping[str, Run] | Sequence[StrPath],
    *,
    examples: Examples | None = None,
    clones: Clones | None = None,
    require_clone: bool = False,
    allow_secrets: Allowance = False,
    name: str = "",
    repo: str = "",
    tag: Sequence[str] = (),
    html: StrPath | None = None,
    summary_json: StrPath | None = None,
    _console: Console | None = None,
) -> dict[str, Any]:
    """Score stored runs again and rank them, as `edit-spec compare` does. Return its summary.

    The keywords are the command's options. A record that can't be scored gives a warning.

    Args:
        runs: Files or records by name, or a list of files.
        examples: The examples and their expected patches. By default they are all those of any
            run, and every run's patches count.

    Raises:
        EditSpecError: There is nothing to rank, or a run has the predictions of several models.
    """
    console, reports = _console or Console(), (path_of(html), path_of(summary_json))
    try:
        stored = {str(key): StoredRun.of(run) for key, run in _named(runs).items()}
    except OSError as error:
        raise EditSpecError(f"can't read a run: {error.filename}: {error.strerror}") from None
    given = inputs_of(examples or ())
    paths = [each for each in given if isinstance(each, str)]
    key = StoredRun(
        list(find_examples(paths, console)), [s for s in given if isinstance(s, ExampleSpec)]
    )
    refuse_clashes(reports, [file.path for run in (*stored.values(), key) for file in run.files])
    plan = Plan(clones=clones, require_clone=require_clone, allow_secrets=allow_secrets)
    ranker, filters = Ranker(plan, reports[0]), Filters(name=name, repo=repo, tags=tuple(tag))

    def fail(job: Job) -> None:
        # An example that one run has not scored is left out for all, which the ranking says.
        (console.warn if job.spec else console.error)(job.failure)

    def readable(jobs: Iterable[Job]) -> Iterator[ExampleSpec]:
        for job in jobs:
            if job.spec:
                yield job.spec
            else:
                fail(job)

    if examples is not None:
        ranker.set_examples(readable(key.jobs(filters)))
        filters = Filters()
    jobs = [(each, console.counted(run.jobs(filters))) for each, run in sorted(stored.items())]
    ranker.add_runs(jobs, fail)
    return report_ranking(ranker, console, clones, *reports).summary


def _named(runs: Mapping[str, Run] | Sequence[StrPath]) -> Mapping[str, Run]:
    """Name each run that has no name by its file's stem, or by its path if two share one."""
    if isinstance(runs, Mapping):
        return runs
    paths = [os.fspath(each) for each in runs]
    stems = {
        path: split_name(path)[0] or os.path.basename(os.path.normpath(path)) for path in paths
    }
    counts = collections.Counter(stems.values())
    return {stem if counts[stem] == 1 else path: path for path, stem in stems.items()}


def report_ranking(
    ranker: Ranker,
    console: Console,
    clones: Clones | None,
    html: str | None,
    summary_json: str | None,
) -> Outcome:
    """Write and show the reports. It is an error if a run could not be ranked."""
    if not ranker.runs:
        raise EditSpecError("there is no run to rank")
    if not (ranking := ranker.ranking()).examples:
        raise EditSpecError("there is no example to compare")
    if summary_json:
        write_summary(summary_json, ranking.to_dict())
    if html:
        write_page(html, ranking, clones)
    for warning in ranking.warnings:
        console.warn(warning)
    console.show(
        lambda paint: (
            markdown_lines(ranking) if console.wants_markdown else terminal_lines(ranking, paint)
        )
    )
    errors = [
        f"{each.name} has scored too few examples to be ranked" for each in ranking.incomplete
    ]
    errors += ["fewer than two examples are common to all the runs"] * (len(ranking.common) < 2)
    for error in errors:
        console.error(error)
    return Outcome(summary=ranking.to_dict(), errors=errors)
