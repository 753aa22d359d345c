"""Read the answers that earlier releases saved. Their files are never changed."""

import contextlib
import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from .._asking.question import Question
from .._asking.replies import Answer
from .log import answer_from

_DAMAGED = (ValueError, TypeError, RecursionError, sqlite3.Error)
_QUERY = """SELECT answer FROM answers WHERE request = ? AND repetition = ?
AND set_id IN (SELECT id FROM sets WHERE NOT is_outdated)"""


class EarlierFiles:
    """The `OUT.partial` of releases before 0.5, and the `answers.sqlite` of 0.5."""

    def __init__(self, partial: str, store: str) -> None:
        self._partial = _read_partial(partial)
        self._store = None
        if os.path.isfile(store):
            self._store = sqlite3.connect(f"{Path(store).resolve().as_uri()}?mode=ro", uri=True)

    def answers_to(self, question: Question) -> Iterator[Answer]:
        if self._partial:
            asked = json.dumps([[question.name, question.repetition], question.request.body])
            if answer := self._partial.get(hashlib.sha256(asked.encode()).hexdigest()):
                yield answer
        if self._store:
            with contextlib.suppress(*_DAMAGED):
                key = question.request.digest, question.repetition
                for (text,) in self._store.execute(_QUERY, key).fetchall():
                    with contextlib.suppress(*_DAMAGED):
                        yield answer_from(json.loads(text))

    def is_ours(self) -> bool:
        """Return whether one of the two files is really a release's."""
        with contextlib.suppress(sqlite3.Error):
            return bool(self._partial or (self._store and self._store.execute(_QUERY, ("", 0))))
        return False

    def close(self) -> None:
        if self._store:
            self._store.close()


def _read_partial(path: str) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    with contextlib.suppress(OSError), open(path, "rb") as stream:
        for line in stream if stream.peek(2).startswith(b'["') else ():
            with contextlib.suppress(*_DAMAGED):
                match json.loads(line):
                    case [str(key), [str(text), bool(hit_limit), *more]]:
                        answers[key] = answer_from(dict(*more, text=text, hit_limit=hit_limit))
                    case ["refreshing", True]:  # It outdated all the answers before it.
                        answers.clear()
    return answers
