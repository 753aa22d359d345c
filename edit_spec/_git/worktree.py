"""What is staged and unstaged in a clone.

git only says which files changed. Their texts are compared elsewhere, so that none of the user's
diff settings, drivers or attributes can change the result.
"""

import os
import re
from typing import NamedTuple

from .._errors import EditSpecError
from .._formats.names import split_repository_url
from .._text.display import quote
from . import process
from .clone import Clone

_RAW = ("--raw", "-z", "--no-abbrev", "--ignore-submodules", "--ita-invisible-in-index")
_RAW_ENTRY = r":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|([A-Z]))\0([^\0]+)\0"
_ABSENT = "000000"


class Change(NamedTuple):
    """A path is None where the file does not exist, and a content where it is a link."""

    old_path: str | None
    new_path: str | None
    old: bytes | None
    new: bytes | None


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

    def _git(self, *args: str) -> str:
        return process.run(self.root, *args)

    def remote_url(self) -> str:
        remotes = self.clone.remotes
        for name in sorted(remotes, key=lambda name: name != "origin"):
            url = without_credentials(remotes[name])
            if not split_repository_url(url):  # Perhaps an `insteadOf` shorthand.
                url = without_credentials(self._git("remote", "get-url", "--", name).strip())
            if split_repository_url(url):
                return url
        raise EditSpecError(
            "the clone has no remote with an owner and a name in its URL: "
            "add one with `git remote add origin https://HOST/OWNER/NAME`"
        )

    def staged(self) -> list[Change]:
        listing = self._git("diff-index", "--cached", "-M", "-l0", *_RAW, self.head, "--")
        return self._changes(listing, on_disk=False)

    def unstaged(self) -> list[Change]:
        return self._changes(self._git("diff-files", "--no-renames", *_RAW), on_disk=True)

    def _changes(self, listing: str, *, on_disk: bool) -> list[Change]:
        changes = []
        for old_mode, new_mode, old_id, new_id, source, _, path in re.findall(_RAW_ENTRY, listing):
            old = self._content(old_mode, old_id, None)
            new = self._content(new_mode, new_id, path if on_disk else None)
            old_path = None if old_mode == _ABSENT else source or path
            new_path = None if new_mode == _ABSENT else path
            if old_path != new_path or old != new or old is None:
                changes.append(Change(old_path, new_path, old, new))
        return changes

    def _content(self, mode: str, object_id: str, disk_path: str | None) -> bytes | None:
        if not mode.startswith("100"):
            return b"" if mode == _ABSENT else None
        if disk_path is None:
            return self.clone.read(object_id)
        with open(os.path.join(self.root, disk_path), "rb") as stream:
            return stream.read()


def without_credentials(url: str) -> str:
    match = re.fullmatch(r"(?s)([A-Za-z][A-Za-z0-9+.-]*://)(?:(.*)@)?([^?#]*).*", url)
    if not match:
        return re.sub(r"^([^/@:]+):[^/@]*@", r"\1@", url)
    scheme, user, rest = match.groups()
    # Over SSH the user is part of the address, and over HTTP it is often a token.
    return f"{scheme}{user.partition(':')[0]}@{rest}" if user and "ssh" in scheme else scheme + rest
