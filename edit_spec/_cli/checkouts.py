"""The options that say where the clones are."""

import argparse
import os

from .._git.clones import Clones, unreadable_clones
from .terminal import UsageError, note


def add_checkouts(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--checkout",
        action="append",
        default=[],
        metavar="DIR",
        help="read whole files from this clone, or from a folder of clones",
    )
    add("--fetch", metavar="DIR", help="fetch missing revisions, into bare clones under DIR")
    add("--require-clone", action="store_true", help="fail on an example that has no clone")


def require_folders(checkouts: list[str]) -> None:
    for folder in checkouts:
        if not os.path.isdir(os.path.expanduser(folder)):
            raise UsageError(f"--checkout {folder}: No such folder")


def open_clones(options: argparse.Namespace) -> Clones | None:
    require_folders(options.checkout)
    if options.checkout or options.fetch:
        clones = Clones(*options.checkout, fetch=options.fetch)
        for cause in unreadable_clones(clones):
            note(f"skipped a clone: {cause}")
        return clones
    if options.require_clone:
        raise UsageError("--require-clone needs --checkout or --fetch")
    return None
