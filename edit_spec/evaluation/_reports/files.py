"""Recognise the files that we wrote as reports, since no others may be replaced by one."""

import os
import re

from ..._errors import EditSpecError
from ..._files.atomic import descriptor_of
from ..._files.read import GZIP_ERRORS, open_input

_PAGE = rb"(?s)\A\s*<!doctype html>.{0,1000}?<title>Edit predictions"
# An indented object with this key at its top level. No record has that key.
_SUMMARY = rb'(?s)\A\{\r?\n(?:.*\n)?  "scorer": "edit-spec '
_MOST_READ = 2**24


def refuse_other_file(path: str) -> None:
    """Raise if writing a report to `path` would replace something that is not a report."""
    if not os.path.isfile(path) or not os.path.getsize(path) or descriptor_of(path) is not None:
        return
    try:
        with open_input(path) as stream:
            start = stream.read(_MOST_READ)
    except GZIP_ERRORS:
        start = b""
    if not (re.match(_PAGE, start) or re.match(_SUMMARY, start)):
        raise EditSpecError(f"{path} exists and is not a report: give the report another name")
