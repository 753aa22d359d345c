"""Compare one run with another, example by example."""

import collections
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..._text.display import plural
from .columns import HEADLINES
from .results import Results
from .rows import Row
from .statistics import FEWEST_FOR_A_VERDICT, interval, interval_name, mean

# A smaller change is rounding, as from another order of the same repetitions.
LEAST_CHANGE = 1e-9
# Runs that have less than this share of their examples in common are not compared fairly.
LEAST_SHARE = 0.9
TOO_FEW, TOO_CLOSE = "too few to tell", "too close to tell"


class Pair(NamedTuple):
    ours: Row
    theirs: Row

    def gain(self, key: str) -> float | None:
        """Return our score less theirs, or None if an earlier release left this metric out."""
        ours, theirs = self.ours.value(key), self.theirs.value(key)
        return None if ours is None or theirs is None else float(ours - theirs)


class Difference:
    """The paired differences by one metric. `better` and `worse` have the largest change first."""

    def __init__(self, pairs: Iterable[Pair], key: str, *, comparisons: int = 1) -> None:
        known = [(gain, pair) for pair in pairs if (gain := pair.gain(key)) is not None]
        gains = [gain for gain, _ in known]
        self.count = len(gains)
        self.mean = mean(gains) if gains else None
        self.interval = interval(gains, comparisons=comparisons)
        known.sort(key=lambda each: -abs(each[0]))
        self.better = [pair for gain, pair in known if gain > LEAST_CHANGE]
        self.worse = [pair for gain, pair in known if gain < -LEAST_CHANGE]

    @property
    def verdict(self) -> str:
        if self.interval is None or self.count < FEWEST_FOR_A_VERDICT:
            return TOO_FEW
        if self.interval[0] > LEAST_CHANGE:
            return "better"
        return "worse" if self.interval[1] < -LEAST_CHANGE else TOO_CLOSE

    def in_words(self, *, with_verdict: bool = True) -> str:
        verdict = f": {self.verdict}" if with_verdict else ""
        if self.mean is None:
            return "can't be compared: there is no pair"
        if self.interval is None:
            return f"{self.mean:+.1f} on one pair{verdict}"
        margin, kind = self.interval[1] - self.mean, interval_name(self.count)
        return f"{self.mean:+.1f} ± {margin:.1f} ({kind}, {self.count:,} pairs){verdict}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "mean_difference": self.mean,
            "interval": self.interval,
            "better": [pair.ours.name for pair in self.better],
            "worse": [pair.ours.name for pair in self.worse],
        }


class Comparison:
    """Pairs the examples that both runs scored against the same expected patches."""

    def __init__(self, ours: Results, theirs: Results) -> None:
        self.other = theirs
        self.pairs = [
            Pair(row, other)
            for row in ours.rows
            if row.is_scored and (other := theirs.find(row.key)) and other.is_scored
        ]
        self.by = {key: Difference(self.pairs, key) for key, *_ in HEADLINES}
        names = [{row.name for row in run.rows} for run in (ours, theirs)]
        self.shared_name_count = len(names[0] & names[1])
        self.name_count = len(names[0] | names[1])

        paired = {pair.ours.key for pair in self.pairs}
        unpaired = [
            [row for row in run.rows if row.is_scored and row.key not in paired]
            for run in (ours, theirs)
        ]
        spare = collections.Counter(row.name for row in unpaired[1])
        self.only_ours: list[Row] = []
        self.changed: list[Row] = []  # The other run has the name, for a different example.
        for row in unpaired[0]:
            (self.changed if spare[row.name] > 0 else self.only_ours).append(row)
            spare[row.name] -= 1
        self.only_theirs: list[Row] = []
        for row in unpaired[1]:
            if spare[row.name] > 0:
                self.only_theirs.append(row)
                spare[row.name] -= 1

    def to_dict(self) -> dict[str, Any]:
        return {
            "pairs": len(self.pairs),
            **self.by["delta_chr_f"].to_dict(),
            "net_benefit": self.by["net_benefit"].to_dict(),
            "edit_progress": self.by["edit_progress"].to_dict(),
            "only_in_this_run": [row.name for row in self.only_ours],
            "only_in_other_run": [row.name for row in self.only_theirs],
            "changed": [row.name for row in self.changed],
        }


def loading_warnings(first: Results, others: Iterable[Results]) -> Iterator[str]:
    """Yield a warning for each run that loaded some example differently from the first run."""
    for run in others:
        pairs = (Pair(row, run.find(row.key) or row) for row in first.rows if row.is_scored)
        ways = [
            (ours.loading.value, theirs.loading.value)
            for ours, theirs in pairs
            if theirs.is_scored and ours.loading and theirs.loading
            if ours.loading != theirs.loading
        ]
        if ways:
            yield (
                f"{first.title} loaded {plural(len(ways), 'example')} {ways[0][0]}, and "
                f"{run.title} {ways[0][1]}; that alone can move a score, so load them alike"
            )
