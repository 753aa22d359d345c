"""Means and their intervals."""

import collections
import functools
import math
from collections.abc import Hashable, Sequence

_CONFIDENCE = 0.95
# With fewer pairs, not even a sign test can reach 95%.
FEWEST_FOR_A_VERDICT = 6
# With fewer examples, scores of 0 or 100 are too far from normal for the interval to be exact.
_FEWEST_FOR_A_GOOD_INTERVAL = 30


def mean(values: Sequence[float]) -> float:
    # An exact sum, so that the order of the examples can't change the last digit.
    return math.fsum(values) / len(values)


def percentile(values: Sequence[float], rank: int) -> float:
    """Return a percentile, interpolated between the two nearest values."""
    ordered = sorted(values)
    below, part = divmod((len(ordered) - 1) * rank, 100)
    above = min(below + 1, len(ordered) - 1)
    return ordered[below] + (ordered[above] - ordered[below]) * part / 100


def interval(
    values: Sequence[float], origins: Sequence[Hashable] = (), *, comparisons: int = 1
) -> list[float] | None:
    """Return the 95% interval of the mean, by Student's t, or None for fewer than two origins.

    Values with the same origin are not independent, so their errors are added up before they are
    squared. With several `comparisons`, the interval is widened so that all of them are right 95
    times in 100.
    """
    groups = collections.defaultdict(list)
    for origin, value in zip(origins or range(len(values)), values, strict=True):
        groups[origin].append(value)
    if (count := len(groups)) < 2:
        return None
    middle = mean(values)
    squares = math.fsum((math.fsum(each) - middle * len(each)) ** 2 for each in groups.values())
    margin = (
        critical_t(count - 1, comparisons) * math.sqrt(squares * count / (count - 1)) / len(values)
    )
    return [middle - margin, middle + margin]


def interval_name(count: int) -> str:
    return "rough 95% interval" if count < _FEWEST_FOR_A_GOOD_INTERVAL else "95% interval"


@functools.cache
def critical_t(freedom: int, comparisons: int) -> float:
    """Return how many standard errors an interval reaches, with Bonferroni's correction."""
    # This bisects the angle whose tangent is t over the root of the degrees of freedom.
    low, high = 0.0, math.pi / 2
    for _ in range(40):
        middle = (low + high) / 2
        if _chance_within(middle, freedom) < 1 - (1 - _CONFIDENCE) / comparisons:
            low = middle
        else:
            high = middle
    return math.sqrt(freedom) * math.tan(low)


def _chance_within(angle: float, freedom: int) -> float:
    """Return the probability that t is within a bound, given as an angle.

    For whole degrees of freedom, it is a finite series in the angle's cosine.
    """
    is_odd, cosine = freedom % 2, math.cos(angle)
    term, total = cosine if is_odd else 1.0, 0.0
    for power in range(is_odd, freedom, 2):
        total += term
        term *= cosine * cosine * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if is_odd else total
