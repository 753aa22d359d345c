"""What the reports say of a run. It holds a short row for each example, and little more."""

import collections
import heapq
from collections.abc import Collection
from typing import Any, NamedTuple

from ..._text.display import plural
from .._records import Summary
from .._running.job import Job
from .details import Detail, describe
from .summary import Key, Tally, mean

MOST_DETAILS = 1000
OUTCOMES = ("exact", "partial", "miss", "failed", "unscored")


class Row(NamedTuple):
    """Each number is the mean over the example's predictions, or None if none has it."""

    key: Key
    tags: tuple[str, ...]
    score: float | None
    exact: float | None
    cursor: float | None
    kept: float | None
    no_edit: float | None
    outcome: str
    why: str

    @property
    def name(self) -> str:
        return label(self.key)

    @property
    def rank(self) -> tuple[float, int]:
        """Lower is worse."""
        return -1 if self.score is None else self.score, -OUTCOMES.index(self.outcome)


def label(key: Key) -> str:
    name, repeats = key
    return f"{name} ({repeats + 1})" if repeats else name


def share(value: float | None) -> str:
    """Yes or no for all of an example's predictions, and otherwise how many."""
    return {None: "-", 0.0: "no", 1.0: "yes"}.get(value) or f"{value:.0%}"


class Report:
    """`detailed` are the examples to keep details of. By default they are the worst."""

    def __init__(self, detailed: Collection[Key] | None) -> None:
        self.rows: list[Row] = []
        self.details: dict[Key, Detail] = {}
        self.models: set[str] = set()
        self._detailed = detailed
        self._tally = Tally()
        self._names: collections.Counter[str] = collections.Counter()
        self._best_first: list[tuple[float, int, int, Key]] = []

    def add(self, job: Job, name: str) -> None:
        self._tally.add(job.spec)
        row = _row(job, (name, self._names[name]))
        self._names[name] += 1
        self.rows.append(row)
        for prediction in job.spec.extra["predictions"] if job.spec and job.scorer else ():
            self.models.add(prediction.get("model") or prediction.get("provider") or "")
        if self._detailed is None:
            entry = (-row.rank[0], -row.rank[1], -len(self.rows), row.key)
            if len(self._best_first) < MOST_DETAILS:
                heapq.heappush(self._best_first, entry)
            elif (dropped := heapq.heappushpop(self._best_first, entry)) is entry:
                return
            else:
                del self.details[dropped[-1]]
        elif row.key not in self._detailed:
            return
        self.details[row.key] = describe(job)

    def summary(self) -> Summary:
        return self._tally.summary()

    def scores(self) -> dict[Key, float]:
        return {row.key: row.score for row in self.rows if row.score is not None}

    def no_edit_mean(self) -> float | None:
        return _mean([row.no_edit for row in self.rows])

    def by_tag(self) -> list[tuple[str, float, int]]:
        """Each tag with its mean and its number of scored examples."""
        scores: dict[str, list[float]] = collections.defaultdict(list)
        for row in self.rows:
            for tag in row.tags:
                scores[tag] += [] if row.score is None else [row.score]
        return [(tag, mean(found), len(found)) for tag, found in sorted(scores.items()) if found]


def counts(summary: Summary) -> str:
    return (
        f"{plural(summary['failed_predictions'], 'prediction')} failed; "
        f"{plural(summary['unscored_examples'], 'example')} unscored; "
        f"{summary['excerpt_only_examples']:,} loaded from the excerpt alone"
    )


def _mean(values: list[Any]) -> float | None:
    known = [value for value in values if value is not None]
    return mean(known) if known else None


def _row(job: Job, key: Key) -> Row:
    tags = tuple(dict.fromkeys(job.spec.tags)) if job.spec else ()
    if job.spec is None or job.scorer is None:
        return Row(
            key,
            tags,
            None,
            None,
            None,
            None,
            None,
            "unscored",
            job.error.message if job.error else "",
        )
    scores = job.spec.extra["score"]
    score, exact, cursor, kept = (
        _mean([each.get(name) for each in scores])
        for name in ("delta_chr_f", "exact_match", "cursor_exact_match", "kept_rate")
    )
    why = next((each["error"] for each in scores if "error" in each), "")
    outcome = "failed" if why else "exact" if exact == 1 else "partial" if score else "miss"
    return Row(
        key, tags, score, exact, cursor, kept, job.scorer.no_edit_score(), outcome, why[:500]
    )
