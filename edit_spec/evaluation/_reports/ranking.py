"""Pair runs on the examples that all of them scored, and give the verdicts that every report shows.

Nothing here depends on the order of the runs or of their examples.
"""

import collections
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import attrs

from ..._text.display import plural
from ..._version import version
from .._records import Summary
from .columns import HEADLINES, IN_TIME
from .comparison import (
    INCOMPLETE,
    LEAST_CHANGE,
    LEAST_SHARE,
    Comparison,
    Pair,
)
from .results import Results
from .rows import Loading, Row
from .statistics import FEWEST_FOR_A_VERDICT, mean
from .summary import excerpt_remark, slice_members, summarize_rows

LEADER = "leader"
WEAKEST_NOTE = "marks, of each kind, the slice where a run is furthest from a perfect score."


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
    against_leader: Comparison | None = None
    weakest: list[Slice] = attrs.Factory(list)  # At most one of each kind.

    @property
    def name(self) -> str:
        return self.run.source or self.run.title

    def benefits(self, indexes: Sequence[int]) -> list[float]:
        values = (self.rows[index].value(self.summary["ranked_by"]) for index in indexes)
        return [value for value in values if value is not None]

    def benefit_on(self, part: Slice) -> float | None:
        values = self.benefits(part.indexes)
        return mean(values) if values else None


class Ranking:
    """Some runs in order. `standings` has the ranked ones, best first, and then the incomplete."""

    def __init__(
        self,
        runs: Sequence[Results],
        examples: Results | None = None,
        *,
        ranks_all: bool = False,
        warnings: Sequence[str] = (),
        stored_count: int = 0,
    ) -> None:
        """Rank the runs on some examples, or else on all that any of them has.

        With `ranks_all`, none is held back as incomplete. `stored_count` is how many examples the
        runs' files have, including those that a filter left out.
        """
        rows = [row for run in ([examples] if examples else runs) for row in run.rows]
        rows.sort(key=lambda row: (row.name, row.key, row.is_unscorable))
        self.examples = list({row.key: row for row in rows}.values())
        self._stored_count = stored_count
        runs = sorted(runs, key=lambda run: run.source)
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
        self.common = self._pairable(self.ranked) if self.ranked else []
        self.warnings = [*warnings, *_loading_warnings(standings)]
        for each in standings:
            kept = set(self.common) if each in self.ranked else range(len(each.rows))
            rows = [row for n, row in enumerate(each.rows) if n in kept or not row.is_scored]
            each.summary = summarize_rows(rows)
        in_time = [each.summary["ranked_by"] == IN_TIME.key for each in self.ranked]
        self.headline = IN_TIME if in_time and all(in_time) else HEADLINES[0]
        for each in standings:
            each.summary["ranked_by"] = self.headline.key
        # Of two runs that are equal in time, the one with the better answers comes first.
        self.ranked.sort(key=lambda each: (-self.score(each), -each.summary.get("net_benefit", 0)))
        self.standings = self.ranked + self.incomplete
        self.slices = self._slices()
        for each in self.ranked:
            self._judge(each)
            each.weakest = self._weakest_slices(each)

    def score(self, standing: Standing) -> float:
        """Return a run's mean by the headline."""
        value, _ = self.headline.of(standing.summary)
        return -math.inf if value is None else value

    def compare(self, ours: Results, theirs: Results) -> Comparison:
        """Pair two of the runs, and judge the first against the second."""
        both = [next(s for s in self.standings if s.run is run) for run in (ours, theirs)]
        are_ranked = all(each in self.ranked for each in both)
        indexes = self.common if are_ranked else self._pairable(both)
        pairs = [Pair(both[0].rows[index], both[1].rows[index]) for index in indexes]
        # Any of the runs might have come first by luck, so the interval allows for them all.
        return Comparison(
            ours, theirs, pairs, max(len(self.ranked) - 1, 1), are_ranked, self.headline
        )

    @staticmethod
    def _pairable(standings: Sequence[Standing]) -> list[int]:
        """Return the examples that all these runs scored, and all from whole files or none."""
        return [
            index
            for index, rows in enumerate(zip(*(each.rows for each in standings), strict=True))
            if all(row.is_scored for row in rows)
            if len({row.loading in (Loading.CLONE, Loading.CONTEXT) for row in rows}) == 1
        ]

    @staticmethod
    def scored_count(standing: Standing) -> int:
        return sum(row.is_scored for row in standing.rows)

    def _judge(self, standing: Standing) -> None:
        leader = self.ranked[0]
        if standing is leader:
            standing.verdict = LEADER
            return
        standing.against_leader = self.compare(standing.run, leader.run)
        standing.verdict = standing.against_leader.verdict

    def _slices(self) -> list[Slice]:
        """Return the slices of the common examples, but for those with one or with all of them."""
        rows = [self.ranked[0].rows[index] for index in self.common]
        return [
            Slice(kind, name, [self.common[member] for member in members])
            for (kind, name), members in slice_members(rows).items()
            if 1 < len(members) < len(rows)
        ]

    def _weakest_slices(self, standing: Standing) -> list[Slice]:
        """Return, of each kind, the slice that is furthest from its perfect score."""

        def shortfall(part: Slice) -> float:
            best = mean([standing.rows[index].best_benefit for index in part.indexes])
            value = standing.benefit_on(part)
            return 0 if value is None else best - value

        by_kind = collections.defaultdict(list)
        for part in self.slices:
            by_kind[part.kind].append(part)
        weakest = []
        for parts in by_kind.values():
            # A slice of a few examples would often be the weakest by chance.
            large = [part for part in parts if len(part.indexes) >= FEWEST_FOR_A_VERDICT]
            part = max(rivals := large or parts, key=shortfall)
            if len(rivals) > 1 and shortfall(part) > LEAST_CHANGE:
                weakest.append(part)
        return weakest

    @property
    def is_part(self) -> bool:
        """Whether a filter left out some of the stored examples."""
        return self._stored_count > len(self.examples)

    @property
    def scope(self) -> str:
        """A sentence that says which examples the ranking rests on."""
        sentence = f"Ranked on {plural(len(self.common), 'example')}"
        if self.is_part:
            sentence += f" of the {self._stored_count:,} that are stored"
        if left_out := len(self.examples) - len(self.common):
            sentence += f", leaving out {left_out:,} that not every ranked run scored alike"
        count = max(each.summary["excerpt_only_examples"] for each in self.standings)
        return " ".join(filter(None, [f"{sentence}.", excerpt_remark(count), *self._on_time()]))

    @property
    def why_not_in_time(self) -> str | None:
        """Why examples that all have delays are ranked by plain net benefit, if they are."""
        timed = [each for each in self.ranked if "in_time" in each.summary]
        if not any(each.summary["in_time"]["examples"] == len(self.common) for each in timed):
            return None
        lacking = [each.name for each in self.ranked if IN_TIME.of(each.summary)[0] is None]
        if not lacking:
            return None
        return (
            f"speed can't be counted, since the latency of {listed(lacking)} is unknown or "
            "includes a queue: ask again with a max_parallelism of 1"
        )

    def _on_time(self) -> Iterator[str]:
        if any(IN_TIME.of(each.summary)[0] is not None for each in self.standings):
            yield "In time counts only what arrives before the person has typed something else."
        if reason := self.why_not_in_time:
            yield f"The order is by plain net benefit: {reason}."
        if cached := [each.name for each in self.standings if each.summary.get("cached_requests")]:
            yield f"The latency of {listed(cached)} is too good: the server had prompts cached."

    def to_dict(self) -> dict[str, Any]:
        runs = [
            {
                "name": each.name,
                "model": each.run.model or None,
                "served_as": each.run.served_as or None,
                "provider": each.run.provider or None,
                "verdict": each.verdict,
                "asked": each.run.asked or None,
                "summary": each.summary,
            }
            for each in self.standings
        ]
        return {
            "scorer": version(),
            "examples": len(self.common),
            "ranked_by": self.headline.key,
            "runs": runs,
        }


def _row_for(example: Row, run: Results) -> Row:
    absent = "the run has no record with this name, history and cursor"
    why = example.why if example.is_unscorable else absent
    return run.find(example.key) or Row(example.name, example.key, why=why)


def _loading_warnings(standings: Sequence[Standing]) -> Iterator[str]:
    """Yield a warning if the runs saw different texts for the same examples."""
    columns = list(zip(*(each.rows for each in standings), strict=True))
    advice = {
        Loading.EXCERPT: "they are not paired: run it again inside the clone, with --refresh",
        Loading.CONTEXT: "that alone can move a score",
    }
    others = {Loading.EXCERPT: (Loading.CLONE, Loading.CONTEXT), Loading.CONTEXT: (Loading.CLONE,)}
    for way, rivals in others.items():
        mixed = [rows for rows in columns if any(r.is_scored and r.loading in rivals for r in rows)]
        for index, each in enumerate(standings):
            if count := sum(rows[index].is_scored and rows[index].loading is way for rows in mixed):
                start = f"{each.name} loaded {plural(count, 'example')} {way.value}"
                yield f"{start}, unlike another run, and {advice[way]}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
