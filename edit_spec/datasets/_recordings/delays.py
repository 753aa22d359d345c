"""Keep what the person did while a model would have been thinking."""

import math
from collections.abc import Iterable

from ..._limits import LONGEST_DELAY
from ..._text.offsets import byte_offset, utf8_length
from .steps import Maker, Step

_COARSEST_CLOCK = 100


class Clock:
    """Tells from the times of a recording whether they are fine enough to give delays."""

    def __init__(self) -> None:
        self._last: float | None = None
        self._tick = 0
        self._has_ties = False

    def note(self, time: float) -> None:
        if self._last is not None:
            self._tick = math.gcd(self._tick, round(time - self._last))
            self._has_ties |= time == self._last
        self._last = time

    @property
    def is_fine(self) -> bool:
        # A few times may share a large factor by chance, so that alone doesn't condemn a clock.
        is_whole_seconds = self._tick % 1000 == 0
        return not (is_whole_seconds or (self._tick > _COARSEST_CLOCK and self._has_ties))


def next_steps(
    moment: Step, excerpt: str, top: int, later: Iterable[Step]
) -> list[dict[str, int | str]]:
    """Return the steps of the next three seconds, for an excerpt that starts at the index `top`.

    Of a step outside the excerpt or by a tool, only the delay is kept, and it is the last.
    """
    kept: list[dict[str, int | str]] = []
    for step in later:
        left_at = (step.departures or {}).get(moment.path, math.inf)
        delay = max(min(step.time, left_at) - moment.time, 0)
        if delay > LONGEST_DELAY:
            break
        stored: dict[str, int | str] = {"delay_ms": round(delay / 10) * 10}
        kept.append(stored)
        edit = step.edit
        start, stop = (edit.start - top, edit.stop - top) if edit else [step.cursor - top] * 2
        is_inside = step.path == moment.path and 0 <= start <= stop <= len(excerpt)
        if not is_inside or left_at < math.inf or (edit and edit.maker is Maker.TOOL):
            break
        stored["offset"] = byte_offset(excerpt, start)
        if edit:
            stored |= {"deleted": utf8_length(excerpt[start:stop]), "text": edit.text}
            excerpt = excerpt[:start] + edit.text + excerpt[stop:]
    return kept
