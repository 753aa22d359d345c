"""The series of texts that an example describes, each traced to a file of its revision."""

import copy
from typing import NamedTuple

from .._git.clone import Revision
from .._patch.cursor import find_cursor
from .._patch.diff import Diff
from .._replay.replay import replay_spec
from .._replay.workspace import Step, Workspace
from .._spec import ExampleSpec

# Maps each file that the example has made or renamed to its path at the revision, if it had one.
Origins = dict[str, str | None]


class Field(NamedTuple):
    """A diff, and each of its steps with the file of the revision that it goes back to."""

    diff: Diff
    steps: list[tuple[Step, str | None]]


class Series:
    """Every text of an example. Making one raises if the example doesn't fit the revision."""

    def __init__(self, spec: ExampleSpec, revision: Revision) -> None:
        self.cursor = replay_spec(spec, revision.read_file)[1]
        self.workspace = Workspace.reading(spec._paths(), revision.read_file)
        self.origins: Origins = {}
        uncommitted, history = Diff(spec.uncommitted_diff), Diff(spec.edit_history)
        self.fields = [_apply(self.workspace, self.origins, "uncommitted_diff", uncommitted)]
        if spec.uncommitted_diff_contains_edit_history:
            undo = copy.copy(history)
            undo.files = [file.reversed() for file in reversed(history.files)]
            _apply(self.workspace, self.origins, "edit_history", undo)
        self.fields.append(_apply(self.workspace, self.origins, "edit_history", history))
        for patch in spec._patches():
            branch = self.workspace.branch()
            self.fields.append(_apply(branch, self.origins.copy(), "a patch", Diff(patch)))

    def steps(self) -> list[tuple[Step, str | None]]:
        return [pair for field in self.fields for pair in field.steps]

    def open(self, path: str) -> tuple[str, str | None] | None:
        """Return a file's text after the history, and its path at the revision."""
        opened = self.workspace.branch().open("", path)
        return opened and (opened[1].text(), self.origins.get(opened[0], opened[0]))


def _apply(workspace: Workspace, origins: Origins, name: str, diff: Diff) -> Field:
    count = len(workspace.steps)
    if failures := workspace.apply(name, diff.files, find_cursor(diff)).failures:
        raise failures[0].named()
    steps = []
    for step in workspace.steps[count:]:
        origin = step.old_key and origins.get(step.old_key, step.old_key)
        # A file that was deleted and comes back is still the revision's.
        origins[step.new_key] = origin = origin or origins.get(step.new_key)
        steps.append((step, origin))
    return Field(diff, steps)
