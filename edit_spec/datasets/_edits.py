"""A commit as a list of edits, and an example made from some of them."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

from .._checks.record_fields import record_subject
from .._checks.registry import RULES
from .._checks.run import check
from .._errors import EditSpecError
from .._formats import json_text
from .._git.capture import DiffWriter, set_excerpt
from .._git.changes import FileChange
from .._git.clone import Revision
from .._git.history import Commit
from .._spec import ExampleSpec
from .._text import align

TAG = "from-commit"
# A URL that Zed can't fetch is no fault of any one commit.
_RULES = set(RULES) - {"zed-cannot-check-out"}


class Skipped(NamedTuple):
    """A commit or a file that gave no example."""

    kind: str
    reason: str


class CommitEdit:
    """One run of changed lines, in a file that has had the runs above it."""

    def __init__(self, file: FileChange, old: list[str], new: list[str], run: align.Change) -> None:
        self.file, self._old, self._new, self._run = file, old, new, run
        self.row = run.new_start
        self.removed = old[run.old_start : run.old_stop]
        self.added = new[run.new_start : run.new_stop]

    @property
    def can_be_history(self) -> bool:
        """Zed can't load a deletion."""
        return self.file.new_path is not None

    @property
    def can_be_expected(self) -> bool:
        return self.file.old_path is not None and self.can_be_history

    @functools.cached_property
    def above(self) -> str:
        return "".join(self._new[: self._run.new_start])

    @functools.cached_property
    def below(self) -> str:
        return "".join(self._old[self._run.old_stop :])

    @functools.cached_property
    def before(self) -> str:
        return self.above + "".join(self.removed) + self.below

    @functools.cached_property
    def after(self) -> str:
        return self.above + "".join(self.added) + self.below

    @property
    def change(self) -> FileChange:
        return FileChange(self.file.old_path, self.file.new_path, self.before, self.after)


class Moment(NamedTuple):
    """A file as it is and as it should become. The excerpt must hold `text[start:stop]`."""

    path: str
    text: str
    edited: str
    cursor: int
    start: int
    stop: int


class ExampleMaker:
    def __init__(self, commit: Commit, parent: Revision, url: str) -> None:
        self._commit, self._parent, self._url = commit, parent, url
        made = {entry.path for entry in commit.entries}
        self._writer = DiffWriter(url, lambda path: path in made or parent.entry(path) is not None)
        self._diff = functools.cache(self._writer.file)

    def example(
        self, history: Iterable[FileChange], moment: Moment, *tags: str
    ) -> ExampleSpec | None:
        """None if it would not pass `check`."""
        path, text, edited, cursor, start, stop = moment
        try:
            spec = ExampleSpec(
                repository_url=self._url,
                revision=self._parent.name,
                tags=[TAG, *tags],
                reasoning=self._commit.subject or None,
                cursor_path=self._writer.path(path),
                edit_history="".join(map(self._diff, history)),
                expected_patches=[self._diff(FileChange(path, path, text, edited))],
            )
            set_excerpt(spec, text, cursor, min(start, cursor), max(stop, cursor))
            json_text.dump(record := spec.to_dict())
            faults = check(record_subject(record), _RULES, lambda *_: self._parent).faults
        except EditSpecError:
            return None
        return None if faults else spec
