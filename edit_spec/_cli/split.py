"""The `split` command: divide examples among files."""

import argparse
import contextlib
import os
import re
from fractions import Fraction

from .._errors import EditSpecError, UsageError
from .._files.atomic import Transaction, refuse_existing
from .._files.find import split_name
from .._files.read import read_entries
from .._files.spool import Spool
from .._files.write import ENCODERS, write_file
from .._formats.record import Record
from .._streams.inputs import find_examples
from .._text.display import plural
from ..datasets._origins import Member, member_of
from ..datasets._splits import STRATA, Size, divide
from .terminal import PATH_HELP, Progress, Terminal, note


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
        help="keep examples together by this and leave none out (default: by their origin)",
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

    members: list[Member] = []
    spool: Spool[Record] = Spool()
    with contextlib.closing(spool), Transaction(replace=options.force) as transaction:
        for entry in Progress.of(
            read_entries(find_examples([options.input], Terminal())), "example"
        ):
            spool.add(record := entry.record())
            members.append(member_of(record, len(members), options.stratify))
        parts = list(zip(paths, sizes, strict=True))
        places, remark, left_over = divide(members, parts, options.seed, options.stratify)
        for place, (path, format, _) in enumerate(options.outputs):
            records = (r for r, own in zip(spool, places, strict=True) if own == place)
            write_file((_encoded(r, path, format) for r in records), path, format, transaction)

    for place, path in enumerate(paths):
        note(f"wrote {plural(places.count(place), 'example')} to {path}")
    if remark:
        note(remark)
    if left_over:
        note(f"{plural(left_over, 'example')} left over")
    return 0


def _encoded(record: Record, path: str, format: str) -> bytes:
    try:
        return ENCODERS[format](record)
    except EditSpecError as error:
        raise EditSpecError(f"example {record['name']}: {error.message}", path=path) from None
