"""Write the examples that `from-commits` and `from-recording` make, and count what they skip."""

import argparse
import collections
import itertools
import os
from collections.abc import Iterable, Iterator

from .._errors import EditSpecError, UsageError
from .._files.find import split_name
from .._files.output import open_output
from .._files.read import open_input, read_examples
from .._spec import ExampleSpec
from .._streams.options import Streams
from .._streams.outputs import Item, Output
from .._text.display import plural
from ..datasets._changes import moment_of
from ..datasets._edits import Skipped
from .streams import add_output, streams_in, whole_number
from .terminal import Terminal, add_allow_secrets, note


def add_mining_options(parser: argparse.ArgumentParser) -> None:
    add_output(parser)
    add = parser.add_argument
    add("--limit", type=whole_number, metavar="N", help="stop after N examples")
    add("--seed", type=int, default=0, metavar="N", help="pick other examples (default: 0)")
    about = "add only the examples that OUT lacks, and leave its records as they are"
    add("--append", action="store_true", help=about)
    add_allow_secrets(parser)


class MinedOutput(Output):
    """The output of a command that makes examples, which may be added to."""

    def __init__(self, options: argparse.Namespace) -> None:
        if options.append and (options.markdown or split_name(options.output or "")[1] != "jsonl"):
            raise UsageError("--append needs -o with a .jsonl file")
        super().__init__(Streams(**streams_in(options)), lambda _: options.append)
        self._appends = options.append and os.path.isfile(self.path)
        if self._appends:
            self._transaction.watch(self.path)

    def write_mined(self, results: Iterable[ExampleSpec | Skipped]) -> None:
        """Write the examples, and say what was skipped."""
        skipped: collections.Counter[Skipped] = collections.Counter()
        # An example that was renamed is known by its moment, and one that was edited by its name.
        old = read_examples(self.path) if self._appends else ()
        known = {mark for spec in old for mark in (spec.name, moment_of(spec))}

        def items() -> Iterator[Item]:
            for result in results:
                if isinstance(result, Skipped):
                    skipped[result] += 1
                elif known and (result.name in known or moment_of(result) in known):
                    skipped[Skipped("example", "the output has it already")] += 1
                else:
                    try:
                        yield self.encode(result.to_dict())
                    except EditSpecError:
                        skipped[Skipped("example", "the output's format can't store it")] += 1

        try:
            new = itertools.islice(items(), self.streams.limit)
            self._append(new) if self._appends else self.write(new)
        finally:
            for (kind, reason), count in skipped.most_common():
                note(f"skipped {plural(count, kind)}: {reason}")
        self.report(Terminal())

    def _append(self, items: Iterable[Item]) -> None:
        with self._transaction as transaction, open_output(self.path, transaction) as target:
            with open_input(self.path) as source:
                target.writelines(line if line.endswith(b"\n") else line + b"\n" for line in source)
            for data in items:
                self.count += 1
                target.write(data + b"\n")
