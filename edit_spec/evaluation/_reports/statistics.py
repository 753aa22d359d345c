"""Means and their intervals."""

import math
from collections.abc import Iterable, Sequence

_Z_95 = 1.96


def mean(values: Sequence[float]) -> float:
    # An exact sum, so that the order of the examples can't change the last digit.
    return math.fsum(values) / len(values)


def mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return mean(known) if known else None


def interval(values: Sequence[float]) -> list[float] | None:
    """The mean, give or take 1.96 standard errors."""
    if len(values) < 2:
        return None
    middle = mean(values)
    variance = math.fsum((value - middle) ** 2 for value in values) / (len(values) - 1)
    margin = _Z_95 * math.sqrt(variance / len(values))
    return [middle - margin, middle + margin]
