"""The report as one HTML file, which loads nothing."""

import importlib.resources
from collections.abc import Iterator

import jinja2
from markupsafe import Markup

from ..._text.display import printable
from .._records import Summary
from .results import MOST_DETAILS, OUTCOMES, Report, counts, share
from .summary import Comparison

_BINS = 10


def _resource(name: str) -> str:
    return (importlib.resources.files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _visible(value: object) -> object:
    """Escaping stops markup. This stops characters that hide or reorder text."""
    return printable(value, "\t\n") if type(value) is str else value


def render(
    report: Report, other: Report | None, comparison: Comparison | None, summary: Summary
) -> Iterator[str]:
    environment = jinja2.Environment(
        autoescape=True,
        finalize=_visible,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    scores = report.scores()
    bins = [0] * _BINS
    for score in scores.values():
        bins[min(int(score * _BINS / 100), _BINS - 1)] += 1
    tags = sorted({tag for row in report.rows for tag in row.tags})
    return environment.from_string(_resource("report.html")).generate(
        style=Markup(_resource("report.css")),
        script=Markup(_resource("report.js")),
        report=report,
        rows=sorted(report.rows, key=lambda row: row.rank),
        tags=tags,
        tag_numbers={tag: number for number, tag in enumerate(tags)},
        summary=summary,
        counts=counts(summary),
        bins=bins,
        other=other,
        other_scores=other.scores() if other else {},
        comparison=comparison,
        models=", ".join(sorted(filter(None, report.models))),
        outcomes=OUTCOMES,
        most_details=MOST_DETAILS,
        share=share,
    )
