"""The options for inputs, filters and outputs that the commands on records share."""

import argparse
from typing import Any

from .._files.write import ENCODERS
from .._streams.options import Streams
from .terminal import PATH_HELP


def streams_in(options: argparse.Namespace) -> dict[str, Any]:
    """Return the options that choose a job's records and its output, by the names of `Streams`."""
    return {key: value for key, value in vars(options).items() if key in Streams._fields}


def whole_number(text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise argparse.ArgumentTypeError(f"expected a whole number from 0, not {text!r}")
    return int(text)


def counting_number(text: str) -> int:
    if not text.isdecimal() or not whole_number(text):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def add_output(parser: argparse.ArgumentParser, default: str = "standard output") -> None:
    add = parser.add_argument
    add(
        "-o",
        "--output",
        metavar="OUT",
        help=f"write the records here, in the format of the suffix (default: {default})",
    )
    add(
        "--to", choices=list(ENCODERS), help="the format, where no suffix gives it (default: jsonl)"
    )
    add(
        "-m", "--markdown", action="store_true", help="write a file per example into the folder OUT"
    )
    add("--force", action="store_true", help="replace an output that exists")


def add_choices(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--name", default="", metavar="TEXT", help="keep the examples with TEXT in their name")
    add("--repo", default="", metavar="TEXT", help="keep those with TEXT in their repository URL")
    add("--tag", action="append", default=[], help="keep those with this tag; may be repeated")


def add_filters(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--offset", type=whole_number, default=0, metavar="N", help="first, skip N examples")
    add_choices(parser)
    about = "then keep N of each cluster of near-duplicates"
    add("--max-duplicates", type=counting_number, metavar="N", help=about)
    add("--limit", type=whole_number, metavar="N", help="then stop after N examples")


def add_streams(
    parser: argparse.ArgumentParser, failed_help: str, output: str = "standard output"
) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help=PATH_HELP)
    add_output(parser, output)
    add("-i", "--in-place", action="store_true", help="rewrite the one input in its own format")
    add_filters(parser)
    failure = parser.add_mutually_exclusive_group()
    failure.add_argument("--failfast", action="store_true", help="stop at the first bad example")
    failure.add_argument(
        "--failed",
        choices=["keep", "skip", "skip-no-files"],
        metavar="{keep,skip}",
        help=failed_help,
    )
