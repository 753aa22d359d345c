"""The `repeated-edit` rule: a change that the history has made already."""

import collections
import itertools
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ..._patch.diff import Hunk, Section
from ..._text.offsets import WHITESPACE
from ..model import Example, Fault, Field

# Of equal changes between equal neighbours, only the latest few are compared further.
_MOST_COMPARED = 10


class _Change(NamedTuple):
    """A run of removed and added lines. Its context is in order of distance from it."""

    path: str | None
    removed: tuple[str, ...]
    added: tuple[str, ...]
    before: tuple[str, ...]
    after: tuple[str, ...]
    hunk: Hunk

    def key(self) -> Hashable:
        # With no context at all, only the line number tells two places apart.
        start = None if self.before or self.after else self.hunk.numbers and self.hunk.numbers[0]
        return self.path, self.removed, self.added, self.before[:1], self.after[:1], start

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
            if change.has_context_of(earlier) and not self._is_undone(earlier, step):
                return earlier
        return None

    def _is_undone(self, change: _Change, step: int) -> bool:
        sign, lines = ("-", change.added) if change.added else ("+", change.removed)
        telling = [line for line in lines if line.strip(WHITESPACE)] or lines
        return any(self.latest.get((change.path, sign, line), step) > step for line in telling)


def repeated_edit(example: Example) -> Iterator[Fault]:
    if example.history is None or not example.history.text:
        return
    history = _History()
    for step, section in enumerate(example.history.diff.sections):
        changes = list(_changes(section))
        yield from _repeats(example.history, changes, history, example.history)
        # Only now: the hunks of one section are at different places, however alike they are.
        history.add(step, changes)
    for field in example.expected:
        for section in field.diff.sections:
            yield from _repeats(field, list(_changes(section)), history, example.history)


def _repeats(
    field: Field, changes: list[_Change], history: _History, source: Field
) -> Iterator[Fault]:
    reported = None
    for change in changes:
        if change.hunk is not reported and (earlier := history.find(change)):
            reported = change.hunk
            yield Fault(
                "repeated-edit",
                field.at(change.hunk.row),
                f"this hunk makes the change at {source.where(earlier.hunk.row)} again",
                "`git diff` is cumulative: stage each edit with `git add` before making the next",
            )


def _changes(section: Section) -> Iterator[_Change]:
    for hunk in section.hunks:
        runs = [
            list(run) for _, run in itertools.groupby(hunk.lines, lambda line: line.sign == " ")
        ]
        for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
            if run[0].sign != " ":
                yield _Change(
                    section.path,
                    tuple(line.text for line in run if line.sign == "-"),
                    tuple(line.content for line in run if line.sign == "+"),
                    tuple(line.text for line in reversed(before)),
                    tuple(line.text for line in after),
                    hunk,
                )
