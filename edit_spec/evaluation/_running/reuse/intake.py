"""Take the answers of records, and of an earlier release's `OUT.partial`, into the store."""

import collections
import contextlib
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ...._checks.freshness import is_outdated, made_from
from ...._errors import EditSpecError
from ...._spec import ExampleSpec
from ...._text.digest import digest
from ..question import Question
from ..replies import Answer
from ..stored import answer_in, is_baseline, stored_predictions
from .store import AnswerSet, Row, Store


def set_aside_partial(path: str) -> None:
    """If an earlier release saved its answers at `path`, move them to where `OUT.partial` is."""
    with contextlib.suppress(FileNotFoundError):
        with open(path, "rb") as stream:
            is_earlier = stream.read(2) == b'["'
        if is_earlier:
            os.rename(path, f"{path}.partial")


class PartialFile:
    """The lines `[key, value]` in which releases before 0.5 saved the answers for an output."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.answers: dict[str, Answer] = {}
        self._before_refresh: set[str] = set()
        notes: dict[str, object] = {}
        with contextlib.suppress(FileNotFoundError), open(path, "rb") as stream:
            for line in stream:
                with contextlib.suppress(ValueError, TypeError, RecursionError):  # It may be torn.
                    self._read(json.loads(line), notes)
        self.output_stamp = json.dumps(notes.get("written"))
        # Version 0.3 had only the second of these lines.
        self.is_refreshing = bool(notes.get("refresh", notes.get("refreshing")))
        self._unmatched = set(self.answers)

    def _read(self, line: object, notes: dict[str, object]) -> None:
        match line:
            case [str(key), [str(text), bool(hit_limit), *more]]:
                given: dict[str, Any] = dict(*more)
                fields = {name: given[name] for name in Answer._fields[2:] if name in given}
                self.answers[key] = Answer(text, hit_limit, **fields)
                self._before_refresh.discard(key)
            case [str(key), value]:
                notes[key] = value
                if key == "refreshing" and value:
                    self._before_refresh = set(self.answers)

    def match(self, question: Question) -> tuple[Answer, bool] | None:
        """Return the answer to a question, and whether a refresh has outdated it."""
        asked = json.dumps([[question.name, question.repetition], question.request.body])
        if (key := hashlib.sha256(asked.encode()).hexdigest()) not in self.answers:
            return None
        self._unmatched.discard(key)
        return self.answers[key], key in self._before_refresh

    def remove_if_taken(self) -> None:
        if self.answers and not self._unmatched:
            os.unlink(self.path)


class Intake:
    """Sorts answers into sets. `seen` has the ids of those sets, and `origin` names a file."""

    def __init__(self, store: Store, partial: PartialFile, output: str) -> None:
        self._store, self._partial, self._output = store, partial, output
        self._known: set[str] | None = None
        self.seen: set[str] = set()

    def rows_of(
        self, spec: ExampleSpec, origin: str, questions: Callable[[], list[Question]] = list
    ) -> Iterator[Row]:
        """Yield a record's answers. `questions` makes its requests, for answers that name none."""
        repetitions: collections.Counter[str] = collections.Counter()
        with contextlib.suppress(EditSpecError):  # Running the record reports it.
            for each in stored_predictions(spec.extra):
                model, sources = each.get("model"), made_from(each)
                if not model or is_baseline(each) or each.get("actual_output") is None:
                    continue
                requests = (
                    [sources["request"]]
                    if sources.get("request")
                    else [
                        question.request.digest
                        for question in questions()
                        if question.has_made(each)
                    ]
                )
                for request in requests[:1]:
                    is_old = is_outdated(each) or (
                        self._partial.is_refreshing and not sources.get("weights")
                    )
                    name = sources.get("weights") or self._name_for(model, origin)
                    set_id = self._set(AnswerSet(name, model, "", each.get("server") or "", is_old))
                    yield set_id, request, repetitions[request], answer_in(each)
                    repetitions[request] += 1

    def partial_rows(self, questions: Iterable[Question], model: str) -> Iterator[Row]:
        for question in questions:
            if found := self._partial.match(question):
                name = self._name_for(model, self._output)
                set_id = self._set(AnswerSet(name, model, is_outdated=found[1]))
                yield set_id, question.request.digest, question.repetition, found[0]

    @staticmethod
    def _name_for(model: str, origin: str) -> str:
        """Name a set for the answers that an earlier release left in one file."""
        return digest(model, origin and os.path.realpath(origin))

    def _set(self, wanted: AnswerSet) -> str:
        if self._known is None:
            self._known = set(self._store.sets())
        if wanted.is_outdated:
            wanted = wanted._replace(id=f"{wanted.id} outdated")
        if wanted.id not in self._known:
            self._known.add(self._store.save(wanted).id)
        self.seen.add(wanted.id)
        return wanted.id
