"""Save answers as they arrive, so that a run that was stopped does not pay for them again.

An answer's line is `[key, [text, hit_limit, {more fields}]]`. Older files may lack the last part.
"""

import os
from collections.abc import Iterable
from typing import NamedTuple

from ..._files.journal import Journal, keys_in
from .question import Question
from .replies import Answer

# The keys of the lines that are not answers.
_OUTPUT = "written"  # The size and time of the output that the last run wrote.
_REFRESH = "refresh"  # The scope of a refresh that still lacks answers. Its line marks the start.
_RUNNING = "refreshing"  # Whether that refresh was stopped before it had tried every example.
_NOT_ANSWERS = {_OUTPUT, _REFRESH, _RUNNING}


class SavedAnswer(NamedTuple):
    answer: Answer
    replaces: str | None  # The fingerprint of the record's answer at the time, where known.


def partial_path(output: str) -> str:
    """Return the name of the file in which the answers for an output are saved."""
    return output.rstrip("/" + os.sep) + ".partial"


def count_unwritten(output: str) -> int:
    """Count the answers that a stopped run saved after it had last written this output."""
    unwritten: set[str] = set()
    for key in keys_in(partial_path(output)):
        if key == _OUTPUT:
            unwritten.clear()
        unwritten.add(key)
    return len(unwritten - _NOT_ANSWERS)


class SavedAnswers:
    """The file of saved answers, which only one run at a time can have open.

    With `refresh`, the answers from before the refresh are not used. A run without `refresh`
    finishes an unfinished one if it has the same `scope`, which names the model and the filters.
    """

    def __init__(self, path: str, *, refresh: bool, scope: str = "") -> None:
        self.path = path
        self._journal = journal = Journal(path)
        self._only_here = set(journal.starts) - _NOT_ANSWERS
        self._is_needed = os.path.getsize(path) > 0

        was_stopped = bool(journal.get(_RUNNING))
        # Version 0.3 marked the start of a refresh with the other line, and stored no scope.
        start = journal.starts.get(_REFRESH, journal.starts.get(_RUNNING, 0))
        is_unfinished = (
            journal.get(_REFRESH) == scope if _REFRESH in journal.starts else was_stopped
        )
        self.is_refreshing = refresh or is_unfinished
        self._first_usable: float = start if self.is_refreshing else 0
        if refresh and not was_stopped:
            self._first_usable = float("inf")
            journal.add(_REFRESH, scope)
            journal.add(_RUNNING, True)

    def get(self, question: Question) -> SavedAnswer | None:
        if self._journal.starts.get(key := question.key, -1) < self._first_usable:
            return None
        match self._journal.get(key):
            case [str(text), bool(hit_limit), dict(more)]:
                replaces = more.pop("replaces", None)
                if more.keys() <= {*Answer._fields[2:]}:
                    return SavedAnswer(Answer(text, hit_limit, **more), replaces)
            case [str(text), bool(hit_limit)]:
                return SavedAnswer(Answer(text, hit_limit), None)
        return None

    def add(self, question: Question, answer: Answer) -> None:
        self._is_needed = True
        self._only_here.add(key := question.key)
        more = dict(list(answer._asdict().items())[2:]) | {"replaces": question.replaces}
        self._journal.add(key, [answer.text, answer.hit_limit, more])

    def end_run(self, *, lacks_answers: bool) -> None:
        """Record that every example was tried, so that the next refresh starts over."""
        if self.is_refreshing:
            self._journal.add(_RUNNING, False)
            if not lacks_answers:
                self._journal.add(_REFRESH, None)

    def are_in_output(self, questions: Iterable[Question]) -> None:
        """Record that the output has these questions' saved answers, or newer ones."""
        self._only_here.difference_update(question.key for question in questions)

    @property
    def count_only_here(self) -> int:
        return len(self._only_here)

    @property
    def output_stamp(self) -> object:
        """The size and time of the output that an unfinished run left, to recognise it by."""
        return self._journal.get(_OUTPUT)

    def keep_for(self, output_stamp: object) -> None:
        self._is_needed = True
        self._journal.add(_OUTPUT, output_stamp)

    def discard(self) -> None:
        self._is_needed = False

    def close(self) -> None:
        self._journal.close(remove=not self._is_needed)
