"""Compare one run with another, example by example. `Ranking.compare` chooses the pairs."""

import collections
from collections.abc import Sequence
from typing import Any, NamedTuple

from .columns import HEADLINES, Headline
from .results import Results
from .rows import Row
from .statistics import FEWEST_FOR_A_VERDICT, interval, interval_name, mean

# A smaller change is rounding, as from another order of the same repetitions.
LEAST_CHANGE = 1e-9
BETTER, WORSE, INCOMPLETE = "better", "worse", "incomplete"
TOO_FEW, TOO_CLOSE = "too few to tell", "too close to tell"
LEAST_SHARE = 0.9  # A run that has scored less than this share of the examples is not ranked.
_MOST_EXAMPLES_NAMED = 100_000


class Pair(NamedTuple):
    ours: Row
    theirs: Row

    def gain(self, key: str) -> float | None:
        """Return our score less theirs, or None if one of them lacks this metric."""
        ours, theirs = self.ours.value(key), self.theirs.value(key)
        return None if ours is None or theirs is None else float(ours - theirs)


class Difference:
    """The paired differences by one metric. `better` and `worse` have the largest change first."""

    def __init__(self, pairs: Sequence[Pair], key: str, comparisons: int) -> None:
        known = [(gain, pair) for pair in pairs if (gain := pair.gain(key)) is not None]
        gains, origins = [gain for gain, _ in known], [pair.ours.origin for _, pair in known]
        self.count, self._origin_count = len(gains), len(set(origins))
        self.mean = mean(gains) if gains else None
        self.interval = interval(gains, origins, comparisons=comparisons)
        known.sort(key=lambda each: -abs(each[0]))
        self.better = [pair for gain, pair in known if gain > LEAST_CHANGE]
        self.worse = [pair for gain, pair in known if gain < -LEAST_CHANGE]

    @property
    def verdict(self) -> str:
        if self.interval is None or self._origin_count < FEWEST_FOR_A_VERDICT:
            return TOO_FEW
        if self.interval[0] > LEAST_CHANGE:
            return BETTER
        return WORSE if self.interval[1] < -LEAST_CHANGE else TOO_CLOSE

    def in_words(self) -> str:
        if self.mean is None:
            return "can't be compared, since there is no pair"
        if self.interval is None:
            return f"{self.mean:+.1f} on {'one pair' if self.count == 1 else 'related pairs'}"
        margin, kind = self.interval[1] - self.mean, interval_name(self.count)
        return f"{self.mean:+.1f} ± {margin:.1f} ({kind}, {self.count:,} pairs)"

    def what_settles(self) -> str:
        """Estimate how many examples would make the interval as narrow as the gap that was seen."""
        assert self.interval and self.mean is not None
        if not (self.better or self.worse):
            return "it scores the same on every example"
        margin, gap = self.interval[1] - self.mean, max(abs(self.mean), LEAST_CHANGE)
        needed = max(self.count * (margin / gap) ** 2, FEWEST_FOR_A_VERDICT - 1)
        if needed > _MOST_EXAMPLES_NAMED:
            return f"even {_MOST_EXAMPLES_NAMED:,} examples might not settle it"
        step = 10 ** max(len(str(int(needed))) - 2, 0)
        return f"about {(int(needed) // step + 1) * step:,} examples would settle it"

    def to_dict(self) -> dict[str, Any]:
        return {
            "mean_difference": self.mean,
            "interval": self.interval,
            "better": [pair.ours.name for pair in self.better],
            "worse": [pair.ours.name for pair in self.worse],
        }


class Comparison:
    """One run against another. Unless both are ranked, the verdict is "incomplete"."""

    def __init__(
        self,
        ours: Results,
        other: Results,
        pairs: list[Pair],
        comparisons: int,
        are_ranked: bool,
        headline: Headline,
    ) -> None:
        self.ours, self.other, self.pairs = ours, other, pairs
        self._comparisons = comparisons
        self.headline = headline
        self.benefit = self.by(headline.key)
        self.verdict = self.benefit.verdict if are_ranked else INCOMPLETE

    def by(self, key: str) -> Difference:
        return Difference(self.pairs, key, self._comparisons)

    def in_words(self) -> str:
        return f"{self.benefit.in_words()}: {self.verdict}"

    @property
    def why_incomplete(self) -> str | None:
        """Why too little was compared for a gate to judge by, or None if enough was."""
        count, total = len(self.pairs), self.ours.scored_count
        if self.verdict == INCOMPLETE or count < LEAST_SHARE * total:
            return f"only {count:,} of the {total:,} examples could be paired"
        return None

    def unpaired(self) -> tuple[list[Row], list[Row], list[Row]]:
        """Return the scored rows that have no pair.

        These are ours for whose name the other run has one too, our others, and its others.
        """
        paired = {pair.ours.key for pair in self.pairs}
        ours, theirs = (
            sorted(
                (row for row in run.rows if row.is_scored and row.key not in paired),
                key=lambda row: (row.name, row.key),
            )
            for run in (self.ours, self.other)
        )
        spare = collections.Counter(row.name for row in theirs)
        changed: list[Row] = []
        only_ours: list[Row] = []
        for row in ours:
            (changed if spare[row.name] > 0 else only_ours).append(row)
            spare[row.name] -= 1
        only_theirs = []
        for row in theirs:
            if spare[row.name] > 0:
                only_theirs.append(row)
                spare[row.name] -= 1
        return changed, only_ours, only_theirs

    def to_dict(self) -> dict[str, Any]:
        changed, ours, theirs = ([row.name for row in rows] for rows in self.unpaired())
        return {
            "verdict": self.verdict,
            "pairs": len(self.pairs),
            **self.benefit.to_dict(),
            "ranked_by": self.headline.key,
            **{key: self.by(key).to_dict() for key, *_ in (self.headline, *HEADLINES)},
            "only_in_this_run": ours,
            "only_in_other_run": theirs,
            "changed": changed,
        }
