"""Turn a commit's edits into moments: while typing an edit, just before it, or after all."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._git.changes import FileChange, as_text
from .._text.align import common_ends
from .._text.private import is_withheld
from .._text.tokens import tokens
from ._chance import Chance
from ._edits import CommitEdit, ExampleMaker, Moment
from ._foresight import View, can_be_completed, follows_from, is_substantial
from ._sources import is_source_path, is_source_text

# Very short completions are left out, because always predicting `)` would score well on them. The
# end of one word has no bracket or space, so it may be shorter.
_SHORTEST_COMPLETION, _SHORTEST_END_OF_WORD = 12, 3
_MOST_TYPED_LINES = 4
_MOVED_ROWS = 2  # How far from the expected edit a `moved` cursor may be.
_MOST_LATER_EDITS = 3
_QUIET_ROWS = range(3, 41)  # How far from the last edit a moved `quiet` cursor may be.
_QUIET_MOVED_SHARE, _QUIET_OTHER_FILE_SHARE = 0.55, 0.12
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Candidate(NamedTuple):
    """What an example is made from. `answers` are the right texts, which are made lazily."""

    kind: str
    history: Sequence[CommitEdit | FileChange]
    moment: Moment
    answers: Iterator[str]


def typed(edits: list[CommitEdit], index: int, chance: Chance) -> Candidate | None:
    """Stop partway through an edit: `typing` if the completion is foreseeable, or `writing`."""
    edit, earlier = edits[index], edits[:index]
    # Half of a change to several lines is a text that nobody would have had.
    if len(edit.added) > (1 if edit.removed else _MOST_TYPED_LINES) or len(edit.removed) > 1:
        return None
    added = "".join(edit.added)
    start, stop = _new_text(edit)
    first_line = added[start:stop].partition("\n")[0]
    indent = len(first_line) - len(first_line.lstrip())
    first_half = range(start + indent + 1, start + len(first_line) // 2 + 1)
    cuts = [cut for cut in first_half if _is_fair_completion(added[cut:stop])]
    if not cuts:
        return None
    cut = chance.choice(cuts, "typing", index)
    completion, lines = added[cut:stop], added[:cut] + added[stop:]
    if not is_substantial("", completion) or lines == "".join(edit.removed):
        return None

    text, path = edit.text_with(lines), edit.file.path
    moment = Moment(path, text, edit.start + cut, edit.start, edit.start + len(lines))
    if (view := View.of(moment)) is None:
        return None
    line = added[:cut].rpartition("\n")[2]
    kind = "typing" if can_be_completed(line, completion, view.shown, earlier) else "writing"
    typing = FileChange(edit.file.old_path, path, edit.before, text)
    return Candidate(kind, [*earlier, typing], *_with_answers(moment, view, edits[index:]))


def _is_fair_completion(completion: str) -> bool:
    if re.fullmatch(r"\w+", completion):
        return len(completion) >= _SHORTEST_END_OF_WORD
    is_long_enough = len(completion) >= _SHORTEST_COMPLETION and not completion[0].isspace()
    return is_long_enough and not _leaves_bracket_open(completion)


def _leaves_bracket_open(completion: str) -> bool:
    """Return whether a bracket stays open, so that its partner after the cursor is a giveaway."""
    wanted: list[str] = []
    for bracket in re.findall(r"[][(){}]", completion):
        if bracket in _CLOSING:
            wanted.append(_CLOSING[bracket])
        elif wanted[-1:] == [bracket]:
            wanted.pop()
    return bool(wanted)


def nearby(edits: list[CommitEdit], index: int, _: Chance) -> Candidate | None:
    """Expect an edit with the cursor still at the end of the one before."""
    if not index or edits[index - 1].file.path != edits[index].file.old_path:
        return None
    if not follows_from(edits[index], edits[:index]):
        return None
    return _next_edit("nearby", edits, index, _end_of(edits[index - 1]))


def moved(edits: list[CommitEdit], index: int, chance: Chance) -> Candidate | None:
    """Expect an edit with the cursor at the end of a line near it."""
    edit = edits[index]
    if not follows_from(edit, edits[:index]):
        return None
    ends = _line_ends(edit.before, edit.start, _MOVED_ROWS, len(edit.removed) + _MOVED_ROWS - 1)
    cursor = chance.choice(list(ends.values()), "moved", index) if ends else 0
    return _next_edit("moved", edits, index, cursor)


def _next_edit(kind: str, edits: list[CommitEdit], index: int, cursor: int) -> Candidate | None:
    edit = edits[index]
    stop = edit.start + len("".join(edit.removed))
    moment = Moment(str(edit.file.old_path), edit.before, cursor, edit.start, stop)
    if (view := View.of(moment)) is None:
        return None
    return Candidate(kind, edits[:index], *_with_answers(moment, view, edits[index:]))


def _with_answers(
    moment: Moment, view: View, remaining: list[CommitEdit]
) -> tuple[Moment, Iterator[str]]:
    """Return the moment, widened to cover its right answers, and those answers.

    The first of the `remaining` edits is expected. The next few in the editable range are right
    too, whether they are made with it or alone.
    """
    expected, *others = remaining
    text = moment.text
    shift = len(text) - len(expected.old)  # Below the expected edit, the text is still the old one.
    later = [
        edit
        for edit in others
        if edit.file.path == expected.file.path and edit.span.old_stop + shift <= view.stop + 1
    ][:_MOST_LATER_EDITS]

    def answers() -> Iterator[str]:
        yield from (edit.after for edit in (expected, *later))
        for edit in later:
            start, stop = edit.span.old_start + shift, edit.span.old_stop + shift
            yield "".join((text[:start], *edit.added, text[stop:]))

    stop = later[-1].span.old_stop + shift if later else moment.stop
    return moment._replace(stop=stop), answers()


def quiet(edits: list[CommitEdit], maker: ExampleMaker, chance: Chance) -> Iterator[Candidate]:
    """Yield moments after the whole commit, at which no edit is expected, best choice first.

    In about half of them the cursor has moved, so that a moved cursor does not give an edit away.
    """
    last, draw = edits[-1], chance.number("quiet cursor")
    places = [(last.file.path, last.after, _end_of(last))]
    if draw < _QUIET_MOVED_SHARE:
        reach, last_row = _QUIET_ROWS[-1], max(len(last.added) - 1, 0)
        ends = _line_ends(last.after, last.start, reach, last_row + reach)
        far = [end for row, end in ends.items() if max(-row, row - last_row) in _QUIET_ROWS]
        if far:
            places.insert(0, (last.file.path, last.after, chance.choice(far, "quiet row")))
    if draw < _QUIET_OTHER_FILE_SHARE and (place := _in_other_file(last, maker, chance)):
        places.insert(0, place)
    for path, text, cursor in places:
        if View.of(moment := Moment(path, text, cursor, cursor, cursor)):
            yield Candidate("quiet", edits, moment, iter([text]))


def _in_other_file(
    last: CommitEdit, maker: ExampleMaker, chance: Chance
) -> tuple[str, str, int] | None:
    """Choose a line's end in a source file of the same folder that the commit leaves alone."""
    changed = {path for each in maker.commit.entries for path in (each.path, each.renamed_from)}
    beside = maker.parent.files_in(posixpath.dirname(last.file.path))
    paths = [path for path in beside if is_source_path(path) and path not in changed]
    paths = [path for path in paths if not is_withheld(path, maker.allow_secrets)]
    if not paths or not (entry := maker.parent.entry(path := chance.choice(paths, "quiet file"))):
        return None
    text = as_text(entry[1], path)
    if not text or not is_source_text(text):
        return None
    end = text.find("\n", chance.choice(range(len(text)), "quiet row"))
    return path, text, len(text) if end < 0 else end


def _line_ends(text: str, start: int, above: int, below: int) -> dict[int, int]:
    """Return the end of each line near the one at `start`, by how many rows below that it is."""
    row = 0
    while start and row > -above:
        row, start = row - 1, text.rfind("\n", 0, start - 1) + 1
    ends = {}
    while start < len(text) and row <= below:
        end = text.find("\n", start)
        ends[row] = len(text) if end < 0 else end
        row, start = row + 1, ends[row] + 1
    return ends


def _new_text(edit: CommitEdit) -> tuple[int, int]:
    """Return the span from an edit's first changed token to its last, within its added lines."""
    old, new = (tokens("".join(lines)) for lines in (edit.removed, edit.added))
    head, tail = common_ends(old, new)
    start, text = len("".join(new[:head])), "".join(new[head : len(new) - tail])
    return start, start + len(text.removesuffix("\n"))


def _end_of(edit: CommitEdit) -> int:
    return edit.start + _new_text(edit)[1]
