"""`edit-spec eval`."""

import argparse
import contextlib
import json
import os
import sys
from collections.abc import Iterator

from .. import evaluation
from .._files.find import STDIO, find_files
from .._files.read import read_entries
from .._files.select import Filters, select
from .._files.write import write_text
from .._version import version
from ..evaluation._reports.comparison import Comparison
from ..evaluation._reports.results import Results
from ..evaluation._reports.terminal import report_lines
from ..evaluation._running.job import Job
from ..evaluation._running.plan import Plan
from ..evaluation._running.pool import run_jobs
from . import steps
from .checkouts import open_clones
from .session import bad_job, failure, name_of, open_session, read_job, report_newer_answers
from .terminal import Painter, UsageError, defuse, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps.add_arguments(parser, output="they are not written")
    add = parser.add_argument
    add("--summary-json", metavar="FILE", help="write the summary as JSON")
    add("--html", metavar="FILE", help="write the report as one HTML file")
    about = "score another run's records too, and pair them by name; may be repeated"
    add("--compare", action="append", default=[], metavar="RUN", help=about)
    about = "fail if net benefit is surely lower than a compared run's"
    add("--fail-if-worse", action="store_true", help=about)
    add(
        "--fail-under",
        type=steps.number,
        metavar="SCORE",
        help="fail if the mean delta chrF is lower",
    )
    add("--verbose", action="store_true", help="show every example, not only the worst")


def run(options: argparse.Namespace) -> int:
    writes = bool(options.output or options.in_place)
    if options.fail_if_worse and not options.compare:
        raise UsageError("--fail-if-worse needs --compare")
    source = (
        options.output if options.output not in (None, STDIO) else ", ".join(options.inputs[:3])
    )
    results = Results(source, page=options.html)
    with (
        open_clones(options) or contextlib.nullcontext() as clones,
        open_session(options, plan := steps.make_plan(options, clones)) as session,
    ):
        # Whatever can be refused is refused before any answer is paid for.
        files = {name: _files_of(name, session.output.path) for name in options.compare}
        paths = [path for found in files.values() for path, _ in found]
        records = [session.output.path, *session.input.paths, *paths]
        _refuse_clashes([options.html, options.summary_json], records)

        session.complete(lambda job: _add(results, job), writes=writes)
        others = {name: _other_run(name, found, plan, options) for name, found in files.items()}
        if options.summary_json:
            _write_summary(options.summary_json, results, others)
        if options.html:
            evaluation.write_report(results, options.html, compare=others, clones=clones)

    reports = (options.summary_json, options.html)
    is_taken = STDIO in reports or (writes and session.output.descriptor == 1)
    stream = sys.stderr if is_taken else sys.stdout
    comparisons = [Comparison(results, other) for other in others.values()]
    lines = report_lines(results, comparisons, Painter(stream), verbose=options.verbose)
    print(defuse("\n".join(lines)), file=stream, flush=True)
    for comparison in comparisons:
        if not comparison.pairs:
            note(f"warning: no example of {comparison.other.source} could be paired")
    for cause in (failed_gates := list(_failed_gates(results, comparisons, options))):
        note(cause)
    are_whole = all(o.rows and all(row.is_scored for row in o.rows) for o in others.values())
    are_whole &= not report_newer_answers(paths)
    return 1 if failed_gates or session.failures or not are_whole else 0


def _add(results: Results, job: Job) -> None:
    results.add(name_of(job), job.spec, job.error.message if job.error else "")


def _files_of(run: str, output: str) -> list[tuple[str, bool]]:
    if run != STDIO:
        os.stat(run)
    files = list(find_files([run]))
    if output != STDIO and os.path.realpath(output) in (os.path.realpath(f) for f, _ in files):
        raise UsageError("the output would replace the run that --compare names")
    return files


def _other_run(
    name: str, files: list[tuple[str, bool]], plan: Plan, options: argparse.Namespace
) -> Results:
    results = Results(name, page=options.html)
    jobs = select(read_entries(files), Filters(), read_job, bad_job)
    for job in run_jobs(jobs, plan.for_another_run()):
        _add(results, job)
        if job.error:
            note(f"error: {failure(job)}")
    return results


def _write_summary(path: str, results: Results, others: dict[str, Results]) -> None:
    summary = {**evaluation.summarize(results), "scorer": version()}
    comparisons = []
    for name, other in others.items():
        summary["comparison"] = comparison = evaluation.compare(results, other)
        comparisons.append(comparison | {"run": name, "summary": evaluation.summarize(other)})
    if comparisons:
        summary["comparisons"] = comparisons
    write_text(path, [json.dumps(summary, indent=2), "\n"])


def _failed_gates(
    results: Results, comparisons: list[Comparison], options: argparse.Namespace
) -> Iterator[str]:
    mean = evaluation.summarize(results).get("delta_chr_f", 0)
    if options.fail_under is not None and mean < options.fail_under:
        yield f"the mean, {mean:.2f}, is below --fail-under {options.fail_under:g}"
    for comparison in comparisons if options.fail_if_worse else ():
        benefit, name = comparison.by["net_benefit"], comparison.other.source
        if benefit.interval is None:
            yield f"--fail-if-worse: against {name} there are fewer than two pairs to judge by"
        elif benefit.verdict == "worse":
            yield f"--fail-if-worse: against {name}, net benefit is {benefit.in_words()}"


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
