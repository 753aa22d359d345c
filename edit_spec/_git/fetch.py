"""Fetch single revisions, shallow, into bare clones of our own."""

import contextlib
import os
import re
from collections.abc import Iterator

from .._formats.names import repo_name
from .._lock import lock
from .._text.display import printable, quote
from . import process
from .clone import REVISION, Clone, MissingRevisionError, Revision, is_clone

_FETCHABLE = r"(?:https://|ssh://(?:\w[\w.-]*@)?|git@)\w"
# An example can't name a local path, but the user's `insteadOf` may lead to one.
_PROTOCOLS = ("https", "ssh", "file")
_ENVIRONMENT = {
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
            raise MissingRevisionError(f"{quote(revision)} is not a revision that can be fetched")
        clone = self._clone(url, revision)
        base = re.split("[~^]", revision)[0]
        steps = revision[len(base) :]
        # A ref of its own keeps the commit from being collected, and finds a branch again.
        ref = f"refs/edit-spec/{_file_name(base)}"
        found = clone.find(ref + steps) or clone.find(revision)
        if not found and (url, revision) not in self._failures:
            counts = re.findall(r"~(\d{0,6})|\^", steps)
            depth = 1 + sum(int(count or 1) for count in counts)
            with _locked(clone.folder):
                clone.close()  # It has read how shallow the clone was, which others may change.
                if not clone.find(ref + steps):
                    self._fetch(clone, url, revision, f"--depth={depth}", f"+{base}:{ref}")
                found = clone.find(ref + steps)
        if not found:
            cause = self._failures.setdefault((url, revision), "it has no such ancestor")
            raise MissingRevisionError(
                f"{quote(revision)} could not be fetched ({cause})",
                "a server gives a commit by its full hash, and git must need no password",
            )
        return found

    def _fetch(self, clone: Clone, url: str, revision: str, depth: str, refspec: str) -> None:
        env = _ENVIRONMENT | {"GIT_ALLOW_PROTOCOL": ":".join(_allowed_protocols(clone))}
        try:
            clone.git("fetch", *_QUIET, depth, "--", url, refspec, env=env)
        except process.GitError as error:
            self._failures[url, revision] = printable(error.message[:300])
        clone.close()

    def _clone(self, url: str, revision: str) -> Clone:
        owner, name = map(_file_name, repo_name(url))
        folder = os.path.join(self.folder, owner, f"{name}.git")
        if folder not in self.clones and not is_clone(folder):
            os.makedirs(folder, exist_ok=True)
            env = {"GIT_DEFAULT_HASH": "sha256" if re.match("[0-9a-f]{64}", revision) else "sha1"}
            with _locked(folder):
                if not is_clone(folder):
                    process.run(folder, "init", "--bare", "--quiet", "--template=", env=env)
        return self.clones.get(folder) or self.clones.setdefault(folder, Clone(folder))


@contextlib.contextmanager
def _locked(folder: str) -> Iterator[None]:
    """Lock a folder, waiting for other threads and processes. git's own locks don't wait."""
    with open(os.path.join(folder, "edit-spec.lock"), "ab") as stream:
        lock(stream)
        yield


def _allowed_protocols(clone: Clone) -> list[str]:
    """Return our protocols, less those that the user forbids.

    As in git, the environment variable overrides the settings.
    """
    if (allowed := os.environ.get("GIT_ALLOW_PROTOCOL")) is not None:
        return [name for name in _PROTOCOLS if name in allowed.split(":")]
    listing = clone.git("config", "--list")
    policies = dict(re.findall(r"(?m)^protocol\.(?:(\w+)\.)?allow=(\w+)$", listing))
    return [name for name in _PROTOCOLS if policies.get(name, policies.get("")) != "never"]


def _file_name(text: str) -> str:
    """Escape a text for use as one component of a path or a ref. No two texts give the same."""
    unsafe = r"[^A-Za-z0-9_.-]|^[.-]|\.(?=\.|$|lock$)"
    return re.sub(unsafe, lambda match: f"+{ord(match[0]):x}+", text)
