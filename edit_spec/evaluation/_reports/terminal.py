"""The report as lines for a terminal."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..._text.display import printable, width
from .._records import Slice
from .columns import COLUMNS, HEADLINES
from .comparison import Comparison
from .results import Results, Row
from .statistics import interval_name
from .summary import costs, counts, rates

Paint = Callable[[str, str], str]  # A text and a style.
_MOST_ROWS = 20
_WIDEST_NAME, _LONGEST_REASON = 48, 80
_COLOURS = {
    "exact": "green",
    "partial": "yellow",
    "miss": "red",
    "failed": "red",
    "unscored": "dim",
}


def _padded(text: str, size: int) -> str:
    text = printable(text)
    return text + " " * (size - width(text))


def _widest(names: list[str]) -> int:
    return min(max((width(printable(name)) for name in names), default=0), _WIDEST_NAME)


def example_lines(results: Results, paint: Paint, *, verbose: bool) -> Iterator[str]:
    rows = results.rows
    if len(rows) > _MOST_ROWS and not verbose:
        rows = sorted(rows, key=lambda row: row.rank)[:_MOST_ROWS]
    size = _widest(["Example", *(row.label for row in rows)])
    yield paint("  ".join([_padded("Example", size), *(c.title for c in COLUMNS)]), "bold")
    yield from (f"{_padded(row.label, size)}  {_figures(row, paint, verbose)}" for row in rows)
    if len(rows) < len(results.rows):
        yield paint(f"The {len(rows)} worst of {len(results.rows):,}; --verbose shows all.", "dim")


def _figures(row: Row, paint: Paint, verbose: bool) -> str:
    colour = _COLOURS[row.outcome]
    cells = [column.text(row.value(column.key)).rjust(len(column.title)) for column in COLUMNS]
    cells[0] = paint(cells[0], colour)
    if row.why:
        if not row.value("delta_chr_f"):
            del cells[2:]
        is_cut = len(row.why) > _LONGEST_REASON and not verbose
        reason = row.why[:_LONGEST_REASON] + "..." if is_cut else row.why
        cells.append(f"{paint(row.outcome + ':', colour)} {printable(reason)}")
    if row.is_out_of_reach:
        cells.append(paint("out of reach", "dim"))
    return "  ".join(cells)


def summary_lines(results: Results, paint: Paint) -> Iterator[str]:
    summary = results.summary()
    figures: Mapping[str, Any] = summary
    kind = interval_name(sum(row.is_scored for row in results.rows))
    for key, title, _ in HEADLINES:
        if key in summary:
            bounds = figures.get(f"{key}_interval")
            interval = f" ({kind} {bounds[0]:.1f} to {bounds[1]:.1f})" if bounds else ""
            mean = paint(f"{title} {figures[key]:.1f}", "bold")
            yield f"{mean}{interval}; predicting no edit scores {figures['no_edit'][key]:.1f}"
    yield from rates(summary)
    yield from costs(summary, results.requests_at_once)
    yield counts(summary)
    for kind, slices in summary["slices"].items():
        if len(slices) > 1:
            yield ""
            yield from _slice_lines(f"By {kind}", slices, paint)


def _slice_lines(title: str, slices: dict[str, Slice], paint: Paint) -> Iterator[str]:
    size = _widest([title, *slices])
    yield paint(f"{_padded(title, size)}  Progress  Delta chrF  Exact  Examples", "bold")
    for name, each in slices.items():
        means = f"{each['edit_progress']:8.1f}  {each['delta_chr_f']:10.1f}"
        counted = f"{each['exact_match_rate']:5.0%}  {each['examples']:8,}"
        yield f"{_padded(name, size)}  {means}  {counted}"


def comparison_lines(found: Comparison, name: str, *, verbose: bool) -> Iterator[str]:
    yield f"Against {printable(name)}: {found.difference.verdict()}"
    lists = {
        "Better": [[pair.theirs, pair.ours] for pair in found.difference.better],
        "Worse": [[pair.theirs, pair.ours] for pair in found.difference.worse],
        "Not paired, since the example differs": [[row] for row in found.changed],
        "Scored only in this run": [[row] for row in found.only_ours],
        "Scored only in the other": [[row] for row in found.only_theirs],
    }
    for title, entries in lists.items():
        if entries:
            yield f"{title}: {len(entries):,}"
        shown = entries if verbose else entries[:_MOST_ROWS]
        for rows in shown:
            scores = " -> ".join(f"{row.value('delta_chr_f'):5.1f}" for row in rows)
            yield f"  {scores}  {printable(rows[-1].label)}"
        if len(shown) < len(entries):
            yield f"  and {len(entries) - len(shown):,} more"
