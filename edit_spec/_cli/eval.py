"""The `eval` command: score predictions, print the report and apply the gates."""

import argparse
import sys

from .._files.atomic import descriptor_of
from .._files.find import STDIO
from . import steps
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps.add_arguments(parser, output="they are not written")
    add = parser.add_argument
    add("--summary-json", metavar="FILE", help="write the summary as JSON")
    add("--html", metavar="FILE", help="write the report as one HTML file")
    about = "score another run against the same expected patches, and compare; may be repeated"
    add("--compare", action="append", default=[], metavar="RUN", help=about)
    about = (
        "fail if a number of the summary misses a bound, as in 'net_benefit>=10'; may be repeated"
    )
    add("--gate", action="append", default=[], dest="gates", metavar="BOUND", help=about)
    about = "fail if net benefit is surely lower than a compared run's, or over 5 points lower"
    add("--fail-if-worse", action="store_true", help=about)
    add("--verbose", action="store_true", help="show every example, not only the worst")


def run(options: argparse.Namespace) -> int:
    outputs = filter(None, (options.output, options.html, options.summary_json))
    is_taken = any(path == STDIO or descriptor_of(path) == 1 for path in outputs)
    return steps.run_step(
        options, Terminal(sys.stderr if is_taken else None, is_verbose=options.verbose)
    )
