"""Choose among a commit's moments, so that no single habit of a model wins the benchmark."""

import itertools
from collections.abc import Collection, Iterable, Iterator

from .._spec import ExampleSpec
from . import _moments
from ._chance import Chance
from ._edits import CommitEdit, ExampleMaker
from ._moments import Candidate

KINDS = ("typing", "writing", "nearby", "moved", "quiet")
_MAKERS = {
    "typing": _moments.typed,
    "writing": _moments.typed,
    "nearby": _moments.nearby,
    "moved": _moments.moved,
}
# Each foreseeable kind's weight, where a commit can give several. Few commits can give `nearby`.
_WEIGHTS = {"typing": 2, "nearby": 3, "moved": 2}
# Almost any commit could give `writing` or `quiet`. They are mostly taken from the commits that
# give a foreseeable kind, so that their share is steady and their histories look no different.
_WRITING_SHARE, _WRITING_SHARE_OF_THE_REST = 0.2, 0.12
_QUIET_SHARE, _QUIET_SHARE_OF_THE_REST = 0.2, 0.01


class Mixer:
    """Makes examples of the wanted `kinds` from one commit's edits."""

    def __init__(
        self, edits: list[CommitEdit], maker: ExampleMaker, kinds: Collection[str], chance: Chance
    ) -> None:
        self._edits, self._maker, self._kinds, self._chance = edits, maker, kinds, chance

    def one(self) -> ExampleSpec | None:
        """Return the commit's example for a benchmark, if it has one."""
        number = self._chance.number
        order = sorted(range(len(self._edits)), key=lambda index: number("edit", index))
        kinds = [kind for kind in _WEIGHTS if kind in self._kinds]
        kinds.sort(key=lambda kind: number(kind) ** (1 / _WEIGHTS[kind]), reverse=True)

        foreseeable = (each for kind in kinds for each in self._candidates(kind, order))
        first = list(itertools.islice(foreseeable, 1))
        candidates: Iterator[Candidate] = itertools.chain(first, foreseeable)
        share = _WRITING_SHARE if first else _WRITING_SHARE_OF_THE_REST
        if not kinds or number("writing") < share:
            candidates = itertools.chain(self._candidates("writing", order), candidates)

        first = list(itertools.islice(candidates, 1))
        candidates = itertools.chain(first, candidates)
        share = _QUIET_SHARE if first else _QUIET_SHARE_OF_THE_REST
        if set(self._kinds) == {"quiet"} or number("quiet") < share:
            candidates = itertools.chain(self._quiet(), candidates)
        return next(self._examples(candidates), None)

    def every(self) -> Iterator[ExampleSpec]:
        """Yield an example for each edit and kind that the commit can give, and one quiet one."""
        for index, kind in itertools.product(range(len(self._edits)), _MAKERS):
            yield from self._examples(self._candidates(kind, [index]))
        yield from itertools.islice(self._examples(self._quiet()), 1)

    def _candidates(self, kind: str, indexes: Iterable[int]) -> Iterator[Candidate]:
        for index in indexes if kind in self._kinds else ():
            edit = self._edits[index]
            # A model's region can't express a missing final newline.
            is_whole = all(line.endswith("\n") for line in edit.removed[-1:] + edit.added[-1:])
            if is_whole and edit.can_be_expected:
                candidate = _MAKERS[kind](self._edits, index, self._chance)
                if candidate and candidate.kind == kind:
                    yield candidate

    def _quiet(self) -> Iterator[Candidate]:
        if "quiet" in self._kinds:
            yield from _moments.quiet(self._edits, self._maker, self._chance)

    def _examples(self, candidates: Iterable[Candidate]) -> Iterator[ExampleSpec]:
        for kind, history, moment, answers in candidates:
            if spec := self._maker.example(history, moment, answers, kind):
                yield spec
