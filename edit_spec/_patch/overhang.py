"""Apply hunks to an excerpt, whose edges they may go past."""

import itertools
from collections.abc import Iterator, Sequence

import attrs

from .apply import Buffer
from .cursor import PatchCursor
from .diff import FileDiff, Hunk, Line, Numbers


def apply_to_excerpt(
    excerpt: Buffer, hunks: Sequence[Hunk], cursor: PatchCursor | None = None
) -> Buffer:
    """Apply the parts of some hunks that are inside an excerpt.

    A hunk that doesn't fit raises `PatchError`, unless it is plainly about another place: it has
    none of the excerpt's lines, and another hunk does.
    """
    known = set(filter(_has_words, excerpt.lines.slice(0, len(excerpt.lines))))
    near = {each for each in hunks if known.intersection(each.old_lines()) or excerpt.takes(each)}
    for hunk in hunks:
        fitted = cut_to_fit(excerpt, hunk)
        if fitted or hunk in near or not near:
            excerpt = excerpt.apply(FileDiff(0, hunks=[fitted or hunk]), cursor)
    return excerpt


def cut_to_fit(excerpt: Buffer, hunk: Hunk) -> Hunk | None:
    """Return the part of a hunk that is inside the excerpt, or None if it doesn't fit there.

    Of several places, the one that matches the most lines is taken.
    """
    if excerpt.takes(hunk):
        return hunk
    lines = hunk.lines[: len(hunk.lines) - hunk.loose_end]
    old = [line for line in lines if line.sign != "+"]
    fits = sorted(_overlaps(excerpt, old), reverse=True)
    if not fits or (len(fits) > 1 and fits[0][0] == fits[1][0]):
        return None
    size, row, first = fits[0]
    # Added lines belong to the line above them, so those that replace a cut line go with it.
    is_replaced_above = first and old[first - 1].sign == "-"
    top = old[first].row if is_replaced_above else old[first - 1].row + 1 if first else 0
    bottom = old[first + size].row if first + size < len(old) else lines[-1].row + 1
    kept = [line for line in lines if top <= line.row < bottom]
    return attrs.evolve(hunk, lines=kept, loose_end=0, numbers=Numbers(row + 1, 0, row + 1, 0))


def _overlaps(excerpt: Buffer, old: list[Line]) -> Iterator[tuple[int, int, int]]:
    """Yield how old lines can hang over an edge: how many match, at which row, and from which."""
    text, wanted = excerpt.lines.slice(0, len(excerpt.lines)), [line.text for line in old]
    bottom = max(len(text) - len(old), 0)
    # The excerpt's first line may be only the end of one, and is then not compared.
    from_top = [_match_lengths(text[row : row + len(old)], wanted) for row in (0, 1)]
    from_bottom = _match_lengths(wanted, text[bottom:])
    words = list(itertools.accumulate(map(_has_words, wanted), initial=0))
    for start in {*range(1 - len(old), 1), *range(bottom, len(text))} if text else ():
        first, stop = max(-start, 0), min(len(text) - start, len(old))
        if first >= stop:
            continue
        # An excerpt may start and end in the middle of a line.
        head, tail = old[first], old[stop - 1]
        if start <= 0 and head.sign == " " and text[0] and head.text.endswith(text[0]):
            first += head.text != text[0]
        is_open = not excerpt.ends_in_newline and start + stop == len(text)
        if is_open and tail.sign == " " and tail.text.startswith(text[-1]):
            stop -= tail.text != text[-1]
        matched = from_top[start + first][first] if start <= 0 else from_bottom[start - bottom]
        if matched >= stop - first and words[stop] > words[first]:
            yield stop - first, start + first, first


def _match_lengths(pattern: list[str], lines: list[str]) -> list[int]:
    """Return, for each row and for the end, how many lines from there match the pattern's start.

    This is the Z algorithm. Comparing at each row afresh is quadratic if the lines repeat.
    """
    joined = [*pattern, None, *lines]
    lengths, left, right = [0] * (len(joined) + 1), 0, 0
    for row in range(1, len(joined)):
        size = min(right - row, lengths[row - left]) if row < right else 0
        while row + size < len(joined) and joined[size] == joined[row + size]:
            size += 1
        lengths[row] = size
        if row + size > right:
            left, right = row, row + size
    return lengths[len(pattern) + 1 :]


def _has_words(line: str) -> bool:
    return any(map(str.isalnum, line))
