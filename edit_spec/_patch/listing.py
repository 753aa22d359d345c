"""Turn diffs and excerpts into rows for people to read, in a terminal or on the HTML page."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from .._text.offsets import CursorText, split_lines, to_lf
from .diff import Diff, FileDiff, Line


class ListedLine(NamedTuple):
    """A line of code, or a line about the code."""

    kind: str  # " ", "-" or "+", or else "file", "stray", "gap" or "label".
    text: str = ""
    cursor: int | None = None  # An index in the text.


def excerpt_rows(excerpt: CursorText[int]) -> tuple[list[ListedLine], ListedLine, list[ListedLine]]:
    """Return the rows above the cursor, the cursor's own, and those below it."""
    *above, start = to_lf(excerpt.before).split("\n")
    end, *below = split_lines(to_lf(excerpt.after)) or [""]
    own = ListedLine(" ", start + end, len(start))
    return [ListedLine(" ", text) for text in above], own, [ListedLine(" ", text) for text in below]


def diff_rows(
    diff: Diff, cursors: Mapping[Line, int], *, before_and_after: bool = False
) -> Iterator[ListedLine]:
    """Yield each file's name and its hunks, either as written or as their two sides."""

    def code(lines: Iterable[Line]) -> Iterator[ListedLine]:
        for line in lines:  # A marker that is not the cursor is a mistake, so it is shown.
            yield ListedLine(line.sign, line.content if cursors else line.text, cursors.get(line))

    for file in diff.files:
        yield ListedLine("file", _describe(file))
        yield from (ListedLine("stray", diff.rows[row]) for row in file.strays)
        for number, hunk in enumerate(file.hunks):
            if before_and_after:
                for label, other_sign in (("before:", "+"), ("after:", "-")):
                    yield ListedLine("label", label)
                    yield from code(line for line in hunk.lines if line.sign != other_sign)
            else:
                yield from [ListedLine("gap")] if number else []
                yield from code(hunk.lines)


def _describe(file: FileDiff) -> str:
    old, new = file.old_path, file.new_path
    if old == new:
        label = new or "(no file header)"
    elif old and new:
        label = f"{old} -> {new}"
    else:
        label = f"{file.path} ({'created' if new else 'deleted'})"
    return f"{label} (accepted prediction)" if file.predicted else label
