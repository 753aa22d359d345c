"""Score several runs against the same expected patches, so that they can be compared."""

import attrs

from ..._checks.freshness import has_stale_score
from ..._spec import ExampleSpec
from .._context.inputs import task_of
from .._running.job import Job
from .._running.plan import Plan
from .._running.pool import run_jobs
from .results import Results
from .rows import answers_of


class AnswerKey:
    """The expected patches and the tags of the examples that runs are compared on."""

    def __init__(self) -> None:
        self._tasks: dict[str, dict[str, tuple[list[str], list[str]]]] = {}

    def __contains__(self, spec: ExampleSpec) -> bool:
        return task_of(spec) in self._tasks

    def add(self, spec: ExampleSpec) -> None:
        versions = self._tasks.setdefault(task_of(spec), {})
        versions.setdefault(answers_of(spec), (spec.expected_patches, spec.tags))

    def applied_to(self, spec: ExampleSpec) -> ExampleSpec:
        """Return another run's record with our expected patches, if it is one of our examples."""
        if not (versions := self._tasks.get(task_of(spec))):
            return spec
        patches, tags = versions.get(answers_of(spec)) or next(iter(versions.values()))
        return attrs.evolve(spec, expected_patches=patches, tags=tags)

    def add_rescored(
        self, results: Results, spec: ExampleSpec, plan: Plan, *, fills_gaps: bool
    ) -> None:
        """Add a scored record to `results`, and score it again if its expected patches differ.

        With `fills_gaps`, also do so if its score is absent, stale or from before net benefit.
        A record that can't be scored again is added as it was.
        """
        new = self.applied_to(spec)
        if answers_of(new) == answers_of(spec) and (not fills_gaps or _has_current_score(spec)):
            results.add_stored(new)
            return
        (job,) = run_jobs([Job(new)], plan)
        assert job.spec
        if job.error:
            results.add_stored(
                new if answers_of(new) == answers_of(spec) else spec, job.error.message
            )
        else:
            results.add(job.spec)


def _has_current_score(spec: ExampleSpec) -> bool:
    match spec.extra.get("score"):
        case [{"net_benefit": int() | float()}, *_]:
            return not has_stale_score(spec)
    return False
