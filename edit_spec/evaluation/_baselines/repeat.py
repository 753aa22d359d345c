"""The baseline `repeat`: do what the user just did, at the nearest place that looks the same."""

import itertools
import re
from typing import NamedTuple

from ..._patch.diff import Diff
from ..._text.align import Change, changes, common_ends
from ..._text.offsets import INLINE_CURSOR_MARKER, WHITESPACE
from ..._text.tokens import fine_tokens
from .._context.region import Region
from .._context.scene import Scene

_MOST_PARTS = 8


class _Replacement(NamedTuple):
    """`old` became `new`, between the tokens `left` and `right`."""

    left: str
    old: str
    new: str
    right: str


def repeat_last_edit(scene: Scene, *, loosely: bool = False) -> str:
    """Return a patch that makes the last change again, or "" if no place looks the same.

    With `loosely`, it may also make one part of that change, or match only one of its neighbours.
    """
    events = scene.inputs.events
    if (sides := _last_change(events[-1]["diff"]) if events else None) is None:
        return ""
    old, new = sides
    head, tail = common_ends(old, new)
    runs = [Change(head, len(old) - tail, head, len(new) - tail)]
    if loosely:
        runs += changes(old, new)[:_MOST_PARTS]
    variants = [
        _Replacement(old[a - 1], "".join(old[a:b]), "".join(new[c:d]), "".join(old[b : b + 1]))
        for a, b, c, d in runs
    ]
    if loosely:
        fewer = [{"left": ""}, {"right": ""}, {"left": "", "right": ""}]
        variants += [each._replace(**anchors) for anchors in fewer for each in variants]
        variants[1:] = [
            each for each in variants[1:] if re.search(r"\w", each.left + each.old + each.right)
        ]
    region = Region(scene)
    return next(filter(None, (_patch_for(region, each) for each in variants)), "")


def _patch_for(region: Region, change: _Replacement) -> str:
    # White space alone is found everywhere, so it marks no place.
    if not (change.left + change.old + change.right).strip(WHITESPACE):
        return ""
    text, cursor = "\n" + region.old, 1 + len(region.editable.before)
    places = _places(text, change)
    if not places:
        return ""
    at = min(places, key=lambda at: max(at - cursor, cursor - at - len(change.old), 0))
    new = text[1:at] + change.new + text[at + len(change.old) :]
    return region.patch(new) if INLINE_CURSOR_MARKER not in change.new else ""


def _last_change(diff: str) -> tuple[list[str], list[str]] | None:
    """Return the tokens of the last run of changed lines, before and after."""
    for hunk in reversed(list(Diff(diff).hunks())):
        old_lines, new_lines = hunk.old_lines(), hunk.new_lines()
        if runs := changes(old_lines, new_lines):
            start, stop, new_start, new_stop = runs[-1]
            # Each starts with the LF of the line above, so that there is a token on each side.
            old, new = (
                ["\n", *(token for line in lines for token in (*fine_tokens(line), "\n"))]
                for lines in (old_lines[start:stop], new_lines[new_start:new_stop])
            )
            return old, new
    return None


def _places(text: str, change: _Replacement) -> list[int]:
    """Return where `change.old` appears between its neighbours, as whole tokens and unchanged."""
    left, old, new, right = change
    wanted, done = left + old + right, left + new + right
    bounds = set(itertools.accumulate(map(len, fine_tokens(text)), initial=0))
    bounds.update(at for at, character in enumerate(text) if character in WHITESPACE)
    return [
        start + len(left)
        for start in sorted(bounds)
        if text.startswith(wanted, start) and start + len(wanted) in bounds
        if len(done) < len(wanted) or not text.startswith(done, start)
        if left or len(done) < len(wanted) or not text.endswith(done, 0, start + len(wanted))
    ]
