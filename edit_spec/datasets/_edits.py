"""A commit as a list of edits, and an example made from some of them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._checks.record_fields import record_subject
from .._checks.registry import RULES
from .._checks.run import check
from .._errors import EditSpecError
from .._formats import json_text
from .._formats.names import COMMIT_TAG
from .._git.capture import DiffWriter
from .._git.changes import FileChange
from .._git.clone import Revision
from .._git.history import Commit
from .._spec import ExampleSpec
from .._text import align
from .._text.excerpt import unique_excerpt
from .._text.offsets import lines_with_ends
from .._text.private import Allowance, find_keys, is_allowed

# A URL that Zed can't fetch is no fault of any one commit.
_RULES = set(RULES) - {"zed-cannot-check-out"}


class Skipped(NamedTuple):
    """A commit, a file or a moment that gave no example."""

    kind: str
    reason: str


PRIVATE_FILE = Skipped("file", "it is private or has a key; --allow-secrets takes it anyway")
HAS_KEY = Skipped("example", "it would have a key; --allow-secrets takes it anyway")


class CommitEdit:
    """One run of changed lines, in a file where the runs above it are already made.

    It keeps only indexes into the file's two versions, since a file may be large.
    """

    def __init__(self, file: FileChange, span: align.Change) -> None:
        self.file, self.span = file, span
        self.old, self.new = file.old or "", file.new or ""
        self.removed = lines_with_ends(self.old[span.old_start : span.old_stop])
        self.added = lines_with_ends(self.new[span.new_start : span.new_stop])
        self.start = span.new_start  # Its index in the file, both before and after the edit.

    @property
    def can_be_history(self) -> bool:
        """Whether Zed can load it, which it can't if the file is deleted."""
        return self.file.new_path is not None

    @property
    def can_be_expected(self) -> bool:
        return self.file.old_path is not None and self.can_be_history

    def text_with(self, lines: str) -> str:
        """Return the file with `lines` in the place of this edit's."""
        return "".join((self.new[: self.start], lines, self.old[self.span.old_stop :]))

    @property
    def before(self) -> str:
        return self.text_with("".join(self.removed))

    @property
    def after(self) -> str:
        return self.text_with("".join(self.added))

    @property
    def neighbours(self) -> tuple[str, str]:
        """The line above the edit, and the line below it."""
        above = self.new[self.new.rfind("\n", 0, max(self.start - 1, 0)) + 1 : self.start]
        stop = self.span.old_stop
        return above, self.old[stop : self.old.find("\n", stop) + 1 or None]

    @property
    def change(self) -> FileChange:
        return FileChange(self.file.old_path, self.file.new_path, self.before, self.after)


class Moment(NamedTuple):
    """A file with a cursor. The excerpt must contain `text[start:stop]`."""

    path: str
    text: str
    cursor: int
    start: int
    stop: int


class ExampleMaker:
    """Makes the examples of one commit."""

    def __init__(
        self, commit: Commit, parent: Revision, url: str, allow_secrets: Allowance
    ) -> None:
        self.allow_secrets = allow_secrets
        self.secret_count = 0  # How many examples were given up for having a key.
        self.commit, self.parent, self._url = commit, parent, url
        made = {entry.path for entry in commit.entries}
        self._writer = DiffWriter(url, lambda path: path in made or parent.entry(path) is not None)
        self._diffs: dict[CommitEdit, str] = {}

    def _diff(self, edit: CommitEdit | FileChange) -> str:
        if isinstance(edit, FileChange):
            return self._writer.file(edit)
        if edit not in self._diffs:
            self._diffs[edit] = self._writer.file(edit.change)
        return self._diffs[edit]

    def example(
        self,
        history: Sequence[CommitEdit | FileChange],
        moment: Moment,
        answers: Iterable[str],
        *tags: str,
    ) -> ExampleSpec | None:
        """Make an example, or return None if it would not pass `check`.

        `answers` are the texts that the file may rightly have next.
        """
        path, text, cursor, start, stop = moment
        patches = (self._diff(FileChange(path, path, text, answer)) for answer in answers)
        try:
            spec = ExampleSpec(
                repository_url=self._url,
                revision=self.parent.name,
                tags=[COMMIT_TAG, *tags],
                reasoning=self.commit.subject or None,
                cursor_path=self._writer.path(path),
                edit_history="".join(map(self._diff, history)),
                expected_patches=list(dict.fromkeys(patches)),
            )
            spec.cursor_position = unique_excerpt(
                text, cursor, min(start, cursor), max(stop, cursor)
            )
            json_text.dump(record := spec.to_dict())
            subject = record_subject(record)
            faults = check(subject, _RULES, lambda *_: self.parent, self.allow_secrets).faults
        except EditSpecError:
            return None
        if "secret" in dict(faults) or (
            not is_allowed(path, self.allow_secrets) and find_keys(text, path)
        ):
            self.secret_count += 1
            return None
        return None if faults else spec
