"""Net benefit: what a prediction is worth to someone who accepts it only if it helps."""

from collections.abc import Iterable, Sequence

from ..._errors import EditSpecError
from .edit import trimmed
from .progress import BEST, distance

# The cost of reading and ignoring an offer. With it, an exact offer pays one time in five.
MISS = -25.0
# Accepting an offer takes one keystroke, so it must save two.
LEAST_SAVING = 2


def net_benefit(original: str, expected: str | Sequence[str], actual: str) -> float:
    """Return 0 for no edit, the edit progress of an edit that helps, and -25 for any other edit.

    `expected` is the right text, or a list of texts that are all right. An edit helps if it gives
    one of them exactly, or comes at least two characters closer by changing more than white space.
    Raise `EditSpecError` if a text is not a string, or if the texts differ too much to compare.
    """
    answers = list(expected) if isinstance(expected, list | tuple) else [expected]
    texts = [text for text in (original, actual, *answers) if isinstance(text, str)]
    if len(texts) < 2 + len(answers):
        raise EditSpecError("net_benefit takes strings, and `expected` may be a list of them")
    if actual == original:
        return 0.0
    return benefit_of_offer((original, answer, actual) for answer in texts[2:])


def benefit_of_offer(comparisons: Iterable[tuple[str, str, str]]) -> float:
    """Score an edit, given the original, expected and actual texts for each right answer."""
    return max((_benefit(*texts) for texts in comparisons), default=MISS)


def _benefit(original: str, expected: str, actual: str) -> float:
    if actual == expected:
        return BEST
    if original == expected or _changes_only_white_space(original, actual):
        return MISS
    before, after = distance(original, expected), distance(actual, expected)
    return BEST * (1 - after / before) if before - after >= LEAST_SAVING else MISS


def _changes_only_white_space(old: str, new: str) -> bool:
    start, old_stop, _, new_stop = trimmed(old, new)
    return "".join(old[start:old_stop].split()) == "".join(new[start:new_stop].split())
