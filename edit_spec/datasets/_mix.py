"""A commit as one of four kinds of moment, so that no habit of a model wins by itself."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from .._git.changes import FileChange
from .._spec import ExampleSpec
from .._text.align import common_ends
from .._text.tokens import tokens
from ._edits import CommitEdit, ExampleMaker, Moment, Skipped
from ._foresight import View, can_be_completed, follows_from, is_substantial

KINDS = ("typing", "nearby", "moved", "quiet")
# A kind's chance where a commit can give several. Few commits can give `nearby`.
_WEIGHTS = {"typing": 2, "nearby": 3, "moved": 2}
# Quiet moments come from the same commits as the others, so that their share is steady and
# their histories look no different. Only a few come from commits that can give nothing else.
_QUIET_SHARE, _QUIET_SHARE_OF_THE_REST = 0.2, 0.01
# Of a shorter rest, one lucky bracket or space is so large a part that a constant would gain. The
# end of one word has neither, so it may be shorter.
_SHORTEST_REST, _SHORTEST_END_OF_WORD = 12, 3
_MOST_TYPED_LINES = 4
_MOVED_REACH = 2

Lot = Callable[..., float]


class _Candidate(NamedTuple):
    history: list[FileChange]
    moment: Moment


def mixed_example(
    edits: list[CommitEdit], maker: ExampleMaker, *, kinds: Collection[str], seed: str
) -> ExampleSpec | Skipped:
    """`seed` decides all that is left to chance."""
    edits = [edit for edit in edits if edit.can_be_history]
    if not edits:
        return Skipped("commit", "no edit in source code")

    def lot(*names: object) -> float:
        # `random` promises the same choices only within one version of Python.
        return int.from_bytes(hashlib.sha256(repr((seed, *names)).encode()).digest()[:6]) / 2**48

    wanted = [kind for kind in _WEIGHTS if kind in kinds]
    wanted.sort(key=lambda kind: lot(kind) ** (1 / _WEIGHTS[kind]), reverse=True)
    order = sorted(range(len(edits)), key=lambda index: lot("edit", index))
    may_be_quiet = "quiet" in kinds
    for kind, candidate in _candidates(edits, wanted, order, lot):
        is_quiet = may_be_quiet and lot("quiet") < _QUIET_SHARE
        if spec := (is_quiet and _quiet(edits, maker)) or maker.example(*candidate, kind):
            return spec
    is_quiet = may_be_quiet and (not wanted or lot("quiet") < _QUIET_SHARE_OF_THE_REST)
    return (is_quiet and _quiet(edits, maker)) or Skipped("commit", "no edit that can be foreseen")


def _candidates(
    edits: list[CommitEdit], kinds: list[str], order: list[int], lot: Lot
) -> Iterator[tuple[str, _Candidate]]:
    for kind in kinds:
        make = {"typing": _typing, "nearby": _nearby, "moved": _moved}[kind]
        for index in order:
            edit = edits[index]
            # A missing final newline can't be said in a region.
            is_whole = all(line.endswith("\n") for line in edit.removed[-1:] + edit.added[-1:])
            is_usable = is_whole and edit.can_be_expected
            if is_usable and (candidate := make(edit, edits[:index], lot(kind, index))):
                yield kind, candidate


def _typing(edit: CommitEdit, earlier: list[CommitEdit], lot: float) -> _Candidate | None:
    # Half of a change to several lines is a text that nobody would have had.
    if len(edit.added) > (1 if edit.removed else _MOST_TYPED_LINES) or len(edit.removed) > 1:
        return None
    added = "".join(edit.added)
    start, stop = _new_text(edit)
    first_line = added[start:stop].partition("\n")[0]
    indent = len(first_line) - len(first_line.lstrip())
    first_half = range(start + indent + 1, start + len(first_line) // 2 + 1)
    cuts = [cut for cut in first_half if _is_fair_rest(added[cut:stop])]
    if not cuts:
        return None
    cut = cuts[int(lot * len(cuts))]
    rest = added[cut:stop]
    if not is_substantial("", rest):
        return None
    line, path = added[:cut] + added[stop:], edit.file.path
    text, top = edit.above + line + edit.below, len(edit.above)
    moment = Moment(path, text, edit.after, top + cut, top, top + len(line))
    view = None if text == edit.before else View.of(moment)
    if not (view and can_be_completed(added[:cut].rpartition("\n")[2], rest, view.shown, earlier)):
        return None
    typed = FileChange(edit.file.old_path, path, edit.before, text)
    return _Candidate([*(each.change for each in earlier), typed], moment)


def _is_fair_rest(rest: str) -> bool:
    if re.fullmatch(r"\w+", rest):
        return len(rest) >= _SHORTEST_END_OF_WORD
    return len(rest) >= _SHORTEST_REST and not rest[0].isspace()


def _nearby(edit: CommitEdit, earlier: list[CommitEdit], _: float) -> _Candidate | None:
    if not earlier or earlier[-1].file.path != edit.file.old_path:
        return None
    return _next_edit(edit, earlier, _end_of(earlier[-1]))


def _moved(edit: CommitEdit, earlier: list[CommitEdit], lot: float) -> _Candidate | None:
    if not follows_from(edit, earlier):
        return None
    lines = edit.before.removesuffix("\n").split("\n")
    stop = min(edit.row + len(edit.removed) + _MOVED_REACH, len(lines))
    rows = range(max(edit.row - _MOVED_REACH, 0), stop)
    return _next_edit(edit, earlier, len("\n".join(lines[: rows[int(lot * len(rows))] + 1])))


def _next_edit(edit: CommitEdit, earlier: list[CommitEdit], cursor: int) -> _Candidate | None:
    if not follows_from(edit, earlier):
        return None
    start, path = len(edit.above), str(edit.file.old_path)
    stop = start + len("".join(edit.removed))
    moment = Moment(path, edit.before, edit.after, cursor, start, stop)
    return _Candidate([each.change for each in earlier], moment) if View.of(moment) else None


def _quiet(edits: list[CommitEdit], maker: ExampleMaker) -> ExampleSpec | None:
    last, cursor = edits[-1], _end_of(edits[-1])
    moment = Moment(last.file.path, last.after, last.after, cursor, cursor, cursor)
    history = [edit.change for edit in edits]
    return maker.example(history, moment, "quiet") if View.of(moment) else None


def _new_text(edit: CommitEdit) -> tuple[int, int]:
    """From its first changed token to its last, as indexes of its added lines."""
    old, new = (tokens("".join(lines)) for lines in (edit.removed, edit.added))
    head, tail = common_ends(old, new)
    start, text = len("".join(new[:head])), "".join(new[head : len(new) - tail])
    return start, start + len(text.removesuffix("\n"))


def _end_of(edit: CommitEdit) -> int:
    return len(edit.above) + _new_text(edit)[1]
