"""The `providers` command: list the prompt formats, or show one."""

import argparse

from ..evaluation._printing.choices import provider_lines, sample_lines
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "show the prompt of this provider or provider file, for a small example"
    parser.add_argument("name", nargs="?", metavar="NAME", help=about)


def run(options: argparse.Namespace) -> int:
    lines = provider_lines() if options.name is None else sample_lines(options.name, Terminal())
    print(*lines, sep="\n")
    return 0
