"""Ask the real `git apply` about a diff, in a temporary folder."""

import contextlib
import os
import re
import stat
import sys

from .._formats.names import is_unsafe
from .._patch.diff import Diff
from .._patch.headers import git_line_paths, without_prefix
from .._replay.paths import Paths
from . import process
from .clone import Revision


def git_apply_refusal(revision: Revision, paths: Paths, diff: str) -> str | None:
    """Why git would not apply the diff to the revision, if it would not."""
    import tempfile  # See docs/performance.md on start-up.

    named = {file.old_path for file in Diff(diff).files}
    # A change of mode or of a binary file has only this line.
    for line in re.findall(r"(?m)^diff --git [^\r\n]*", diff):
        named.add(without_prefix(git_line_paths(line)[0], mnemonic=False))
    entries = {
        path: entry
        for path in filter(None, named)
        # Nothing that git could take for a repository or its settings is laid down.
        if not is_unsafe(path) and ".git" not in path.lower().split("/")
        if (entry := next(filter(None, map(revision.entry, paths.spellings(path))), None))
    }
    with tempfile.TemporaryDirectory() as temporary:
        folder = os.path.join(os.path.realpath(temporary), "files")
        os.mkdir(folder)
        _lay_down({os.path.join(folder, path): entry for path, entry in entries.items()})
        env = {
            "GIT_DIR": os.path.join(temporary, "none"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        try:
            patch = diff.encode(errors="surrogatepass")
            process.run(folder, "apply", "--check", "--whitespace=nowarn", "-", data=patch, env=env)
        except process.GitError as error:
            return error.message
    return None


def _lay_down(entries: dict[str, tuple[int, bytes]]) -> None:
    # Folders come first and nothing is replaced, so nothing is ever written through a link.
    for path in entries:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    for path, (mode, data) in entries.items():
        with contextlib.suppress(FileExistsError, IsADirectoryError, ValueError):
            if stat.S_ISLNK(mode) and sys.platform != "win32":
                os.symlink(data, os.fsencode(path))
            elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):  # As git for Windows writes a link.
                with open(path, "xb") as stream:
                    stream.write(data)
            else:
                os.mkdir(path)
