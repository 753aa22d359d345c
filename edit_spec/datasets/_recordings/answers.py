"""Find what the person did next, which is the right answer at a moment. Times are milliseconds."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..._text.offsets import text_between
from ..._text.ranges import ranges_around
from .._edits import Skipped
from .steps import Maker, Step

LONGEST_ANSWER = 300_000
LONGEST_GAP = 10_000  # An answer ends at a pause this long.
_LONGEST_WAIT = 30_000  # After this long without an edit, no edit was wanted.
_SHORTEST_PAUSE = 2000  # A text at which the person paused this long is a right answer too.
_MOST_PAUSES = 7


class Answer(NamedTuple):
    """`regions` are the right texts for `start:stop`. There are none if no edit is right."""

    start: int
    stop: int
    regions: list[str]
    has_suggestion: bool


def answer_at(moment: Step, text: str, later: Iterable[Step]) -> Answer | Skipped:
    """Return the answer, given the moment's text and the steps of the next five minutes."""
    (start, stop), _ = ranges_around(text, moment.cursor)
    old = text[start:stop]
    regions: list[str] = []  # The region after the latest edit, once there is one.
    paused, has_suggestion = [], False
    last_time = moment.time
    for step, region in _edits(moment, text, start, stop, later):
        gap, longest = step.time - last_time, LONGEST_GAP if regions else _LONGEST_WAIT
        if region is None or gap >= longest or step.time - moment.time > LONGEST_ANSWER:
            break
        if regions and gap >= _SHORTEST_PAUSE:
            paused.append(regions[-1])
        regions[:], last_time = [region], step.time
        has_suggestion |= step.edit is not None and step.edit.maker is Maker.SUGGESTION
    if not regions:
        if _stays_quiet(moment, text, old, later):
            return Answer(start, stop, [], False)
        return Skipped("moment", "it is not clear that no edit was wanted")
    if _without_spaces(regions[0]) == _without_spaces(old):
        return Skipped("moment", "only white space was changed next")
    others = [
        region
        for region in dict.fromkeys(paused)
        if region != regions[0] and _without_spaces(region) != _without_spaces(old)
    ]
    return Answer(start, stop, regions + others[:_MOST_PAUSES], has_suggestion)


def _edits(
    moment: Step, text: str, start: int, stop: int, later: Iterable[Step]
) -> Iterator[tuple[Step, str | None]]:
    """Yield each later edit and the region after it, which is None if it can't be an answer."""
    head, tail = text[:start], text[stop:]
    for step in later:
        if step.edit is None:
            continue
        if step.path != moment.path or step.edit.maker is Maker.TOOL or step.edit.is_undone:
            yield step, None
            return
        text = step.edit.applied_to(text)
        yield step, text_between(text, head, tail)


def _stays_quiet(moment: Step, text: str, region: str, later: Iterable[Step]) -> bool:
    """Return whether the recording goes on for 30 s without a change to the region."""
    for step in later:
        if (step.departures or {}).get(moment.path, math.inf) - moment.time < _LONGEST_WAIT:
            break
        if step.time - moment.time >= _LONGEST_WAIT:
            return True
        if step.edit and step.path == moment.path:
            text = step.edit.applied_to(text)
            if step.edit.loses_track or region not in text:
                break
    return False


def _without_spaces(text: str) -> str:
    return "".join(text.split())
