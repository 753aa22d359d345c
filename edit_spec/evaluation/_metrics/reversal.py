"""Reversal ratio: how much of a prediction only undoes what the user just did."""

import bisect
import itertools
from collections.abc import Iterator

from rapidfuzz.distance import LCSseq

from ..._patch.apply import Buffer
from ..._patch.diff import Diff, FileDiff
from ..._text.align import Change, changes
from ..._text.offsets import utf8_length
from ..._text.tokens import fine_tokens
from .edit import ChangedLines, Edit

_MOST_LINES, _MOST_BYTES = 8, 512


def undone(buffer: Buffer, diff: str) -> str:
    """Return the text with as many of the diff's hunks undone as can be."""
    # From the bottom up, so that each header still counts the lines above it.
    for hunk in reversed([hunk.reversed() for hunk in Diff(diff).hunks()]):
        if buffer.takes(hunk):
            buffer = buffer.apply(FileDiff(0, hunks=[hunk]))
    return buffer.text()


def reversal_ratio(user: Edit, predicted: Edit) -> float:
    """Return the share of `predicted` that undoes `user`, the edit just before it."""
    if not any(_meet(theirs, predicted.span) for theirs in user.runs):
        return 0.0
    done = list(_pieces(user))
    stops = [piece.new_stop for piece in done]
    reversed_size = size = 0
    for start, stop, new_start, new_stop in _pieces(predicted):
        size += stop - start + new_stop - new_start
        for index in range(bisect.bisect_left(stops, start), len(done)):
            gone_start, gone_stop, place, end = done[index]
            if place > stop:
                break
            reversed_size += max(min(stop, end) - max(start, place), 0)
            if new_start < new_stop and (place == start or start < place < stop):
                texts = user.old[gone_start:gone_stop], predicted.new[new_start:new_stop]
                reversed_size += LCSseq.similarity(*texts)
    return min(reversed_size / size, 1.0) if size else 0.0


def _meet(theirs: ChangedLines, span: Change) -> bool:
    return theirs.span.new_start <= span.old_stop + 1 and span.old_start <= theirs.span.new_stop


def _pieces(edit: Edit) -> Iterator[Change]:
    for run in edit.runs:
        for piece in _by_tokens(edit, run):
            yield from _by_characters(edit, piece)


def _by_tokens(edit: Edit, run: ChangedLines) -> list[Change]:
    start, stop, new_start, new_stop = run.span
    old, new = edit.old[start:stop], edit.new[new_start:new_stop]
    is_short = all(1 <= len(lines) <= _MOST_LINES for lines in (run.removed, run.added))
    if not is_short or max(utf8_length(old), utf8_length(new)) > _MOST_BYTES:
        return [Change(start, start + len(old), new_start, new_start + len(new))]
    first, second = fine_tokens(old), fine_tokens(new)
    olds = list(itertools.accumulate(map(len, first), initial=start))
    news = list(itertools.accumulate(map(len, second), initial=new_start))
    return [Change(olds[a], olds[b], news[c], news[d]) for a, b, c, d in changes(first, second)]


def _by_characters(edit: Edit, piece: Change) -> list[Change]:
    start, stop, new_start, new_stop = piece
    old, new = edit.old[start:stop], edit.new[new_start:new_stop]
    if len(old) < len(new):
        gaps = _gaps(old, new)
        found = [Change(start + at, start + at, new_start + a, new_start + b) for at, a, b in gaps]
    else:
        gaps = _gaps(new, old)
        found = [Change(start + a, start + b, new_start + at, new_start + at) for at, a, b in gaps]
    return found or [piece]


def _gaps(short: str, long: str) -> list[tuple[int, int, int]]:
    """Match `short` as a subsequence of `long`, and return the gaps, or [] if it isn't one.

    A gap is an index in `short`, and the start and stop of what `long` has before it.
    """
    gaps, at = [], 0
    for index, character in enumerate(short):
        found = long.find(character, at)
        if found < 0:
            return []
        if found > at:
            gaps.append((index, at, found))
        at = found + 1
    return [*gaps, (len(short), at, len(long))] if at < len(long) else gaps
