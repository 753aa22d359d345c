"""One run beside another, example by example."""

import collections
from typing import Any, NamedTuple

from .columns import HEADLINES
from .results import Results, Row
from .statistics import interval, interval_name, mean

# Less than this is rounding, as from another order of the same repetitions.
_LEAST_CHANGE = 1e-9


class Pair(NamedTuple):
    ours: Row
    theirs: Row

    def gain(self, key: str) -> float | None:
        """None if an earlier release scored one of them, without this metric."""
        ours, theirs = self.ours.value(key), self.theirs.value(key)
        return None if ours is None or theirs is None else float(ours - theirs)


class Difference:
    """By one metric. `better` and `worse` have the largest change first."""

    def __init__(self, pairs: list[Pair], key: str) -> None:
        known = [(gain, pair) for pair in pairs if (gain := pair.gain(key)) is not None]
        gains = [gain for gain, _ in known]
        self.count = len(gains)
        self.mean = mean(gains) if gains else None
        self.interval = interval(gains)
        known.sort(key=lambda each: -abs(each[0]))
        self.better = [pair for gain, pair in known if gain > _LEAST_CHANGE]
        self.worse = [pair for gain, pair in known if gain < -_LEAST_CHANGE]

    @property
    def verdict(self) -> str:
        if self.interval and self.interval[0] > _LEAST_CHANGE:
            return "better"
        if self.interval and self.interval[1] < -_LEAST_CHANGE:
            return "worse"
        return "too close to tell" if self.count else "not compared"

    def in_words(self, *, with_verdict: bool = True) -> str:
        verdict = f": {self.verdict}" if with_verdict else ""
        if self.mean is None:
            return "can't be compared: there is no pair"
        if self.interval is None:
            return f"{self.mean:+.1f} on one pair, too few for an interval{verdict}"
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
        self.other = theirs
        self.by = {key: Difference(self.pairs, key) for key, *_ in HEADLINES}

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


def _groups(run: Results) -> dict[tuple[str, str], list[Row]]:
    """Copies of one example come in order of score, so that the run's order plays no part."""
    groups = collections.defaultdict(list)
    for row in sorted(run.rows, key=lambda row: row.rank):
        if row.is_scored:
            groups[row.name, row.content].append(row)
    return groups


def _unpaired(run: Results, paired: set[int]) -> list[Row]:
    return [row for row in run.rows if row.is_scored and row.number not in paired]
