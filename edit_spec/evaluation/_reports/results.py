"""A scored run as the reports need it: a short row for each example, and the run's sums."""

import collections
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import attrs

from ..._errors import EditSpecError
from ..._files.spool import Spool
from ..._spec import ExampleSpec
from ..._text.display import quote
from .._context.inputs import digest
from .._records import Prediction, Score, Summary, stored_list
from .._running.stale import has_stale_score
from .columns import COLUMNS, HEADLINES, Column
from .statistics import mean_of_known
from .summary import Tally, slices_of

OUTCOMES = ("exact", "partial", "miss", "failed", "unscored")
_LONGEST_REASON, _LONGEST_CAUSE, _MOST_MODELS_NAMED = 800, 80, 3
_COLUMN_NUMBERS = {column.key: number for number, column in enumerate(COLUMNS)}


class Row(NamedTuple):
    number: int  # Its place in the run.
    name: str
    label: str  # The name, numbered if an earlier example has it too.
    content: str  # A digest of the history, the cursor and the expected patches.
    slices: tuple[tuple[str, str], ...]  # The kind and the name of each.
    values: tuple[float | None, ...]  # One for each column.
    is_out_of_reach: bool
    outcome: str
    why: str

    def value(self, key: str) -> Any:
        return self.values[_COLUMN_NUMBERS[key]]

    @property
    def is_scored(self) -> bool:
        return self.outcome != "unscored"

    @property
    def cause(self) -> str:
        """Why it failed, without what is particular to this example."""
        general = re.sub(r"`[^`]*`|(?<!answered )\b[0-9][0-9,]*", "…", self.why)
        return re.split("[:;]", general)[0][:_LONGEST_CAUSE].strip() or "other"

    @property
    def rank(self) -> tuple[float, ...]:
        """Lower is worse."""
        scores = (self.value(headline.key) or 0 for headline in HEADLINES)
        return self.is_scored, *scores, -OUTCOMES.index(self.outcome)


class Results:
    """A scored run. With `page`, an HTML file's name, the examples are kept for it to show."""

    def __init__(self, source: str = "", *, page: str | None = None) -> None:
        self.source = source  # The name of its file.
        self._slices: dict[Any, Any] = {}  # Rows that are in the same ones share a tuple.
        self._summary: Summary | None = None
        self.rows: list[Row] = []
        self.models: set[str] = set()
        self._tally = Tally()
        self._names: collections.Counter[str] = collections.Counter()
        self._records: Spool[ExampleSpec | None] | None = Spool(page) if page else None

    @staticmethod
    def of(
        specs: "Iterable[ExampleSpec] | Results", source: str = "", *, page: str | None = None
    ) -> "Results":
        if isinstance(specs, Results):
            return specs
        results = Results(source, page=page)
        for spec in specs:
            why = "it has no score"
            if has_stale_score(spec):
                why = "it has changed since it was scored; `evaluate` scores it again"
                warnings.warn(f"not counted: {quote(spec.name)}: {why}", stacklevel=3)
                spec = attrs.evolve(spec, extra=spec.extra | {"score": None})
            try:
                results.add(spec.name, spec, why)
            except EditSpecError as error:
                raise type(error)(f"{quote(spec.name)}: {error.message}") from None
        return results

    def add(self, name: str, spec: ExampleSpec | None, why_unscored: str) -> None:
        """`spec` is None for a record that could not be read."""
        scores = stored_list(spec.extra, "score", list[Score]) if spec else []
        predictions = []
        if spec and scores:
            predictions = stored_list(spec.extra, "predictions", list[Prediction])
        self._summary = None
        self._tally.add(spec, scores, predictions)
        self.models.update(each.get("model") or each.get("provider") or "" for each in predictions)
        self._names[name] += 1
        errors = [score["error"] for score in scores if score.get("error") is not None]
        why = next(iter(errors), "") if scores else why_unscored
        both = [*scores, *predictions]
        slices = tuple(slices_of(spec, scores)) if spec else ()
        row = Row(
            number=len(self.rows),
            name=name,
            label=name if self._names[name] == 1 else f"{name} ({self._names[name]})",
            content=_content(spec) if spec else "",
            slices=self._slices.setdefault(slices, slices),
            values=tuple(
                mean_of_known(each.get(column.key) for each in both) for column in COLUMNS
            ),
            is_out_of_reach=any(score.get("out_of_reach") for score in scores),
            outcome="failed" if errors else _outcome(scores),
            why=why[:_LONGEST_REASON],
        )
        self.rows.append(row)
        if self._records:
            self._records.add(spec)

    def records(self, numbers: Collection[int]) -> Iterator[tuple[int, ExampleSpec]]:
        for number, spec in enumerate(self._records or ()):
            if spec and number in numbers:
                yield number, spec

    @property
    def title(self) -> str:
        """Its model and its file."""
        models = ", ".join(sorted(filter(None, self.models))[:_MOST_MODELS_NAMED])
        if models and self.source:
            return f"{models} ({self.source})"
        return models or self.source or "Predictions"

    @property
    def scored_count(self) -> int:
        return sum(row.is_scored for row in self.rows)

    def columns(self) -> list[Column]:
        """Those that some row has a value for."""
        return [c for c in COLUMNS if any(row.value(c.key) is not None for row in self.rows)]

    @property
    def requests_at_once(self) -> int:
        return self._tally.requests_at_once

    def summary(self) -> Summary:
        self._summary = self._summary or self._tally.summary()
        return self._summary


def _content(spec: ExampleSpec) -> str:
    return digest(spec.edit_history, spec.cursor_path, spec.cursor_position, *spec.expected_patches)


def _outcome(scores: list[Any]) -> str:
    if not scores:
        return "unscored"
    if all(score.get("exact_match") for score in scores):
        return "exact"
    # An earlier release may have scored it without the first metrics.
    means = (mean_of_known(score.get(each.key) for score in scores) for each in HEADLINES)
    return "partial" if next(value for value in means if value is not None) > 0 else "miss"
