"""Replay an example against a clone: the rules of `check --checkout`."""

import os
import shlex
import tempfile
from collections.abc import Callable

from .._formats.names import is_unsafe
from .._git import process
from .._git.clone import Clone, MissingObjectError
from .._patch.headers import git_line_paths, without_prefix
from .._text.display import printable, quote
from .model import Example, Fault, Field
from .registry import ERROR, RULES
from .rules.checkout import Replay
from .run import Verdict

# With any of these, `git apply` would only say the same again.
_KNOWN_TO_FAIL = ("hunk-counts", "git-refuses-diff")


def replay(verdict: Verdict, example: Example, revision: Field, clones: list[Clone]) -> list[Fault]:
    for clone in clones:
        if tree := clone.find_tree(revision.text):
            try:
                return _replay_tree(verdict, example, clone, tree)
            except MissingObjectError as error:
                hint = _fetch_hint(clone, revision, "--refetch", "--no-filter")
                return [Fault("revision-not-found", revision.start(), error.message, hint)]
    message = f"the clone {quote(clones[0].folder)} has no revision {quote(revision.text)}"
    return [
        Fault("revision-not-found", revision.start(), message, _fetch_hint(clones[0], revision))
    ]


def _fetch_hint(clone: Clone, revision: Field, *options: str) -> str:
    remote = "origin" if "origin" in clone.remotes else next(iter(clone.remotes), "URL")
    # People paste this, so the revision must stay one argument that is no option or refspec.
    text = revision.text
    wanted = [] if text.startswith(("-", "+")) or ":" in text or len(text) > 255 else [text]
    command = shlex.join(["git", "-C", clone.folder, "fetch", *options, remote, *wanted])
    return f"run `{printable(command)}`"


def _replay_tree(verdict: Verdict, example: Example, clone: Clone, tree: str) -> list[Fault]:
    def read_file(path: str) -> str | None:
        data = clone.read_path(tree, path)
        # Bytes that are not UTF-8 match no example's text, and the mismatch then shows them.
        return None if data is None else data.decode(errors="surrogateescape")

    run = Replay(example, read_file)
    faults = run.uncommitted_faults()
    field = example.uncommitted
    if (
        field
        and field.diff.has_header
        and not run.unknown
        and not any(fault.rule in _KNOWN_TO_FAIL for fault in verdict.faults)
    ):
        faults += _git_apply(field, lambda path: clone.read_path(tree, path))
    faults += run.later_faults()
    if not faults and all(RULES[fault.rule].severity != ERROR for fault in verdict.faults):
        # That rule guesses without the file. With it, the hunk proved to be for similar code.
        verdict.ignored.add("excerpt-mismatch")
    return faults


def _git_apply(field: Field, read: Callable[[str], bytes | None]) -> list[Fault]:
    paths = {section.old_path for section in field.diff.sections}
    for row in field.diff.rows:
        if row.startswith("diff --git "):  # A change of mode or of a binary file has no section.
            paths.add(without_prefix(git_line_paths(row)[0], mnemonic=False))
    with tempfile.TemporaryDirectory() as temporary:
        folder = os.path.join(os.path.realpath(temporary), "files")
        os.mkdir(folder)
        for path in paths:
            # Nothing that git could take for a repository or its settings is laid down.
            is_plain = path and not is_unsafe(path) and ".git" not in path.lower().split("/")
            if path and is_plain and (data := read(path)) is not None:
                os.makedirs(os.path.dirname(os.path.join(folder, path)), exist_ok=True)
                with open(os.path.join(folder, path), "wb") as stream:
                    stream.write(data)
        env = {
            "GIT_DIR": os.path.join(temporary, "none"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        try:
            patch = field.text.encode(errors="surrogatepass")
            process.run(folder, "apply", "--check", "--whitespace=nowarn", "-", data=patch, env=env)
        except process.GitError as error:
            message = f"`git apply` refuses this diff: {printable(error.message[:200])}"
            hint = "git wants exact line ends and context on both sides; paste it from `git diff`"
            return [Fault("hunk-does-not-apply", field.start(), message, hint)]
    return []
