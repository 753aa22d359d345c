"""The baseline `repeat`: do what the user just did, at the nearest place that looks the same."""

import itertools
from typing import NamedTuple

from ..._patch.diff import Diff
from ..._text.align import changes, common_ends
from ..._text.offsets import INLINE_CURSOR_MARKER, WHITESPACE
from ..._text.tokens import fine_tokens
from .._context.region import Region
from .._context.scene import Scene


class _Replacement(NamedTuple):
    """`old` became `new`, between the tokens `left` and `right`."""

    left: str
    old: str
    new: str
    right: str


def repeat_last_edit(scene: Scene) -> str:
    """A patch, which is "" if there is no such place."""
    events, region = scene.inputs.events, Region(scene)
    change = _last_change(events[-1]["diff"]) if events else None
    # White space alone is found everywhere, so it marks no place.
    if change is None or not (change.left + change.old + change.right).strip(WHITESPACE):
        return ""
    text, cursor = "\n" + region.old, 1 + len(region.editable.before)
    places = _places(text, change)
    if not places:
        return ""
    at = min(places, key=lambda at: max(at - cursor, cursor - at - len(change.old), 0))
    new = text[1:at] + change.new + text[at + len(change.old) :]
    return region.patch(new) if INLINE_CURSOR_MARKER not in change.new else ""


def _last_change(diff: str) -> _Replacement | None:
    for hunk in reversed(list(Diff(diff).hunks())):
        old_lines, new_lines = hunk.old_lines(), hunk.new_lines()
        if runs := changes(old_lines, new_lines):
            start, stop, new_start, new_stop = runs[-1]
            # Each starts with the LF of the line above, so that there is a token on each side.
            old, new = (
                ["\n", *(token for line in lines for token in (*fine_tokens(line), "\n"))]
                for lines in (old_lines[start:stop], new_lines[new_start:new_stop])
            )
            head, tail = common_ends(old, new)
            gone, came = ("".join(side[head : len(side) - tail]) for side in (old, new))
            return _Replacement(old[head - 1], gone, came, old[-tail] if tail else "")
    return None


def _places(text: str, change: _Replacement) -> list[int]:
    """Where `change.old` starts with its neighbours, as whole tokens, and is not yet changed."""
    left, old, new, right = change
    wanted, done = left + old + right, left + new + right
    bounds = set(itertools.accumulate(map(len, fine_tokens(text)), initial=0))
    bounds.update(at for at, character in enumerate(text) if character in WHITESPACE)
    return [
        start + len(left)
        for start in sorted(bounds)
        if text.startswith(wanted, start) and start + len(wanted) in bounds
        if len(done) < len(wanted) or not text.startswith(done, start)
    ]
