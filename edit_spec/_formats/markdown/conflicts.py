"""Find what a merge that failed has left in a text."""

import re
from collections.abc import Iterator

MERGE_CONFLICT = "there is a merge conflict here"
RESOLVE_IT = "keep the side that you want, and delete git's marker lines"
MARKER_LINE = r"(?m)^(?:<{7}|={7}|>{7}|\|{7})(?: .*)?\r?$"


def conflicts_in(text: str) -> Iterator[tuple[int, int]]:
    """Yield where the first and the last marker line of each conflict start.

    A first or last line that was left behind alone is both.
    """
    opening = None
    for marker in re.finditer(MARKER_LINE, text) if "<<<<<<<" in text or ">>>>>>>" in text else ():
        if marker[0][0] == "<":
            if opening is not None:
                yield opening, opening
            opening = marker.start()
        elif marker[0][0] == ">":
            yield marker.start() if opening is None else opening, marker.start()
            opening = None
    if opening is not None:
        yield opening, opening
