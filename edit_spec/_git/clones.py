"""Find the clones under `--checkout`, and the one that an example is about."""

import errno
import os

from .._formats.names import split_repository_url
from .clone import Clone, is_clone


class Checkouts:
    def __init__(self, folders: list[str]) -> None:
        self._clones: list[Clone] = []
        self._by_remote: dict[tuple[str, ...], list[Clone]] = {}
        self._by_folder: dict[tuple[str, ...], list[Clone]] = {}
        for folder in folders:
            if not os.path.isdir(folder):
                raise NotADirectoryError(errno.ENOTDIR, "No such folder", folder)
            if is_clone(folder):
                self._add(folder, os.path.basename(os.path.abspath(folder)))
                continue
            for owner in _subfolders(folder):
                if is_clone(owner.path):
                    self._add(owner.path, owner.name)
                    continue
                for name in _subfolders(owner.path):
                    if is_clone(name.path):
                        self._add(name.path, owner.name, name.name)

    def _add(self, folder: str, *names: str) -> None:
        clone = Clone(folder)
        self._clones.append(clone)
        self._by_folder.setdefault(_key(*names), []).append(clone)
        for url in clone.remotes.values():
            if remote := split_repository_url(url):
                self._by_remote.setdefault(_key(*remote), []).append(clone)

    def matching(self, owner: str, name: str) -> list[Clone]:
        """The clones that may be of this repository, likeliest first."""
        return [
            *self._by_remote.get(_key(owner, name), ()),
            *self._by_folder.get(_key(owner.rpartition("/")[2], name), ()),
            *self._by_folder.get(_key(name), ()),
        ]

    def close(self) -> None:
        for clone in self._clones:
            clone.close()


def _key(*names: str) -> tuple[str, ...]:
    return tuple(name.casefold().removesuffix(".git") for name in names)


def _subfolders(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return sorted((entry for entry in entries if entry.is_dir()), key=lambda entry: entry.name)
