"""Delta chrF: how alike two edits are in the character n-grams that they gain and lose."""

import functools
import operator
import re
from collections import Counter
from typing import NamedTuple

from .._errors import EditSpecError
from .._text.align import Change
from .._text.tokens import SPACES
from ._edit import Edit, refuse_large, trimmed

BETA = 0.5
_ORDERS = 6
# An n-gram that is further than this from every change is in both texts, and cancels.
_MARGIN = _ORDERS - 1
# Past this many characters between the first change and the last, a line diff pays for itself.
_LONGEST_WINDOW = 300
_OTHER_SPACES = SPACES.replace(" ", "") + "\r"
_collapse_spaces = functools.partial(
    re.compile(f"[ {_OTHER_SPACES}]{{2,}}|[{_OTHER_SPACES}]").sub, " "
)
_collapse_line_ends = functools.partial(re.compile("\n\n+").sub, "\n")


class Delta(NamedTuple):
    """How the count of each n-gram changes, and for each order, the sum of those changes' sizes."""

    counts: dict[str, int]
    totals: list[int]


class ChrF(NamedTuple):
    score: float
    true_positives: int
    false_positives: int
    false_negatives: int
    precision: float
    recall: float


def delta_chr_f(original: str, expected: str, actual: str) -> float:
    """From 0 to 100: how much of the expected edit of `original` the actual edit is."""
    if not (isinstance(original, str) and isinstance(expected, str) and isinstance(actual, str)):
        raise EditSpecError("delta_chr_f takes three strings")
    if expected == actual:
        return 100.0
    wanted, made = (delta(original, text, trimmed(original, text)) for text in (expected, actual))
    return compare(wanted, made, expected, actual).score


def _collapsed(text: str) -> str:
    return _collapse_line_ends(_collapse_spaces(text))


def delta(old: str, new: str, span: Change) -> Delta:
    """The texts differ only within `span`."""
    windows = _windows(old, new, span)
    refuse_large(sum(len(before) + len(after) for before, after in windows))
    lost: list[str] = []
    gained: list[str] = []
    for before, after in windows:
        _add_grams(lost, before)
        _add_grams(gained, after)
    counts: dict[str, int] = dict(Counter(gained))
    for gram in lost:
        counts[gram] = counts.get(gram, 0) - 1
    totals = [0] * (_ORDERS + 1)
    for gram, count in counts.items():
        if count:
            totals[len(gram)] += abs(count)
    return Delta(counts, totals)


def _add_grams(grams: list[str], text: str) -> None:
    longer = list(text)
    grams += longer
    for skipped in range(1, _ORDERS):
        longer = list(map(operator.add, longer, text[skipped:]))
        grams += longer


def _windows(old: str, new: str, span: Change) -> list[tuple[str, str]]:
    """Pairs of collapsed texts that together hold every change, each with its margins."""
    start, old_stop, _, new_stop = span
    reach = 2 * _ORDERS
    while (reach < start and len(_collapsed(old[start - reach : start])) <= _ORDERS) or (
        old_stop + reach < len(old) and len(_collapsed(old[old_stop : old_stop + reach])) <= _ORDERS
    ):
        reach *= 4
    start = max(start - reach, 0)
    old, new = _collapsed(old[start : old_stop + reach]), _collapsed(new[start : new_stop + reach])
    if min(len(old), len(new)) <= _LONGEST_WINDOW:
        return [_narrowed(old, new)]
    spans: list[Change] = []
    for run in Edit(old, new).runs:
        if spans and run.span.old_start - spans[-1].old_stop < 2 * _MARGIN:
            spans[-1] = spans[-1]._replace(old_stop=run.span.old_stop, new_stop=run.span.new_stop)
        else:
            spans.append(run.span)
    if old.endswith("\n") != new.endswith("\n") or not spans:  # A line diff does not see that.
        last = spans.pop() if spans else trimmed(old, new)
        spans.append(last._replace(old_stop=len(old), new_stop=len(new)))
    return [
        _narrowed(old[max(a - _MARGIN, 0) : b + _MARGIN], new[max(c - _MARGIN, 0) : d + _MARGIN])
        for a, b, c, d in spans
    ]


def _narrowed(old: str, new: str) -> tuple[str, str]:
    start, old_stop, _, new_stop = trimmed(old, new)
    start = max(start - _MARGIN, 0)
    return old[start : old_stop + _MARGIN], new[start : new_stop + _MARGIN]


def compare(wanted: Delta, made: Delta, expected: str, actual: str) -> ChrF:
    hits = [0] * (_ORDERS + 1)
    if wanted is made:
        hits = wanted.totals
    else:
        for gram in wanted.counts.keys() & made.counts.keys():
            one, other = wanted.counts[gram], made.counts[gram]
            if one * other > 0:
                hits[len(gram)] += min(abs(one), abs(other))
    orders = [each for each in zip(hits, wanted.totals, made.totals, strict=True) if any(each)]
    if not orders:
        agreement = float(expected == actual or _collapsed(expected) == _collapsed(actual))
        return ChrF(100 * agreement, 0, 0, 0, agreement, agreement)
    precision = sum([hit and hit / total for hit, _, total in orders]) / len(orders)
    recall = sum([hit and hit / total for hit, total, _ in orders]) / len(orders)
    score = precision and (1 + BETA**2) * precision * recall / (BETA**2 * precision + recall)
    found = sum(hits)
    return ChrF(
        100 * score, found, sum(made.totals) - found, sum(wanted.totals) - found, precision, recall
    )
