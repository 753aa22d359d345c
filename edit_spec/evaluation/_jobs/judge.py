"""The part of `eval` that follows scoring: comparisons, reports and gates."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..._errors import UsageError, as_wrong_usage
from ..._files.find import STDIO
from ..._text.display import quote
from ..._version import version
from .._printing.terminal import report_lines
from .._reports.comparison import Comparison
from .._reports.files import refuse_clashes, write_page, write_summary
from .._reports.gates import Gate, has_same_answers, why_worse
from .._reports.rescoring import Ranker
from .._reports.results import Results
from .._reports.rows import slices_of
from .._running.job import Job
from .._running.notices import Notice
from .._saved.answers import Use
from .outcome import Outcome
from .session import Session
from .sources import StoredRun


class Judge:
    """Follows a session that scores. Creating one refuses wrong usage, before any request."""

    def __init__(
        self,
        session: Session,
        others: Mapping[str, StoredRun],
        gates: Sequence[Gate],
        *,
        fail_if_worse: bool,
        html: str | None,
        summary_json: str | None,
    ) -> None:
        self._session, self._others, self._gates = session, others, gates
        self._fail_if_worse, self._html, self._summary_json = fail_if_worse, html, summary_json
        self._compares = fail_if_worse or any(gate.compares for gate in gates)
        if self._compares and not others:
            raise UsageError("a gate on a comparison, such as --fail-if-worse, needs --compare")
        streams, output = session.streams, session.output.path
        paths = [file.path for run in others.values() for file in run.files]
        if output != STDIO and os.path.realpath(output) in map(os.path.realpath, paths):
            raise UsageError("the output would replace the run that --compare names")
        refuse_clashes((html, summary_json), [output, *session.input.paths, *paths])
        for gate in gates:
            if gate.path[0] == "comparisons" and int(gate.path[1]) >= len(others):
                raise UsageError(f"--gate {quote(gate.text)}: fewer runs than that are compared")
        has_file = streams.output not in (None, STDIO)
        name = output if has_file else ", ".join(sorted(streams.paths)[:3])
        self._results = Results("this run" if name in others or not name else name, page=html)
        self._ranker = Ranker(session.plan.for_another_run(), html)

    def checked(self, jobs: Iterable[Job]) -> Iterator[Job]:
        """Yield the jobs, and then refuse a gate on a number that they can't give."""
        slices: set[tuple[str, str]] = set()
        has_delays = False
        for job in jobs:
            slices.update(slices_of(job.spec, []) if job.spec and self._gates else ())
            has_delays |= job.has_delays
            yield job
        with as_wrong_usage():
            for gate in self._gates:
                gate.require_slice(slices)
                gate.require_possible(self._session.plan, has_delays=has_delays)

    def observe(self, job: Job) -> None:
        self._results.add_job(job)
        with as_wrong_usage():
            self._results.refuse_several_makers()
        if self._others and job.spec:
            self._ranker.key.add(job.spec)

    def refuse_finished_run(self) -> None:
        saved = self._session.saved
        is_gated = self._gates or self._fail_if_worse
        if (
            is_gated
            and saved.use is Use.LAST_RUN
            and self._session.plan.model
            and not saved.asked_count
        ):
            raise UsageError(
                "the last run is finished, so the gate would not judge the model as it is now: "
                "leave out --resume"
            )

    def outcome(self) -> Outcome:
        session, results, ranker = self._session, self._results, self._ranker
        console, plan, errors = session.console, session.plan, list(session.errors)
        results.is_fresh = plan.makes_predictions and not session.notices[Notice.REUSED_ANSWER]

        def fail(job: Job) -> None:
            errors.append(job.failure)
            console.error(job.failure)

        ranker.examples, ranker.runs = results, [results]
        others = sorted(self._others.items())
        ranker.add_runs([(name, console.counted(run.jobs())) for name, run in others], fail)
        ranking = ranker.ranking(ranks_all=not others)
        comparisons = [ranking.compare(results, other) for other in ranker.runs[1:]]
        if self._compares and not plan.baseline:
            _refuse_same_answers(comparisons)
        summary = _summary(results, comparisons) | {"ranked_by": ranking.headline.key}
        if self._summary_json:
            write_summary(self._summary_json, summary)
        if self._html:
            write_page(self._html, ranking, plan.clones, comparisons)
        console.show(
            lambda paint: report_lines(
                results, ranking, comparisons, paint, verbose=console.is_verbose
            )
        )
        for warning in ranking.warnings if others else ():
            console.warn(warning)
        errors += [
            f"no example pairs with {each.other.source}" for each in comparisons if not each.pairs
        ]
        failed = [cause for gate in self._gates for cause in gate.failures(summary, comparisons)]
        for each in comparisons if self._fail_if_worse else ():
            if reason := why_worse(each) or ranking.why_not_in_time:
                failed.append(f"--fail-if-worse: against {each.other.source}, {reason}")
        for cause in failed:
            console.note(cause)
        return Outcome(summary=summary, errors=errors, failed_gates=failed)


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
