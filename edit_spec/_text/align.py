"""Diff two lists of lines or tokens by their longest common subsequence.

`difflib` doesn't give a shortest diff, and takes quadratic time on ordinary source files.
"""

import bisect
import collections
import itertools
from collections.abc import Hashable, Sequence
from typing import NamedTuple

Items = Sequence[Hashable]
Pairs = list[tuple[int, int]]

# Up to the square of this many cells the result is exact. Past it, it is near, in linear time.
_WINDOW = 4000
_LONGEST_SLICE = 8192  # Copying more of a large text at once is mostly wasted.


class Change(NamedTuple):
    """A run of the old items, and the run of the new items that takes its place."""

    old_start: int
    old_stop: int
    new_start: int
    new_stop: int


def common_ends(old: Items, new: Items) -> tuple[int, int]:
    """Return the length of the common prefix, and that of the common suffix after it."""
    head = common_prefix(old, new)
    return head, common_suffix(old, new, min(len(old), len(new)) - head)


def common_prefix(old: Items, new: Items) -> int:
    # Halving compares whole slices in C, which is 30 times as fast as a loop on a 10 kB text.
    head, high = 0, min(len(old), len(new))
    while head < high:
        middle = min((head + high + 1) // 2, head + _LONGEST_SLICE)
        if old[head:middle] == new[head:middle]:
            head = middle
        else:
            high = middle - 1
    return head


def common_suffix(old: Items, new: Items, longest: int) -> int:
    tail, high = 0, longest
    old_size, new_size = len(old), len(new)
    while tail < high:
        middle = min((tail + high + 1) // 2, tail + _LONGEST_SLICE)
        if old[old_size - middle : old_size - tail] == new[new_size - middle : new_size - tail]:
            tail = middle
        else:
            high = middle - 1
    return tail


def exact_pairs(first: Items, second: Items) -> Pairs:
    """Return the index pairs of a longest common subsequence.

    Each row of the usual table is the bits of one integer. The table is walked back from its end:
    equal items pair up, and a tie skips an item of `first`.
    """
    masks = dict.fromkeys(second, 0)
    for index in itertools.compress(itertools.count(), map(masks.__contains__, first)):
        masks[first[index]] |= 1 << index
    row = full = (1 << len(first)) - 1
    # For each item of `second`, the places that stop the walk: where the subsequence grows, which
    # is a clear bit of the row, and where the item itself is.
    stops = []
    grown = 0
    for mask in map(masks.__getitem__, second):
        if hits := row & mask:
            row = ((row + hits) | (row - hits)) & full
            grown = row ^ full
        stops.append((grown | mask) if mask else grown)
    pairs = []
    left = full
    for index in reversed(range(len(second))):
        at = (stops[index] & left).bit_length() - 1
        if at < 0:
            break
        if first[at] == second[index]:
            pairs.append((at, index))
            left = (1 << at) - 1
        else:
            left = (2 << at) - 1
    return pairs[::-1]


def changes(old: Items, new: Items) -> list[Change]:
    """Return the changed runs of a shortest diff."""
    head, tail = common_ends(old, new)
    old_stop, new_stop = len(old) - tail, len(new) - tail
    runs = []
    old_at = new_at = head
    for old_index, new_index in _pairs(old, new, Change(head, old_stop, head, new_stop)):
        if old_index > old_at or new_index > new_at:
            runs.append(Change(old_at, old_index, new_at, new_index))
        old_at, new_at = old_index + 1, new_index + 1
    if old_stop > old_at or new_stop > new_at:
        runs.append(Change(old_at, old_stop, new_at, new_stop))
    return _joined(old, new, runs) if len(runs) > 1 else runs


def _pairs(old: Items, new: Items, part: Change, *, anchor: bool = True) -> Pairs:
    # Items that only one side has can't pair up, and most changed lines are such.
    shared = set(old[part.old_start : part.old_stop]) & set(new[part.new_start : part.new_stop])
    if not shared:
        return []
    old_rows = [row for row in range(part.old_start, part.old_stop) if old[row] in shared]
    new_rows = [row for row in range(part.new_start, part.new_stop) if new[row] in shared]
    first, second = [old[row] for row in old_rows], [new[row] for row in new_rows]
    if first == second:
        return list(zip(old_rows, new_rows, strict=True))
    if len(first) * len(second) <= _WINDOW**2:
        pairs = exact_pairs(first, second)
    else:
        # Windows lose their way at a long insertion, and anchors where few lines are unique.
        pairs = max(
            _by_windows(first, second), _by_anchors(first, second) if anchor else [], key=len
        )
    return [(old_rows[one], new_rows[other]) for one, other in pairs]


def _by_windows(first: Items, second: Items) -> Pairs:
    pairs: Pairs = []
    one = other = 0
    while one < len(first) and other < len(second):
        # Reversed, so that items pair up as early as they can.
        near, far = first[one : one + _WINDOW][::-1], second[other : other + _WINDOW][::-1]
        found = [
            (one + len(near) - 1 - mine, other + len(far) - 1 - theirs)
            for mine, theirs in reversed(exact_pairs(near, far))
        ]
        # The far half is shaped by where the window happens to end.
        pairs += found[: _WINDOW // 2]
        if len(found) > _WINDOW // 4:
            one, other = pairs[-1][0] + 1, pairs[-1][1] + 1
        else:
            one, other = one + _WINDOW, other + _WINDOW
    return pairs


def _by_anchors(first: Items, second: Items) -> Pairs:
    """Pair the items that each side has exactly once, as patience diff does, and then the gaps."""
    counts = collections.Counter([*first, *second])
    places = {item: index for index, item in enumerate(second) if counts[item] == 2}
    ends: list[int] = []
    runs: list[tuple[int, int, int]] = []  # Each anchor, with the length of the run before it.
    for index, item in enumerate(first):
        if item in places:
            length = bisect.bisect_left(ends, places[item])
            ends[length : length + 1] = [places[item]]
            runs.append((index, places[item], length))
    pairs: Pairs = []
    wanted, one, other = len(ends) - 1, len(first), len(second)
    for index, place, length in [*reversed(runs), (-1, -1, -1)] if runs else ():
        if length == wanted:
            pairs += _pairs(first, second, Change(index + 1, one, place + 1, other), anchor=False)[
                ::-1
            ]
            pairs.append((index, place))
            wanted, one, other = wanted - 1, index, place
    return pairs[:-1][::-1]


def _joined(old: Items, new: Items, runs: list[Change]) -> list[Change]:
    """Join two runs if one of them only adds or only removes, and can slide up to the other."""
    joined: list[Change] = []
    for run in runs:
        while joined:
            last = joined[-1]
            gap = run.old_start - last.old_stop
            if _slides(old, new, run, -gap):
                run = Change(last.old_start, run.old_stop - gap, last.new_start, run.new_stop - gap)
            elif _slides(old, new, last, gap):
                run = Change(last.old_start + gap, run.old_stop, last.new_start + gap, run.new_stop)
            else:
                break
            joined.pop()
        joined.append(run)
    return joined


def _slides(old: Items, new: Items, run: Change, by: int) -> bool:
    if run.old_start == run.old_stop:
        items, start, stop = new, run.new_start, run.new_stop
    elif run.new_start == run.new_stop:
        items, start, stop = old, run.old_start, run.old_stop
    else:
        return False
    return all(items[start + step] == items[stop + step] for step in range(min(by, 0), max(by, 0)))
