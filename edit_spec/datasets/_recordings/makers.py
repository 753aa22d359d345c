"""Recognise the edits that a tool made or that were undone, since most logs don't say.

Some editors report one change in several parts, so a burst of edits is judged as a whole.
"""

import collections
from collections.abc import Iterable, Iterator

from .steps import NEAR_ROWS, Edit, Maker, Step

_BURST_GAP = 5  # In milliseconds. No two keystrokes are this close.
_UNDO_TIME = 10_000
_MOST_VERSIONS = 1000  # How many of a file's last texts an undo or a redo is recognised by.
_MOST_WAITING = 10_000  # Steps, even if the log's clock stands still.


def judged(steps: Iterable[Step], *, has_fine_clock: bool) -> Iterator[Step]:
    """Yield the steps, once no later one can change who made them or undo them."""
    waiting: collections.deque[Step] = collections.deque()
    versions: dict[str, collections.deque[int]] = {}
    burst: list[Step] = []
    for step in steps:
        joins = has_fine_clock and burst and step.time - burst[-1].time <= _BURST_GAP
        if burst and not (joins and step.path == burst[0].path and len(burst) < _MOST_WAITING):
            _judge(burst, versions, waiting)
            burst = []
        waiting.append(step)
        if step.edit:
            burst.append(step)
        while waiting[0] is not (burst or [step])[0] and (
            step.time - waiting[0].time > _UNDO_TIME + 1000 or len(waiting) > _MOST_WAITING
        ):
            yield waiting.popleft()
    if burst:
        _judge(burst, versions, waiting)
    yield from waiting


def _judge(
    burst: list[Step], versions: dict[str, collections.deque[int]], recent: collections.deque[Step]
) -> None:
    edits = [step.edit for step in burst if step.edit and step.edit.versions]
    if not edits:
        return
    known = versions.setdefault(burst[0].path, collections.deque(maxlen=_MOST_VERSIONS))
    (first, _), (_, last) = (edit.versions or (0, 0) for edit in (edits[0], edits[-1]))
    known.append(first)
    # Backspace and typing a character again restore an earlier text too.
    is_keystroke = len(edits) == 1 and max(len(edits[0].text), edits[0].stop - edits[0].start) < 2
    is_tools = any(edit.maker is Maker.TOOL for edit in edits)
    restores = (is_tools or not is_keystroke) and first != last and last in known
    gap = max(edit.rows[0] for edit in edits) - min(edit.rows[1] for edit in edits)
    if restores or gap > NEAR_ROWS:
        for edit in edits:
            edit.maker = Maker.TOOL
    if restores:
        for edit in _undone(burst[0], last, recent):
            edit.is_undone = True


def _undone(undo: Step, restored: int, recent: collections.deque[Step]) -> Iterator[Edit]:
    """Yield the edits of the last seconds that came after the text which an undo restores."""
    steps = reversed(recent)
    next(step for step in steps if step is undo)
    for step in steps:
        if undo.time - step.time > _UNDO_TIME:
            return
        if step.path == undo.path and step.edit and step.edit.versions:
            yield step.edit
            if step.edit.versions[0] == restored:
                return
