"""The report of `eval`, for a terminal."""

from collections.abc import Iterator

from .._text.display import plural, printable, width
from ..evaluation._records import Summary
from ..evaluation._reports.results import Report, Row, counts, label, share
from ..evaluation._reports.summary import Comparison
from .terminal import Painter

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


def scoreboard(report: Report, summary: Summary, paint: Painter, *, verbose: bool) -> Iterator[str]:
    rows = report.rows
    if len(rows) > _MOST_ROWS and not verbose:
        rows = sorted(rows, key=lambda row: row.rank)[:_MOST_ROWS]
    size = min(
        max(width(printable(name)) for name in ["Example", *(r.name for r in rows)]), _WIDEST_NAME
    )
    yield paint(f"{_padded('Example', size)}  Delta chrF  Exact  Cursor  Kept", "bold")
    yield from (f"{_padded(row.name, size)}  {_figures(row, paint, verbose)}" for row in rows)
    if len(rows) < len(report.rows):
        yield paint(f"The {len(rows)} worst of {len(report.rows):,}; --verbose shows all.", "dim")
    yield ""

    if summary["total_examples"]:
        bounds = summary.get("delta_chr_f_interval")
        interval = f" (95% interval {bounds[0]:.1f} to {bounds[1]:.1f})" if bounds else ""
        mean = paint(f"Delta chrF {summary['avg_delta_chr_f']:.1f}", "bold")
        yield f"{mean}{interval}; predicting no edit scores {report.no_edit_mean():.1f}"
        total = plural(summary["total_examples"], "prediction")
        yield f"Exact match {summary['exact_match_rate']:.0%} of {total}"
    tags = report.by_tag()
    size = min(max((width(printable(tag)) for tag, _, _ in tags), default=0), _WIDEST_NAME)
    for tag, score, count in tags:
        yield f"  {_padded(tag, size)}  {score:5.1f}  {plural(count, 'example')}"
    yield counts(summary)


def _figures(row: Row, paint: Painter, verbose: bool) -> str:
    colour = _COLOURS[row.outcome]
    score = paint(f"{'-' if row.score is None else f'{row.score:.1f}':>10}", colour)
    is_cut = len(row.why) > _LONGEST_REASON and not verbose
    reason = row.why[:_LONGEST_REASON] + "..." if is_cut else row.why
    why = f"{paint(row.outcome + ':', colour)} {printable(reason)}"
    if row.why and not row.score:
        return f"{score}  {why}"
    figures = f"{score}  {share(row.exact):>5}  {share(row.cursor):>6}  {row.kept:>4.0%}"
    return f"{figures}  {why}" if row.why else figures


def comparison(
    found: Comparison, report: Report, other: Report, path: str, *, verbose: bool
) -> Iterator[str]:
    ours, theirs = report.scores(), other.scores()
    yield ""
    yield f"Against {printable(path)}: {found.verdict()}"
    lists = {
        "Better": found.better,
        "Worse": found.worse,
        "Scored only in this run": found.only_in_this_run,
        "Scored only in the other": found.only_in_other_run,
    }
    for title, keys in lists.items():
        if keys:
            yield f"{title}: {len(keys):,}"
        shown = keys if verbose else keys[:_MOST_ROWS]
        for key in shown:
            scores = " -> ".join(f"{run[key]:5.1f}" for run in (theirs, ours) if key in run)
            yield f"  {scores}  {printable(label(key))}"
        if len(shown) < len(keys):
            yield f"  and {len(keys) - len(shown):,} more"
