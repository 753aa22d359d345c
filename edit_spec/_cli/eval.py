"""The `eval` command: score predictions, print the report and apply the gates."""

import argparse
import contextlib
import math
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs

from .._errors import EditSpecError
from .._files.find import STDIO
from .._files.select import Filters
from .._text.display import quote
from .._version import version
from ..evaluation._reports.comparison import Comparison
from ..evaluation._reports.gates import Gate, has_same_answers, why_worse
from ..evaluation._reports.rescoring import Ranker
from ..evaluation._reports.results import Results
from ..evaluation._reports.rows import slices_of
from ..evaluation._reports.terminal import report_lines
from ..evaluation._running.job import Job
from . import runs, steps
from .checkouts import open_clones
from .session import Session, open_session
from .streams import Streams
from .terminal import Painter, UsageError, escape_log_commands, note


def _gate(text: str) -> Gate:
    try:
        return Gate.parse(text)
    except EditSpecError as error:
        raise argparse.ArgumentTypeError(error.message) from None


def _removed(_: str) -> None:
    raise argparse.ArgumentTypeError("this option is gone: use --gate 'net_benefit>=N'")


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
    about = "fail if net benefit is surely lower than a compared run's, or over 5 points lower"
    add("--fail-if-worse", action="store_true", help=about)
    add("--fail-under", type=_removed, help=argparse.SUPPRESS)
    add("--verbose", action="store_true", help="show every example, not only the worst")


def run(options: argparse.Namespace) -> int:
    writes = bool(options.output or options.in_place)
    compares = options.fail_if_worse or any(gate.compares for gate in options.gate)
    if compares and not options.compare:
        raise UsageError("a gate on a comparison, such as --fail-if-worse, needs --compare")
    has_file = options.output not in (None, STDIO)
    name = options.output if has_file else ", ".join(sorted(options.inputs)[:3])
    results = Results("this run" if name in options.compare else name, page=options.html)

    with open_clones(options) as clones:
        plan = steps.make_plan(options, clones)
        plan = attrs.evolve(plan, is_gated=bool(options.gate or options.fail_if_worse))
        ranker = Ranker(plan.for_another_run(), options.html)

        def observe(job: Job) -> None:
            runs.add_job(results, job)
            with _as_wrong_usage():
                results.refuse_several_makers()
            if options.compare and job.spec:
                ranker.key.add(job.spec)

        with open_session(Streams.of(options), plan) as session:
            files = _compared_files(options, session)
            session.run(_with_known_slices(session.jobs(), options.gate), observe, writes=writes)
        ranker.examples, ranker.runs = results, [results]
        unscored = runs.add_stored_runs(ranker, files, Filters())
        ranking = ranker.ranking(ranks_all=not files)
        comparisons = [ranking.compare(results, other) for other in ranker.runs[1:]]
        if compares and not plan.baseline:
            _refuse_same_answers(comparisons)
        summary = _summary(results, comparisons)
        if options.summary_json:
            runs.write_json(options.summary_json, summary)
        if options.html:
            runs.write_page(options.html, ranking, clones, comparisons)

    is_taken = STDIO in (options.html, options.summary_json)
    stream = sys.stderr if is_taken or (writes and session.output.descriptor == 1) else sys.stdout
    lines = report_lines(results, ranking, comparisons, Painter(stream), verbose=options.verbose)
    print(escape_log_commands("\n".join(lines)), file=stream, flush=True)
    for warning in ranking.warnings if files else ():
        note(f"warning: {warning}")
    for cause in (failed_gates := list(_failed_gates(summary, comparisons, options))):
        note(cause)
    has_nothing_to_compare = any(not each.pairs for each in comparisons)
    return 1 if failed_gates or session.failures or unscored or has_nothing_to_compare else 0


@contextlib.contextmanager
def _as_wrong_usage() -> Iterator[None]:
    try:
        yield
    except EditSpecError as error:
        raise UsageError(error.message) from None


def _compared_files(options: argparse.Namespace, session: Session) -> dict[str, runs.Files]:
    """List the compared runs' files, and refuse what can be refused before any request."""
    output = session.output.path
    files = {name: runs.files_of(name) for name in options.compare}
    paths = [path for found in files.values() for path, _, _ in found]
    if output != STDIO and os.path.realpath(output) in map(os.path.realpath, paths):
        raise UsageError("the output would replace the run that --compare names")
    runs.refuse_clashes(
        (options.html, options.summary_json), [output, *session.input.paths, *paths]
    )
    for gate in options.gate:
        if gate.path[0] == "comparisons" and int(gate.path[1]) >= len(files):
            raise UsageError(f"--gate {quote(gate.text)}: fewer runs than that are compared")
    return files


def _with_known_slices(jobs: Iterable[Job], gates: list[Gate]) -> Iterator[Job]:
    """Yield the jobs, and then refuse a gate on a slice that none is in.

    A server is only asked once all the jobs are read, so no request is wasted.
    """
    slices: set[tuple[str, str]] = set()
    for job in jobs:
        slices.update(slices_of(job.spec, []) if job.spec and gates else ())
        yield job
    with _as_wrong_usage():
        for gate in gates:
            gate.require_slice(slices)


def _refuse_same_answers(comparisons: list[Comparison]) -> None:
    for each in filter(has_same_answers, comparisons):
        raise UsageError(
            f"this run and {each.other.source} have the same stored answers, so the gate could "
            "never fail: ask the model with --url and --model, and without --reuse"
        )


def _summary(results: Results, comparisons: list[Comparison]) -> dict[str, Any]:
    summary: dict[str, Any] = {**results.summary(), "scorer": version()}
    if comparisons:
        every = [each.to_dict() | {"run": each.other.source} for each in comparisons]
        # One with no pair has no mean, and is the least reassuring of all.
        summary["comparison"] = min(
            every,
            key=lambda each: (
                -math.inf if each["mean_difference"] is None else each["mean_difference"]
            ),
        )
        summary["comparisons"] = [
            figures | {"summary": each.other.summary()}
            for figures, each in zip(every, comparisons, strict=True)
        ]
    return summary


def _failed_gates(
    summary: Mapping[str, Any], comparisons: list[Comparison], options: argparse.Namespace
) -> Iterator[str]:
    for gate in options.gate:
        yield from gate.failures(summary)
    for comparison in comparisons if options.fail_if_worse else ():
        if reason := why_worse(comparison):
            yield f"--fail-if-worse: against {comparison.other.source}, {reason}"
