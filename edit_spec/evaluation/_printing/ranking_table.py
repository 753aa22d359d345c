"""A ranking as tables of text, for a terminal or a pull request."""

import re
from collections.abc import Iterator

from ..._streams.console import Paint
from ..._text.display import printable
from .._reports.columns import BENEFIT, ranking_columns, with_values
from .._reports.conclusion import conclusion
from .._reports.ranking import WEAKEST_NOTE, Ranking
from .terminal import aligned

_WORD_COLUMNS = 4  # The run, the model, the provider and the verdict come before the figures.


def _runs(ranking: Ranking) -> list[list[str]]:
    columns = with_values(
        ranking_columns(ranking.headline), [each.summary for each in ranking.standings]
    )
    heading = ["Run", "Model", "Provider", "Verdict", ranking.headline.title, "95% interval"]
    rows = [heading + [column.title for column in columns]]
    for each in ranking.standings:
        words = [each.name, each.run.model_text or "-", each.run.provider_text or "-", each.verdict]
        benefit = list(ranking.headline.texts(each.summary))
        rows.append(words + benefit + [column.text(column.of(each.summary)) for column in columns])
    if any(each.run.asked for each in ranking.standings):
        asked = ["Asked", *(each.run.asked or "-" for each in ranking.standings)]
        rows = [[*row, cell] for row, cell in zip(rows, asked, strict=True)]
    return rows


def _slices(ranking: Ranking) -> list[list[str]]:
    rows = [["Slice", "Examples", *(each.name for each in ranking.ranked)]]
    for part in ranking.slices:
        cells = [
            "*" * (part in each.weakest) + BENEFIT.text(each.benefit_on(part))
            for each in ranking.ranked
        ]
        rows.append([f"{part.kind} {part.name}", f"{len(part.indexes):,}", *cells])
    return rows


def _tables(ranking: Ranking) -> Iterator[tuple[list[list[str]], int, str]]:
    """Yield each table's rows, how many of its columns are words, and a note to go below it."""
    yield _runs(ranking), _WORD_COLUMNS, ranking.scope
    if ranking.slices:
        has_mark = any(each.weakest for each in ranking.ranked)
        yield (
            _slices(ranking),
            1,
            f"{ranking.headline.title} by slice." + f" * {WEAKEST_NOTE}" * has_mark,
        )


def terminal_lines(ranking: Ranking, paint: Paint) -> Iterator[str]:
    for rows, word_columns, remark in _tables(ranking):
        heading, *body = ("  ".join(row).rstrip() for row in aligned(rows, word_columns))
        yield from [paint(heading, "bold"), *body, paint(remark, "dim"), ""]
    first, *rest = map(printable, conclusion(ranking))
    yield " ".join([paint(first, "bold"), *rest])


def markdown_lines(ranking: Ranking) -> Iterator[str]:
    for rows, word_columns, remark in _tables(ranking):
        heading, *body = ([_escaped(cell) for cell in row] for row in rows)
        rule = ["---" if n < word_columns else "---:" for n in range(len(heading))]
        yield from (f"| {' | '.join(row)} |" for row in (heading, rule, *body))
        yield from ["", _escaped(remark), ""]
    yield _escaped(" ".join(conclusion(ranking)))


def _escaped(text: str) -> str:
    """Keep a name from being read as markup, a link or a mention."""
    return re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", printable(text)).replace("@", "@<!-- -->")
