"""Turn commits into examples: one edit is to be predicted, from the edits before it."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .._checks.record_fields import record_subject
from .._checks.registry import RULES
from .._checks.run import check
from .._errors import EditSpecError
from .._formats import json_text
from .._formats.names import branch_name, repo_name
from .._git import process
from .._git.capture import DiffWriter, set_excerpt
from .._git.changes import FileChange, read_changes
from .._git.clone import Clone, Revision
from .._git.history import Commit, commits
from .._git.remote import public_url
from .._patch.write import lines_with_ends
from .._spec import ExampleSpec
from .._text import align
from .._text.display import quote
from .._text.tokens import visible_tokens

_FEWEST_EDITS, _MOST_EDITS, _MOST_LINES = 2, 20, 10
_SHORT_HASH = 7
TAG = "from-commit"
# A URL that Zed can't fetch is no fault of any one commit.
_RULES = set(RULES) - {"zed-cannot-check-out"}


class Skipped(NamedTuple):
    """A commit or a file that gave no example."""

    kind: str
    reason: str


def from_commits(
    clone: str | os.PathLike[str],
    revisions: str = "HEAD",
    *,
    paths: Sequence[str] = (),
    url: str | None = None,
) -> Iterator[ExampleSpec]:
    """Lazily give an example for each commit of git's range `revisions` that can make one."""
    return (each for each in walk(clone, revisions, paths, url) if isinstance(each, ExampleSpec))


def walk(
    folder: str | os.PathLike[str], revisions: str, paths: Sequence[str], url: str | None
) -> Iterator[ExampleSpec | Skipped]:
    folder = os.path.expanduser(folder)
    with contextlib.closing(Clone(folder)) as clone:
        try:
            clone.git("rev-parse", "--git-dir")
        except process.GitError as error:
            raise EditSpecError(f"{quote(folder)} is not inside a clone: {error.message}") from None
        url = public_url(clone, url)
        prefix, names = repo_name(url)[1], set()
        for commit in commits(clone, revisions, [paths] if isinstance(paths, str) else paths):
            for result in _results(clone, url, commit):
                if isinstance(result, ExampleSpec):
                    # In a long history, two hashes start alike.
                    shorts = (commit.hash[:size] for size in range(_SHORT_HASH, len(commit.hash)))
                    names.add(short := next(each for each in shorts if each not in names))
                    result.name = branch_name(f"{prefix}-{short}")
                yield result


class _Edit:
    """One run of changed lines, in a file that has had the runs above it."""

    def __init__(self, file: FileChange, old: list[str], new: list[str], run: align.Change) -> None:
        self._file, self._old, self._new, self._run = file, old, new, run
        self.removed, self.added = (
            old[run.old_start : run.old_stop],
            new[run.new_start : run.new_stop],
        )

    @property
    def can_be_expected(self) -> bool:
        is_short = max(len(self.removed), len(self.added)) <= _MOST_LINES
        return is_short and self._file.old_path is not None and self.can_be_history

    @property
    def can_be_history(self) -> bool:
        return self._file.new_path is not None

    @functools.cached_property
    def above(self) -> str:
        return "".join(self._new[: self._run.new_start])

    @functools.cached_property
    def change(self) -> FileChange:
        file, below = self._file, "".join(self._old[self._run.old_stop :])
        texts = (self.above + "".join(lines) + below for lines in (self.removed, self.added))
        return FileChange(file.old_path, file.new_path, *texts)

    @functools.cached_property
    def changed_tokens(self) -> set[str]:
        old, new = (
            set(visible_tokens("".join(lines[:100]))) for lines in (self.removed, self.added)
        )
        return {f"-{token}" for token in old - new} | {f"+{token}" for token in new - old}

    def likeness(self, other: "_Edit") -> float:
        mine, theirs = self.changed_tokens, other.changed_tokens
        return len(mine & theirs) / (len(mine | theirs) or 1)


def _results(clone: Clone, url: str, commit: Commit) -> Iterator[ExampleSpec | Skipped]:
    if len(commit.parents) != 1:
        yield Skipped("commit", "a merge" if commit.parents else "no parent")
        return
    if (parent := clone.find(commit.parents[0])) is None:
        yield Skipped("commit", "the parent is not in this shallow clone")
        return
    edits: list[_Edit] = []
    for entry in commit.entries:
        for file in read_changes(clone, [entry]):
            if file.old is None or file.new is None:
                yield Skipped("file", "not UTF-8 text")
                continue
            old, new = lines_with_ends(file.old), lines_with_ends(file.new)
            for run in align.changes(old, new)[: _MOST_EDITS + 1]:
                edits.append(_Edit(file, old, new, run))
                file = file._replace(old_path=file.new_path)  # The first edit renames it.
        if len(edits) > _MOST_EDITS:
            yield Skipped("commit", f"more than {_MOST_EDITS} edits")
            return
    if len(edits) < _FEWEST_EDITS:
        yield Skipped("commit", f"fewer than {_FEWEST_EDITS} edits")
    else:
        yield _example(edits, parent, url, commit)


def _example(
    edits: list[_Edit], parent: Revision, url: str, commit: Commit
) -> ExampleSpec | Skipped:
    def preference(index: int) -> float:
        earlier = (edit for edit in edits[:index] if edit.can_be_history)
        return max(map(edits[index].likeness, earlier), default=-1)

    made = {entry.path for entry in commit.entries}
    writer = DiffWriter(url, lambda path: path in made or parent.entry(path) is not None)
    diff_of: Callable[[FileChange], str] = functools.cache(writer.file)
    candidates = [index for index in range(1, len(edits)) if edits[index].can_be_expected]
    for index in sorted(candidates, key=preference, reverse=True):
        edit = edits[index]
        path, _, text, edited = edit.change
        assert path and text is not None
        removed = "".join(edit.removed)
        start = len(edit.above)
        cursor = start + align.common_ends(removed, "".join(edit.added))[0]
        with contextlib.suppress(EditSpecError):
            spec = ExampleSpec(
                repository_url=url,
                revision=parent.name,
                tags=[TAG],
                reasoning=commit.subject or None,
                cursor_path=writer.path(path),
                edit_history="".join(diff_of(e.change) for e in edits[:index] if e.can_be_history),
                expected_patches=[diff_of(FileChange(path, path, text, edited))],
            )
            set_excerpt(spec, text, cursor, start, start + len(removed))
            json_text.dump(record := spec.to_dict())
            if not check(record_subject(record), _RULES, lambda *_: parent).faults:
                return spec
    return Skipped(
        "commit", "no example passes `check`" if candidates else "no short edit to expect"
    )
