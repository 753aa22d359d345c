"""Lay out the one chart, of the headline against latency, in percent of its size."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._records import SPEEDS, Summary
from .columns import IN_TIME, Headline

Point = tuple[float, float]


class Series(NamedTuple):
    run: int
    dot: Point  # Its score, at its median latency.
    bar: Point  # The heights of the ends of its interval.
    line: list[Point]


class Plot(NamedTuple):
    series: list[Series]
    x_ticks: list[tuple[float, float]]  # A place and its value.
    y_ticks: list[tuple[float, float]]
    floor: float  # Where having no model lies.


def plot(summaries: list[Summary], headline: Headline) -> Plot | None:
    """Lay out the runs that have a score and a latency. Return None if no run does.

    A line shows a score in time from half the run's latency to twice. Otherwise it is level, and
    reaches the 90th percentile.
    """
    found = []
    for number, summary in enumerate(summaries):
        score, bounds = headline.of(summary)
        if score is None or "latency_ms" not in summary:
            continue
        dot = summary["latency_ms"]["p50"], score
        line = [dot, (summary["latency_ms"]["p90"], score)]
        if headline is IN_TIME:
            figures: Mapping[str, Any] = summary["in_time"]
            line = sorted(
                [dot, *((dot[0] * factor, figures[key]) for key, factor in SPEEDS.items())]
            )
        low, high = bounds or (score, score)
        found.append(Series(number, dot, (low, high), line))
    if not found:
        return None
    heights = [0, *(y for each in found for y in (*each.bar, *(y for _, y in each.line)))]
    y_ticks = _ticks(min(heights), max(heights))
    longest = _ticks(0, max(x for each in found for x, _ in each.line))[-1]

    def x(latency: float) -> float:
        # The square root gives room to the short latencies, where most is won or lost.
        return round(100 * math.sqrt(latency / longest), 2)

    def y(value: float) -> float:
        return round(100 * (y_ticks[-1] - value) / (y_ticks[-1] - y_ticks[0]), 2)

    series = [
        Series(run, (x(dot[0]), y(dot[1])), (y(bar[0]), y(bar[1])), [(x(a), y(b)) for a, b in line])
        for run, dot, bar, line in found
    ]
    across = sorted(
        {
            0,
            longest,
            *(round(longest / part, -int(math.log10(longest / part))) for part in (10, 2.5)),
        }
    )
    return Plot(series, [(x(tick), tick) for tick in across], [(y(t), t) for t in y_ticks], y(0))


def _ticks(low: float, high: float) -> list[float]:
    """Return a few round numbers that span from `low` to `high`."""
    span = max(high - low, 4)
    unit = 10 ** math.floor(math.log10(span / 4))
    step = next(unit * factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 5)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
