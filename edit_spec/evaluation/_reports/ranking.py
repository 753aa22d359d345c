"""Rank runs by net benefit, on the examples that all of them scored."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import attrs

from ..._text.display import plural
from ..._version import version
from .._records import Summary
from .columns import BENEFIT
from .comparison import LEAST_CHANGE, LEAST_SHARE, TOO_CLOSE, TOO_FEW, Difference, Pair
from .results import Results
from .rows import Row
from .statistics import FEWEST_FOR_A_VERDICT, critical_t, interval, mean, variance
from .summary import excerpt_remark, slice_members, summarize_rows

LEADER, WORSE, INCOMPLETE = "leader", "worse", "incomplete"
_MOST_EXAMPLES_NAMED = 100_000


class Slice(NamedTuple):
    kind: str
    name: str
    indexes: list[int]  # Of its examples, among all the ranking's.


@attrs.define(eq=False)
class Standing:
    """One run's place in a ranking."""

    run: Results
    rows: list[Row]  # One for each of the ranking's examples.
    summary: Summary = attrs.field(init=False)
    verdict: str = INCOMPLETE
    against_leader: Difference | None = None
    weakest: Slice | None = None

    @property
    def name(self) -> str:
        return self.run.source or self.run.title

    def benefits(self, indexes: Sequence[int]) -> list[float]:
        values = (self.rows[index].value(BENEFIT.key) for index in indexes)
        return [value for value in values if value is not None]

    def benefit_on(self, part: Slice) -> float | None:
        values = self.benefits(part.indexes)
        return mean(values) if values else None


class Ranking:
    """Some runs in order. `standings` has the ranked ones, best first, and then the incomplete."""

    def __init__(
        self, runs: Sequence[Results], examples: Sequence[Row], *, ranks_all: bool = False
    ) -> None:
        """Rank the runs. With `ranks_all`, none is held back as incomplete."""
        self.examples = list({row.key: row for row in examples}.values())
        standings = [Standing(run, [_row_for(each, run) for each in self.examples]) for run in runs]

        # An example whose expected patch applies for no run counts against none of them.
        columns = zip(self.examples, *(each.rows for each in standings), strict=True)
        self.scorable_count = sum(
            any(row.is_scored for row in rows) or not any(row.is_unscorable for row in rows)
            for rows in columns
        )
        # Or else a model that times out on the hard examples would remove them for everyone.
        self.ranked = [
            each
            for each in standings
            if ranks_all or self.scored_count(each) >= LEAST_SHARE * self.scorable_count
        ]
        self.incomplete = [each for each in standings if each not in self.ranked]
        self.common = [
            index
            for index in range(len(self.examples))
            if self.ranked and all(each.rows[index].is_scored for each in self.ranked)
        ]
        for each in standings:
            kept = set(self.common) if each in self.ranked else range(len(each.rows))
            rows = [row for n, row in enumerate(each.rows) if n in kept or not row.is_scored]
            each.summary = summarize_rows(rows)
        self.ranked.sort(key=lambda each: -each.summary.get("net_benefit", -math.inf))
        self.standings = self.ranked + self.incomplete
        self.slices = self._slices()
        for each in self.ranked:
            self._judge(each)
            each.weakest = self._weakest_slice(each)

    @staticmethod
    def scored_count(standing: Standing) -> int:
        return sum(row.is_scored for row in standing.rows)

    def _judge(self, standing: Standing) -> None:
        leader = self.ranked[0]
        if standing is leader:
            standing.verdict = LEADER
            return
        pairs = (Pair(standing.rows[index], leader.rows[index]) for index in self.common)
        # Any of the other runs might have come first by luck, so the interval allows for them all.
        difference = Difference(pairs, BENEFIT.key, comparisons=len(self.ranked) - 1)
        standing.against_leader, standing.verdict = difference, difference.verdict

    def _slices(self) -> list[Slice]:
        """Return the slices of the common examples, but for those that contain them all."""
        rows = [self.ranked[0].rows[index] for index in self.common]
        return [
            Slice(kind, name, [self.common[member] for member in members])
            for (kind, name), members in slice_members(rows).items()
            if len(members) < len(rows)
        ]

    def _weakest_slice(self, standing: Standing) -> Slice | None:
        """Return the lowest slice of those that are surely below the run's mean."""
        benefits = standing.benefits(self.common)
        if len(benefits) < max(len(self.common), FEWEST_FOR_A_VERDICT):
            return None
        overall, count = mean(benefits), len(self.slices)
        spread = critical_t(len(benefits) - 1, count or 1) * math.sqrt(variance(benefits))

        def is_weak(part: Slice) -> bool:
            values = standing.benefits(part.indexes)
            margin = spread * math.sqrt(1 / len(values) - 1 / len(benefits))
            # Where no edit is expected, 0 is a perfect score, however high the run's mean is.
            best = mean([standing.rows[index].best_benefit for index in part.indexes])
            highest = (interval(values, comparisons=count) or [best])[-1]
            is_below = mean(values) + margin < overall - LEAST_CHANGE and highest < best
            return is_below and len(values) >= FEWEST_FOR_A_VERDICT

        weak = filter(is_weak, self.slices)
        return min(weak, key=lambda part: mean(standing.benefits(part.indexes)), default=None)

    @property
    def scope(self) -> str:
        """A sentence that says which examples the ranking rests on."""
        sentence = f"Ranked on {plural(len(self.common), 'example')}"
        if left_out := len(self.examples) - len(self.common):
            sentence += f", leaving out {left_out:,} that not every ranked run scored"
        count = max(each.summary["excerpt_only_examples"] for each in self.standings)
        return f"{sentence}. {excerpt_remark(count)}".rstrip()

    @property
    def conclusion(self) -> str:
        """The result, in words for someone who reads nothing else."""
        return " ".join(self._sentences())

    def _sentences(self) -> Iterator[str]:
        if len(self.common) < 2 or "net_benefit" not in self.ranked[0].summary:
            yield "No run can be ranked, since fewer than two examples are common to all."
        else:
            leader, *others = self.ranked
            yield f"{leader.name} leads, with a net benefit of {leader.summary['net_benefit']:.1f}."
            if behind := [each.name for each in others if each.verdict == WORSE]:
                yield f"{_listed(behind)} {'is' if len(behind) == 1 else 'are'} surely behind."
            if any(each.verdict == TOO_FEW for each in others):
                count = plural(len(self.common), "example")
                yield f"{count} are too few to tell: it takes at least {FEWEST_FOR_A_VERDICT}."
            for each in others:
                if each.verdict == TOO_CLOSE and each.against_leader:
                    yield f"{each.name} is too close to tell: {_what_settles(each.against_leader)}."
        for each in self.incomplete:
            scored = f"{self.scored_count(each):,} of {plural(self.scorable_count, 'example')}"
            yield f"{each.name} is not ranked, since it scored only {scored}."

    def to_dict(self) -> dict[str, Any]:
        runs = [
            {
                "name": each.name,
                "model": each.run.model or None,
                "provider": each.run.provider or None,
                "verdict": each.verdict,
                "asked": each.run.asked or None,
                "summary": each.summary,
            }
            for each in self.standings
        ]
        return {"scorer": version(), "examples": len(self.common), "runs": runs}


def _row_for(example: Row, run: Results) -> Row:
    absent = "the run has no record with this name, history and cursor"
    why = example.why if example.is_unscorable else absent
    return run.find(example.key) or Row(example.name, example.label, example.key, why=why)


def _what_settles(difference: Difference) -> str:
    """Estimate how many examples would make the interval as narrow as the gap that was seen."""
    assert difference.interval and difference.mean is not None
    if not (difference.better or difference.worse):
        return "it scores the same on every example"
    margin, gap = difference.interval[1] - difference.mean, max(abs(difference.mean), LEAST_CHANGE)
    needed = difference.count * (margin / gap) ** 2
    if needed > _MOST_EXAMPLES_NAMED:
        return f"even {_MOST_EXAMPLES_NAMED:,} examples might not settle it"
    step = 10 ** max(len(str(int(needed))) - 2, 0)
    return f"about {(int(needed) // step + 1) * step:,} examples would settle it"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
