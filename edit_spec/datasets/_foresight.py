"""Judge whether an edit could be foreseen from what a model is shown.

The rules lean towards no, because an edit that nobody could foresee only adds noise to a score.
"""

import functools
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from .._text.align import changes
from .._text.offsets import WHITESPACE
from .._text.ranges import EVENTS_SHOWN, ranges_around
from .._text.tokens import tokens
from ._edits import CommitEdit, Moment

# A longer edit has so many words that sharing one with it shows nothing.
_LONGEST_RELATED_EDIT = 12
_MOST_EXPECTED_LINES = 3
_WORDS = re.compile(r"\w+").findall
# No prompt format can show code with its own markers, nor a line that fills the whole budget.
_UNSHOWABLE = re.compile(r"<\|\w+\|>|<\[(?:fim|end)|>>>>>>> UPDATED|[^\n]{3000}")


class View(NamedTuple):
    """The editable range as indexes of the text, and its text with the context around it."""

    start: int
    stop: int
    shown: str

    @staticmethod
    def of(moment: Moment) -> "View | None":
        """Return what a model sees at a moment, or None if the expected edit is out of reach."""
        (start, stop), (top, bottom) = ranges_around(moment.text, moment.cursor)
        shown = moment.text[top:bottom]
        is_within = start <= moment.start <= stop and moment.stop <= stop + 1
        return View(start, stop, shown) if is_within and not _UNSHOWABLE.search(shown) else None


def is_substantial(old: str, new: str) -> bool:
    """Return whether anything but white space and digits changes."""
    return re.sub(r"[\s\d]+", "", old) != re.sub(r"[\s\d]+", "", new)


@functools.lru_cache(EVENTS_SHOWN + 2)  # Each edit is compared with the next few.
def changed_tokens(edit: CommitEdit) -> tuple[set[str], set[str]]:
    """Return the tokens that an edit removes, and those that it adds."""
    old, new = (_visible("".join(lines)) for lines in (edit.removed, edit.added))
    runs = changes(old, new)
    removed = {token for run in runs for token in old[run.old_start : run.old_stop]}
    added = {token for run in runs for token in new[run.new_start : run.new_stop]}
    return removed, added


def follows_from(edit: CommitEdit, history: Sequence[CommitEdit]) -> bool:
    """Return whether an edit is short, and only does what one of the last edits did."""
    if max(len(edit.removed), len(edit.added)) > _MOST_EXPECTED_LINES:
        return False
    if not is_substantial("".join(edit.removed), "".join(edit.added)):
        return False
    removed, added = changed_tokens(edit)
    for earlier in history[-EVENTS_SHOWN:]:
        if max(len(earlier.removed), len(earlier.added)) > _LONGEST_RELATED_EDIT:
            continue
        their_removed, their_added = changed_tokens(earlier)
        is_same = removed <= their_removed and added <= their_added
        if is_same and _changed_words(edit) & _changed_words(earlier) and _fits(edit, earlier):
            return True
    return False


def _fits(edit: CommitEdit, earlier: CommitEdit) -> bool:
    """Return whether an edit fits an earlier one.

    A pure insertion has no old text to go by, so it must add the same lines beside a same line.
    """
    if edit.removed:
        return True
    is_same = _visible("".join(edit.added)) == _visible("".join(earlier.added))
    return is_same and not earlier.removed and bool(_neighbours(edit) & _neighbours(earlier))


def _neighbours(edit: CommitEdit) -> set[tuple[str, str]]:
    above, below = edit.neighbours
    sides = {"above": above.strip(), "below": below.strip()}
    return {(side, line) for side, line in sides.items() if _WORDS(line)}


def can_be_completed(line: str, completion: str, shown: str, history: Sequence[CommitEdit]) -> bool:
    """Return whether the context shows that the typed `line` goes on with `completion`.

    Every pair of adjacent tokens in the completion must already appear in the context. A completion
    of several lines must appear as a whole.
    """
    seen = [shown]
    for earlier in history[-(EVENTS_SHOWN - 1) :]:  # The typing itself is the last event.
        if len(earlier.added) <= 4 * _LONGEST_RELATED_EDIT:
            seen.append("".join(earlier.added))
    if "\n" in completion.rstrip("\n"):
        wanted = " ".join(["", *_visible(line + completion), ""])
        return any(wanted in " ".join(["", *_visible(text), ""]) for text in seen)
    known = {pair for text in seen for pair in itertools.pairwise(_visible(text))}
    whole = _visible(line + completion)
    # From the last token that is typed, or the one before if that is the last of all.
    first = min(len(_visible(line)) - 1, len(whole) - 2)
    needed = list(itertools.pairwise(whole[max(first, 0) :]))
    return bool(needed) and known.issuperset(needed)


def _changed_words(edit: CommitEdit) -> set[str]:
    old, new = (set(_WORDS("".join(lines))) for lines in (edit.removed, edit.added))
    return old ^ new


def _visible(text: str) -> list[str]:
    return [token for token in tokens(text) if token[0] not in WHITESPACE]
