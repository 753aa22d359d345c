"""One run beside another, example by example."""

from typing import Any, NamedTuple

from .results import Results, Row
from .statistics import interval, mean

# Less than this is rounding, as from another order of the same repetitions.
_LEAST_CHANGE = 1e-9


class Pair(NamedTuple):
    ours: Row
    theirs: Row

    def gain(self, key: str) -> float:
        return float(self.ours.value(key) - self.theirs.value(key))


class Difference:
    """By one metric. `better` and `worse` have the largest change first."""

    def __init__(self, pairs: list[Pair], key: str) -> None:
        gains = [pair.gain(key) for pair in pairs]
        self.count = len(pairs)
        self.mean = mean(gains) if gains else None
        self.interval = interval(gains)
        by_size = sorted(pairs, key=lambda pair: -abs(pair.gain(key)))
        self.better = [pair for pair in by_size if pair.gain(key) > _LEAST_CHANGE]
        self.worse = [pair for pair in by_size if pair.gain(key) < -_LEAST_CHANGE]

    def verdict(self) -> str:
        if self.mean is None:
            return "no example was scored in both"
        if self.interval is None:
            return f"{self.mean:+.1f} on one example, which is too few for an interval"
        low, high = self.interval
        relation = "includes 0" if low <= 0 <= high else "excludes 0"
        margin = (high - low) / 2
        return f"{self.mean:+.1f} ± {margin:.1f} over {self.count:,} pairs, which {relation}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "mean_difference": self.mean,
            "interval": self.interval,
            "better": [pair.ours.name for pair in self.better],
            "worse": [pair.ours.name for pair in self.worse],
        }


class Comparison:
    """Of the examples that each run scored."""

    def __init__(self, ours: Results, theirs: Results) -> None:
        mine, others = ({r.label: r for r in run.rows if r.is_scored} for run in (ours, theirs))
        self.pairs = [Pair(row, others[label]) for label, row in mine.items() if label in others]
        self.only_ours = [row for label, row in mine.items() if label not in others]
        self.only_theirs = [row for label, row in others.items() if label not in mine]
        self.difference = Difference(self.pairs, "delta_chr_f")

    def to_dict(self) -> dict[str, Any]:
        return {
            "pairs": len(self.pairs),
            **self.difference.to_dict(),
            "only_in_this_run": [row.name for row in self.only_ours],
            "only_in_other_run": [row.name for row in self.only_theirs],
        }
