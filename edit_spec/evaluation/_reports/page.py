"""The report as one HTML file, which loads nothing."""

import collections
import importlib.resources
import itertools
import json
from collections.abc import Iterator
from typing import Any

import jinja2
from markupsafe import Markup

from ..._git.clones import Clones
from ..._text.display import printable
from ..._version import version
from .columns import BENEFIT, COLUMNS, HEADLINES, RUN_COLUMNS, SLICE_COLUMNS, with_values
from .comparison import Comparison, Pair
from .details import Answers, Example, Opened
from .plot import plot
from .results import OUTCOMES, Results, Row
from .statistics import interval_name
from .summary import costs, counts, rates

MOST_DETAILS = 1000
_BIN_WIDTH = 10


def _resource(name: str) -> str:
    return (importlib.resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _visible(value: object) -> object:
    """Escaping stops markup. This stops characters that hide or reorder text."""
    return printable(value, "\t\n") if type(value) is str else value


def render(results: Results, comparisons: list[Comparison], clones: Clones | None) -> Iterator[str]:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_resource),
        autoescape=True,
        finalize=_visible,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    runs = [results, *(each.other for each in comparisons)]
    summaries = [run.summary() for run in runs]
    rows = sorted(results.rows, key=lambda row: row.rank)
    pairs = [{pair.ours.number: pair for pair in each.pairs} for each in comparisons]
    gains = [{number: pair.gain(BENEFIT.key) for number, pair in each.items()} for each in pairs]
    examples, answers = _details(runs, pairs, _rows_to_open(rows, comparisons), clones)
    facets = _facets(rows, comparisons)
    run_columns = with_values(RUN_COLUMNS, summaries)
    environment.globals.update(
        style=Markup(_resource("report.css")),
        script=Markup(_resource("report.js")),
        scorer=version(),
        runs=runs,
        summaries=summaries,
        comparisons=comparisons,
        headlines=HEADLINES,
        run_columns=run_columns,
        slice_columns=SLICE_COLUMNS,
        columns=results.columns(),
        terms={each.title: each.meaning for each in (*COLUMNS, *run_columns)},
        facts=[*rates(summaries[0]), *costs(summaries[0], results.requests_at_once)],
        counts=counts(summaries[0]),
        interval_name=interval_name,
        plot=plot(summaries),
        bins=_histogram(rows),
        rows=rows,
        pairs=pairs,
        gains=gains,
        facets=facets,
        choices=_choices(facets),
        outcomes=OUTCOMES,
        examples=examples,
        answers=answers,
        most_details=MOST_DETAILS,
        as_json=lambda value: json.dumps(value, separators=(",", ":")),
    )
    return environment.get_template("report.html").generate()


def _histogram(rows: list[Row]) -> dict[int, int]:
    """How many examples have a net benefit from each start up to the next."""
    bins = dict.fromkeys(range(-30, 100, _BIN_WIDTH), 0)
    for row in rows:
        if (benefit := row.value(BENEFIT.key)) is not None:
            bins[min(max(int(benefit // _BIN_WIDTH) * _BIN_WIDTH, min(bins)), max(bins))] += 1
    return bins


def _rows_to_open(rows: list[Row], comparisons: list[Comparison]) -> set[int]:
    """The worst and those that fell most, by turns. A perfect row comes only after all of these."""
    worst = [row.number for row in rows if row.outcome != "exact"]
    fallen = [[p.ours.number for p in each.by[BENEFIT.key].worse] for each in comparisons]
    turns = itertools.chain.from_iterable(itertools.zip_longest(*fallen, worst))
    wanted = dict.fromkeys([*(n for n in turns if n is not None), *(row.number for row in rows)])
    return set(itertools.islice(wanted, MOST_DETAILS))


def _details(
    runs: list[Results], pairs: list[dict[int, Pair]], numbers: set[int], clones: Clones | None
) -> tuple[dict[int, Example], list[dict[int, Answers]]]:
    """By the number of a row of the first run: its example, and each run's answers."""
    examples = {}
    answers: list[dict[int, Answers]] = [{}]
    for number, spec in runs[0].records(numbers):
        opened = Opened(spec, clones)
        examples[number], answers[0][number] = opened.example(), opened.answers()
    for run, paired in zip(runs[1:], pairs, strict=True):
        ours = {paired[number].theirs.number: number for number in numbers & paired.keys()}
        answers.append({ours[n]: Opened(spec, clones).answers() for n, spec in run.records(ours)})
    return examples, answers


def _facets(rows: list[Row], comparisons: list[Comparison]) -> dict[int, dict[str, list[str]]]:
    """For each row, its values for each of the page's filters."""
    facets: dict[int, Any] = {}
    for row in rows:
        facets[row.number] = found = collections.defaultdict(list)
        found["outcome"].append(row.outcome)
        if row.is_out_of_reach:
            found["outcome"].append("out of reach")
        if row.why:
            found["cause"].append(printable(row.cause))
        for kind, name in row.slices:
            found[kind].append(printable(name))
    for number, comparison in enumerate(comparisons, 2):
        difference = comparison.by[BENEFIT.key]
        for word, pairs in (("worse", difference.worse), ("better", difference.better)):
            for pair in pairs:
                found = facets[pair.ours.number]["change"]
                found += [each for each in (f"got {word}",) if each not in found]
                if len(comparisons) > 1:
                    found.append(f"got {word} than run {number}")
    return facets


def _choices(facets: dict[int, dict[str, list[str]]]) -> dict[str, dict[str, int]]:
    """For each filter that some row has a value for, how many rows have each."""
    found = collections.Counter(
        (kind, value)
        for each in facets.values()
        for kind, values in each.items()
        for value in values
    )
    choices = {
        kind: {value: found[kind, value] for other, value in sorted(found) if other == kind}
        for kind in ("outcome", "change", "cause", "tag", "language", "place", "repository")
    }
    return {kind: values for kind, values in choices.items() if values}
