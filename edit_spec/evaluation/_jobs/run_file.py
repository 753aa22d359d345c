"""The file in which `bench` keeps one table's run."""

import collections
import datetime
import itertools
import os
import shutil
from collections.abc import Iterator
from typing import Any

from ..._files.read import read_examples
from ..._spec import ExampleSpec
from ..._text.digest import digest
from .._asking.question import address_digest
from .._asking.server import Server
from .._context.inputs import task_of
from .._freshness import differs, made_from
from .._providers.table import DEFAULT, is_named
from .._records import Prediction
from .._reports.rows import identity_of
from .._running.plan import Plan


def _predictions_of(spec: ExampleSpec) -> list[Any]:
    found = spec.extra.get("predictions")
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def answer_marks(spec: ExampleSpec) -> Iterator[str]:
    """Yield a hash for each answer of a record, which no other answer has."""
    for each in _predictions_of(spec):
        # A model's answer stays the same one if its example is renamed.
        yield digest(made_from(each).get("request") or task_of(spec), *identity_of(each))


class RunFile:
    """What a table's file had before this run. It may not exist."""

    def __init__(self, path: str, plan: Plan) -> None:
        self.path, self.exists = path, os.path.exists(path)
        self.has_own_settings = True  # Whether it was made as the table now says.
        self.served_names: set[str] = set()
        self._marks: collections.Counter[str] = collections.Counter()
        self._asked_at = ""
        for spec in read_examples(path, on_error=self._note_bad_line) if self.exists else ():
            self._marks.update(answer_marks(spec))
            for each in (predictions := _predictions_of(spec)):
                self.has_own_settings &= len(predictions) <= plan.repetitions and _fits(
                    spec, each, plan
                )
                self.served_names.update(filter(None, [each.get("served_as")]))
                self._asked_at = max(self._asked_at, str(each.get("asked_at") or ""))

    def _note_bad_line(self, _: object) -> None:
        self._marks["a line that can't be read"] += 1

    def keep_unless_in(self, marks: collections.Counter[str]) -> str | None:
        """Copy the file to `earlier/` if it has an answer that is not among these. Return where."""
        if self._marks <= marks:
            return None
        try:
            time = datetime.datetime.fromisoformat(self._asked_at)
        except ValueError:
            time = datetime.datetime.fromtimestamp(os.path.getmtime(self.path), datetime.UTC)
        folder, name = os.path.split(self.path)
        os.makedirs(os.path.join(folder, "earlier"), exist_ok=True)
        stem = os.path.join(
            folder, "earlier", f"{name.removesuffix('.jsonl')}-{time:%Y-%m-%d-%H%M%S}"
        )
        names = (f"{stem}{f'-{n}' * (n > 1)}.jsonl" for n in itertools.count(1))
        return shutil.copy(self.path, next(each for each in names if not os.path.lexists(each)))


def _fits(spec: ExampleSpec, prediction: Prediction, plan: Plan) -> bool:
    provider = plan.provider or DEFAULT
    if prediction.get("model") != plan.model_name:
        return False
    return not isinstance(plan.model, Server) or (
        is_named(provider, prediction.get("provider"))
        and not differs(prediction, "settings", plan.settings_digest)
        and not differs(prediction, "address", address_digest(plan.model, provider))
        and not differs(
            spec.extra.get("prompt"), "provider_file", provider.source and digest(provider.source)
        )
    )
