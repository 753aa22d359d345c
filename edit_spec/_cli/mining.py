"""Write the examples that `from-commits` and `from-recording` make, and count what they skip."""

import argparse
import collections
import itertools
from collections.abc import Iterable, Iterator

from .._errors import EditSpecError
from .._spec import ExampleSpec
from .._text.display import plural
from ..datasets._edits import Skipped
from .streams import Item, Output, add_output, whole_number
from .terminal import note


def add_mining_options(parser: argparse.ArgumentParser) -> None:
    add_output(parser)
    add = parser.add_argument
    add("--limit", type=whole_number, metavar="N", help="stop after N examples")
    add("--seed", type=int, default=0, metavar="N", help="pick other examples (default: 0)")


def write_mined(
    results: Iterable[ExampleSpec | Skipped], output: Output, limit: int | None
) -> None:
    skipped: collections.Counter[Skipped] = collections.Counter()

    def items() -> Iterator[Item]:
        for result in results:
            if isinstance(result, Skipped):
                skipped[result] += 1
                continue
            try:
                yield result.name, output.encode(result.to_dict())
            except EditSpecError:
                skipped[Skipped("example", "the output's format can't store it")] += 1

    try:
        output.write(itertools.islice(items(), limit), lambda: True)
    finally:
        for (kind, reason), count in skipped.most_common():
            note(f"skipped {plural(count, kind)}: {reason}")
    output.report()
