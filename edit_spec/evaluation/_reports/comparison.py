"""One run beside another, example by example."""

import collections
from typing import Any, NamedTuple

from .results import Results, Row
from .statistics import interval, interval_name, mean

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
        return f"{self.mean:+.1f} ± {margin:.1f} over {self.count:,} pairs, which {relation}" + (
            " (a rough interval)" if interval_name(self.count).startswith("rough") else ""
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "mean_difference": self.mean,
            "interval": self.interval,
            "better": [pair.ours.name for pair in self.better],
            "worse": [pair.ours.name for pair in self.worse],
        }


class Comparison:
    """Scored examples are paired if they have the same name and are the same task."""

    def __init__(self, ours: Results, theirs: Results) -> None:
        mine, others = _groups(ours), _groups(theirs)
        pairs = (zip(rows, others.get(key, ()), strict=False) for key, rows in mine.items())
        self.pairs = sorted(
            (Pair(*rows) for group in pairs for rows in group), key=lambda pair: pair.ours.number
        )
        self.only_ours: list[Row] = []
        self.changed: list[Row] = []
        spare = collections.defaultdict(list)
        for row in _unpaired(theirs, {pair.theirs.number for pair in self.pairs}):
            spare[row.name].append(row)
        for row in _unpaired(ours, {pair.ours.number for pair in self.pairs}):
            if spare[row.name]:
                spare[row.name].pop()
                self.changed.append(row)
            else:
                self.only_ours.append(row)
        self.only_theirs = sorted(row for rows in spare.values() for row in rows)
        self.difference = Difference(self.pairs, "delta_chr_f")

    def to_dict(self) -> dict[str, Any]:
        return {
            "pairs": len(self.pairs),
            **self.difference.to_dict(),
            "only_in_this_run": [row.name for row in self.only_ours],
            "only_in_other_run": [row.name for row in self.only_theirs],
            "changed": [row.name for row in self.changed],
        }


def _groups(run: Results) -> dict[tuple[str, str], list[Row]]:
    """Copies of one example come in order of score, so that the run's order plays no part."""
    groups = collections.defaultdict(list)
    for row in sorted(run.rows, key=lambda row: row.rank):
        if row.is_scored:
            groups[row.name, row.content].append(row)
    return groups


def _unpaired(run: Results, paired: set[int]) -> list[Row]:
    return [row for row in run.rows if row.is_scored and row.number not in paired]
