"""Find the changed lines of large texts without splitting them into lines.

Each span is a `Change` whose numbers are indexes of the two strings, at the starts of lines.
"""

import itertools
from collections.abc import Iterator

from .align import Change, changes, common_prefix, common_suffix
from .offsets import lines_with_ends

# Up to this many characters, a part goes to the exact line diff.
_LONGEST_EXACT = 8000
# The sizes of the passages by which a longer part is cut in two, and where they are looked for.
# A long passage is tried first, since a short one is more likely to be code that was moved.
_ANCHOR_SIZES = (2000, 400)
_ANCHOR_PLACES = (1 / 2, 1 / 4, 3 / 4, 1 / 8, 3 / 8, 5 / 8, 7 / 8)


def differing_lines(old: str, new: str) -> Change:
    """Return the span from the first line that differs to the last."""
    start = old.rfind("\n", 0, common_prefix(old, new)) + 1
    tail = common_suffix(old, new, min(len(old), len(new)) - start)
    old_stop, new_stop = len(old) - tail, len(new) - tail
    if not all(
        at == start or text[at - 1] == "\n" for text, at in ((old, old_stop), (new, new_stop))
    ):
        rest = (old.find("\n", old_stop) + 1 or len(old)) - old_stop
        old_stop, new_stop = old_stop + rest, new_stop + rest
    return Change(start, old_stop, start, new_stop)


def exact_spans(old: str, new: str) -> list[Change]:
    """Return the runs of changed lines of a shortest diff."""
    start, old_stop, _, new_stop = differing_lines(old, new)
    sides = lines_with_ends(old[start:old_stop]), lines_with_ends(new[start:new_stop])
    olds, news = (list(itertools.accumulate(map(len, side), initial=start)) for side in sides)
    return [Change(olds[a], olds[b], news[c], news[d]) for a, b, c, d in changes(*sides)]


def quick_spans(old: str, new: str) -> Iterator[Change]:
    """Lazily yield the runs of changed lines, from the top.

    A long text is first cut at passages that each side has once. That is many times as fast as
    `exact_spans` on large files, but where code was moved the diff may not be the shortest.
    """
    waiting = [Change(0, len(old), 0, len(new))]
    while waiting:
        part = waiting.pop()
        part = _shifted(differing_lines(*_texts(old, new, part)), part)
        texts = _texts(old, new, part)
        if min(map(len, texts)) > _LONGEST_EXACT and (anchor := _anchor(*texts)):
            before, old_after, new_before, new_after = _shifted(anchor, part)
            waiting.append(Change(old_after, part.old_stop, new_after, part.new_stop))
            waiting.append(Change(part.old_start, before, part.new_start, new_before))
        else:
            yield from (_shifted(span, part) for span in exact_spans(*texts))


def _anchor(old: str, new: str) -> Change | None:
    """Find whole lines, near the middle if possible, that each text has exactly once."""
    for size, place in itertools.product(_ANCHOR_SIZES, _ANCHOR_PLACES):
        start = old.find("\n", int(len(old) * place))
        stop = old.find("\n", start + size) + 1
        if start < 0 or not stop:
            continue
        passage = old[start:stop]  # It starts with the LF before its first line.
        found = new.find(passage)
        if found >= 0 and new.find(passage, found + 1) < 0 and old.count(passage) == 1:
            return Change(start + 1, stop, found + 1, found + len(passage))
    return None


def _texts(old: str, new: str, span: Change) -> tuple[str, str]:
    return old[span.old_start : span.old_stop], new[span.new_start : span.new_stop]


def _shifted(span: Change, within: Change) -> Change:
    old, new = within.old_start, within.new_start
    return Change(
        old + span.old_start, old + span.old_stop, new + span.new_start, new + span.new_stop
    )
