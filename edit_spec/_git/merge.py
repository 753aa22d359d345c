"""Ask git how to carry changes from one revision to another. No clone is written to."""

import functools
import pathlib
import tempfile

from . import process
from .changes import RAW, parse_raw
from .clone import Revision

_MOST_CONFLICTS = 127  # The exit status counts them up to here, and a higher one is an error.


def merge_texts(base: str, ours: str, theirs: str) -> str | None:
    """Return the three-way merge of a file's texts, or None if they conflict."""
    if base in (ours, theirs):
        return theirs if base == ours else ours
    with tempfile.TemporaryDirectory() as folder:
        texts = {"ours": ours, "base": base, "theirs": theirs}
        for name, text in texts.items():
            pathlib.Path(folder, name).write_bytes(text.encode(errors="surrogateescape"))
        try:
            return process.run(folder, "merge-file", "--stdout", *texts)
        except process.GitError as error:
            if 0 < error.status <= _MOST_CONFLICTS:
                return None
            raise


@functools.lru_cache(maxsize=8)
def renames(old: Revision, new: Revision) -> dict[str, str]:
    """Map the old path of each renamed file to its new one."""
    env = {}
    if old.clone is not new.clone:  # As when the old revision had to be fetched.
        objects = old.clone.git("rev-parse", "--path-format=absolute", "--git-path", "objects")
        env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = objects.removesuffix("\n")
    options = ("-r", "-M", "-l0", "--diff-filter=R", *RAW)
    listing = new.clone.git("diff-tree", *options, old.tree, new.tree, env=env)
    return {entry.renamed_from: entry.path for entry in parse_raw(listing)}


def commits_between(old: Revision, new: Revision, *paths: str) -> list[str]:
    """Return the commits of the new revision's main line that change some files, oldest first."""
    options = ("--first-parent", "--reverse", "--ignore-missing", new.commit, f"^{old.commit}")
    return new.clone.git("--literal-pathspecs", "rev-list", *options, "--", *paths).split()
