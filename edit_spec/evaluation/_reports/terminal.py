"""The report as lines for a terminal."""

from collections.abc import Callable, Iterator

from ..._text.display import plural, printable, width
from .columns import COLUMNS
from .comparison import Comparison
from .results import Results, Row
from .statistics import interval_name
from .summary import counts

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
            del cells[1:]
        is_cut = len(row.why) > _LONGEST_REASON and not verbose
        reason = row.why[:_LONGEST_REASON] + "..." if is_cut else row.why
        cells.append(f"{paint(row.outcome + ':', colour)} {printable(reason)}")
    return "  ".join(cells)


def summary_lines(results: Results, paint: Paint) -> Iterator[str]:
    summary = results.summary()
    if summary["total_examples"]:
        bounds = summary.get("delta_chr_f_interval")
        kind = interval_name(sum(row.is_scored for row in results.rows))
        interval = f" ({kind} {bounds[0]:.1f} to {bounds[1]:.1f})" if bounds else ""
        mean = paint(f"Delta chrF {summary['delta_chr_f']:.1f}", "bold")
        yield f"{mean}{interval}; predicting no edit scores {results.no_edit_mean():.1f}"
        total = plural(summary["total_examples"], "prediction")
        yield f"Exact match {summary['exact_match_rate']:.0%} of {total}"
    tags = results.by_tag()
    size = _widest([tag for tag, _, _ in tags])
    for tag, score, count in tags:
        yield f"  {_padded(tag, size)}  {score:5.1f}  {plural(count, 'example')}"
    yield counts(summary)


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
