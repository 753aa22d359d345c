"""A scored run as the reports need it: one short row for each example."""

import warnings
from collections.abc import Collection, Iterator
from typing import Any

import attrs

from ..._errors import EditSpecError
from ..._files.spool import Spool
from ..._spec import ExampleSpec
from ..._text.display import quote
from .._context.inputs import task_of
from .._freshness import has_stale_score, made_from
from .._metrics.pairing import BadPatchError
from .._providers.table import find_provider
from .._records import BASELINE_PREFIX, Prediction, Score, Summary, stored_list
from .._running.job import Job
from .._running.privacy import SecretError, private_file_in
from .._saved.predictions import is_baseline
from .columns import COLUMNS, Column
from .rows import Row, expected_digest, loading_of, origin_of, slices_of
from .summary import summarize_rows

_LONGEST_REASON, _MOST_MODELS_NAMED = 800, 3
RowKey = tuple[str, str]


class Results:
    """A run's rows. Records of the same example share a row, however many files they came from.

    `source` names the run. With `page`, the name of an HTML file, the records are kept on disk for
    it to show.
    """

    def __init__(self, source: str = "", *, page: str | None = None) -> None:
        self.source = source
        self.rows: list[Row] = []
        self.models: set[str] = set()
        self.providers: set[str] = set()
        self.days_asked: set[str] = set()
        self.served_names: set[str] = set()  # What the server called its model.
        self.sample: Prediction = {}  # One prediction, which shows how the server was asked.
        self.is_fresh = False  # Whether every answer was asked just now.
        self._by_key: dict[tuple[RowKey, bool], Row] = {}  # A scored row is apart from an unscored.
        self._shared_slices: dict[Any, Any] = {}  # Rows that are in the same slices share a tuple.
        self._makers: dict[object, object] = {}
        self._has_several_makers = False
        self._summary: Summary | None = None
        self._records: Spool[tuple[RowKey, ExampleSpec]] | None = Spool(page) if page else None

    def add_stored(self, spec: ExampleSpec, why_unscored: str = "it has no score") -> None:
        """Add a record's stored scores, unless its example has changed since."""
        if has_stale_score(spec):
            why_unscored = "it has changed since it was scored; `evaluate` scores it again"
            warnings.warn(f"not counted: {quote(spec.name)}: {why_unscored}", stacklevel=3)
            spec = attrs.evolve(spec, extra=spec.extra | {"score": None})
        try:
            self.add(spec, EditSpecError(why_unscored))
        except EditSpecError as error:
            raise type(error)(f"{quote(spec.name)}: {error.message}") from None

    def add(self, spec: ExampleSpec, error: EditSpecError | None = None) -> None:
        """Add a record. `error` says why it has no score, if it has none."""
        why_unscored = error.message if error else ""
        scores = stored_list(spec.extra, "score", list[Score])
        predictions = stored_list(spec.extra, "predictions", list[Prediction]) if scores else []
        row = self._row(spec.name, (task_of(spec), expected_digest(spec)), is_scored=bool(scores))
        slices = slices_of(spec, scores)
        row.slices = row.slices or self._shared_slices.setdefault(slices, slices)
        row.loading = row.loading or loading_of(spec)
        row.origin = origin_of(spec) or row.key
        errors = (score["error"] for score in scores if score.get("error") is not None)
        row.why = row.why or (next(errors, "") if scores else why_unscored)[:_LONGEST_REASON]
        row.is_unscorable = isinstance(error, BadPatchError | SecretError)
        row.add(scores, predictions)
        for each in predictions:
            self._note_maker(each)
            self.sample = each if each.get("settings") else self.sample
            self.served_names.update(filter(None, [each.get("served_as")]))
            self.models.add(each.get("model") or "")
            self.days_asked.update(filter(None, [(each.get("asked_at") or "")[:10]]))
            self.providers.add("" if is_baseline(each) else each.get("provider") or "")
        if self._records and not (isinstance(error, SecretError) or private_file_in(spec)):
            self._records.add((row.key, spec))

    def _note_maker(self, prediction: Prediction) -> None:
        sources, name = made_from(prediction), prediction.get("provider") or ""
        facts = {
            "model": prediction.get("model"),
            "provider": not is_baseline(prediction) and (find_provider(name) or name),
            "settings": sources.get("settings"),
        }
        for kind, value in facts.items():
            if value and self._makers.setdefault(kind, value) != value:
                self._has_several_makers = True

    def refuse_several_makers(self) -> None:
        if self._has_several_makers:
            names = " and ".join(sorted(filter(None, self.models | self.providers))[:6])
            raise EditSpecError(
                f"the predictions of {self.source} come from several models or settings ({names}); "
                "to rank them, give `edit-spec compare` one file for each"
            )

    def add_job(self, job: Job) -> None:
        if job.spec:
            self.add(job.spec, job.error)
        elif job.error:
            row = self._row(job.place, (job.place, ""), is_scored=False)
            row.why = job.error.message[:_LONGEST_REASON]

    def _row(self, name: str, key: RowKey, *, is_scored: bool) -> Row:
        self._summary = None
        if (key, is_scored) not in self._by_key:
            self.rows.append(row := Row(name, key))
            self._by_key[key, is_scored] = row
        return self._by_key[key, is_scored]

    def find(self, key: RowKey) -> Row | None:
        """Return the row of an example, and the scored one if it has both."""
        return self._by_key.get((key, True)) or self._by_key.get((key, False))

    def records(self, keys: Collection[RowKey]) -> Iterator[tuple[RowKey, ExampleSpec]]:
        """Yield the records of some examples, if they were kept. An example may have several."""
        return ((key, spec) for key, spec in self._records or () if key in keys)

    @property
    def model(self) -> str:
        return ", ".join(sorted(filter(None, self.models))[:_MOST_MODELS_NAMED])

    @property
    def is_baseline(self) -> bool:
        return bool(self.models) and all(name.startswith(BASELINE_PREFIX) for name in self.models)

    @property
    def served_as(self) -> str:
        return ", ".join(sorted(self.served_names)[:_MOST_MODELS_NAMED])

    @property
    def model_text(self) -> str:
        """The model's name, and what the server called it if that differs."""
        is_same = self.served_as in ("", self.model)
        return self.model if is_same else f"{self.model} ({self.served_as})"

    @property
    def provider_text(self) -> str:
        found = find_provider(self.provider)
        return found.short_name if found else self.provider

    @property
    def provider(self) -> str:
        return ", ".join(sorted(filter(None, self.providers))[:_MOST_MODELS_NAMED])

    @property
    def asked(self) -> str:
        """When the answers were asked. It is "" for a baseline."""
        days = sorted(self.days_asked)
        is_model = any(model and not model.startswith(BASELINE_PREFIX) for model in self.models)
        return " to ".join(dict.fromkeys(days[:1] + days[-1:])) or "undated" * is_model

    @property
    def title(self) -> str:
        """The run's model and its file, for a heading."""
        maker = self.model or self.provider
        return (
            f"{maker} ({self.source})"
            if maker and self.source
            else maker or self.source or "Predictions"
        )

    @property
    def scored_count(self) -> int:
        return sum(row.is_scored for row in self.rows)

    def columns(self) -> list[Column]:
        """Return the columns that some row has a value for."""
        return [each for each in COLUMNS if any(row.values(each.key) for row in self.rows)]

    @property
    def requests_at_once(self) -> int:
        counts = (count for row in self.rows for count in row.values("requests_at_once"))
        return int(max(counts, default=0))

    def summary(self) -> Summary:
        self._summary = self._summary or summarize_rows(self.rows)
        return self._summary
