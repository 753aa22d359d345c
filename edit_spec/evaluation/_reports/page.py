"""The report as one HTML file, which loads nothing and treats all its runs alike."""

import collections
import importlib.resources
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from ..._git.clones import Clones
from ..._text.display import printable
from ..._version import version
from .columns import (
    BENEFIT,
    COLUMNS,
    HEADLINES,
    RUN_COLUMNS,
    ranking_columns,
    with_values,
)
from .comparison import Comparison
from .conclusion import conclusion
from .details import details_of
from .plot import plot
from .ranking import WEAKEST_NOTE, Ranking, Standing
from .rows import OUTCOMES, SLICE_KINDS, Row, labels_of
from .statistics import interval_name, mean
from .summary import costs, counts, excerpt_remark, rates, trades
from .zed_settings import zed_settings

MOST_DETAILS = 1000
_BIN_WIDTH = 10
_MOST_CAUSES = 6
_MOST_LISTED = 2000  # A browser takes seconds to lay out many more rows, so the rest need a click.
_OUTCOME_MEANINGS = {
    "exact": "just the expected text",
    "partial": "it helps, but is not exact",
    "too late": "it would help, but the person had moved on",
    "miss": "an edit that doesn't help, or none where one is wanted",
    "failed": "the answer can't be used",
    "unscored": "no fault of the model's",
    "out of reach": "the prompt format can't express the edit",
}
# What the names of the slices that we make mean.
_MEANINGS = {
    ("tag", "from-commit"): "made from a commit",
    ("tag", "from-recording"): "made from real editing",
    ("tag", "typing"): "finish what is being typed",
    ("tag", "writing"): "finish new code that the context does not spell out",
    ("tag", "nearby"): "make the next edit, near the last one",
    ("tag", "moved"): "make an edit after the cursor has moved",
    ("tag", "quiet"): "no edit is wanted, so 0 is perfect",
    ("tag", "accepted"): "the answer includes an accepted suggestion",
    ("place", "cursor"): "the expected edit is on the cursor's line",
    ("place", "above"): "the expected edit is above the cursor",
    ("place", "below"): "the expected edit is below the cursor",
    ("place", "other-file"): "the expected edit is in another file",
    ("place", "none"): "no edit is wanted, so 0 is perfect",
}


class _Line(NamedTuple):
    """An example's line in the table, with its row from each run."""

    label: str
    example: Row
    rows: Sequence[Row]
    key: str  # Of the headline.

    @property
    def benefits(self) -> list[float]:
        return [value for row in self.rows if (value := row.value(self.key)) is not None]

    @property
    def spread(self) -> float | None:
        """How far the best run is ahead of the worst."""
        benefits = self.benefits
        return max(benefits) - min(benefits) if len(benefits) > 1 else None

    @property
    def rank(self) -> tuple[float, ...]:
        """A key that sorts the worst lines first."""
        return tuple(map(mean, zip(*(row.rank for row in self.rows), strict=True)))

    @property
    def slices(self) -> tuple[tuple[str, str], ...]:
        return next((row for row in self.rows if row.is_scored), self.example).slices

    def for_script(self) -> str:
        """Return what the page's filters go by, as JSON."""
        slices = collections.defaultdict(list)
        for kind, name in self.slices:
            slices[kind].append(printable(name))
        runs = [[row.value(self.key), _outcomes_of(row), _cause_of(row)] for row in self.rows]
        return json.dumps({"slices": slices, "runs": runs}, separators=(",", ":"))


def _outcomes_of(row: Row) -> list[str]:
    return [row.outcome, "out of reach"] if row.is_out_of_reach else [row.outcome]


def _cause_of(row: Row) -> str:
    return printable(row.cause) if row.why else ""


def _resource(name: str) -> str:
    return (importlib.resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _visible(value: object) -> object:
    """Escape the characters that hide or reorder text. Jinja's escaping stops only markup."""
    return printable(value, "\t\n") if type(value) is str else value


def render(
    ranking: Ranking, clones: Clones | None, comparisons: Sequence[Comparison] = ()
) -> Iterator[str]:
    """Yield the page's text in pieces."""
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_resource),
        autoescape=True,
        finalize=_visible,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    standings = ranking.standings
    summaries = [each.summary for each in standings]
    rows = zip(*(each.rows for each in standings), strict=True)
    lines = sorted(
        map(
            _Line,
            labels_of(ranking.examples),
            ranking.examples,
            rows,
            itertools.repeat(ranking.headline.key),
        ),
        key=lambda line: line.rank,
    )
    first_columns = ranking_columns(ranking.headline)
    shown = {"net_benefit", "in_time.net_benefit", *(each.key for each in first_columns)}
    run_columns = with_values(
        first_columns + [each for each in RUN_COLUMNS if each.key not in shown], summaries
    )
    overviews = [_overview(each) for each in standings]
    environment.globals.update(
        style=Markup(_resource("report.css")),
        script=Markup(_resource("report.js")),
        scorer=version(),
        ranking=ranking,
        standings=standings,
        is_single=len(standings) == 1,
        warnings=ranking.warnings,
        comparisons=comparisons,
        most_listed=_MOST_LISTED,
        outcome_meanings=_OUTCOME_MEANINGS,
        overviews=overviews,
        tallest=max(count for each in overviews for count in each["bins"].values()) or 1,
        headline=ranking.headline,
        headlines=HEADLINES,
        conclusion=conclusion(ranking),
        editor_settings=[zed_settings(each.run) for each in standings],
        benefit=BENEFIT,
        run_columns=run_columns,
        columns=standings[0].run.columns(),
        terms={each.title: each.meaning for each in (*run_columns, *COLUMNS)},
        meanings=_MEANINGS,
        weakest_note=WEAKEST_NOTE,
        plot=plot(summaries, ranking.headline),
        lines=lines,
        choices=_choices(lines, overviews),
        outcomes=OUTCOMES,
        details=details_of([each.run for each in standings], _keys_to_open(lines), clones),
        most_details=MOST_DETAILS,
        interval_name=interval_name,
        slug=lambda text: re.sub(r"\W", "-", text),
    )
    return environment.get_template("report.html").generate()


def _overview(standing: Standing) -> dict[str, Any]:
    """Count a run's outcomes, its causes of failure, and its examples by net benefit."""
    summary, rows = standing.summary, standing.rows
    outcomes = collections.Counter(outcome for row in rows for outcome in _outcomes_of(row))
    causes = collections.Counter(filter(None, map(_cause_of, rows)))
    bins = dict.fromkeys(range(-30, 100, _BIN_WIDTH), 0)
    for benefit in standing.benefits(range(len(rows))):
        bins[min(max(int(benefit // _BIN_WIDTH) * _BIN_WIDTH, min(bins)), max(bins))] += 1
    return {
        "outcomes": {
            name: outcomes[name] for name in (*OUTCOMES, "out of reach") if outcomes[name]
        },
        "causes": causes,
        "main_causes": causes.most_common(_MOST_CAUSES),
        "bins": bins,
        "counts": counts(summary),
        "excerpts": excerpt_remark(summary["excerpt_only_examples"]),
        "facts": [
            *rates(summary),
            *costs(summary, standing.run.requests_at_once),
            *trades(summary),
        ],
    }


def _keys_to_open(lines: list[_Line]) -> set[tuple[str, str]]:
    """Take, by turns, the examples on which the runs differ most and the worst ones."""
    differing = sorted(
        (line for line in lines if line.spread), key=lambda line: -(line.spread or 0)
    )
    worst = [line for line in lines if any(row.outcome != "exact" for row in line.rows)]
    turns = itertools.chain.from_iterable(itertools.zip_longest(differing, worst))
    keys = dict.fromkeys(line.example.key for line in itertools.chain(turns, lines) if line)
    return set(itertools.islice(keys, MOST_DETAILS))


def _choices(lines: list[_Line], overviews: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Return the values of each filter. A slice that contains every example is left out."""
    sizes = collections.Counter(each for line in lines for each in line.slices)
    choices = {
        "outcome": sorted({name for each in overviews for name in each["outcomes"]}),
        "cause": sorted({name for each in overviews for name in each["causes"]}),
    }
    for kind in SLICE_KINDS:
        names = (
            name for (other, name), size in sizes.items() if other == kind and size < len(lines)
        )
        choices[kind] = sorted(map(printable, names))
    return {kind: values for kind, values in choices.items() if values}
