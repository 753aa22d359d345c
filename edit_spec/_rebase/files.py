"""One file at two revisions, and the texts that an example gives it, merged with the new one."""

import functools

from .._errors import EditSpecError, PatchError
from .._git.clone import Revision
from .._git.merge import commits_between, merge_texts, renames
from .._text.align import Change, changes
from .._text.display import quote
from .._text.offsets import BOM, lines_with_ends, to_lf

_MOST_LISTED = 5


class MovingFile:
    """A file of the old revision. `path` is where the new revision has it."""

    def __init__(self, old_path: str, old: Revision, new: Revision) -> None:
        self._old_path, self._old, self._new = old_path, old, new
        is_there = new.read_file(old_path) is not None
        self.path = old_path if is_there else renames(old, new).get(old_path, old_path)
        if new.read_file(self.path) is None:
            raise PatchError(f"{quote(old_path)} is deleted: the new revision has no such file")
        self._base, self._theirs = _text(old, old_path), _text(new, self.path)
        self.merged = functools.cache(self._merged)

    def _merged(self, text: str) -> str:
        merged = merge_texts(self._base, text, self._theirs)
        if merged is not None:
            return merged
        ours = self._runs(text)
        places = [
            f"{run.new_start + 1}" + f"-{run.new_stop}" * (run.new_stop > run.new_start + 1)
            for run in self._runs(self._theirs)
            if any(own.old_start <= run.old_stop and run.old_start <= own.old_stop for own in ours)
        ]
        lines = f", at its line {', '.join(places[:_MOST_LISTED])}" if places else ""
        raise PatchError(f"the edits conflict with the new {quote(self.path)}{lines}")

    def explain_made_edit(self, texts: list[str]) -> EditSpecError | None:
        """Return an error to raise if the project has made an edit that one of the texts has."""
        made = self._edits(self._theirs) & set().union(*map(self._edits, texts))
        if not made:
            return None
        message = f"the project has already made this edit to {quote(self.path)}"
        for commit in commits_between(self._old, self._new, self._old_path, self.path):
            found = self._new.clone.find(commit)
            if found and made & self._edits(
                _text(found, self.path) or _text(found, self._old_path)
            ):
                return PatchError(f"{message}: try the commit before, with `--to {commit[:12]}^`")
        return PatchError(message)

    def _runs(self, text: str) -> list[Change]:
        return changes(lines_with_ends(self._base), lines_with_ends(text))

    def _edits(self, text: str) -> set[tuple[int, int, str]]:
        lines = lines_with_ends(text)
        return {(*run[:2], "".join(lines[run[2] : run[3]])) for run in self._runs(text)}


def _text(revision: Revision, path: str) -> str:
    return to_lf(revision.read_file(path) or "").removeprefix(BOM)
