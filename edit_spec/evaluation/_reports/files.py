"""Write reports, and recognise those that we wrote, since no other file may be replaced by one."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..._errors import UsageError
from ..._files.atomic import descriptor_of
from ..._files.find import STDIO
from ..._files.output import write_text
from ..._files.read import GZIP_ERRORS, open_input
from ..._git.clones import Clones
from .comparison import Comparison
from .ranking import Ranking

_PAGE = rb"(?s)\A\s*<!doctype html>.{0,1000}?<title>Edit predictions"
# An indented object with this key at its top level. No record has that key.
_SUMMARY = rb'(?s)\A\{\r?\n(?:.*\n)?  "scorer": "edit-spec '
_MOST_READ = 2**24


def _refuse_other_file(path: str) -> None:
    """Raise if writing a report to `path` would replace something that is not a report."""
    if not os.path.isfile(path) or not os.path.getsize(path) or descriptor_of(path) is not None:
        return
    try:
        with open_input(path) as stream:
            start = stream.read(_MOST_READ)
    except GZIP_ERRORS:
        start = b""
    if not (re.match(_PAGE, start) or re.match(_SUMMARY, start)):
        raise UsageError(f"{path} exists and is not a report: give the report another name")


def refuse_clashes(reports: Iterable[str | None], records: Iterable[str]) -> None:
    """Refuse a report that would replace anything else, or that has no folder to go into."""
    taken = {os.path.realpath(path) for path in records if path != STDIO}
    for path in filter(None, reports):
        real = os.path.realpath(path)
        if real in taken:
            raise UsageError(
                f"{path} is already an input or an output: give the report another name"
            )
        if os.path.isdir(real) or not os.path.isdir(os.path.dirname(real)):
            raise UsageError(f"{path} must be a file in a folder that exists")
        taken.add(real)
        if path != STDIO:
            _refuse_other_file(path)


def write_summary(path: str, summary: Mapping[str, Any]) -> None:
    write_text(path, [json.dumps(summary, indent=2), "\n"])


def write_page(
    path: str, ranking: Ranking, clones: Clones | None, comparisons: Sequence[Comparison] = ()
) -> None:
    from .page import render  # Only this needs jinja2, which is slow to import.

    write_text(path, render(ranking, clones, comparisons))
