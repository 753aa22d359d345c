"""Find recordings, and make examples from them."""

import os
import warnings
from collections.abc import Iterable, Iterator

from ..._errors import EditSpecError
from ..._files.find import StrPath, files_below
from ..._spec import ExampleSpec
from .._edits import Skipped
from . import vscode
from .moments import examples_from
from .steps import Step


def from_recording(path: StrPath, *, seed: int = 0, all: bool = False) -> Iterator[ExampleSpec]:
    """Make examples from a recording of VS Code's Copilot extension, one at a time.

    The examples contain whatever was typed into source code, even a secret that was deleted again.
    An entry that doesn't fit its document gives a warning.

    Args:
        path: A recording, or a folder to search for recordings.
        seed: Chooses the one example of each stretch of editing.
        all: Make an example at every usable moment, for training.

    Raises:
        ParseError: A file is not a recording.
        OSError: A file can't be opened.
    """

    def warn(misfit: EditSpecError) -> None:
        warnings.warn(str(misfit), stacklevel=2)

    recordings = (vscode.read_steps(each, warn) for each in find_recordings([path]))
    for result in results_from(recordings, seed=seed, takes_all=all):
        if isinstance(result, ExampleSpec):
            yield result


def find_recordings(paths: Iterable[StrPath]) -> list[str]:
    """Return the files that are named, and the recordings in the folders that are."""
    found = []
    for path in (os.fspath(each) for each in paths):
        if not os.path.isdir(path):
            found.append(path)
        elif inside := files_below(path, vscode.is_recording, enters_hidden=True):
            found += inside
        else:
            raise EditSpecError(f"the folder has no file named *{vscode.SUFFIX}", path=path)
    return list(dict.fromkeys(found))


def results_from(
    recordings: Iterable[Iterable[Step]], *, seed: int, takes_all: bool
) -> Iterator[ExampleSpec | Skipped]:
    """Yield the examples of each recording, under distinct names, and what was skipped."""
    taken: set[str] = set()
    for number, steps in enumerate(recordings, 1):
        prefixes = set()
        for result in examples_from(steps, seed=seed, takes_all=takes_all):
            if isinstance(result, ExampleSpec):
                # Recordings with no uuid may all be in files named `current`.
                prefixes.add(prefix := result.name.rpartition("-")[0])
                result.name += f"-{number}" if prefix in taken else ""
            yield result
        taken |= prefixes
