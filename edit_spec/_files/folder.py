"""Write one Markdown file for each example into a folder."""

import contextlib
import errno
import os
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

from .._formats.names import filename
from .atomic import temporary_name

IfExists = Literal["rename", "refuse", "replace"]
_LONGEST_STEM = 255 - len(".md")


class _Names:
    """File names that differ even on a file system that ignores case and accents' form."""

    def __init__(self, existing: list[str], if_exists: IfExists) -> None:
        self.taken = set(map(_fold, existing))
        self.reusable = set() if if_exists == "rename" else set(existing)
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


def write_folder(items: Iterable[tuple[str, bytes]], folder: str, if_exists: IfExists) -> None:
    """Files are gathered aside and moved in last, so a failure leaves the folder as it was."""
    import shutil

    made = _make_folders(folder)
    staging = temporary_name(folder)
    try:
        os.mkdir(staging)
        names = _Names(os.listdir(folder), if_exists)
        for name, data in items:
            chosen = names.choose(name)
            _stage(os.path.join(staging, chosen), os.path.join(folder, chosen), data, if_exists)
        for chosen in os.listdir(staging):
            # This replaces a link and does not follow it, as it may lead out of the folder.
            os.replace(os.path.join(staging, chosen), os.path.join(folder, chosen))
        made = []
    except OSError as error:
        if error.filename is None or str(error.filename).startswith(staging):
            raise OSError(error.errno, error.strerror, folder) from None
        raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        for path in made:
            with contextlib.suppress(OSError):
                os.rmdir(path)


def _stage(staged: str, target: str, data: bytes, if_exists: IfExists) -> None:
    if os.path.lexists(target) and (if_exists != "replace" or os.path.isdir(target)):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
    with open(staged, "xb") as stream:
        stream.write(data)
    if os.path.isfile(target):
        os.chmod(staged, os.stat(target).st_mode & 0o777)


def _make_folders(folder: str) -> list[str]:
    """Make the folder and its parents. Gives those that were missing, deepest first."""
    missing = []
    path = os.path.abspath(folder)
    while not os.path.lexists(path):
        missing.append(path)
        path = os.path.dirname(path)
    if missing:
        os.makedirs(folder)
    elif not os.path.isdir(folder):
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), folder)
    return missing
