"""Replay an example against a clone, and try each of its patches on the result."""

from collections.abc import Mapping
from typing import NamedTuple

from .._git.clone import MissingRevisionError, Revision
from .._patch.diff import Diff
from .._replay.replay import Replay
from .._replay.workspace import Failure, Step
from .._text.offsets import CursorText


class Trial(NamedTuple):
    """The outcome of a replay. `is_clean` means that everything applied."""

    revision: Revision | None = None
    missing: MissingRevisionError | None = None
    failures: tuple[Failure, ...] = ()
    steps: tuple[Step, ...] = ()
    is_clean: bool = False
    cursor: CursorText[int] | None = None  # The cursor's whole file, if the excerpt was found.


def try_patches(revision: Revision, replayed: Replay, patches: Mapping[str, Diff]) -> Trial:
    workspace = replayed.workspace
    branches = [workspace.branch().apply(name, diff.files) for name, diff in patches.items()]
    failures = tuple(failure for each in (workspace, *branches) for failure in each.failures)
    steps = tuple(step for each in (workspace, *branches) for step in each.steps)
    is_clean = not failures and replayed.cursor is not None
    return Trial(revision, None, failures, steps, is_clean, replayed.cursor)
