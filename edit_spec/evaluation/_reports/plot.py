"""Lay out the plot of net benefit against latency, in percent of its size."""

import math
from typing import NamedTuple

from .._records import Summary


class Point(NamedTuple):
    run: int
    x: float
    y: float
    x_end: float  # The 90th percentile.
    y_top: float  # The ends of the interval.
    y_bottom: float


class Plot(NamedTuple):
    points: list[Point]
    x_ticks: list[tuple[float, float]]  # A place and its value.
    y_ticks: list[tuple[float, float]]
    floor: float  # Where no edit lies.


def plot(summaries: list[Summary]) -> Plot | None:
    """Lay out the runs that have both figures. Return None if no run does."""
    timed = {n: s for n, s in enumerate(summaries) if "latency_ms" in s and "net_benefit" in s}
    if not timed:
        return None
    spans = {n: s.get("net_benefit_interval") or [s["net_benefit"]] * 2 for n, s in timed.items()}
    heights = [0, *(bound for span in spans.values() for bound in span)]
    x_ticks = _ticks(0, max(summary["latency_ms"]["p90"] for summary in timed.values()))
    y_ticks = _ticks(min(heights), max(heights))

    def x(value: float) -> float:
        return round(100 * value / x_ticks[-1], 2)

    def y(value: float) -> float:
        return round(100 * (y_ticks[-1] - value) / (y_ticks[-1] - y_ticks[0]), 2)

    points = []
    for number, summary in timed.items():
        latency, (low, high) = summary["latency_ms"], spans[number]
        place = x(latency["p50"]), y(summary["net_benefit"])
        points.append(Point(number, *place, x(latency["p90"]), y(high), y(low)))
    across, up = [(x(tick), tick) for tick in x_ticks], [(y(tick), tick) for tick in y_ticks]
    return Plot(points, across, up, y(0))


def _ticks(low: float, high: float) -> list[float]:
    """Return a few round numbers that span from `low` to `high`."""
    span = max(high - low, 4)
    unit = 10 ** math.floor(math.log10(span / 4))
    step = next(unit * factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 5)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
