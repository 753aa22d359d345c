"""Find the files that paths and folders name, and tell a file's format from its name."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, NoReturn

from .._errors import EditSpecError

STDIO = "-"
_FORMATS = {".md": "md", ".json": "json", ".jsonl": "jsonl", ".parquet": "parquet"}

StrPath = str | os.PathLike[str]


class InputFile(NamedTuple):
    """A file to read. One that is not named was found in a folder, and may have no examples."""

    path: str
    is_named: bool
    skipped: frozenset[int | None] = frozenset()  # The indexes of the records to pass over.


def is_gzip(path: str) -> bool:
    return path.lower().endswith(".gz")


def split_name(path: str) -> tuple[str, str | None]:
    """Return a file's stem and its format. The format is None for an unknown suffix."""
    name = os.path.basename(path)
    stem, dot, suffix = (name[:-3] if is_gzip(name) else name).rpartition(".")
    format = _FORMATS.get(dot + suffix.lower())
    return stem, None if format == "parquet" and is_gzip(name) else format


def format_of(path: str) -> str:
    _, found = split_name(path)
    if found is None:
        raise EditSpecError(
            "the name must end in .md, .json, .jsonl, .jsonl.gz or .parquet", path=path
        )
    return found


def find_files(paths: Iterable[StrPath]) -> Iterator[InputFile]:
    """Yield the files that are named, and those in the folders that are.

    A folder's files come in sorted order, and hidden folders are skipped.
    """
    for path in (os.fspath(path) for path in paths):
        if path == STDIO or not os.path.isdir(path):
            yield InputFile(path, True)
            continue
        for file in files_below(path, lambda name: bool(split_name(name)[1])):
            yield InputFile(file, False)


def files_below(
    top: str, is_wanted: Callable[[str], bool], *, enters_hidden: bool = False
) -> list[str]:
    """Return the files in a folder and its subfolders whose names are wanted, in order."""
    found = []
    for folder, folders, names in os.walk(top, onerror=_raise):
        folders[:] = [name for name in folders if enters_hidden or not name.startswith(".")]
        found += [os.path.join(folder, name) for name in names if is_wanted(name)]
    # An editor's lock file is a link to nowhere.
    return [file.removeprefix("." + os.sep) for file in sorted(found) if os.path.isfile(file)]


def _raise(error: OSError) -> NoReturn:
    raise error
