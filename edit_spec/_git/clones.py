"""Find the clones under some folders, and the one that an example is about."""

import contextlib
import errno
import functools
import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from .._formats.names import split_repository_url
from .._text.display import quote
from . import process
from .clone import PINNED, Clone, MissingRevisionError, Revision, UnreadableCloneError, is_clone
from .fetch import Fetcher

if TYPE_CHECKING:  # See docs/performance.md on start-up.
    from .._spec import ExampleSpec


class Clones:
    """The local clones that examples are replayed against.

    Use it in a `with` block, or call `close()`. Threads may share one, and it can be pickled for
    other processes.

    Args:
        dirs: Clones, or folders that contain clones as `name` or `owner/name`. They are never
            changed.
        fetch: A folder to fetch missing revisions into. Without it, the network is not used.

    Raises:
        OSError: A folder doesn't exist, or git is missing.
    """

    def __init__(
        self, *dirs: str | os.PathLike[str], fetch: str | os.PathLike[str] | None = None
    ) -> None:
        self._folders = [os.path.expanduser(folder) for folder in dirs]
        self._fetcher = None if fetch is None else Fetcher(os.path.expanduser(fetch))
        self._clones: list[Clone] = []
        self._by_remote: dict[tuple[str, ...], list[Clone]] = {}
        self._by_folder: dict[tuple[str, ...], list[Clone]] = {}
        self._unreadable: dict[Clone, UnreadableCloneError] = {}
        self._unnamed: _Unnamed | None = None
        self._on_shallow: Callable[[str], object] = lambda _: None
        for folder in self._folders:
            if not os.path.isdir(folder):
                raise NotADirectoryError(errno.ENOTDIR, "No such folder", folder)
            if is_clone(folder):
                self._add(folder, os.path.basename(os.path.abspath(folder)))
                continue
            for owner in _subfolders(folder):
                if is_clone(owner.path):
                    self._add_if_readable(owner.path, owner.name)
                    continue
                for name in _subfolders(owner.path):
                    if is_clone(name.path):
                        self._add_if_readable(name.path, owner.name, name.name)

    def reader(self, spec: "ExampleSpec") -> Callable[[str], str | None] | None:
        """Return a `read_file` function for the example's revision, to pass to `load_example`.

        Return None if the repository has no clone. Raise `EditSpecError` if it has one that lacks
        the revision.
        """
        revision = find_revision(self, spec.repository_url, spec.revision)
        return None if revision is None else revision.read_file

    def close(self) -> None:
        """Stop the git processes. Later use starts them again."""
        for clone in self._clones + (list(self._fetcher.clones.values()) if self._fetcher else []):
            clone.close()
        if self._unnamed:
            self._unnamed.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker gets the folders, and starts processes of its own.
        fetch = self._fetcher.folder if self._fetcher else None
        return functools.partial(Clones, fetch=fetch), tuple(self._folders)

    def _add(self, folder: str, *names: str) -> None:
        clone = Clone(folder)
        self._clones.append(clone)
        self._by_folder.setdefault(_key(*names), []).append(clone)
        for urls in clone.remotes.values():
            for remote in filter(None, map(split_repository_url, urls)):
                self._by_remote.setdefault(_key(*remote), []).append(clone)

    def _add_if_readable(self, folder: str, *names: str) -> None:
        """Add a clone. If git refuses it, keep the error for the examples that need it."""
        try:
            self._add(folder, *names)
        except UnreadableCloneError as error:
            self._unreadable[self._clones[-1]] = error

    def _matching(self, owner: str, name: str) -> list[Clone]:
        """Return the clones that may be of this repository, likeliest first."""
        return [
            *self._by_remote.get(_key(owner, name), ()),
            *self._by_folder.get(_key(owner.rpartition("/")[2], name), ()),
            *self._by_folder.get(_key(name), ()),
        ]


class _Unnamed:
    """The clones that a command uses without being told to. They never cause an error.

    git is only started once an example asks for one.
    """

    def __init__(self, folders: list[str]) -> None:
        self._folders = folders
        self._opened: list[Clones] | None = None
        self._current: Clone | None = None

    def matching(self, url: str) -> list[Clone]:
        names, opened = split_repository_url(url), self._open()
        return [
            clone
            for each in (opened if names else ())
            for clone in each._matching(*names or ())
            if clone not in each._unreadable
        ]

    def find(self, url: str, revision: str) -> Revision | None:
        candidates = self.matching(url)
        # Every repository has a `main`, so only a hash shows that the example is from this one.
        if self._current and re.fullmatch(PINNED, revision):
            candidates.append(self._current)
        for clone in candidates:
            with contextlib.suppress(OSError, process.GitError):
                if (found := clone.find(revision)) and clone.has_all_files(found):
                    return found
        return None

    def close(self) -> None:
        for each in self._opened or ():
            each.close()

    def _open(self) -> list[Clones]:
        if self._opened is None:
            self._opened = []
            for folder in self._folders:
                with contextlib.suppress(OSError):
                    self._opened.append(Clones(folder))
            with contextlib.suppress(OSError, process.GitError):
                top = "." if is_clone(".") else process.run(".", "rev-parse", "--show-toplevel")
                self._opened.append(Clones(top.removesuffix("\n")))
                self._current = next(iter(self._opened[-1]._clones), None)
        return self._opened


def with_unnamed(clones: Clones, folders: list[str]) -> Clones:
    """Return clones that also try those in some folders, and then the repository that we are in."""
    extended = object.__new__(Clones)
    vars(extended).update(vars(clones), _unnamed=_Unnamed(folders))
    return extended


def on_shallow_clone(clones: Clones, tell: Callable[[str], object]) -> None:
    """Have `tell` called once for each shallow clone that lacks a revision."""
    clones._on_shallow = functools.cache(tell)


def find_revision(
    clones: Clones, url: str, revision: str, *, required: bool = False, explains: bool = False
) -> Revision | None:
    """Find an example's revision. Return None if there is no clone, unless one is `required`.

    An unnamed clone that lacks the revision counts as none. With `explains`, it raises too.
    """
    names = split_repository_url(url)
    matching = clones._matching(*names) if names else []
    for clone in matching:
        if clone not in clones._unreadable and (found := clone.find(revision)):
            return found
    # A full hash shows that a clone which was named is the one, even if the URL has a typo.
    for clone in clones._clones if re.fullmatch(PINNED, revision) else ():
        if clone.folder in clones._folders and (found := clone.find(revision)):
            return found
    if clones._unnamed and (found := clones._unnamed.find(url, revision)):
        return found
    if names and clones._fetcher:
        return clones._fetcher.find(url, revision)
    for clone in matching:
        if clone in clones._unreadable:
            raise MissingRevisionError(str(clones._unreadable[clone]))
    for clone in matching or (clones._unnamed.matching(url) if clones._unnamed else ()):
        with contextlib.suppress(OSError, process.GitError):
            if clone.find(revision):  # It is partial, and lacks some files.
                continue
            if clone.shallow_remark:
                clones._on_shallow(clone.shallow_remark)
        if matching or required or explains:
            cause = f"the clone {quote(clone.folder)} has no revision {quote(revision)}"
            hint, is_passed_over = clone.fetch_hint(revision), not (matching or required)
            raise MissingRevisionError(cause, hint, clone=clone, is_passed_over=is_passed_over)
    if required:
        name = quote("/".join(names) if names else url)
        cause = f"there is no clone of {name} that has the revision"
        raise MissingRevisionError(cause, "clone it under a --checkout folder, or add --fetch DIR")
    return None


def _key(*names: str) -> tuple[str, ...]:
    return tuple(name.casefold().removesuffix(".git") for name in names)


def _subfolders(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return sorted((entry for entry in entries if entry.is_dir()), key=lambda entry: entry.name)


def unreadable_clones(clones: Clones) -> list[str]:
    """Return git's reason for each clone that it refused to read."""
    return [str(error) for error in clones._unreadable.values()]
