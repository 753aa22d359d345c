"""The `eval` command: score predictions, print the report and apply the gates."""

import argparse
import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from .._errors import EditSpecError
from .._files.find import STDIO
from .._version import version
from ..evaluation._reports.comparison import Comparison, loading_warnings
from ..evaluation._reports.gates import Gate, overlap_warning, why_worse
from ..evaluation._reports.ranking import Ranking
from ..evaluation._reports.rescoring import AnswerKey
from ..evaluation._reports.results import Results
from ..evaluation._reports.terminal import report_lines
from ..evaluation._running.job import Job
from . import runs, steps
from .checkouts import open_clones
from .session import open_session
from .streams import Streams
from .terminal import Painter, UsageError, escape_log_commands, note


def _gate(text: str) -> Gate:
    try:
        return Gate.parse(text)
    except EditSpecError as error:
        raise argparse.ArgumentTypeError(error.message) from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps.add_arguments(parser, output="they are not written")
    add = parser.add_argument
    add("--summary-json", metavar="FILE", help="write the summary as JSON")
    add("--html", metavar="FILE", help="write the report as one HTML file")
    about = "score another run against the same expected patches, and compare; may be repeated"
    add("--compare", action="append", default=[], metavar="RUN", help=about)
    about = (
        "fail if a number of the summary misses a bound, as in 'net_benefit>=10'; may be repeated"
    )
    add("--gate", action="append", default=[], type=_gate, metavar="BOUND", help=about)
    about = "fail if net benefit is surely lower than a compared run's, or too few examples pair"
    add("--fail-if-worse", action="store_true", help=about)
    about = "fail if the mean delta chrF is lower; for any other number, use --gate"
    add("--fail-under", type=steps.number, metavar="SCORE", help=about)
    add("--verbose", action="store_true", help="show every example, not only the worst")


def run(options: argparse.Namespace) -> int:
    writes = bool(options.output or options.in_place)
    if options.fail_if_worse and not options.compare:
        raise UsageError("--fail-if-worse needs --compare")
    has_file = options.output not in (None, STDIO)
    results = Results(
        options.output if has_file else ", ".join(options.inputs[:3]), page=options.html
    )
    key = AnswerKey()

    def observe(job: Job) -> None:
        runs.add_job(results, job)
        if options.compare and job.spec:
            key.add(job.spec)

    def with_our_patches(job: Job) -> Job:
        job.spec = job.spec and key.applied_to(job.spec)
        return job

    with (
        open_clones(options) as clones,
        open_session(Streams.of(options), plan := steps.make_plan(options, clones)) as session,
    ):
        # Whatever can be refused is refused before any answer is paid for.
        output = session.output.path
        files = {name: runs.files_of(name) for name in options.compare}
        paths = [path for found in files.values() for path, _ in found]
        if output != STDIO and os.path.realpath(output) in map(os.path.realpath, paths):
            raise UsageError("the output would replace the run that --compare names")
        reports = options.html, options.summary_json
        runs.refuse_clashes(reports, [output, *session.input.paths, *paths])

        session.complete(observe, writes=writes)
        others = [
            runs.score_run(
                name,
                map(with_our_patches, runs.stored_jobs(found)),
                plan.for_another_run(),
                options.html,
            )
            for name, found in files.items()
        ]
        comparisons = [Comparison(results, other) for other in others]
        summary = _summary(results, comparisons)
        warnings = list(_warnings(results, comparisons, options))
        if options.summary_json:
            runs.write_json(options.summary_json, summary)
        if options.html:
            ranking = Ranking([results, *others], results.rows, ranks_all=not others)
            runs.write_page(options.html, ranking, clones, warnings)

    is_taken = STDIO in reports or (writes and session.output.descriptor == 1)
    stream = sys.stderr if is_taken else sys.stdout
    lines = report_lines(results, comparisons, Painter(stream), verbose=options.verbose)
    print(escape_log_commands("\n".join(lines)), file=stream, flush=True)
    for each in (results, *others):
        runs.warn_of_several_models(each)
    for warning in warnings:
        note(f"warning: {warning}")
    for cause in (failed_gates := list(_failed_gates(summary, comparisons, options))):
        note(cause)
    are_whole = all(other.rows and other.scored_count == len(other.rows) for other in others)
    return 1 if failed_gates or session.failures or not are_whole else 0


def _summary(results: Results, comparisons: list[Comparison]) -> dict[str, Any]:
    summary: dict[str, Any] = {**results.summary(), "scorer": version()}
    if comparisons:
        summary["comparison"] = comparisons[-1].to_dict()
        summary["comparisons"] = [
            each.to_dict() | {"run": each.other.source, "summary": each.other.summary()}
            for each in comparisons
        ]
    return summary


def _warnings(
    results: Results, comparisons: list[Comparison], options: argparse.Namespace
) -> Iterator[str]:
    yield from loading_warnings(results, (each.other for each in comparisons))
    has_gate = options.fail_if_worse or options.gate or options.fail_under is not None
    for comparison in comparisons:
        if not comparison.pairs:
            yield f"no example of {comparison.other.source} could be paired"
        if has_gate and (warning := overlap_warning(comparison)):
            yield warning


def _failed_gates(
    summary: Mapping[str, Any], comparisons: list[Comparison], options: argparse.Namespace
) -> Iterator[str]:
    mean = summary.get("delta_chr_f", 0)
    if options.fail_under is not None and mean < options.fail_under:
        yield f"the mean delta chrF, {mean:.2f}, is below --fail-under {options.fail_under:g}"
    yield from filter(None, (gate.failure(summary) for gate in options.gate))
    for comparison in comparisons if options.fail_if_worse else ():
        if reason := why_worse(comparison):
            yield f"--fail-if-worse: against {comparison.other.source}, {reason}"
