"""Write one Markdown or JSON file for each example into a folder."""

import collections
import contextlib
import os
import re
import sys
import unicodedata
from collections.abc import Collection, Iterable

from .._errors import EditSpecError
from .._formats.layouts import read_json
from .._formats.markdown.document import Document
from .._formats.names import filename, is_device_name
from .._formats.record import Record
from .atomic import Transaction, refuse_existing
from .derived import Contents, contents_of
from .entries import Entry, MarkdownEntry
from .find import find_files, split_name
from .identity import Identity, match
from .read import entries_of
from .rewrite import rewrite_records
from .spool import Spool

_LONGEST_NAME = 255


def names_folder(path: str) -> bool:
    """Return whether a path is a folder, or ends in a slash to say that it should be one."""
    return os.path.isdir(path) or path.endswith(("/", os.sep))


class _FileNames:
    """Chooses file names that stay distinct on a file system that ignores case or Unicode form."""

    def __init__(self, existing: list[str], suffix: str) -> None:
        self.suffix = suffix
        self.taken = set(map(_fold, existing))
        self.numbers: dict[str, int] = {}

    def choose(self, name: str) -> str:
        stem = re.sub(r"[\x00-\x1f\x7f-\x9f]", "-", filename(name)) or "example"
        if sys.platform == "win32" and is_device_name(stem):
            stem = f"example-{stem}"
        chosen = _shorten(stem, self.suffix)
        key = _fold(chosen)
        while _fold(chosen) in self.taken:
            self.numbers[key] = self.numbers.get(key, 1) + 1
            chosen = _shorten(stem, f"-{self.numbers[key]}{self.suffix}")
        self.taken.add(_fold(chosen))
        return chosen


def _fold(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _shorten(stem: str, ending: str) -> str:
    short = stem.encode()[: _LONGEST_NAME - len(ending)].decode(errors="ignore")
    return os.fsdecode(f"{short}{ending}".encode())  # UTF-8, even if the locale is not.


def write_folder(
    items: Iterable[bytes],
    folder: str,
    format: str,
    transaction: Transaction,
    *,
    sources: Collection[str] = (),
) -> int:
    """Write encoded examples into a folder. Return how many of its files of examples got none.

    An example that the folder has already updates its file, and each other one gets a new file.
    `sources` are files that are being converted, and so don't count as having their examples.
    """
    transaction.make_folder(folder)
    names = _FileNames(os.listdir(folder), f".{format}")
    stored = _Stored(folder, format, transaction, sources)
    spool: Spool[bytes] = Spool()
    with contextlib.closing(spool):
        identities, is_run = [], False
        for data in items:
            spool.add(data)
            identities.append(Identity.of(record := _decoded(data, format)))
            is_run |= bool(record.get("predictions"))
        places = stored.places_of(identities, in_other_formats=not is_run)
        updates: dict[str, dict[int | None, Record]] = collections.defaultdict(dict)
        for number, data in enumerate(spool):
            if number in places:
                path, index = places[number]
                updates[path][index] = _decoded(data, format)
                continue
            path = os.path.join(folder, names.choose(identities[number].name))
            with transaction.open(path, in_folder=True) as stream:
                stream.write(data if format == "md" else data + b"\n")
    for path, records in updates.items():
        if not transaction.replace:
            refuse_existing(path)
        rewrite_records(path, records, transaction)
    return len(stored.paths - updates.keys())


def _decoded(data: bytes, format: str) -> Record:
    return Document(data.decode()).record() if format == "md" else read_json(data.decode())


class _Stored:
    """The examples that a folder has, at any depth. Each is kept as its file and its index."""

    def __init__(
        self, folder: str, format: str, transaction: Transaction, sources: Collection[str]
    ) -> None:
        self._own_format: dict[tuple[str, int | None], Identity] = {}
        self._others: dict[tuple[str, int | None], Identity] = {}
        converted = set(map(os.path.realpath, sources))
        for path, _, _ in find_files([folder]):
            is_own = split_name(path)[1] == format
            if not is_own and (os.path.realpath(path) in converted or _is_run(path)):
                continue
            for number, entry in enumerate(entries_of(path, only_examples=True)):
                if not number:
                    transaction.watch(path)
                found = self._own_format if is_own else self._others
                found[path, entry.index] = _identity_of(entry)
        self.paths = {path for path, _ in [*self._own_format, *self._others]}

    def places_of(
        self, identities: list[Identity], *, in_other_formats: bool
    ) -> dict[int, tuple[str, int | None]]:
        """Map the index of each example that is stored to its place."""
        places: dict[int, tuple[str, int | None]] = {}
        for stored in (self._others if in_other_formats else {}, self._own_format):
            keys = list(stored)
            matches = match(list(stored.values()), identities)
            places |= {new: keys[old] for new, old in matches.items()}
        return places


def _is_run(path: str) -> bool:
    return contents_of(entries_of(path, only_examples=True)) is not Contents.WRITTEN


def _identity_of(entry: Entry) -> Identity:
    """Identify an example, or raise. Even a broken one must not get a twin."""
    try:
        if isinstance(entry, MarkdownEntry):
            fields = entry.document.fields
            return Identity.of(fields | {"name": fields["name"] or entry.default_name})
        return Identity.of(entry.record())
    except EditSpecError as error:
        error.message += "; it may be one of these examples, so repair or remove it first"
        raise (error if error.path else entry.place(error)) from None
