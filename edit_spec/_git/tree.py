"""Write files of a repository into a temporary folder, for another program to read."""

import contextlib
import os
import stat
from collections.abc import Iterable

from .._formats.names import is_unsafe


def may_write(path: str) -> bool:
    """Return whether a path stays inside the folder, and can't pass for git's own settings."""
    return not is_unsafe(path) and ".git" not in path.lower().split("/")


def write_tree(root: str, entries: Iterable[tuple[str, int, bytes]]) -> list[str]:
    """Write each path with its git mode and content. Return the regular files that were written.

    Nothing is replaced, so where two names differ only in case the first may be the only one.
    `root` must not contain a link. Ours are made last, so nothing is ever written through one.
    """
    written, links = [], {}
    for path, mode, data in entries:
        full = os.path.join(root, path)
        with contextlib.suppress(FileExistsError, NotADirectoryError):
            os.makedirs(os.path.dirname(full), exist_ok=True)
            if stat.S_ISLNK(mode):
                links[full] = data
            elif not stat.S_ISREG(mode):
                os.mkdir(full)
            elif _create(full, data):
                written.append(path)
    for full, target in links.items():
        try:
            os.symlink(target, os.fsencode(full))
        except (OSError, ValueError):  # On Windows a link needs a privilege. git does this too.
            _create(full, target)
    return written


def _create(path: str, data: bytes) -> bool:
    """Write a new file. Return False if the name is taken."""
    if os.path.lexists(path):
        return False
    with open(path, "xb") as stream:
        stream.write(data)
    return True
