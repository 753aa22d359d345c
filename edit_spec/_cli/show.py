"""The `show` command: print examples as they are read."""

import argparse
import sys

from .._errors import EditSpecError
from .._files.read import read_entries
from .._spec import ExampleSpec
from .streams import find_examples
from .terminal import PATH_HELP, Painter, note
from .view import View


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help=PATH_HELP)


def run(options: argparse.Namespace) -> int:
    view = View(Painter(sys.stdout))
    gap = ""
    for entry in read_entries(find_examples(options.paths)):
        try:
            lines = list(view.example(ExampleSpec._from_record(entry.record())))
        except EditSpecError as error:
            note(f"error: {error if error.path else entry.place(error)}")
            view.failed = True
            continue
        print(gap + "\n".join(lines))
        gap = "\n"
    return 1 if view.failed else 0
