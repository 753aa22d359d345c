"""Walk a history, and turn each commit into at most one example."""

import contextlib
import os
from collections.abc import Collection, Iterator, Sequence

import attrs

from .._errors import EditSpecError
from .._formats.names import branch_name, repo_name
from .._git import process
from .._git.changes import read_changes
from .._git.clone import Clone, MissingRevisionError
from .._git.history import Commit, Span, commits
from .._git.remote import public_url
from .._patch.write import lines_with_ends
from .._spec import ExampleSpec
from .._text import align
from .._text.display import quote
from ._edits import CommitEdit, ExampleMaker, Skipped
from ._mix import KINDS, mixed_example
from ._plain import plain_example
from ._sources import is_source_path, is_source_text

_MOST_EDITS = 20
_SHORT_HASH = 7


@attrs.frozen
class Recipe:
    """With no `kinds`, examples are of the plain sort."""

    span: Span
    url: str | None
    kinds: Collection[str]
    seed: int

    @property
    def wants_only_source(self) -> bool:
        return bool(self.kinds) and not self.span.paths


def from_commits(
    clone: str | os.PathLike[str],
    revisions: str = "HEAD",
    *,
    paths: Sequence[str] = (),
    url: str | None = None,
    mix: bool = False,
    kinds: Collection[str] | None = None,
    seed: int = 0,
    since: str | None = None,
    until: str | None = None,
) -> Iterator[ExampleSpec]:
    """Lazily give an example for each commit of git's range `revisions` that can make one.

    `mix` makes a fair benchmark of four kinds of moment, and `kinds` keeps to some of them.
    """
    span = Span(revisions, [paths] if isinstance(paths, str) else paths, since, until)
    recipe = Recipe(span, url, chosen_kinds(mix, kinds), seed)
    return (each for each in walk(clone, recipe) if isinstance(each, ExampleSpec))


def chosen_kinds(mix: bool, kinds: Collection[str] | None) -> Collection[str]:
    if kinds is None:
        return KINDS if mix else ()
    kinds = [kinds] if isinstance(kinds, str) else list(kinds)
    if not kinds or any(kind not in KINDS for kind in kinds):
        raise EditSpecError(f"kinds must be some of {', '.join(KINDS)}, not {kinds!r}")
    return kinds


def walk(folder: str | os.PathLike[str], recipe: Recipe) -> Iterator[ExampleSpec | Skipped]:
    folder = os.path.expanduser(folder)
    with contextlib.closing(Clone(folder)) as clone:
        try:
            clone.git("rev-parse", "--git-dir")
        except process.GitError as error:
            raise EditSpecError(f"{quote(folder)} is not inside a clone: {error.message}") from None
        url = public_url(clone, recipe.url)
        prefix, names = repo_name(url)[1], set()
        for commit in commits(clone, recipe.span):
            try:
                results = list(_results(clone, url, commit, recipe))
            except MissingRevisionError:
                results = [Skipped("commit", "this partial clone lacks one of its files")]
            for result in results:
                if isinstance(result, ExampleSpec):
                    # In a long history, two hashes start alike.
                    shorts = (commit.hash[:size] for size in range(_SHORT_HASH, len(commit.hash)))
                    names.add(short := next(each for each in shorts if each not in names))
                    result.name = branch_name(f"{prefix}-{short}")
                yield result


def _results(
    clone: Clone, url: str, commit: Commit, recipe: Recipe
) -> Iterator[ExampleSpec | Skipped]:
    if len(commit.parents) != 1:
        yield Skipped("commit", "a merge" if commit.parents else "no parent")
        return
    if (parent := clone.find(commit.parents[0])) is None:
        yield Skipped("commit", "the parent is not in this shallow clone")
        return
    edits: list[CommitEdit] = []
    for entry in commit.entries:
        if recipe.wants_only_source and not is_source_path(entry.path):
            continue
        for file in read_changes(clone, [entry]):
            if file.old is None or file.new is None:
                yield Skipped("file", "not UTF-8 text")
                continue
            if recipe.wants_only_source and not is_source_text(file.new):
                yield Skipped("file", "generated or minified")
                continue
            old, new = lines_with_ends(file.old), lines_with_ends(file.new)
            for run in align.changes(old, new)[: _MOST_EDITS + 1]:
                edits.append(CommitEdit(file, old, new, run))
                file = file._replace(old_path=file.new_path)  # The first edit renames it.
        if len(edits) > _MOST_EDITS:
            yield Skipped("commit", f"more than {_MOST_EDITS} edits")
            return
    maker = ExampleMaker(commit, parent, url)
    if recipe.kinds:
        yield mixed_example(edits, maker, kinds=recipe.kinds, seed=f"{recipe.seed} {commit.hash}")
    else:
        yield plain_example(edits, maker)
