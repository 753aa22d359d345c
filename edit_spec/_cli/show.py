"""The `show` command: print examples as they are read."""

import argparse
import sys

from .._checks.run import check, entry_subject
from .._errors import EditSpecError
from .._files.read import read_entries
from .._spec import ExampleSpec
from .._streams.inputs import find_examples
from .._text.display import quote
from .terminal import PATH_HELP, Painter, Terminal, note
from .view import View

_CURSOR_RULES = ("misplaced-cursor", "cursor-past-line-end", "cursor-misaligned")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help=PATH_HELP)
    about = "show only the examples with TEXT in their name"
    parser.add_argument("--name", default="", metavar="TEXT", help=about)


def run(options: argparse.Namespace) -> int:
    view = View(Painter(sys.stdout))
    gap = ""
    for entry in read_entries(find_examples(options.paths, Terminal())):
        try:
            spec = ExampleSpec._from_record(entry.record())
            if options.name not in spec.name:
                continue
            lines = list(view.example(spec))
        except EditSpecError as error:
            note(f"error: {error if error.path else entry.place(error)}")
            view.failed = True
            continue
        for finding in check(entry_subject(entry), _CURSOR_RULES).findings():
            place = f"line {finding.line}: " if finding.line else ""
            lines.append(view.warning(f"misplaced cursor: {place}{finding.message}"))
        print(gap + "\n".join(lines))
        gap = "\n"
    if options.name and not (gap or view.failed):
        raise EditSpecError(f"no example has {quote(options.name)} in its name")
    return 1 if view.failed else 0
