"""Find recordings, and make examples from them."""

import collections
import contextlib
import hashlib
import itertools
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..._errors import EditSpecError
from ..._files.find import StrPath, files_below
from ..._files.spool import Spool
from ..._spec import ExampleSpec
from ..._text.private import Allowance, is_allowed
from .._changes import moment_of
from .._edits import PRIVATE_FILE, Skipped
from . import log_file, vscode
from .makers import judged
from .moments import examples_from
from .steps import Step


class Recipe(NamedTuple):
    seed: int
    takes_all: bool
    allow_secrets: Allowance


def from_recording(
    path: StrPath, *, seed: int = 0, all: bool = False, allow_secrets: Allowance = False
) -> Iterator[ExampleSpec]:
    """Make examples from a recording of real editing, one at a time.

    A private file gives no text, and neither does one that has a key at any time of its recording.
    An entry that doesn't fit its document gives a warning.

    Args:
        path: A recording, or a folder to search for recordings.
        seed: Chooses the one example of each stretch of editing.
        all: Make an example at every usable moment, for training.
        allow_secrets: Also use private files, and those that have a key.

    Raises:
        ParseError: A file is not a recording.
        OSError: A file can't be opened.
    """

    def warn(misfit: EditSpecError) -> None:
        warnings.warn(str(misfit), stacklevel=2)

    for result in results_from(find_recordings([path]), Recipe(seed, all, allow_secrets), warn):
        if isinstance(result, ExampleSpec):
            yield result


def find_recordings(paths: Iterable[StrPath]) -> list[str]:
    """Return the files that are named, and the recordings in the folders that are."""
    found = []
    for path in (os.fspath(each) for each in paths):
        if not os.path.isdir(path):
            found.append(path)
        elif inside := files_below(path, log_file.is_recording, enters_hidden=True):
            found += inside
        else:
            raise EditSpecError(f"the folder has no file named *{log_file.SUFFIX}", path=path)
    by_real_path: dict[str, str] = {}
    for path in found:
        by_real_path.setdefault(os.path.realpath(path), path)
    return list(by_real_path.values())


def results_from(
    paths: Iterable[str],
    recipe: Recipe,
    on_misfit: vscode.OnMisfit,
    shown: Callable[[Iterable[Step]], Iterable[Step]] = iter,
) -> Iterator[ExampleSpec | Skipped]:
    """Yield the examples of each recording, under distinct names, and what was skipped."""
    steps: Spool[Step] = Spool()
    with contextlib.closing(steps):
        # The last entry of the last log can make a file private, so all are read first.
        logs = [_read(path, steps, on_misfit) for path in paths]
        contents = [content for _, _, content in logs]
        marked = {path for log, _, _ in logs for path in log.marked_private}
        hidden = [
            {path for path in marked | log.private if not is_allowed(path, recipe.allow_secrets)}
            for log, _, _ in logs
        ]
        yield from [PRIVATE_FILE] * len(set().union(*hidden))

        waiting = iter(shown(steps))
        taken: set[str] = set()
        moments: dict[bytes, int] = {}
        for number, (log, count, content) in enumerate(logs, 1):
            own = itertools.islice(waiting, count)
            if count and contents.index(content) + 1 < number:
                collections.deque(own, maxlen=0)
                yield Skipped("recording", "it is a copy of another")
                continue
            own_steps = judged(own, has_fine_clock=log.clock.is_fine)
            public = (_hiding(hidden[number - 1], step) for step in own_steps)
            prefixes = set()
            for result in examples_from(
                public, seed=recipe.seed, takes_all=recipe.takes_all, has_delays=log.clock.is_fine
            ):
                if isinstance(result, ExampleSpec):
                    if len(logs) > 1 and moments.setdefault(_mark_of(result), number) != number:
                        yield Skipped("example", "another recording has it too")
                        continue
                    # Recordings with no uuid may all be in files named `current`.
                    prefixes.add(prefix := result.name.rpartition("-")[0])
                    result.name += f"-{number}" if prefix in taken else ""
                yield result
            taken |= prefixes


def _read(
    path: str, steps: Spool[Step], on_misfit: vscode.OnMisfit
) -> tuple[vscode.Log, int, bytes]:
    """Add a log's steps to `steps`. Return the log, how many they were, and their hash."""
    log, count, content = vscode.Log(path, on_misfit), 0, hashlib.blake2b()
    for step in log.read():
        steps.add(step)
        count += 1
        content.update(
            ascii((step.time, step.path, step.cursor, step.edit and step.edit.text)).encode()
        )
    return log, count, content.digest()


def _hiding(private: set[str], step: Step) -> Step:
    step.is_source &= step.path not in private
    return step


def _mark_of(spec: ExampleSpec) -> bytes:
    """Identify an example by its entry's number and its text, as a log's older copy has them."""
    return spec.name.rpartition("-")[2].encode() + moment_of(spec)
