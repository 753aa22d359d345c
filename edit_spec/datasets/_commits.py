"""Walk the history of one or more clones, and turn their commits into examples."""

import collections
import contextlib
import hashlib
import os
from collections.abc import Collection, Generator, Iterator, Sequence

import attrs

from .._errors import EditSpecError
from .._files.find import StrPath
from .._formats.names import branch_name, repo_name
from .._git import process
from .._git.changes import read_changes
from .._git.clone import Clone, MissingRevisionError
from .._git.dates import timestamp
from .._git.history import Commit, Span, commits
from .._git.remote import public_url
from .._spec import ExampleSpec
from .._text.display import quote
from .._text.private import Allowance, is_withheld
from .._text.spans import exact_spans, quick_spans
from ._chance import Chance
from ._edits import HAS_KEY, PRIVATE_FILE, CommitEdit, ExampleMaker, Skipped
from ._mix import KINDS, Mixer
from ._plain import plain_example
from ._sources import is_source_path, is_source_text

_MOST_EDITS = 20
_SHORT_HASH = 7


@attrs.frozen
class Recipe:
    """Which examples to make. With no `kinds`, they are the plain ones."""

    span: Span
    url: str | None
    kinds: Collection[str]
    seed: int
    takes_all: bool
    allow_secrets: Allowance

    @property
    def wants_only_source(self) -> bool:
        return bool(self.kinds) and not self.span.paths


def from_commits(
    clone: StrPath | Sequence[StrPath],
    revisions: str = "HEAD",
    *,
    paths: Sequence[str] = (),
    url: str | None = None,
    mix: bool = True,
    kinds: Collection[str] | None = None,
    seed: int = 0,
    since: str | None = None,
    until: str | None = None,
    all: bool = False,
    allow_secrets: Allowance = False,
) -> Iterator[ExampleSpec]:
    """Make examples from a git history, one at a time and newest first.

    Args:
        clone: A clone's folder, or a list of folders that take turns.
        revisions: A range of commits, as git takes it.
        paths: Use only the changes to these paths.
        url: The repository's URL, in place of the remote's.
        mix: Make a fair benchmark, with at most one example for each commit. Without it, the
            cursor gives each edit away and no example expects silence.
        kinds: Make only some kinds of example, such as "typing". It implies `mix`.
        seed: Chooses among the examples that a commit could give.
        since, until: ISO dates, or relative ones such as "2 weeks ago".
        all: Make every example that each commit can give, for training. It implies `mix`.
        allow_secrets: Also use private files, and make the examples that have a key. A list of
            patterns, such as `["tests/*"]`, allows only the files that they match.

    Raises:
        EditSpecError: A folder is not a clone, or a range, kind or date is bad.
    """
    folders = [clone] if isinstance(clone, str | os.PathLike) else list(clone)
    wanted = chosen_kinds(mix or all, kinds)

    def examples() -> Iterator[ExampleSpec]:
        span = span_of(
            folders, revisions, [paths] if isinstance(paths, str) else paths, since, until
        )
        for result in walk(folders, Recipe(span, url, wanted, seed, all, allow_secrets)):
            if isinstance(result, ExampleSpec):
                yield result

    return examples()


def chosen_kinds(mix: bool, kinds: Collection[str] | None) -> Collection[str]:
    if kinds is None:
        return KINDS if mix else ()
    kinds = [kinds] if isinstance(kinds, str) else list(kinds)
    if not kinds or any(kind not in KINDS for kind in kinds):
        raise EditSpecError(f"kinds must be some of {', '.join(KINDS)}, not {kinds!r}")
    return kinds


def span_of(
    folders: Sequence[StrPath],
    revisions: str,
    paths: Sequence[str],
    since: str | None,
    until: str | None,
) -> Span:
    """Read the dates once, so that a relative one means the same in every clone."""
    if not folders:
        raise EditSpecError("give at least one clone")
    clone = _open(folders[0])
    first = None if since is None else timestamp(clone, since, is_end=False)
    last = None if until is None else timestamp(clone, until, is_end=True)
    return Span(revisions, paths, first, last)


def _open(folder: StrPath) -> Clone:
    clone = Clone(os.path.expanduser(folder))
    try:
        clone.git("rev-parse", "--git-dir")
    except process.GitError as error:
        message = f"{quote(clone.folder)} is not inside a clone: {error.message}"
        raise EditSpecError(message) from None
    return clone


def distinct_clones(folders: Sequence[StrPath]) -> list[str]:
    """Return the folders, less each that is an earlier one's clone by another path."""
    found: dict[str, str] = {}
    for clone in map(_open, folders):
        git_folder = clone.git("rev-parse", "--absolute-git-dir").removesuffix("\n")
        found.setdefault(os.path.realpath(git_folder), clone.folder)
    return list(found.values())


def walk(folders: Sequence[StrPath], recipe: Recipe) -> Iterator[ExampleSpec | Skipped]:
    """Yield the examples, one from each clone in turn, and whatever is skipped on the way."""
    folders = distinct_clones(folders)
    if recipe.url is not None and len(folders) > 1:
        raise EditSpecError("one URL can't serve several clones: give each clone a remote")
    miner = _Miner(recipe)
    with contextlib.ExitStack() as stack:
        turns: collections.deque[Iterator[ExampleSpec | Skipped]] = collections.deque()
        for folder in folders:
            clone = stack.enter_context(contextlib.closing(_open(folder)))
            with _naming(clone):
                results = miner.results(clone, public_url(clone, recipe.url))
            turns.append(stack.enter_context(contextlib.closing(results)))
        while turns:
            if (result := next(turns[0], None)) is None:
                turns.popleft()
                continue
            yield result
            if isinstance(result, ExampleSpec):
                turns.rotate(-1)


@contextlib.contextmanager
def _naming(clone: Clone) -> Iterator[None]:
    """Have an error say which clone it is about."""
    try:
        yield
    except EditSpecError as error:
        raise EditSpecError(error.message, path=os.path.abspath(clone.folder)) from None


class _Miner:
    """Remembers the commits, the names and the changes that are used, across all the clones."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._names: set[str] = set()
        self._changes: set[bytes] = set()
        self._commits: set[str] = set()

    def results(self, clone: Clone, url: str) -> Generator[ExampleSpec | Skipped, None, None]:
        with _naming(clone):
            for commit in commits(clone, self._recipe.span):
                if commit.hash in self._commits:
                    yield Skipped("commit", "another clone has it too")
                    continue
                try:
                    results = list(self._results_of(clone, url, commit))
                except MissingRevisionError:
                    results = [Skipped("commit", "this partial clone lacks one of its files")]
                if examples := [each for each in results if isinstance(each, ExampleSpec)]:
                    self._commits.add(commit.hash)
                    name = self._new_name(url, commit)
                    for number, spec in enumerate(examples, 1):
                        spec.name = f"{name}-{number}" if self._recipe.takes_all else name
                yield from results

    def _new_name(self, url: str, commit: Commit) -> str:
        # In a long history, two hashes start alike.
        for size in range(_SHORT_HASH, len(commit.hash) + 1):
            name = branch_name(f"{repo_name(url)[1]}-{commit.hash[:size]}")
            if name not in self._names:
                break
        self._names.add(name)
        return name

    def _results_of(
        self, clone: Clone, url: str, commit: Commit
    ) -> Iterator[ExampleSpec | Skipped]:
        recipe = self._recipe
        if len(commit.parents) != 1:
            yield Skipped("commit", "a merge" if commit.parents else "no parent")
            return
        if (parent := clone.find(commit.parents[0])) is None:
            yield Skipped("commit", "the parent is not in this shallow clone")
            return
        edits: list[CommitEdit] = []
        for found in _edits_of(clone, commit, recipe):
            if isinstance(found, Skipped):
                yield found
            elif len(edits) == _MOST_EDITS:
                yield Skipped("commit", f"more than {_MOST_EDITS} edits")
                return
            else:
                edits.append(found)
        maker = ExampleMaker(commit, parent, url, recipe.allow_secrets)
        results = self._mixed(edits, maker) if recipe.kinds else [plain_example(edits, maker)]
        if maker.secret_count and isinstance(results[0], Skipped):
            results = [HAS_KEY]
        elif recipe.takes_all:
            yield from [HAS_KEY] * maker.secret_count
        yield from results

    def _mixed(
        self, edits: list[CommitEdit], maker: ExampleMaker
    ) -> Sequence[ExampleSpec | Skipped]:
        recipe = self._recipe
        edits = [edit for edit in edits if edit.can_be_history]
        if not edits:
            return [Skipped("commit", "no edit in source code")]
        if (change := _change_digest(edits)) in self._changes:
            return [Skipped("commit", "it repeats or reverts a commit that was used")]
        mixer = Mixer(edits, maker, recipe.kinds, Chance(f"{recipe.seed} {maker.commit.hash}"))
        examples = list(mixer.every() if recipe.takes_all else filter(None, [mixer.one()]))
        if not examples:
            return [Skipped("commit", "no edit that can be foreseen")]
        self._changes.add(change)
        return examples


def _edits_of(clone: Clone, commit: Commit, recipe: Recipe) -> Iterator[CommitEdit | Skipped]:
    for entry in commit.entries:
        if any(
            is_withheld(path, recipe.allow_secrets) for path in (entry.path, entry.renamed_from)
        ):
            yield PRIVATE_FILE
            continue
        if recipe.wants_only_source and not is_source_path(entry.path):
            continue
        for file in read_changes(clone, [entry]):
            if file.old is None or file.new is None:
                yield Skipped("file", "not UTF-8 text")
            elif recipe.wants_only_source and not is_source_text(file.new):
                yield Skipped("file", "generated or minified")
            else:
                for span in (quick_spans if recipe.kinds else exact_spans)(file.old, file.new):
                    yield CommitEdit(file, span)
                    file = file._replace(old_path=file.new_path)  # The first edit renames it.


def _change_digest(edits: list[CommitEdit]) -> bytes:
    """Hash a commit's changed lines. A cherry-pick of it, and its exact reverse, hash the same."""
    removed: collections.Counter[tuple[str, str]] = collections.Counter()
    added = removed.copy()
    for edit in edits:
        removed.update((edit.file.path, line) for line in edit.removed)
        added.update((edit.file.path, line) for line in edit.added)
    if removed != added:  # Two diffs of one change may differ in the lines that they keep.
        removed, added = removed - added, added - removed
    sides = sorted(sorted(side.items()) for side in (removed, added))
    return hashlib.sha256(repr(sides).encode()).digest()[:16]
