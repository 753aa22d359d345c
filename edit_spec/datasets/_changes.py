"""Describe the edits of an example by their lines, so that two examples can be compared."""

import contextlib
import hashlib
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from .._errors import PatchError
from .._formats.paths import normal
from .._patch.diff import Diff
from .._spec import ExampleSpec


class ChangedRun(NamedTuple):
    """One run of changed lines, wherever in its file it is."""

    path: str
    removed: tuple[str, ...]
    added: tuple[str, ...]


def moment_of(spec: ExampleSpec) -> bytes:
    """Hash the history and the cursor, which two examples share only if one is a copy."""
    texts = spec.revision, spec.edit_history, spec.cursor_path, spec.cursor_position
    return hashlib.blake2b(ascii(texts).encode(), digest_size=16).digest()


def changed_runs(patch: str, cursor_path: str) -> Iterator[ChangedRun]:
    with contextlib.suppress(PatchError):  # It is over the limits, which `check` reports.
        for file in Diff(patch).files:
            for hunk in file.hunks:
                for is_context, group in itertools.groupby(hunk.lines, lambda n: n.sign == " "):
                    if not is_context:
                        lines = list(group)
                        sides = (tuple(n.content for n in lines if n.sign == s) for s in "-+")
                        yield ChangedRun(normal(file.path or cursor_path), *sides)
