"""`edit-spec from-commits`."""

import argparse
import collections
import itertools
from collections.abc import Iterator

from .._errors import EditSpecError
from .._formats.names import zed_spelling
from .._spec import ExampleSpec
from .._text.display import plural
from ..datasets._commits import Skipped, walk
from .streams import Item, Output, add_output, whole_number
from .terminal import Progress, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "range",
        nargs="?",
        default="HEAD",
        metavar="RANGE",
        help="git's range (default: HEAD); after `--`, only these paths",
    )
    add_output(parser)
    add("--limit", type=whole_number, metavar="N", help="stop after N examples")
    add("--url", help="the repository's URL (default: that of the remote)")
    parser.set_defaults(pathspec=[])


def run(options: argparse.Namespace) -> int:
    output = Output(options)
    skipped: collections.Counter[Skipped] = collections.Counter()
    urls = set()

    def items() -> Iterator[Item]:
        results = walk(".", options.range, options.pathspec, options.url)
        for result in results if output.is_terminal else Progress.of(results, "commit"):
            if isinstance(result, ExampleSpec):
                try:
                    urls.add(result.repository_url)
                    yield result.name, output.encode(result.to_dict())
                except EditSpecError:
                    skipped[Skipped("commit", "the output's format can't hold it")] += 1
            else:
                skipped[result] += 1

    try:
        output.write(itertools.islice(items(), options.limit), lambda: True)
    finally:
        for (kind, reason), count in skipped.most_common():
            note(f"skipped {plural(count, kind)}: {reason}")
    output.report()
    for url in urls:
        if not zed_spelling(url):
            note(f"Zed can't fetch {url}, so `check` will warn: --url gives another")
    return 0
