"""`edit-spec convert`. Records stay plain values from end to end, which keeps it near bare JSON."""

import argparse
import itertools
import os
import sys
import time
from collections.abc import Iterable, Iterator

from .._errors import EditSpecError
from .._files.atomic import refuse_existing
from .._files.entries import Entry, MarkdownEntry
from .._files.find import STDIO, find_files, format_of, split_name
from .._files.folder import write_folder
from .._files.read import holds_json_lines, read_entries
from .._files.write import ENCODERS, write_file
from .._text.display import plural
from .terminal import CLEAR_LINE, UsageError, note

_SECONDS_BETWEEN_UPDATES = 0.2


def _count(text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise argparse.ArgumentTypeError(f"expected a whole number from 0, not {text!r}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="a .md, .json or .jsonl file, a folder, or -")
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="in the format of its suffix (default: standard output)",
    )
    add(
        "--to", choices=list(ENCODERS), help="the format, where no suffix gives it (default: jsonl)"
    )
    add(
        "-m", "--markdown", action="store_true", help="write a file per example into the folder OUT"
    )
    add("--in-place", action="store_true", help="rewrite the one input in its own format")
    add("--force", action="store_true", help="replace an output that exists")
    add("--offset", type=_count, default=0, metavar="N", help="first, skip N examples")
    add("--name", default="", metavar="TEXT", help="then keep those with TEXT in their name")
    add("--repo", default="", metavar="TEXT", help="and those with TEXT in their repository URL")
    add("--limit", type=_count, metavar="N", help="then stop after N examples")
    failure = parser.add_mutually_exclusive_group()
    failure.add_argument("--failfast", action="store_true", help="stop at a bad record (default)")
    failure.add_argument("--failed", choices=["skip"], help="report a bad record and go on")


def run(options: argparse.Namespace) -> int:
    output, format = _choose_output(options)
    if not (options.force or options.in_place or options.markdown or output == STDIO):
        refuse_existing(output)
    # Listed first, or the output could turn up among its own inputs.
    entries = read_entries(list(find_files(options.inputs)))
    job = _Job(options, format)
    items = itertools.islice(
        job.encode(itertools.islice(entries, options.offset, None)), options.limit
    )
    try:
        if options.markdown:
            write_folder(items, output, "replace" if options.force else "refuse")
        else:
            write_file(items, output, format)
    finally:
        job.clear_progress()
    where = "standard output" if output == STDIO else output
    skipped = f", skipped {plural(job.skipped, 'bad record')}" if options.failed else ""
    note(f"wrote {plural(job.written, 'example')} to {where}{skipped}")
    return 0


def _choose_output(options: argparse.Namespace) -> tuple[str, str]:
    if options.in_place:
        path = options.inputs[0]
        if len(options.inputs) > 1 or path == STDIO or os.path.isdir(path):
            raise UsageError("--in-place takes one file")
        if options.output or options.to or options.markdown:
            raise UsageError("--in-place does not go with -o, --to or --markdown")
        format = format_of(path)
        return path, "jsonl" if format == "json" and holds_json_lines(path) else format
    output = options.output or STDIO
    if options.markdown:
        if output == STDIO or options.to not in (None, "md"):
            raise UsageError("--markdown needs -o with a folder, and no other format")
        return output, "md"
    if output == STDIO:
        return output, options.to or "jsonl"
    if os.path.isdir(output) or output.endswith(("/", os.sep)):
        raise UsageError(f"{output} is a folder: add --markdown to write a file per example")
    by_suffix = split_name(output)[1]
    if by_suffix and options.to not in (None, by_suffix):
        raise UsageError(f"--to {options.to} contradicts the suffix of {output}")
    if not (by_suffix or options.to):
        raise UsageError(f"{output} does not end in .md, .json or .jsonl: add --to, or --markdown")
    return output, by_suffix or options.to


class _Job:
    def __init__(self, options: argparse.Namespace, format: str) -> None:
        self.options = options
        self.format = format
        self.written = 0
        self.skipped = 0
        self.shows_progress = False

    def encode(self, entries: Iterable[Entry]) -> Iterator[tuple[str, bytes]]:
        options = self.options
        encode = ENCODERS[self.format]
        name, repo = options.name, options.repo
        prints_to_terminal = (
            options.output in (None, STDIO) and not options.in_place and sys.stdout.isatty()
        )
        if sys.stderr.isatty() and not prints_to_terminal:
            entries = self._with_progress(entries)
        for entry in entries:
            try:
                record = entry.record()
                if name not in record["name"] or repo not in record["repository_url"]:
                    continue
                if options.in_place and isinstance(entry, MarkdownEntry):
                    _refuse_to_drop_text(entry)
                data = encode(record)
            except EditSpecError as error:
                self._fail(error if error.path else entry.place(error))
                continue
            self.written += 1
            yield record["name"], data

    def _fail(self, error: EditSpecError) -> None:
        if not self.options.failed:
            raise error
        if self.options.in_place:
            error.message += " (--in-place would lose it, so use -o to skip bad records)"
            raise error
        self.skipped += 1
        self.clear_progress()
        note(f"skipped {error}")

    def _with_progress(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        for count, entry in enumerate(entries):
            if time.monotonic() >= due:
                due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
                self.shows_progress = True
                print(
                    f"{CLEAR_LINE}read {plural(count, 'example')}",
                    end="",
                    file=sys.stderr,
                    flush=True,
                )
            yield entry

    def clear_progress(self) -> None:
        if self.shows_progress:
            self.shows_progress = False
            print(CLEAR_LINE, end="", file=sys.stderr, flush=True)


def _refuse_to_drop_text(entry: MarkdownEntry) -> None:
    from .._formats.markdown.survey import first_unheld

    if (at := first_unheld(entry.document)) is not None:
        line, column = entry.document.locate(at)
        message = (
            "rewriting would drop this prose, section or key, which the record does not hold; "
            "write to another file with -o, or repair with `edit-spec check --fix`"
        )
        raise EditSpecError(message, line=line, column=column)
