"""The report as one HTML file, which loads nothing."""

import importlib.resources
from collections.abc import Iterator

import jinja2
from markupsafe import Markup

from ..._git.clones import Clones
from ..._text.display import printable
from ..._version import version
from .columns import COLUMNS
from .comparison import Comparison
from .details import describe
from .results import OUTCOMES, Results
from .statistics import interval_name
from .summary import counts

MOST_DETAILS = 1000
_BINS = 10


def _resource(name: str) -> str:
    return (importlib.resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _visible(value: object) -> object:
    """Escaping stops markup. This stops characters that hide or reorder text."""
    return printable(value, "\t\n") if type(value) is str else value


def render(results: Results, others: dict[str, Results], clones: Clones | None) -> Iterator[str]:
    environment = jinja2.Environment(
        autoescape=True,
        finalize=_visible,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    rows = sorted(results.rows, key=lambda row: row.rank)
    bins = [0] * _BINS
    for row in rows:
        if row.is_scored:
            bins[min(int(row.value("delta_chr_f") * _BINS / 100), _BINS - 1)] += 1
    opened = {row.number for row in rows[:MOST_DETAILS]}
    comparison, pairs, other_details = None, {}, {}
    for other in others.values():
        comparison = Comparison(results, other)
        pairs = {pair.ours.number: pair for pair in comparison.pairs}
        ours = {pairs[number].theirs.number: number for number in opened & pairs.keys()}
        other_details = {ours[n]: describe(spec, clones) for n, spec in other.records(ours)}
    tags = sorted({tag for row in rows for tag in row.tags})
    summary = results.summary()
    return environment.from_string(_resource("report.html")).generate(
        style=Markup(_resource("report.css")),
        script=Markup(_resource("report.js")),
        results=results,
        rows=rows,
        columns=COLUMNS,
        details={number: describe(spec, clones) for number, spec in results.records(opened)},
        tags=tags,
        tag_numbers={tag: number for number, tag in enumerate(tags)},
        summary=summary,
        scorer=version(),
        counts=counts(summary),
        bins=bins,
        interval_name=interval_name,
        comparison=comparison,
        pairs=pairs,
        other_details=other_details,
        models=", ".join(sorted(filter(None, results.models))),
        outcomes=OUTCOMES,
        most_details=MOST_DETAILS,
    )
