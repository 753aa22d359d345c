"""The `from-recording` command: make examples from a recording of real editing."""

import argparse
import os
from collections.abc import Iterable

from .._files.find import STDIO
from ..datasets._recordings import vscode
from ..datasets._recordings.api import find_recordings, results_from
from ..datasets._recordings.steps import Step
from .mining import add_mining_options, write_mined
from .streams import Output
from .terminal import Progress, UsageError, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"a recording, or a folder to search for *{vscode.SUFFIX}"
    parser.add_argument("files", nargs="+", metavar="FILE", help=about)
    add_mining_options(parser)
    about = "make an example at every usable moment, for training"
    parser.add_argument("--all", action="store_true", help=about)


def run(options: argparse.Namespace) -> int:
    output, paths = Output(options), find_recordings(options.files)
    if os.path.realpath(output.path) in map(os.path.realpath, set(paths) - {STDIO}):
        raise UsageError(f"{output.path} is one of the recordings: give the output another name")

    def steps_of(path: str) -> Iterable[Step]:
        steps = vscode.read_steps(path, lambda misfit: note(f"warning: {misfit}"))
        return steps if output.is_terminal else Progress.of(steps, "step")

    results = results_from(map(steps_of, paths), seed=options.seed, takes_all=options.all)
    write_mined(results, output, options.limit)
    if output.count:
        note(
            "the examples contain whatever was typed or pasted into source code, even a secret "
            "that was deleted again: read them before you share them"
        )
    else:
        note("no moment gave an example: the recording needs edits to source code")
    return 0
