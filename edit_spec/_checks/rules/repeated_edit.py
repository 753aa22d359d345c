"""The `repeated-edit` rule: a change that the history has made already."""

import collections
import itertools
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ..._formats.paths import Paths
from ..._patch.diff import FileDiff, Hunk
from ..._text.offsets import WHITESPACE
from ..model import Fault, Field, Subject
from ..registry import WARNING, rule
from ..samples import TAX, diff, section

# Of equal changes between equal neighbours, only the latest few are compared further.
_MOST_COMPARED = 10


class _Change(NamedTuple):
    """A run of removed and added lines. Its context lines are listed nearest first."""

    path: str | None
    removed: tuple[str, ...]
    added: tuple[str, ...]
    before: tuple[str, ...]
    after: tuple[str, ...]
    hunk: Hunk
    lines: tuple[int, int] | None  # Where its header puts it, before and after.

    def key(self) -> Hashable:
        return self.path, self.removed, self.added, self.before[:1], self.after[:1]

    def has_place_of(self, earlier: "_Change") -> bool:
        if self.lines is None or earlier.lines is None:
            return True
        is_exact = self.hunk.has_exact_counts and earlier.hunk.has_exact_counts
        slack = 0 if is_exact or not (self.before or self.after) else len(self.hunk.lines)
        return any(abs(self.lines[0] - line) <= slack for line in earlier.lines)

    def has_context_of(self, other: "_Change") -> bool:
        pairs = itertools.chain(
            zip(self.before, other.before, strict=False), zip(self.after, other.after, strict=False)
        )
        return all(mine == theirs for mine, theirs in pairs)


class _History:
    def __init__(self) -> None:
        self.made: dict[Hashable, list[tuple[int, _Change]]] = collections.defaultdict(list)
        # The latest step at which a file had a line added ("+") or removed ("-").
        self.latest: dict[tuple[str | None, str, str], int] = {}

    def add(self, step: int, changes: list[_Change]) -> None:
        for change in changes:
            self.made[change.key()].append((step, change))
            for sign, lines in (("-", change.removed), ("+", change.added)):
                self.latest.update(((change.path, sign, line), step) for line in lines)

    def find(self, change: _Change) -> _Change | None:
        for step, earlier in self.made.get(change.key(), [])[-_MOST_COMPARED:]:
            is_same = change.has_context_of(earlier) and change.has_place_of(earlier)
            if is_same and not self._is_undone(earlier, step):
                return earlier
        return None

    def _is_undone(self, change: _Change, step: int) -> bool:
        sign, lines = ("-", change.added) if change.added else ("+", change.removed)
        not_blank = [line for line in lines if line.strip(WHITESPACE)] or lines
        return any(self.latest.get((change.path, sign, line), step) > step for line in not_blank)


@rule(
    "repeated-edit",
    WARNING,
    "A hunk that makes a change of the history again, in the same context",
    "`git diff` is cumulative, so stage each edit before making the next. Numbered headers "
    "that put the two changes in different places clear them.",
    section("Edit History", TAX, diff("-tax = 0", "+tax = 1", " total = 0", "+pri")),
    section("Edit History", TAX, diff(" tax = 1", " total = 0", "+pri")),
)
def repeated_edit(subject: Subject) -> Iterator[Fault]:
    if subject.history is None or not subject.history.text:
        return
    history = _History()
    for step, file in enumerate(subject.history.diff.files):
        changes = list(_changes(file, subject.paths))
        yield from _repeats(subject.history, changes, history, subject.history)
        # Only now: the hunks of one file are at different places, however alike they are.
        history.add(step, changes)
    for field in subject.expected:
        for file in field.diff.files:
            yield from _repeats(
                field, list(_changes(file, subject.paths)), history, subject.history
            )


def _repeats(
    field: Field, changes: list[_Change], history: _History, source: Field
) -> Iterator[Fault]:
    reported = None
    for change in changes:
        if change.hunk is not reported and (earlier := history.find(change)):
            reported = change.hunk
            yield Fault(
                field.at(change.hunk.row),
                f"this hunk makes the change at {source.where(earlier.hunk.row)} again",
                "`git diff` is cumulative: stage each edit with `git add` before making the next",
            )


def _changes(file: FileDiff, paths: Paths) -> Iterator[_Change]:
    for hunk in file.hunks:
        runs = [
            list(run) for _, run in itertools.groupby(hunk.lines, lambda line: line.sign == " ")
        ]
        old, new = hunk.numbers[::2] if hunk.numbers else (0, 0)
        for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
            if run[0].sign != " ":
                yield _Change(
                    paths.identity(file.path),
                    tuple(line.text for line in run if line.sign == "-"),
                    tuple(line.content for line in run if line.sign == "+"),
                    tuple(line.text for line in reversed(before)),
                    tuple(line.text for line in after),
                    hunk,
                    (old, new) if hunk.numbers else None,
                )
            old += sum(line.sign != "+" for line in run)
            new += sum(line.sign != "-" for line in run)
