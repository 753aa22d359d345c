"""Read what is staged and unstaged in a clone.

git only says which files changed. We compare their texts ourselves, so that the user's diff
settings, drivers and attributes can't change the result.
"""

import contextlib
import re
import tempfile
from collections.abc import Sequence

from .._errors import EditSpecError
from .._patch.headers import spell
from .._text.display import quote
from . import process
from .changes import RAW, FileChange, parse_raw, read_changes
from .clone import Clone

_OPTIONS = (*RAW, "--ita-invisible-in-index")


class WorkTree:
    def __init__(self, folder: str) -> None:
        try:
            self.root = process.run(folder, "rev-parse", "--show-toplevel").removesuffix("\n")
        except process.GitError as error:
            raise EditSpecError(f"this must run inside a clone: {error.message}") from None
        try:
            self.head = self._git("rev-parse", "--verify", "HEAD^{commit}").strip()
        except process.GitError:
            raise EditSpecError("the clone has no commit yet") from None
        self.clone = Clone(self.root)
        self.index: dict[str, str] = {}
        listing = self._git("ls-files", "--stage", "-z")
        for mode, object_id, stage, path in re.findall(r"(\d+) (\w+) (\d)\t([^\0]+)\0", listing):
            if stage != "0":
                raise EditSpecError(f"{quote(path)} has a merge conflict: resolve it first")
            if mode.startswith("100"):
                self.index[path] = object_id

    def is_published(self) -> bool:
        """Return whether HEAD is on a remote's branch, as far as the clone knows."""
        return bool(self._git("for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes"))

    def matching(self, pathspec: Sequence[str]) -> set[str]:
        """Return the tracked files that some paths match, seen from the current folder."""
        command = "ls-files", "-z", "--full-name", "--error-unmatch", "--with-tree=HEAD", "--"
        return set(process.run(".", *command, *pathspec).split("\0"))

    def staged(self) -> list[FileChange]:
        listing = self._git("diff-index", "--cached", "-M", "-l0", *_OPTIONS, self.head, "--")
        return read_changes(self.clone, parse_raw(listing))

    def unstaged(self) -> list[FileChange]:
        entries = parse_raw(self._git("diff-files", "--no-renames", *_OPTIONS))
        on_disk = [entry.path for entry in entries if entry.new_mode.startswith("100")]
        # The files as `git add` would store them, through any clean filter, but stored aside.
        with tempfile.TemporaryDirectory() as objects:
            env = {"GIT_OBJECT_DIRECTORY": objects}
            paths = "".join(f"{spell(path)}\n" for path in on_disk).encode(errors="surrogateescape")
            command = ("-c", "core.safecrlf=false", "hash-object", "-w", "--stdin-paths")
            stored = process.run(self.root, *command, data=paths, env=env).split()
            ids = dict(zip(on_disk, stored, strict=True))
            entries = [entry._replace(new_id=ids.get(entry.path, "")) for entry in entries]
            with contextlib.closing(Clone(self.root, env)) as aside:
                return read_changes(self.clone, entries, aside)

    def _git(self, *args: str) -> str:
        return process.run(self.root, *args)
