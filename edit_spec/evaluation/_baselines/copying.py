"""The baseline `copy`: finish what is being typed from the text that Zeta's prompt shows."""

import itertools
import re

from ..._patch.diff import Diff
from ..._text.align import common_prefix
from ..._text.offsets import INLINE_CURSOR_MARKER
from ..._text.ranges import EVENTS_SHOWN
from .._context.region import Region
from .._context.scene import Scene
from .._providers.events import joined_excerpts
from .repeat import repeat_last_edit

_TOKEN_STARTS = re.compile(r"\w+|\S").finditer
_SHORTEST_COMPLETION = 2
_LONGEST_MATCH = 200


def copy_from_context(scene: Scene) -> str:
    """Return a patch that finishes the word or the line, or else one that repeats the last edit."""
    region = Region(scene)
    before, after = region.around_cursor()
    typed, rest_of_line = before.rpartition("\n")[2], after.partition("\n")[0]
    completion = _completion(typed, rest_of_line, _lines_to_copy(region, typed + rest_of_line))
    repeated = repeat_last_edit(scene, loosely=True)
    if len(completion) < _SHORTEST_COMPLETION or INLINE_CURSOR_MARKER in completion:
        return repeated
    is_inside_word = re.fullmatch(r"\w\w", typed[-1:] + completion[:1])
    return region.patch(before + completion + after) if is_inside_word or not repeated else repeated


def _lines_to_copy(region: Region, line: str) -> list[str]:
    """Return the prompt's other lines, likeliest first, or none if `line` is not being typed."""
    events = region.inputs.events[-EVENTS_SHOWN:][::-1]
    added = [[each.text for each in Diff(e["diff"]).lines() if each.sign == "+"] for e in events]
    if not added or line not in added[0]:
        return []
    before, after = region.around_cursor()
    above = (region.context_before + before).split("\n")[-2::-1]
    below = (after + region.context_after).split("\n")[1:]
    around = [text for pair in itertools.zip_longest(above, below, fillvalue="") for text in pair]
    history = [text for texts in added for text in texts if text != line]
    related = "\n".join(map(joined_excerpts, region.inputs.related_files or ()))
    return [*history, *around, *related.split("\n")]


def _completion(typed: str, rest_of_line: str, lines: list[str]) -> str:
    """Find the longest end of the typed text in other lines, and return how those go on."""
    typed = typed[-_LONGEST_MATCH:]
    for token in _TOKEN_STARTS(typed):
        ending = typed[token.start() :]
        if not re.search(r"\w", ending):
            break
        pattern = re.compile(rf"(?<!\w(?=\w)){re.escape(ending)}(?=(.*))")
        if rests := [found[1] for line in lines for found in pattern.finditer(line)]:
            return _likeliest(rests, rest_of_line)
    return ""


def _likeliest(rests: list[str], rest_of_line: str) -> str:
    """Choose a completion from the ways in which other lines go on."""
    if any(rest[:1] == rest_of_line[:1] for rest in rests):
        return ""  # The line already goes on as another does.
    if rest_of_line:
        # Copy up to where the other line goes on as this one does, or else just the word.
        head, found, _ = rests[0].partition(rest_of_line[:2])
        return head if found else re.split(r"\W", rests[0])[0]
    shared = common_prefix(min(rests), max(rests))
    return rests[0][:shared] if shared >= _SHORTEST_COMPLETION else rests[0]
