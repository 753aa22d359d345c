"""Ask the real `git apply` about a diff, in a temporary folder."""

import os
import re

from .._formats.paths import Paths
from .._patch.diff import Diff
from .._patch.headers import git_line_paths, without_prefix
from . import process
from .clone import Revision
from .tree import may_write, write_tree


def git_apply_refusal(revision: Revision, paths: Paths, diff: str) -> str | None:
    """Return git's reason for not applying the diff to the revision, or None if it applies."""
    import tempfile  # See docs/performance.md on start-up.

    named = {file.old_path for file in Diff(diff).files}
    # A change of mode or of a binary file has only this line.
    for line in re.findall(r"(?m)^diff --git [^\r\n]*", diff):
        named.add(without_prefix(git_line_paths(line)[0], mnemonic=False))
    entries = {
        path: entry
        for path in filter(None, named)
        if may_write(path)
        if (entry := next(filter(None, map(revision.entry, paths.spellings(path))), None))
    }
    with tempfile.TemporaryDirectory() as temporary:
        folder = os.path.join(os.path.realpath(temporary), "files")
        os.mkdir(folder)
        write_tree(folder, ((path, *entry) for path, entry in entries.items()))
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
