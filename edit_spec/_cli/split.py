"""The `split` command: divide examples among files."""

import argparse
import collections
import contextlib
import os
import re
import sys
from fractions import Fraction

from .._errors import EditSpecError
from .._files.atomic import Transaction, refuse_existing
from .._files.find import find_files, split_name
from .._files.read import read_entries
from .._files.spool import Spool
from .._files.write import ENCODERS, write_file
from .._formats.record import Record
from .._text.display import plural
from ..datasets._splits import STRATA, Size, assign, group_of
from .terminal import PATH_HELP, Progress, UsageError, note


def _output(text: str) -> tuple[str, str, Size]:
    match = re.fullmatch(r"(?si)(.+)=(?:(rest)|([0-9]{1,18})|([0-9]{1,9}(?:\.[0-9]{1,9})?)%)", text)
    if not match:
        raise argparse.ArgumentTypeError(f"expected FILE=80%, FILE=100 or FILE=rest, not {text!r}")
    path, rest, count, percent = match.groups()
    if not (format := split_name(path)[1]):
        raise argparse.ArgumentTypeError(f"{path} does not end in .json, .jsonl or .parquet")
    return path, format, None if rest else int(count) if count else Fraction(percent) / 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help=PATH_HELP)
    add("outputs", nargs="+", type=_output, metavar="FILE=SIZE", help="a size is 80%%, 100 or rest")
    add(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="another seed gives another split (default: 0)",
    )
    add(
        "--stratify",
        choices=STRATA,
        default=STRATA[0],
        help="what stays together (default: cursor-path)",
    )
    add("--force", action="store_true", help="replace outputs that exist")


def run(options: argparse.Namespace) -> int:
    paths, _, sizes = zip(*options.outputs, strict=True)
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise UsageError("two outputs are the same file")
    if sizes.count(None) > 1:
        raise UsageError("only one output can take the rest")
    for path in () if options.force else paths:
        refuse_existing(path)

    groups: list[str] = []
    spool: Spool[Record] = Spool()
    with contextlib.closing(spool), Transaction(replace=options.force) as transaction:
        for entry in Progress.of(read_entries(find_files([options.input])), "example"):
            spool.add(record := entry.record())
            place_in_code = record["repository_url"], record["revision"], record["cursor_path"]
            groups.append(sys.intern(group_of(*place_in_code, len(groups), options.stratify)))
        places = assign(groups, sizes, options.seed)
        for place, (path, format, _) in enumerate(options.outputs):
            records = (
                r for r, group in zip(spool, groups, strict=True) if places.get(group) == place
            )
            write_file((_encoded(r, path, format) for r in records), path, format, transaction)

    counts = collections.Counter(map(places.get, groups))
    for place, path in enumerate(paths):
        note(f"wrote {plural(counts[place], 'example')} to {path}")
    if counts[None]:
        note(f"{plural(counts[None], 'example')} left over")
    if (
        any(size != 0 and not counts[place] for place, size in enumerate(sizes))
        and options.stratify != "none"
    ):
        count = plural(len(set(groups)), "group")
        note(f"an output is empty: --stratify {options.stratify} makes {count}")
    return 0


def _encoded(record: Record, path: str, format: str) -> tuple[str, bytes]:
    try:
        return record["name"], ENCODERS[format](record)
    except EditSpecError as error:
        raise EditSpecError(f"example {record['name']}: {error.message}", path=path) from None
