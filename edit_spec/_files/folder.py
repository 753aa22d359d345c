"""Write one Markdown file for each example into a folder."""

import os
import re
import unicodedata
from collections.abc import Iterable

from .._formats.names import filename
from .atomic import Transaction

_LONGEST_STEM = 255 - len(".md")


class _FileNames:
    """File names that differ even on a file system that ignores case and accents' form."""

    def __init__(self, existing: list[str], rename: bool) -> None:
        self.taken = set(map(_fold, existing))
        self.reusable = set() if rename else set(existing)
        self.numbers: dict[str, int] = {}

    def choose(self, name: str) -> str:
        stem = re.sub(r"[\x00-\x1f\x7f-\x9f]", "-", filename(name)) or "example"
        chosen = _shorten(stem, "")
        key = _fold(chosen)
        while _fold(chosen) in self.taken and chosen not in self.reusable:
            self.numbers[key] = self.numbers.get(key, 1) + 1
            chosen = _shorten(stem, f"-{self.numbers[key]}")
        self.taken.add(_fold(chosen))
        self.reusable.discard(chosen)
        return chosen


def _fold(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _shorten(stem: str, number: str) -> str:
    short = stem.encode()[: _LONGEST_STEM - len(number)].decode(errors="ignore")
    return os.fsdecode(f"{short}{number}.md".encode())  # UTF-8, even if the locale is not.


def write_folder(
    items: Iterable[tuple[str, bytes]], folder: str, transaction: Transaction, *, rename: bool
) -> None:
    """With `rename`, an example whose file exists gets a number."""
    transaction.make_folder(folder)
    names = _FileNames(os.listdir(folder), rename)
    for name, data in items:
        with transaction.open(os.path.join(folder, names.choose(name)), in_folder=True) as stream:
            stream.write(data)
