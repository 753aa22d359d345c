"""An example replayed against a clone, with each of its patches tried on the result."""

from collections.abc import Mapping
from typing import NamedTuple

from .._git.clone import MissingRevisionError, Revision
from .._patch.diff import Diff
from .._replay.replay import Replay
from .._replay.workspace import Failure, Step


class Trial(NamedTuple):
    revision: Revision | None = None
    missing: MissingRevisionError | None = None
    failures: tuple[Failure, ...] = ()
    steps: tuple[Step, ...] = ()
    is_clean: bool = False


def try_patches(revision: Revision, replayed: Replay, patches: Mapping[str, Diff]) -> Trial:
    workspace = replayed.workspace
    branches = [workspace.branch().apply(name, diff.files) for name, diff in patches.items()]
    failures = tuple(failure for each in (workspace, *branches) for failure in each.failures)
    steps = tuple(step for each in (workspace, *branches) for step in each.steps)
    return Trial(revision, None, failures, steps, not failures and replayed.cursor is not None)
