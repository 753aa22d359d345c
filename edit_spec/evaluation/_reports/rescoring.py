"""Score several runs against the same expected patches, so that they can be compared."""

import collections
import itertools
from collections.abc import Callable, Iterable, Sequence

import attrs

from ..._checks.freshness import has_stale_score
from ..._errors import EditSpecError
from ..._files.spool import Spool
from ..._spec import ExampleSpec
from ..._text.display import plural
from .._context.inputs import task_of
from .._running.job import Job
from .._running.plan import Plan
from .._running.pool import run_jobs
from .._running.privacy import refuse_secret_record
from .ranking import Ranking
from .results import Results
from .rows import answers_of


class AnswerKey:
    """The expected patches and the tags of the examples that runs are compared on.

    Where its records disagree about an example, every patch of theirs is right.
    """

    def __init__(self) -> None:
        self._versions: dict[str, set[tuple[str, ...]]] = collections.defaultdict(set)
        self._tags: dict[str, set[str]] = collections.defaultdict(set)

    def __contains__(self, spec: ExampleSpec) -> bool:
        return task_of(spec) in self._versions

    def add(self, spec: ExampleSpec) -> None:
        self._versions[task := task_of(spec)].add(tuple(spec.expected_patches or [""]))
        self._tags[task].update(spec.tags)

    @property
    def warnings(self) -> list[str]:
        count = sum(len(set(map(frozenset, each))) > 1 for each in self._versions.values())
        start = f"the records disagree on the expected patches of {plural(count, 'example')}"
        return [f"{start}, so all of their patches count as right"] if count else []

    def applied_to(self, spec: ExampleSpec) -> ExampleSpec:
        """Return a run's record with our expected patches, if it is one of our examples."""
        if (task := task_of(spec)) not in self._versions:
            return spec
        first, *others = sorted(self._versions[task])
        patches = list(dict.fromkeys(itertools.chain(first, *others)) if others else first)
        return attrs.evolve(spec, expected_patches=patches, tags=sorted(self._tags[task]))


class Ranker:
    """Scores runs against the same expected patches, and ranks them.

    With `trusts_scores`, a record is only scored if it has no current score for those patches, and
    one that can't be scored again keeps the score that it has. `page` is as for `Results`.
    """

    def __init__(self, plan: Plan, page: str | None, *, trusts_scores: bool = False) -> None:
        self._plan, self._page, self._trusts_scores = plan, page, trusts_scores
        self.key = AnswerKey()
        self.examples: Results | None = None
        self.runs: list[Results] = []
        self.stored_count = 0  # The most examples that a run has, whether they are chosen or not.

    def set_examples(self, specs: Iterable[ExampleSpec]) -> None:
        """Rank on just these examples, and by their expected patches."""
        self.examples = Results()
        for spec in self._keyed(specs):
            spec, error = self.key.applied_to(spec), None
            try:
                refuse_secret_record(spec, False)
            except EditSpecError as secret:  # It tells why no run has the example.
                error = secret
            self.examples.add(attrs.evolve(spec, extra={}), error)

    def _keyed(self, specs: Iterable[ExampleSpec]) -> Iterable[ExampleSpec]:
        waiting: Spool[ExampleSpec] = Spool(self._page or "")
        for spec in specs:
            self.key.add(spec)
            waiting.add(spec)
        return waiting

    def add_runs(
        self,
        runs: Sequence[tuple[str, Iterable[Job]]],
        on_failure: Callable[[Job], object] = id,
    ) -> None:
        """Score the stored predictions of named runs. Raise if one has those of several models."""
        if self.examples is None:  # Every run has a say in the patches, so all are read first.
            spools: list[Spool[Job]] = [Spool(self._page or "") for _ in runs]
            for spool, (_, jobs) in zip(spools, runs, strict=True):
                for job in jobs:
                    spool.add(job)
                    if job.spec:
                        self.key.add(job.spec)
            runs = [(name, spool) for (name, _), spool in zip(runs, spools, strict=True)]
        for name, jobs in runs:
            self.runs.append(results := Results(name, page=self._page))
            others = set()
            for job in jobs:
                if job.spec is None:
                    on_failure(job)
                elif job.spec in self.key:
                    self._add(results, job, job.spec, on_failure)
                else:
                    others.add(task_of(job.spec))
            results.refuse_several_makers()
            self.stored_count = max(self.stored_count, len(results.rows) + len(others))

    def _add(
        self, results: Results, job: Job, old: ExampleSpec, on_failure: Callable[[Job], object]
    ) -> None:
        new = self.key.applied_to(old)
        has_same_answers = answers_of(new) == answers_of(old)
        if self._trusts_scores and has_same_answers and _has_current_score(old):
            results.add_stored(new)
            return
        (job,) = run_jobs([Job(new, source=job.source)], self._plan)
        assert job.spec
        if job.error and self._trusts_scores and old.extra.get("score"):
            results.add_stored(new if has_same_answers else old, job.error.message)
        else:
            results.add(job.spec, job.error)
            if job.error:
                on_failure(job)

    def ranking(self, *, ranks_all: bool = False) -> Ranking:
        return Ranking(
            self.runs,
            self.examples,
            ranks_all=ranks_all,
            warnings=self.key.warnings,
            stored_count=self.stored_count,
        )


def _has_current_score(spec: ExampleSpec) -> bool:
    match spec.extra.get("score"):
        case [{"net_benefit": int() | float()}, *_]:
            return not has_stale_score(spec)
    return False
