"""Edit progress: the share of the user's remaining typing that a prediction saves.

The *distance* between two texts is how many characters must be deleted and inserted. Their common
start is free, since a person types on from the first difference. After that, a word is kept or
retyped whole. Plain Levenshtein distance would reward any insertion, because a wrong character can
be typed over for nothing.
"""

import functools
import itertools
import re

from rapidfuzz.distance import Indel

from ..._errors import EditSpecError
from .edit import Edit, refuse_large, trimmed

BEST, WORST = 100.0, -100.0
_PIECES = re.compile(r"(?s)\w+|.").findall
_REST_OF_WORD = re.compile(r"\w*").match
# Comparing takes the product of two sizes. Past the first of these a line diff narrows it down,
# and past the second that diff's result is taken, which may be a little too high.
_LONGEST_PLAIN, _MOST_CELLS = 3000, 2**30


def edit_progress(original: str, expected: str, actual: str) -> float:
    """Return the share of the typing from `original` to `expected` that `actual` saves.

    The result is from -100 to 100. Leaving the text alone scores 0 where an edit is expected, and
    an edit that would have to be undone scores below that. Raise `EditSpecError` if an argument is
    not a string, or if the texts differ too much to compare.
    """
    if not (isinstance(original, str) and isinstance(expected, str) and isinstance(actual, str)):
        raise EditSpecError("edit_progress takes three strings")
    return progress(original, expected, actual)


def progress(original: str, expected: str, actual: str) -> float:
    if actual == expected:
        return BEST
    if original == expected:
        return WORST
    if actual == original:
        return 0.0
    return max(BEST * (1 - distance(actual, expected) / distance(original, expected)), WORST)


# Edit progress and net benefit ask for the same distances, one after the other.
@functools.lru_cache(16)
def distance(one: str, other: str) -> int:
    """Count the characters to delete and insert to turn one text into the other."""
    first, second = _differing_parts(one, other, keeps_words_whole=False)
    if not (first and second):
        return len(first) + len(second)
    if len(first) + len(second) <= _LONGEST_PLAIN:
        return Indel.distance(_items(first), _items(second))
    bound = _distance_by_lines(first, second)
    if (len(first) + len(second)) * max(bound, _LONGEST_PLAIN) > _MOST_CELLS:
        return bound
    return min(bound, Indel.distance(_items(first), _items(second), score_cutoff=bound))


def _distance_by_lines(one: str, other: str) -> int:
    # The added LF keeps a change to the last line's end from going unseen.
    edit = Edit(one + "\n", other + "\n")
    texts = ((edit.old[a:b], edit.new[c:d]) for *_, (a, b, c, d) in edit.runs)
    parts = [_differing_parts(*pair, keeps_words_whole=True) for pair in texts]
    refuse_large(sum(len(first) + len(second) for first, second in parts))
    return sum(Indel.distance(_items(first), _items(second)) for first, second in parts)


def _differing_parts(one: str, other: str, *, keeps_words_whole: bool) -> tuple[str, str]:
    """Remove what both texts start and end with. The common end never splits a word."""
    start, stop, _, other_stop = trimmed(one, other)
    while keeps_words_whole and start and (one[start - 1].isalnum() or one[start - 1] == "_"):
        start -= 1
    word = _REST_OF_WORD(one, stop)
    rest = word.end() - stop if word else 0
    return one[start : stop + rest], other[start : other_stop + rest]


def _items(text: str) -> list[int]:
    return list(itertools.chain.from_iterable(map(_numbers, _PIECES(text))))


@functools.lru_cache(2**14)
def _numbers(piece: str) -> range:
    """Number a piece's characters, so that each matches only the same place in the same piece."""
    first = hash(piece) % 2**60
    return range(first, first + len(piece))
