"""Write one Markdown or JSON file for each example into a folder."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterable

from .._formats.names import filename, is_device_name
from .atomic import Transaction
from .prose import keeping_prose

_LONGEST_NAME = 255


def names_folder(path: str) -> bool:
    """Return whether a path is a folder, or ends in a slash to say that it should be one."""
    return os.path.isdir(path) or path.endswith(("/", os.sep))


class _FileNames:
    """Chooses file names that stay distinct on a file system that ignores case or Unicode form."""

    def __init__(self, existing: list[str], suffix: str, rename: bool) -> None:
        self.suffix = suffix
        self.taken = set(map(_fold, existing))
        self.reusable = set() if rename else set(existing)
        self.numbers: dict[str, int] = {}

    def choose(self, name: str) -> str:
        stem = re.sub(r"[\x00-\x1f\x7f-\x9f]", "-", filename(name)) or "example"
        if sys.platform == "win32" and is_device_name(stem):
            stem = f"example-{stem}"
        chosen = _shorten(stem, self.suffix)
        key = _fold(chosen)
        while _fold(chosen) in self.taken and chosen not in self.reusable:
            self.numbers[key] = self.numbers.get(key, 1) + 1
            chosen = _shorten(stem, f"-{self.numbers[key]}{self.suffix}")
        self.taken.add(_fold(chosen))
        self.reusable.discard(chosen)
        return chosen


def _fold(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _shorten(stem: str, ending: str) -> str:
    short = stem.encode()[: _LONGEST_NAME - len(ending)].decode(errors="ignore")
    return os.fsdecode(f"{short}{ending}".encode())  # UTF-8, even if the locale is not.


def write_folder(
    items: Iterable[tuple[str, bytes]],
    folder: str,
    format: str,
    transaction: Transaction,
    *,
    rename: bool,
) -> None:
    """Write each encoded example to its own file. With `rename`, a taken name gets a number."""
    transaction.make_folder(folder)
    names = _FileNames(os.listdir(folder), f".{format}", rename)
    for name, data in items:
        path = os.path.join(folder, names.choose(name))
        with transaction.open(path, in_folder=True) as stream:
            if format != "md":
                data += b"\n"
            elif not os.path.islink(path):  # A link is replaced, and not followed.
                data = keeping_prose(path, name, data)
            stream.write(data)
