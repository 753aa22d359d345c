"""The `convert` command: copy examples from one format to another.

Records stay plain dicts throughout, which keeps it nearly as fast as a bare JSON loop.
"""

import argparse

from .._errors import EditSpecError
from .._files.entries import Entry
from .._streams.inputs import Input
from .._streams.options import Streams
from .._streams.outputs import Item, Output
from .._text.display import plural
from .streams import add_streams, streams_in
from .terminal import Terminal, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_streams(parser, "report a bad record and go on, with its line or without (default: stop)")


def run(options: argparse.Namespace) -> int:
    streams, console = Streams(**streams_in(options)), Terminal()
    output = Output(streams)
    source = Input(streams, console, output.descriptor)
    keeps = options.failed == "keep"
    failures = 0

    def fail(entry: Entry, error: EditSpecError) -> Item | None:
        nonlocal failures
        kept = output.verbatim(entry) if keeps else None
        if keeps and not kept:
            error.message += " (only a line of JSON Lines can be kept, in JSON Lines)"
        elif options.failed and options.in_place and not kept:
            error.message += " (--in-place would lose it, so use -o to skip bad records)"
        elif options.failed:
            failures += 1
            note(f"{'kept' if keeps else 'skipped'} {error}")
            return kept
        raise error

    items = source.select(output.item, fail, shows_progress=not output.is_terminal)
    output.write(items)
    if keeps:
        output.count -= failures
    remark = f"{'kept' if keeps else 'skipped'} {plural(failures, 'bad record')}"
    output.report(console, remark if options.failed else "")
    return 0
