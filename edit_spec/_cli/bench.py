"""The `bench` command: run each model of a file as `eval` would, and then `compare` them."""

import argparse

from ..evaluation import bench
from .checkouts import add_checkouts, open_clones
from .compare import add_format
from .steps import add_reuse
from .streams import add_filters, streams_in
from .terminal import PATH_HELP, Terminal, add_allow_secrets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", metavar="MODELS.toml", help="a file with a table for each model")
    add("inputs", nargs="+", metavar="EXAMPLES", help=PATH_HELP)
    about = "the folder for each model's answers, report.html and summary.json"
    add("-o", "--output", required=True, metavar="DIR", help=about)
    about = "ask only this model, and rank the others by their run files; may be repeated"
    add("--only", action="append", metavar="NAME", help=about)
    add("--refresh", action="store_true", help="make the stored inputs again")
    add_reuse(parser)
    add_filters(parser)
    add_checkouts(parser)
    add_allow_secrets(parser)
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    with open_clones(options) as clones:
        outcome = bench(
            options.models,
            only=options.only,
            resume=options.resume,
            reuse=options.reuse,
            refresh=options.refresh,
            clones=clones,
            require_clone=options.require_clone,
            allow_secrets=options.allow_secrets,
            _console=Terminal(wants_markdown=options.format == "markdown"),
            **streams_in(options),
        )
    return 0 if outcome.passed else 1
