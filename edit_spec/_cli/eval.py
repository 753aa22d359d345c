"""`edit-spec eval`."""

import argparse
import contextlib
import json
import os
import sys
from collections.abc import Iterable

from .._files.atomic import Transaction
from .._files.find import STDIO, find_files
from .._files.read import read_entries
from .._files.select import Filters, select
from .._files.write import open_output
from ..evaluation._reports.results import Report
from ..evaluation._reports.summary import Comparison
from ..evaluation._running.job import Plan
from ..evaluation._running.pool import run_jobs
from . import scoreboard, steps
from .checkouts import open_clones
from .terminal import Painter, UsageError, defuse, note, version


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps.add_arguments(parser)
    add = parser.add_argument
    add("--summary-json", metavar="FILE", help="write the summary as JSON")
    add("--html", metavar="FILE", help="write the report as one HTML file")
    add("--compare", metavar="RUN", help="score another run's records too, and pair them by name")
    add("--fail-under", type=steps.number, metavar="SCORE", help="fail if the mean is lower")
    add("--verbose", action="store_true", help="show every example, not only the worst")


def run(options: argparse.Namespace) -> int:
    report, other = Report(None if options.html else ()), None
    with open_clones(options) or contextlib.nullcontext() as clones:
        session = steps.Run(options, clones)
        writes = bool(options.output or options.in_place)
        # Whatever can be refused is refused before any answer is paid for.
        other_files = list(find_files([options.compare])) if options.compare else []
        if options.compare not in (None, STDIO):
            os.stat(options.compare)
        compared = [path for path, _ in other_files]
        if writes and os.path.realpath(session.output.path) in map(os.path.realpath, compared):
            raise UsageError("the output would replace the run that --compare names")
        records = [session.output.path, *session.input.paths, *compared]
        _refuse_clashes([options.html, options.summary_json], records)
        session.complete(lambda job: report.add(job, steps.name_of(job)), writes=writes)
        if options.compare:
            plan = Plan(clones=clones, requires_clone=options.require_clone)
            other = _other_run(other_files, plan, report)

    summary = report.summary() | {"scorer": version()}
    comparison = Comparison.of(report.scores(), other.scores()) if other else None
    if comparison:
        summary["comparison"] = comparison.to_dict()
    if options.summary_json:
        _save(options.summary_json, [json.dumps(summary, indent=2), "\n"])
    if options.html:
        from ..evaluation._reports.page import render  # Only this needs jinja2.

        _save(options.html, render(report, other, comparison, summary))

    is_taken = STDIO in (options.summary_json, options.html) or (
        writes and session.output.descriptor == 1
    )
    stream = sys.stderr if is_taken else sys.stdout
    lines = [*scoreboard.scoreboard(report, summary, Painter(stream), verbose=options.verbose)]
    if other and comparison:
        lines += scoreboard.comparison(
            comparison, report, other, options.compare, verbose=options.verbose
        )
    print(defuse("\n".join(lines)), file=stream, flush=True)

    mean = summary.get("avg_delta_chr_f", 0)
    if options.fail_under is not None and mean < options.fail_under:
        note(f"the mean, {mean:.2f}, is below --fail-under {options.fail_under:g}")
        return 1
    is_other_whole = other is None or 0 < len(other.scores()) == len(other.rows)
    return 0 if is_other_whole and not session.failures else 1


def _other_run(files: list[tuple[str, bool]], plan: Plan, report: Report) -> Report:
    other = Report(report.details)
    jobs = select(read_entries(files), Filters(), steps.read_job, steps.bad_job)
    for job in run_jobs(jobs, plan):
        other.add(job, steps.name_of(job))
        if job.error:
            note(f"error: {steps.failure(job)}")
    return other


def _refuse_clashes(reports: list[str | None], records: list[str]) -> None:
    """A report is replaced without asking, since the next run makes it again. Records are not."""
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


def _save(path: str, pieces: Iterable[str]) -> None:
    with Transaction(replace=True) as transaction, open_output(path, transaction) as stream:
        stream.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
