"""Answers that were paid for, saved as they arrive so that a stopped run can go on.

An answer's line is `[key, [text, hit_limit, {more fields}]]`, where the last may be absent.
"""

import os
from collections.abc import Iterable

from ..._files.journal import Journal
from .question import Question
from .replies import Answer

# The other keys of the file.
_OUTPUT, _REFRESHING = "written", "refreshing"


class SavedAnswers:
    """Only one run at a time can have the file. With `refresh`, earlier answers are not used."""

    def __init__(self, path: str, *, refresh: bool) -> None:
        self.path = path
        self._journal = journal = Journal(path)
        self._refresh = refresh
        self._only_here = set(journal.starts) - {_OUTPUT, _REFRESHING}
        self._is_needed = os.path.getsize(path) > 0
        # A refreshing run that was stopped has answers that are new enough.
        self._is_resumed_refresh = bool(journal.get(_REFRESHING))
        self._first_usable: float = 0
        if refresh and self._is_resumed_refresh:
            self._first_usable = journal.starts[_REFRESHING]
        elif refresh:
            self._first_usable = float("inf")
            journal.add(_REFRESHING, True)

    def get(self, question: Question) -> Answer | None:
        if self._journal.starts.get(key := question.key, -1) < self._first_usable:
            return None
        match self._journal.get(key):
            case [str(text), bool(hit_limit), dict(more)] if more.keys() <= {*Answer._fields[2:]}:
                return Answer(text, hit_limit, **more)
            case [str(text), bool(hit_limit)]:
                return Answer(text, hit_limit)
        return None

    def add(self, question: Question, answer: Answer) -> None:
        self._is_needed = True
        self._only_here.add(key := question.key)
        self._journal.add(key, [*answer[:2], dict(list(answer._asdict().items())[2:])])

    def asked_all(self) -> None:
        """The run came to its end, so the next one that refreshes starts over."""
        if self._refresh or self._is_resumed_refresh:
            self._journal.add(_REFRESHING, False)

    def are_in_output(self, questions: Iterable[Question]) -> None:
        self._only_here.difference_update(question.key for question in questions)

    @property
    def count_only_here(self) -> int:
        return len(self._only_here)

    @property
    def output_stamp(self) -> object:
        """What tells the output that an unfinished run left from any other file."""
        return self._journal.get(_OUTPUT)

    def keep_for(self, output_stamp: object) -> None:
        self._is_needed = True
        self._journal.add(_OUTPUT, output_stamp)

    def discard(self) -> None:
        self._is_needed = False

    def close(self) -> None:
        self._journal.close(remove=not self._is_needed)
