"""One clone's objects, through one long-lived `git cat-file`.

A revision goes to its standard input, never to its arguments. A path does not go to git at all:
trees are walked here, so no path can be an option, revision syntax or a way out of the tree.
"""

import contextlib
import functools
import os
import posixpath
import re
import subprocess

from .._errors import EditSpecError
from .._formats.names import is_unsafe
from .._text.display import quote
from . import process

_REVISION = re.compile(r"\w[\w./+@~^-]{0,255}")
_FOLDER, _LINK = b"40000", b"120000"
_MOST_LINKS = 8
_MOST_CACHED_TREES = 256


class MissingObjectError(EditSpecError):
    """A partial clone has the commit, but not all that is in it."""


def is_clone(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git")) or _is_bare(folder)


def _is_bare(folder: str) -> bool:
    return all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))


class Clone:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        # A bare clone is named outright, since safe.bareRepository can forbid finding one.
        self._options = ["--git-dir=."] if _is_bare(folder) else []
        self._process: subprocess.Popen[bytes] | None = None
        self._entries = functools.lru_cache(_MOST_CACHED_TREES)(self._read_entries)

    @functools.cached_property
    def remotes(self) -> dict[str, str]:
        """Each remote's URL as it is configured."""
        try:
            listing = process.run(self.folder, *self._options, "config", "--local", "--list", "-z")
        except process.GitError as error:
            raise OSError(f"git can't read {self.folder}: {error.message}") from None
        return dict(re.findall(r"(?:^|\0)remote\.([^\n]+)\.url\n([^\0]*)", listing))

    def find_tree(self, revision: str) -> str | None:
        """The id of the revision's root tree, or None if the clone lacks the revision."""
        if _REVISION.fullmatch(revision):
            for name in (revision, f"origin/{revision}"):
                if commit := self._read_object(f"{name}^{{commit}}"):
                    return commit.partition(b"\n")[0].removeprefix(b"tree ").decode()
        return None

    def read_path(self, tree: str, path: str) -> bytes | None:
        """A file's bytes, or None if the tree has no such file."""
        for _ in range(_MOST_LINKS):
            mode, object_id = _FOLDER, tree
            for name in path.encode(errors="backslashreplace").split(b"/"):
                if mode != _FOLDER or name not in self._entries(object_id):
                    return None
                mode, object_id = self._entries(object_id)[name]
            if mode != _LINK:
                return self.read(object_id) if mode.startswith(b"100") else None
            target = self.read(object_id).decode(errors="replace")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
            if is_unsafe(path):
                break
        return None

    def read(self, object_id: str) -> bytes:
        data = self._read_object(object_id)
        if data is None:
            raise MissingObjectError(
                f"the clone {quote(self.folder)} is partial and lacks its files"
            )
        return data

    def close(self) -> None:
        if self._process:
            with contextlib.suppress(BrokenPipeError):
                self._process.communicate()
            self._process = None

    def _read_entries(self, tree: str) -> dict[bytes, tuple[bytes, str]]:
        entry = rb"(?s)([0-7]+) ([^\0]+)\0(.{%d})" % (len(tree) // 2)
        return {name: (mode, raw.hex()) for mode, name, raw in re.findall(entry, self.read(tree))}

    def _read_object(self, name: str) -> bytes | None:
        if self._process is None:
            arguments = (*self._options, "cat-file", "--batch")
            self._process = process.start(self.folder, *arguments, stderr=subprocess.DEVNULL)
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with contextlib.suppress(BrokenPipeError):
            requests.write(name.encode() + b"\n")
            requests.flush()
        reply = replies.readline().split()
        if not reply:
            self.close()  # git exits when a partial clone may not fetch.
        if len(reply) != 3:
            return None
        return replies.read(int(reply[2]) + 1)[:-1]
