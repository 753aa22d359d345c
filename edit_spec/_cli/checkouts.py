"""The options that say where the clones are."""

import argparse
import os

from .._git.clones import Clones, add_unnamed, unreadable_clones
from .terminal import UsageError, note

_VARIABLE = "EDIT_SPEC_CHECKOUT"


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
    about = f"don't use the current repository, or the clones in {_VARIABLE}"
    add("--no-checkout", action="store_true", help=about)
    add("--require-clone", action="store_true", help="fail on an example that has no clone")


def require_folders(checkouts: list[str]) -> None:
    for folder in checkouts:
        if not os.path.isdir(os.path.expanduser(folder)):
            raise UsageError(f"--checkout {folder}: No such folder")


def open_clones(options: argparse.Namespace) -> Clones:
    """Return the clones that the options name, followed by those that need no option."""
    require_folders(options.checkout)
    clones = Clones(*options.checkout, fetch=options.fetch)
    for cause in unreadable_clones(clones):
        note(f"skipped a clone: {cause}")
    if not options.no_checkout:
        add_unnamed(clones, list(filter(None, os.environ.get(_VARIABLE, "").split(os.pathsep))))
    return clones
