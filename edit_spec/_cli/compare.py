"""The `compare` command: rank stored runs."""

import argparse
import sys

from .._files.find import STDIO
from ..evaluation import rank
from .checkouts import add_checkouts, open_clones
from .streams import add_choices
from .terminal import Terminal, add_allow_secrets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help="a file of records with one model's predictions")
    about = "the examples and their expected patches (default: those of all the runs)"
    add("--examples", action="append", metavar="PATH", help=about)
    add_choices(parser)
    add_checkouts(parser)
    add_allow_secrets(parser)
    add("--html", metavar="FILE", help="write the report as one HTML file")
    add("--summary-json", metavar="FILE", help="write the ranking as JSON")
    add_format(parser)


def add_format(parser: argparse.ArgumentParser) -> None:
    about = "how the ranking is printed; markdown suits a pull request (default: text)"
    parser.add_argument("--format", choices=["text", "markdown"], default="text", help=about)


def run(options: argparse.Namespace) -> int:
    stream = sys.stderr if STDIO in (options.html, options.summary_json) else None
    console = Terminal(stream, wants_markdown=options.format == "markdown")
    with open_clones(options) as clones:
        rank(
            options.runs,
            examples=options.examples,
            clones=clones,
            require_clone=options.require_clone,
            allow_secrets=options.allow_secrets,
            name=options.name,
            repo=options.repo,
            tag=options.tag,
            html=options.html,
            summary_json=options.summary_json,
            _console=console,
        )
    return 1 if console.has_errors else 0
