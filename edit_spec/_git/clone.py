"""Read a clone's objects through one long-lived `git cat-file`.

A revision goes to git's standard input, and never into its arguments. No path goes to it
either, because trees are walked here. So no path can be taken for an option or a revision.
"""

import contextlib
import functools
import os
import posixpath
import re
import shlex
import stat
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from .._errors import EditSpecError
from .._formats.names import is_unsafe
from .._text.display import printable, quote
from .._text.fuzzy import typos
from . import process

if TYPE_CHECKING:
    from subprocess import Popen

REVISION = re.compile(r"\w[\w./+@~^-]{0,255}")
PINNED = r"(?i)(?:[0-9a-f]{40}|[0-9a-f]{64})(?:[~^][0-9]*)*"  # A revision that can't move.
_MOST_LINKS = 8
_MOST_CACHED_TREES = 256
# A file before one commit is the file after an earlier one, so a walk reads most files twice.
_MOST_CACHED_BYTES = 16 * 2**20


class MissingRevisionError(EditSpecError):
    """There is no clone, or it lacks the commit or some of what is in it."""

    def __init__(
        self,
        cause: str,
        hint: str | None = None,
        *,
        clone: "Clone | None" = None,
        is_passed_over: bool = False,
    ) -> None:
        super().__init__(f"{cause}: {hint}" if hint else cause)
        self.cause = cause
        self.hint = hint
        self.clone = clone  # The one that should have had it.
        self.is_passed_over = is_passed_over  # Nobody named that clone, so it isn't required.


class UnreadableCloneError(OSError):
    """git can't read a clone, which is damaged or belongs to another user."""


def is_clone(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git")) or _is_bare(folder)


def _is_bare(folder: str) -> bool:
    return all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))


class Clone:
    """A local git repository that we only read. Threads may share one."""

    def __init__(self, folder: str, env: dict[str, str] | None = None) -> None:
        self.folder = folder
        # A bare clone is named outright, since safe.bareRepository can forbid finding one.
        self.options = ["--git-dir=."] if _is_bare(folder) else []
        self.entries = functools.lru_cache(_MOST_CACHED_TREES)(self._read_entries)
        self._recent: dict[str, bytes] = {}  # Objects by their ids, least recently read first.
        self._recent_size = 0
        self._env = env
        self._process: Popen[bytes] | None = None
        self._owner = os.getpid()
        self._turn = threading.RLock()  # A request and its reply must not be parted.

    def git(self, *args: str, env: dict[str, str] | None = None) -> str:
        return process.run(self.folder, *self.options, *args, env=env)

    @functools.cached_property
    def remotes(self) -> dict[str, list[str]]:
        """Each remote's URLs as they are configured. git fetches from the first."""
        try:
            listing = self.git("config", "--local", "--includes", "--list", "-z")
        except process.GitError as error:
            cause = self._why_unreadable() or error.message
            raise UnreadableCloneError(f"git can't read {self.folder}: {cause}") from None
        remotes: dict[str, list[str]] = {}
        for name, url in re.findall(r"(?:^|\0)remote\.([^\n]+)\.url\n([^\0]*)", listing):
            remotes.setdefault(name, []).append(url)
        return remotes

    @functools.cached_property
    def is_partial(self) -> bool:
        """Whether the clone may lack some files of the commits that it has."""
        return bool(re.search(r"\.(?:promisor|partialclone)=", self.git("config", "--list")))

    @functools.cached_property
    def shallow_remark(self) -> str | None:
        """Advice on getting the history, if the clone is shallow."""
        if self.git("rev-parse", "--is-shallow-repository").strip() != "true":
            return None
        command = printable(shlex.join(["git", "-C", self.folder, "fetch", "--unshallow"]))
        return f"the clone {quote(self.folder)} is shallow: `{command}` gets its history"

    @functools.cached_property
    def _commits(self) -> list[str]:
        return self.git("rev-list", "--all", "--reflog").split()

    def commit_nearly(self, typed: str) -> str | None:
        """Return the commit whose full hash differs from `typed` in one or two characters."""
        # Two slips leave one of three parts intact.
        size = len(typed) // 3
        first, second, third = typed[:size], typed[size:-size], typed[-size:]
        alike = (each for each in self._commits if first in each or second in each or third in each)
        return next((each for each in alike if typos(typed, each, 2)), None)

    def has_all_files(self, revision: "Revision") -> bool:
        listing = ("rev-list", "--objects", "--missing=print", revision.tree)
        return not (self.is_partial and re.search(r"(?m)^\?", self.git(*listing)))

    def _why_unreadable(self) -> str | None:
        """Ask git why it can't read the clone. `git config` only says that there is none."""
        try:
            self.git("rev-parse", "--git-dir")
        except process.GitError as error:
            return error.message
        return None

    def find(self, revision: str) -> "Revision | None":
        if REVISION.fullmatch(revision):
            is_hash = re.fullmatch(PINNED, revision)
            for name in [revision] if is_hash else [revision, f"origin/{revision}"]:
                with self._turn:
                    found = self._request(f"{name}^{{commit}}")
                if found:
                    tree = found[1].partition(b"\n")[0].removeprefix(b"tree ").decode()
                    return Revision(self, revision, tree, found[0])
        return None

    def commit_hash(self, revision: str) -> str | None:
        """Return the full hash of the commit that a revision names, or None if there is none."""
        with self._turn:
            found = REVISION.fullmatch(revision) and self._request(f"{revision}^{{commit}}")
        return found[0] if found else None

    def fetch_hint(self, revision: str, *options: str) -> str:
        remote = "origin" if "origin" in self.remotes else next(iter(self.remotes), "URL")
        # People paste this, so the revision must stay one argument that is no option or refspec.
        base = re.split("[~^]", revision)[0]
        is_plain = base and not base.startswith(("-", "+")) and ":" not in base and len(base) < 256
        command = ["git", "-C", self.folder, "fetch", *options, remote]
        if is_plain:
            command.append(base)
        return f"run `{printable(shlex.join(command))}`"

    def read(self, object_id: str, revision: str = "") -> bytes:
        """Return an object's content. `revision` is only for the hint if the object is missing."""
        with self._turn:
            if (data := self._recent.pop(object_id, None)) is None:
                data = self._read_object(object_id)
                self._recent_size += len(data or b"")
            if data is not None:
                self._recent[object_id] = data
            while self._recent_size > _MOST_CACHED_BYTES:
                self._recent_size -= len(self._recent.pop(next(iter(self._recent))))
        if data is None:
            cause = f"the clone {quote(self.folder)} is partial and lacks its files"
            raise MissingRevisionError(cause, self.fetch_hint(revision, "--refetch", "--no-filter"))
        return data

    def close(self) -> None:
        with self._turn:
            if self._process and self._owner == os.getpid():
                self._process.terminate()  # A forked child may hold its input open.
                with contextlib.suppress(OSError):
                    self._process.communicate()
            self._process = None

    def _read_entries(self, tree: str, revision: str) -> dict[bytes, tuple[bytes, bytes]]:
        entry = rb"(?s)([0-7]+) ([^\0]+)\0(.{%d})" % (len(tree) // 2)
        return {
            name: (mode, raw) for mode, name, raw in re.findall(entry, self.read(tree, revision))
        }

    def _read_object(self, name: str) -> bytes | None:
        with self._turn:
            found = self._request(name)
        return found[1] if found else None

    def _request(self, name: str) -> tuple[str, bytes] | None:
        """Return an object's id and its content."""
        if self._process is None or self._owner != os.getpid():  # A fork needs its own.
            self._owner = os.getpid()
            arguments = (*self.options, "cat-file", "--batch")
            self._process = process.start(self.folder, *arguments, env=self._env)
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with contextlib.suppress(OSError):
            requests.write(name.encode() + b"\n")
            requests.flush()
        reply = replies.readline().split()
        if not reply:
            self.close()  # git exits when a partial clone may not fetch.
        if len(reply) != 3:
            return None
        return reply[0].decode(), replies.read(int(reply[2]) + 1)[:-1]


class Revision(NamedTuple):
    """The files of one commit."""

    clone: Clone
    name: str
    tree: str
    commit: str  # Its full hash.

    def entry(self, path: str) -> tuple[int, bytes] | None:
        """Return a path's mode, and its content if it is a file or a link."""
        if (found := self._look_up(path)) is None:
            return None
        mode, object_id = found
        has_content = stat.S_ISREG(mode) or stat.S_ISLNK(mode)
        return mode, self.clone.read(object_id, self.name) if has_content else b""

    def files_in(self, folder: str) -> list[str]:
        """Return the paths of the regular files directly in a folder."""
        found = self._look_up(folder) if folder else (stat.S_IFDIR, self.tree)
        if found is None or not stat.S_ISDIR(found[0]):
            return []
        return [
            posixpath.join(folder, name.decode(errors="surrogateescape"))
            for name, (digits, _) in self.clone.entries(found[1], self.name).items()
            if stat.S_ISREG(int(digits, 8))
        ]

    def _look_up(self, path: str) -> tuple[int, str] | None:
        mode, object_id = stat.S_IFDIR, self.tree
        for name in path.encode(errors="backslashreplace").split(b"/"):
            found = (
                self.clone.entries(object_id, self.name).get(name) if stat.S_ISDIR(mode) else None
            )
            if found is None:
                return None
            mode, object_id = int(found[0], 8), found[1].hex()
        return mode, object_id

    def files(self) -> Iterator[tuple[str, tuple[int, str]]]:
        """Yield the path, mode and object id of each file and link."""
        folders = [("", self.tree)]
        while folders:
            folder, tree = folders.pop()
            for name, (digits, raw) in self.clone.entries(tree, self.name).items():
                path, mode = folder + os.fsdecode(name), int(digits, 8)
                if stat.S_ISDIR(mode):
                    folders.append((path + "/", raw.hex()))
                elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
                    yield path, (mode, raw.hex())

    def read_file(self, path: str) -> str | None:
        """Return a file's text, or None if there is no such file.

        Links within the tree are followed.
        """
        for _ in range(_MOST_LINKS):
            mode, data = self.entry(path) or (0, b"")
            # Bytes that are not UTF-8 match no example's text, and the mismatch then shows them.
            text = data.decode(errors="surrogateescape")
            if not stat.S_ISLNK(mode):
                return text if stat.S_ISREG(mode) else None
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), text))
            if is_unsafe(path):
                break
        return None
