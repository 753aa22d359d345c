"""The report as lines for a terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..._streams.console import Paint
from ..._text.display import printable, width
from .._reports.columns import (
    BENEFIT,
    HEADLINES,
    IN_TIME,
    RUN_COLUMNS,
    SLICE_COLUMNS,
    Column,
    with_values,
)
from .._reports.comparison import Comparison
from .._reports.ranking import Ranking
from .._reports.results import Results
from .._reports.rows import Row, labels_of
from .._reports.statistics import interval_name
from .._reports.summary import costs, counts, excerpt_remark, rates, trades

_MOST_ROWS = 20
_WIDEST_NAME, _LONGEST_REASON = 48, 80
_COLOURS = {
    "exact": "green",
    "partial": "yellow",
    "too late": "yellow",
    "miss": "red",
    "failed": "red",
    "unscored": "dim",
}


def report_lines(
    results: Results,
    ranking: Ranking,
    comparisons: list[Comparison],
    paint: Paint,
    *,
    verbose: bool,
) -> Iterator[str]:
    if comparisons:
        runs = [(each.run.title, each.summary) for each in ranking.standings]
        yield from _table("Run", runs, RUN_COLUMNS, paint)
        yield paint(ranking.scope, "dim")
        yield ""
    yield from _example_lines(results, paint, verbose)
    yield ""
    yield from _summary_lines(results, paint)
    all_slices: Mapping[str, Any] = results.summary()["slices"]
    for kind, slices in all_slices.items():
        slices = {k: v for k, v in slices.items() if 1 < v["examples"] < results.scored_count}
        if slices:
            yield ""
            yield from _table(f"By {kind}", list(slices.items()), SLICE_COLUMNS, paint)
    for comparison in comparisons:
        yield ""
        yield from _comparison_lines(comparison, verbose)


def aligned(rows: list[list[str]], word_columns: int = 1) -> list[list[str]]:
    """Pad the cells, with the first few columns to the left and the figures to the right."""
    rows = [list(map(printable, row)) for row in rows]
    sizes = [min(max(map(width, cells)), _WIDEST_NAME) for cells in zip(*rows, strict=True)]

    def padded(cell: str, column: int) -> str:
        padding = " " * (sizes[column] - width(cell))
        return cell + padding if column < word_columns else padding + cell

    return [[padded(cell, column) for column, cell in enumerate(row)] for row in rows]


def _table(
    title: str, rows: list[tuple[str, Any]], columns: list[Column], paint: Paint
) -> Iterator[str]:
    columns = with_values(columns, [figures for _, figures in rows])
    body = [[name, *(each.text(each.of(figures)) for each in columns)] for name, figures in rows]
    heading, *body = aligned([[title, *(each.title for each in columns)], *body])
    yield paint("  ".join(heading), "bold")
    yield from map("  ".join, body)


def _example_lines(results: Results, paint: Paint, verbose: bool) -> Iterator[str]:
    rows, columns = results.rows, results.columns()
    labels = dict(zip(rows, labels_of(rows), strict=True))
    if len(rows) > _MOST_ROWS and not verbose:
        rows = sorted(rows, key=lambda row: row.rank)[:_MOST_ROWS]
    body = [[labels[row], *(each.text(row.value(each.key)) for each in columns)] for row in rows]
    heading, *body = aligned([["Example", *(each.title for each in columns)], *body])
    yield paint("  ".join(heading), "bold")
    for row, (name, *cells) in zip(rows, body, strict=True):
        yield "  ".join([name, *_with_remarks(row, cells, paint, verbose)])
    if len(rows) < len(results.rows):
        yield paint(f"The {len(rows)} worst of {len(results.rows):,}; --verbose shows all.", "dim")


def _with_remarks(row: Row, cells: list[str], paint: Paint, verbose: bool) -> list[str]:
    colour = _COLOURS[row.outcome]
    cells[:1] = [paint(cell, colour) for cell in cells[:1]]
    if row.why:
        if not row.value("delta_chr_f"):
            del cells[len(HEADLINES) + bool(row.values(IN_TIME.key)) :]
        is_cut = len(row.why) > _LONGEST_REASON and not verbose
        reason = row.why[:_LONGEST_REASON] + "..." if is_cut else row.why
        cells.append(f"{paint(row.outcome + ':', colour)} {printable(reason)}")
    if row.outcome == "too late":
        cells.append(paint(row.outcome, colour))
    if row.is_out_of_reach:
        cells.append(paint("out of reach", "dim"))
    return cells


def _summary_lines(results: Results, paint: Paint) -> Iterator[str]:
    summary = results.summary()
    figures: Mapping[str, Any] = summary
    kind = interval_name(results.scored_count)
    if summary["ranked_by"] == IN_TIME.key:
        value, bounds_text = IN_TIME.texts(summary)
        yield paint(f"{IN_TIME.title} {value}", "bold") + f" ({kind} {bounds_text})" * (
            bounds_text != "-"
        )
    elif (in_time := IN_TIME.of(summary)[0]) is not None:
        yield f"{IN_TIME.title} {in_time:.1f}, on the examples that have delays"
    for key, title, _ in HEADLINES:
        if key in summary:
            bounds = figures.get(f"{key}_interval")
            interval = f" ({kind} {bounds[0]:.1f} to {bounds[1]:.1f})" if bounds else ""
            mean = paint(f"{title} {figures[key]:.1f}", "bold")
            if key == BENEFIT.key:
                best = figures["best_net_benefit"]
                yield f"{mean}{interval}; offering nothing scores 0, and a perfect model {best:.1f}"
                if remark := excerpt_remark(summary["excerpt_only_examples"]):
                    yield paint(remark, "yellow")
            else:
                yield f"{mean}{interval}; predicting no edit scores {figures['no_edit'][key]:.1f}"
    yield from rates(summary)
    yield from costs(summary, results.requests_at_once)
    yield from trades(summary)
    yield counts(summary)
    if results.asked and not results.is_fresh:
        yield f"Stored answers were used. Asked: {results.asked}"


def _comparison_lines(found: Comparison, verbose: bool) -> Iterator[str]:
    yield f"Against {printable(found.other.title)}:"
    (key, title, _), others = found.headline, [each for each in HEADLINES if each != found.headline]
    yield f"  {title} {found.in_words()}"
    yield from (f"  {other.title} {found.by(other.key).in_words()}" for other in others)
    changed, only_ours, only_theirs = found.unpaired()
    lists = {
        f"Better by {title.lower()}": [[pair.theirs, pair.ours] for pair in found.benefit.better],
        f"Worse by {title.lower()}": [[pair.theirs, pair.ours] for pair in found.benefit.worse],
        "Scored in both, but not paired": [[row] for row in changed],
        "Scored only in this run": [[row] for row in only_ours],
        "Scored only in the other": [[row] for row in only_theirs],
    }
    for heading, entries in lists.items():
        if entries:
            yield f"{heading}: {len(entries):,}"
        shown = entries if verbose else entries[:_MOST_ROWS]
        for rows in shown:
            scores = " -> ".join(f"{BENEFIT.text(row.value(key)):>6}" for row in rows)
            yield f"  {scores}  {printable(rows[-1].name)}"
        if len(shown) < len(entries):
            yield f"  and {len(entries) - len(shown):,} more"
