"""Delta chrF: how alike two edits are in the character n-grams that they gain and lose.

The *distance* d of two texts is the sum, over all n-grams of one order, of how far their counts
differ. The gains and losses that two edits share can be had from distances alone:

    (d(original, expected) + d(original, actual) - d(expected, actual)) / 2

So no n-gram is ever kept: an edit is described by six distances, one for each order.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ..._errors import EditSpecError
from ..._text.align import Change
from ..._text.tokens import SPACES
from .edit import Edit, refuse_large, trimmed

BETA = 0.5
_ORDERS = 6
# An n-gram that is further than this from every change is in both texts, and cancels.
_MARGIN = _ORDERS - 1
# Past this many characters between the first change and the last, a line diff pays for itself.
_LONGEST_WINDOW = 90
_LONGEST_MASK = 3000
_OTHER_SPACES = SPACES.replace(" ", "") + "\r"
_SPACE_RUN = re.compile(f"[ {_OTHER_SPACES}]{{2,}}|[{_OTHER_SPACES}]")
_LINE_END_RUN = re.compile("\n\n+")

Distances = list[int]  # One for each order.


class ChrF(NamedTuple):
    score: float
    true_positives: int
    false_positives: int
    false_negatives: int
    precision: float
    recall: float


def delta_chr_f(original: str, expected: str, actual: str) -> float:
    """Return how closely the actual edit of `original` matches the expected one, from 0 to 100.

    This is Zed's metric. It charges nothing for a wrong edit and doesn't see indentation, so prefer
    `net_benefit` for choosing a model. Raise `EditSpecError` if an argument is not a string, or if
    the texts differ too much to compare.
    """
    if not (isinstance(original, str) and isinstance(expected, str) and isinstance(actual, str)):
        raise EditSpecError("delta_chr_f takes three strings")
    if expected == actual:
        return 100.0
    wanted, made = (distances(original, new, trimmed(original, new)) for new in (expected, actual))
    return compare(wanted, made, expected, actual).score


def distances(old: str, new: str, span: Change) -> Distances:
    """Return the distances between two texts that differ only within `span`."""
    old, new = _near_changes(old, new, span)
    refuse_large(len(old) + len(new))
    return _distances(old, new)


def compare(wanted: Distances, made: Distances, expected: str, actual: str) -> ChrF:
    """Score an edit. `wanted` and `made` are the two texts' distances from the original."""
    parts = _near_changes(expected, actual, trimmed(expected, actual))
    orders = [
        ((sought + given - apart) // 2, sought, given)
        for sought, given, apart in zip(wanted, made, _distances(*parts), strict=True)
        if sought or given
    ]
    if not orders:
        agreement = float(parts[0] == parts[1])
        return ChrF(100 * agreement, 0, 0, 0, agreement, agreement)
    precision = sum([hits and hits / given for hits, _, given in orders]) / len(orders)
    recall = sum([hits and hits / sought for hits, sought, _ in orders]) / len(orders)
    score = precision and (1 + BETA**2) * precision * recall / (BETA**2 * precision + recall)
    hits, sought, given = map(sum, zip(*orders, strict=True))
    return ChrF(100.0 * score, hits, given - hits, sought - hits, precision, recall)


def of_no_edit(expected: Edit) -> float:
    """Return the score of leaving the original alone: 100 if only white space should change."""
    old, new = _near_changes(expected.old, expected.new, expected.trimmed)
    return 100.0 if old == new else 0.0


def _distances(one: str, other: str) -> Distances:
    if one == other:
        return [0] * _ORDERS
    short, long = (one, other) if len(one) < len(other) else (other, one)
    count = _shared_by_masks if len(long) <= _LONGEST_MASK else _shared_by_counting
    return [
        max(len(short) - skipped, 0) + max(len(long) - skipped, 0) - 2 * shared
        for skipped, shared in enumerate(count(short, long))
    ]


def _shared_by_counting(one: str, other: str) -> Iterable[int]:
    """Yield, for each order, how many n-grams the two texts have in common."""
    for size in range(1, _ORDERS + 1):
        first, second = (
            Counter(zip(*[text[at:] for at in range(size)], strict=False)) for text in (one, other)
        )
        yield (first & second).total()


def _shared_by_masks(short: str, long: str) -> Iterable[int]:
    """Count shared n-grams with bit masks. On a few lines this is three times as fast.

    It takes quadratic time. An n-gram of `short` is an integer with a bit for each place where it
    ends in `long`.
    """
    places = dict.fromkeys(short + long, 0)
    bit = 1
    for character in long:
        places[character] |= bit
        bit += bit
    unpaired = [bit - 1] * _ORDERS
    masks = [0] * _ORDERS  # Of the n-grams that end at the last character, up to the first 0.
    orders = range(_ORDERS)
    for found in map(places.__getitem__, short):
        mask = found
        for order in orders:
            before, masks[order] = masks[order], mask
            if not mask:
                break
            if free := mask & unpaired[order]:
                unpaired[order] ^= free & -free
            mask = (before + before) & found
    return [len(long) - left.bit_count() for left in unpaired]


def _collapsed(text: str) -> str:
    text = _SPACE_RUN.sub(" ", text)
    return _LINE_END_RUN.sub("\n", text) if "\n\n" in text else text


def _near_changes(old: str, new: str, span: Change) -> tuple[str, str]:
    """Return the parts of both texts that are near a change, with white space collapsed."""
    if span.old_start == span.old_stop == span.new_stop:
        return "", ""
    old, new = _collapsed_around(old, new, span, 4 * _ORDERS)
    if min(len(old), len(new)) <= _LONGEST_WINDOW:
        return old, new
    spans: list[Change] = []
    for run in Edit(old, new).runs:
        if spans and run.span.old_start - spans[-1].old_stop < 2 * _MARGIN:
            spans[-1] = spans[-1]._replace(old_stop=run.span.old_stop, new_stop=run.span.new_stop)
        else:
            spans.append(run.span)
    if old.endswith("\n") != new.endswith("\n"):  # A line diff does not see that.
        last = spans.pop() if spans else trimmed(old, new)
        spans.append(last._replace(old_stop=len(old), new_stop=len(new)))
    pairs = [
        _narrowed(old[max(a - _MARGIN, 0) : b + _MARGIN], new[max(c - _MARGIN, 0) : d + _MARGIN])
        for a, b, c, d in spans
    ]
    return "".join([pair[0] for pair in pairs]), "".join([pair[1] for pair in pairs])


def _collapsed_around(old: str, new: str, span: Change, reach: int) -> tuple[str, str]:
    start, stop = max(span.old_start - reach, 0), span.old_stop + reach
    before, after = _collapsed(old[start:stop]), _collapsed(new[start : span.new_stop + reach])
    inner = trimmed(before, after)
    # White space may have collapsed to less than a margin.
    lacks_end = stop < len(old) and len(before) - inner.old_stop < _ORDERS and before != after
    if lacks_end or (start and inner.old_start < _ORDERS):
        return _collapsed_around(old, new, span, 4 * reach)
    return _narrowed(before, after, inner)


def _narrowed(old: str, new: str, span: Change | None = None) -> tuple[str, str]:
    start, old_stop, _, new_stop = span or trimmed(old, new)
    start = max(start - _MARGIN, 0)
    return old[start : old_stop + _MARGIN], new[start : new_stop + _MARGIN]
