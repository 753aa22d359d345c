"""Fetch single revisions, shallow, into bare clones of our own."""

import os
import re

from .._formats.names import repo_name
from .._text.display import printable, quote
from . import process
from .clone import REVISION, Clone, MissingRevisionError, Revision, is_clone

_FETCHABLE = r"(?:https://|ssh://(?:\w[\w.-]*@)?|git@)\w"
_ENVIRONMENT = {
    # An example can't name a local path, but the user's `insteadOf` may lead to one.
    "GIT_ALLOW_PROTOCOL": "https:ssh:file",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}
_QUIET = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")


class Fetcher:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.clones: dict[str, Clone] = {}
        self._failures: dict[tuple[str, str], str] = {}

    def find(self, url: str, revision: str) -> Revision:
        if not re.match(_FETCHABLE, url) or not url.isprintable():
            raise MissingRevisionError(
                f"{quote(url)} is not fetched", "only https, ssh and git@host: URLs are"
            )
        if not REVISION.fullmatch(revision):
            raise MissingRevisionError(f"{quote(revision)} is no revision that can be fetched")
        clone = self._clone(url)
        base = re.split("[~^]", revision)[0]
        steps = revision[len(base) :]
        # A ref of its own keeps the commit from being collected, and finds a branch again.
        ref = f"refs/edit-spec/{_file_name(base)}"
        found = clone.find(ref + steps) or clone.find(revision)
        if not found and (url, revision) not in self._failures:
            counts = re.findall(r"~(\d{0,6})|\^", steps)
            depth = 1 + sum(int(count or 1) for count in counts)
            try:
                arguments = (*_QUIET, f"--depth={depth}", "--", url, f"+{base}:{ref}")
                clone.git("fetch", *arguments, env=_ENVIRONMENT)
            except process.GitError as error:
                self._failures[url, revision] = printable(error.message[:300])
            clone.close()  # It has read how shallow the clone was.
            found = clone.find(ref + steps)
        if not found:
            cause = self._failures.setdefault((url, revision), "it has no such ancestor")
            raise MissingRevisionError(
                f"{quote(revision)} could not be fetched ({cause})",
                "a server gives a commit by its full hash, and git must need no password",
            )
        return found

    def _clone(self, url: str) -> Clone:
        owner, name = map(_file_name, repo_name(url))
        folder = os.path.join(self.folder, owner, f"{name}.git")
        if folder not in self.clones:
            if not is_clone(folder):
                os.makedirs(folder, exist_ok=True)
                process.run(folder, "init", "--bare", "--quiet", "--template=")
            self.clones[folder] = Clone(folder)
        return self.clones[folder]


def _file_name(text: str) -> str:
    """One component of a path or a ref, and another for each text."""
    unsafe = r"[^A-Za-z0-9_.-]|^[.-]|\.(?=\.|$|lock$)"
    return re.sub(unsafe, lambda match: f"+{ord(match[0]):x}+", text)
