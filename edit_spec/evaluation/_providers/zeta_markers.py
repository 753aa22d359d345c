"""Zeta 2.1's format: the region in numbered blocks, of which the model rewrites a few."""

import functools
import itertools
import re

from ..._errors import EditSpecError
from ..._text.align import common_ends
from ..._text.offsets import (
    INLINE_CURSOR_MARKER,
    WHITESPACE,
    CursorText,
    split_lines,
    utf8_length,
    with_final_lf,
)
from .._context.inputs import character_start
from .._context.region import Region
from .provider import Provider
from .zeta import END_OF_OUTPUT, SPECIAL_TOKENS, STOPS, layout

MARKER = r"<\|marker_([0-9]+)\|>"
_SHORTEST_BLOCK, _LONGEST_BLOCK, _LOOK_AHEAD = 6, 16, 5
_ENDINGS = frozenset(["break", "continue", "return", "throw", "end"])


# The prompt, the expected output and reading that back all need them: this saves a fifth.
@functools.lru_cache(1)
def _places(text: str) -> list[int]:
    """Return the offset of each marker in an old region."""
    lines = split_lines(text)
    trimmed = [line.strip(WHITESPACE) for line in lines]
    cuts, row = [0], _SHORTEST_BLOCK
    while row < len(lines):
        is_due = row - cuts[-1] >= _LONGEST_BLOCK
        if is_due or (trimmed[row] and not trimmed[row - 1]):
            cut = _good_block_start(trimmed, row)
            if is_due or len(lines) - cut >= _SHORTEST_BLOCK:
                cuts.append(cut)
                row = cut + _SHORTEST_BLOCK - 1
        row += 1
    return [*(utf8_length("".join(lines[:cut])) + cut for cut in cuts), utf8_length(text)]


def _good_block_start(trimmed: list[str], row: int) -> int:
    """Return the first row from this one that is a good start for a block, if one is near."""
    for at, line in enumerate(trimmed[row : row + _LOOK_AHEAD], row):
        if line[:1] not in "}])" and line.rstrip(";") not in _ENDINGS:
            return at
    return row


def _marked(data: bytes, places: list[int], first_number: int, cursor: int | None) -> str:
    parts = [f"<|marker_{first_number}|>"]
    for number, (start, stop) in enumerate(itertools.pairwise(places), first_number + 1):
        if cursor is not None and start <= cursor <= stop:
            parts += [data[start:cursor].decode(), INLINE_CURSOR_MARKER]
            start, cursor = cursor, None
        parts += [data[start:stop].decode(), f"<|marker_{number}|>"]
    return "".join(parts)


def prompt(region: Region, _: str) -> str:
    text, cursor = region.editable
    data = text.encode()
    places = [*_places(region.old)[:-1], len(data)]
    return layout(region, with_final_lf(_marked(data, places, 1, cursor)))


def read(region: Region, output: str) -> str:
    _, *parts = re.split(MARKER, output)
    if len(parts) < 4:
        raise EditSpecError(
            "the output has fewer than two markers: it should give the rewritten lines between two "
            "of the prompt's, such as <|marker_1|> and <|marker_2|>"
        )
    places = _places(region.old)
    first, last = (int(number[:9]) for number in (parts[0], parts[-2]))
    if not 1 <= first <= last <= len(places):
        raise EditSpecError(
            f"the output goes from marker {first} to marker {last}, "
            f"and the prompt's go from 1 to {len(places)}"
        )
    if first == last:
        return region.old
    old = region.old.encode()
    return (
        old[: places[first - 1]].decode()
        + "".join(parts[1:-2:2])
        + old[places[last - 1] :].decode()
    )


def write(region: Region, rewritten: CursorText[int | None]) -> str:
    old, new, cursor = region.old.encode(), rewritten.text.encode(), rewritten.offset
    places = _places(region.old)
    if old == new:
        nearest = min(range(len(places)), key=lambda index: abs(places[index] - (cursor or 0)))
        return f"<|marker_{nearest + 1}|>" * 2 + END_OF_OUTPUT
    head, tail = common_ends(old, new)
    first = max(index for index, place in enumerate(places) if place <= head) if old else 0
    last = (
        min(index for index, place in enumerate(places) if place >= len(old) - tail) if old else 1
    )
    if first == last:
        first, last = (first, last + 1) if last + 1 < len(places) else (first - 1, last)
    start, stop = places[first], places[last]
    old, new = old[start:stop], new[start : len(new) - (len(old) - stop)]
    moved = [_moved(place - start, old, new) for place in places[first + 1 : last]]
    new_places = list(itertools.accumulate([0, *moved, len(new)], max))
    return (
        _marked(new, new_places, first + 1, None if cursor is None else cursor - start)
        + END_OF_OUTPUT
    )


def _moved(place: int, old: bytes, new: bytes) -> int:
    """Return where a marker inside the old text belongs in the new text."""
    head, tail = common_ends(old, new)
    if place > head and place >= len(old) - tail:
        place += len(new) - len(old)
    elif place > head:
        place = head + (place - head) * (len(new) - head - tail) // (len(old) - head - tail)
    place = character_start(new, place)
    return place and (new.find(b"\n", place - 1) + 1 or len(new))


ZETA_2_1 = Provider(
    name="zeta2:V0318SeedMultiRegions",
    aliases=("zeta2.1", "zeta2:V0318"),
    models="Zeta 2.1",
    prompt=prompt,
    write=write,
    read=read,
    markers=(re.escape(END_OF_OUTPUT), MARKER),
    other_stops=STOPS,
    special_tokens=SPECIAL_TOKENS,
    stop=(END_OF_OUTPUT,),
)
