"""Lay out the plots of scores against latency, in percent of its size."""

import math
from typing import Any, NamedTuple

from ..._limits import LONGEST_DELAY
from .._records import FIXED_LATENCIES, Summary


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
        return _height(value, y_ticks)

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


class Curve(NamedTuple):
    run: int
    line: list[tuple[float, float]]  # What its answers would score at the fixed latencies.
    measured: tuple[float, float] | None  # What they score as they came, at their median latency.


class Chart(NamedTuple):
    curves: list[Curve]
    x_ticks: list[tuple[float, int]]
    y_ticks: list[tuple[float, float]]
    floor: float


def chart_in_time(summaries: list[Summary]) -> Chart | None:
    """Lay out net benefit in time against latency. Return None if no example has delays."""
    timed: dict[int, Any] = {n: s["in_time"] for n, s in enumerate(summaries) if "in_time" in s}
    if not timed:
        return None
    heights = [0.0]
    for figures in timed.values():
        heights += [*figures["at_ms"].values(), figures.get("net_benefit", 0)]
    y_ticks = _ticks(min(heights), max(heights))

    def x(latency: float) -> float:
        # The square root gives room to the short latencies, where most is won or lost.
        return round(100 * math.sqrt(min(latency / LONGEST_DELAY, 1)), 2)

    def y(value: float) -> float:
        return _height(value, y_ticks)

    curves = []
    for number, figures in timed.items():
        line = [(x(int(latency)), y(value)) for latency, value in figures["at_ms"].items()]
        latency, value = summaries[number].get("latency_ms"), figures.get("net_benefit")
        measured = (x(latency["p50"]), y(value)) if latency and value is not None else None
        curves.append(Curve(number, line, measured))
    across = [(x(tick), tick) for tick in (0, *FIXED_LATENCIES, LONGEST_DELAY)]
    return Chart(curves, across, [(y(tick), tick) for tick in y_ticks], y(0))


def _height(value: float, ticks: list[float]) -> float:
    return round(100 * (ticks[-1] - value) / (ticks[-1] - ticks[0]), 2)
