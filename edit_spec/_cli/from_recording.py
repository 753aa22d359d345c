"""The `from-recording` command: make examples from a recording of real editing."""

import argparse
import os
from collections.abc import Iterable

from .._errors import EditSpecError, UsageError
from .._files.find import STDIO
from .._git.process import GitError
from ..datasets._recordings import log_file
from ..datasets._recordings.api import Recipe, find_recordings, results_from
from ..datasets._recordings.recorder import recordings_folders
from ..datasets._recordings.steps import Step
from .mining import MinedOutput, add_mining_options
from .terminal import Progress, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"a recording, or a folder to search for *{log_file.SUFFIX}"
    about += " (default: what `record` wrote for the current repository)"
    parser.add_argument("files", nargs="*", metavar="FILE", help=about)
    add_mining_options(parser)
    about = "make an example at every usable moment, for training"
    parser.add_argument("--all", action="store_true", help=about)


def _own_logs() -> list[str]:
    try:
        if folders := recordings_folders("."):
            return folders
    except GitError as error:
        if "safe.directory" in error.message:
            raise
    raise EditSpecError(
        "nothing has been recorded in this repository: `edit-spec record` shows how to begin"
    )


def run(options: argparse.Namespace) -> int:
    output, paths = MinedOutput(options), find_recordings(options.files or _own_logs())
    if os.path.realpath(output.path) in map(os.path.realpath, set(paths) - {STDIO}):
        raise UsageError(f"{output.path} is one of the recordings: give the output another name")

    def shown(steps: Iterable[Step]) -> Iterable[Step]:
        return steps if output.is_terminal else Progress.of(steps, "step")

    recipe = Recipe(options.seed, options.all, options.allow_secrets)
    output.write_mined(results_from(paths, recipe, lambda error: note(f"warning: {error}"), shown))
    if not (output.count or options.append):
        note("no moment gave an example: the recording needs edits to source code")
    return 0
