"""The options that say where the clones are."""

import argparse
import os

from .._checks.settings import CHECKOUT_VARIABLE, read_settings
from .._errors import UsageError
from .._git.clones import Clones, on_shallow_clone, unreadable_clones, with_unnamed
from .terminal import note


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
    about = (
        f"don't use the current repository, or the clones of the settings and {CHECKOUT_VARIABLE}"
    )
    add("--no-checkout", action="store_true", help=about)
    add("--require-clone", action="store_true", help="fail on an example that has no clone")


def require_folders(checkouts: list[str]) -> None:
    for folder in checkouts:
        if not os.path.isdir(os.path.expanduser(folder)):
            raise UsageError(f"--checkout {folder}: No such folder")


def named_clones(options: argparse.Namespace) -> Clones:
    require_folders(options.checkout)
    clones = Clones(*options.checkout, fetch=options.fetch)
    for cause in unreadable_clones(clones):
        note(f"skipped a clone: {cause}")
    on_shallow_clone(clones, note)
    return clones


def open_clones(options: argparse.Namespace) -> Clones:
    """Return the clones that the options name, followed by those that need no option."""
    clones = named_clones(options)
    return clones if options.no_checkout else with_unnamed(clones, read_settings().clone_folders)
