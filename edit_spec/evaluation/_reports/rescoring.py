"""Score several runs against the same expected patches, so that they can be compared."""

import collections
import itertools
from collections.abc import Callable, Iterable, Sequence

import attrs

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

    Stored scores are never trusted. `page` is as for `Results`.
    """

    def __init__(self, plan: Plan, page: str | None) -> None:
        self._plan, self._page = plan, page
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
                refuse_secret_record(spec, self._plan.allow_secrets)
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
            self.runs.append(self.scored(name, jobs, self._plan, on_failure))

    def scored(
        self, name: str, jobs: Iterable[Job], plan: Plan, on_failure: Callable[[Job], object] = id
    ) -> Results:
        """Score one run's records of our examples."""
        results, others = Results(name, page=self._page), set()
        for job in jobs:
            if job.spec and job.spec not in self.key:
                others.add(task_of(job.spec))
                continue
            if job.spec:
                (job,) = run_jobs([Job(self.key.applied_to(job.spec), place=job.place)], plan)
                results.add_job(job)
            if job.error:
                on_failure(job)
        results.refuse_several_makers()
        self.stored_count = max(self.stored_count, len(results.rows) + len(others))
        return results

    def ranking(self, *, ranks_all: bool = False) -> Ranking:
        return Ranking(
            self.runs,
            self.examples,
            ranks_all=ranks_all,
            warnings=self.key.warnings,
            stored_count=self.stored_count,
        )
