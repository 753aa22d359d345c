"""Read changed files from git's raw listing of them."""

import re
from typing import NamedTuple

from .._text.offsets import BOM, to_lf
from .clone import Clone

RAW = ("--raw", "-z", "--no-abbrev", "--ignore-submodules")
_RAW_ENTRY = r":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|[A-Z])\0([^\0]+)\0"
_ABSENT = "000000"


class RawEntry(NamedTuple):
    old_mode: str
    new_mode: str
    old_id: str
    new_id: str
    renamed_from: str
    path: str


class FileChange(NamedTuple):
    """A file before and after a change.

    A path is None if the file doesn't exist, and a text is None if it isn't UTF-8 text.
    """

    old_path: str | None
    new_path: str | None
    old: str | None
    new: str | None

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""


def parse_raw(listing: str) -> list[RawEntry]:
    return [RawEntry(*fields) for fields in re.findall(_RAW_ENTRY, listing)]


def read_changes(
    clone: Clone, entries: list[RawEntry], aside: Clone | None = None
) -> list[FileChange]:
    """Read the changed files, skipping changes of mode. `aside` may have the new contents."""
    changes = []
    for old_mode, new_mode, old_id, new_id, renamed_from, path in entries:
        old_path = None if old_mode == _ABSENT else renamed_from or path
        new_path = None if new_mode == _ABSENT else path
        if old_path != new_path or old_id != new_id:
            old = _text(clone, old_mode, old_id, old_path or "")
            new = _text(aside or clone, new_mode, new_id, path)
            changes.append(FileChange(old_path, new_path, old, new))
    return changes


def _text(clone: Clone, mode: str, object_id: str, path: str) -> str | None:
    if not mode.startswith("100"):
        return "" if mode == _ABSENT else None
    return as_text(clone.read(object_id), path)


def as_text(data: bytes, path: str) -> str | None:
    """Decode a file as Zed does. Return None if its content or its name isn't UTF-8 text."""
    try:
        path.encode()
        return None if b"\0" in data else to_lf(data.decode().removeprefix(BOM))
    except UnicodeError:
        return None
