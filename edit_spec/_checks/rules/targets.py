"""Rules about a cursor or a patch that misses its target, as far as that shows without a clone."""

import itertools
import posixpath
import re
from collections.abc import Iterator

from ..._errors import PatchError
from ..._patch.apply import Buffer
from ..._patch.diff import Hunk
from ..._patch.overhang import apply_to_excerpt, cut_to_fit
from ..._text.display import quote
from ..._text.fuzzy import typos
from ..._text.languages import language_of
from ..._text.offsets import to_lf
from ..alignment import is_substantial
from ..model import Fault, Field, Subject
from ..registry import ERROR, WARNING, rule
from ..samples import CURSOR, EXPECTED, OTHER, PRINT, cursor, diff, expected, section
from .repeated_edit import repeated_edit

_MOST_HUNKS = 20
_SHORTEST_NAME = 5  # Shorter names are all nearly the same.
_LONGEST_PATH = 300


@rule(
    "cursor-path",
    ERROR,
    "A cursor path that ends in a line number, or has backslashes where the diffs have slashes",
    "Editors copy paths in these forms, and no repository has such a file.",
    cursor("pri<|user_cursor|>", path="cart.py:3"),
    CURSOR,
    fixable=True,
)
def cursor_path(subject: Subject) -> Iterator[Fault]:
    field, paths = subject.cursor_path, subject.paths
    if field is None or subject.applies_to_clone:
        return
    meant = re.sub(r"(?::[0-9]{1,9}){1,2}\Z|#L[0-9]{1,9}(?:-L?[0-9]{1,9})?\Z", "", field.text)
    if meant == field.text and "\\" not in meant:
        return
    named = {paths.identity(path) for each in subject.diffs() for path in each.diff.paths()}
    if named.intersection(paths.spellings(slashed := meant.replace("\\", "/"))):
        meant = slashed
    if meant and meant != field.text and paths.cursor not in named:
        cause = "has backslashes" if len(meant) == len(field.text) else "ends in a line number"
        message = f"{quote(field.text)} {cause}, so it names no file"
        yield Fault(field.start(), message, f"write {quote(meant)}", field.rewrite({0: meant}))


@rule(
    "similar-path",
    WARNING,
    "An expected patch for a path that is nearly the cursor's, and that nothing else names",
    "If it is a typo, no model can match the patch. A clone settles it.",
    section("Expected Patch", diff("-pri", "+print()", path="carts.py")),
    EXPECTED,
)
def similar_path(subject: Subject) -> Iterator[Fault]:
    paths = subject.paths
    if subject.cursor_path is None or (subject.trial and subject.trial.revision):
        return
    named = [path for field in subject.past_edits() for path in field.diff.paths()]
    known = {
        paths.cursor,
        *map(paths.identity, named + [each.text for each in subject.recent_paths]),
    }
    if any(cursor_path(subject)):
        return
    for field in subject.expected:
        for file in field.diff.files[:_MOST_HUNKS]:
            path = paths.identity(file.old_path)
            if path not in known and _is_nearly(path, paths.cursor):
                message = (
                    f"this patch is for {quote(path)}, but the cursor is in {quote(paths.cursor)}"
                )
                yield Fault(field.at(file.row), message, "if it is a typo, write one path in both")


def _is_nearly(path: str, other: str) -> bool:
    short, long = sorted((each.casefold().replace("\\", "/") for each in (path, other)), key=len)
    if f"/{long}".endswith(f"/{short}"):
        return True
    is_companion = posixpath.splitext(short)[0] == posixpath.splitext(long)[0]  # As .c and .h are.
    if is_companion and "other" not in map(language_of, (short, long)):
        return False
    return _SHORTEST_NAME <= len(short) <= _LONGEST_PATH and typos(short, long, 2) is not None


def _own_hunks(subject: Subject) -> Iterator[tuple[Field, Buffer, list[Hunk]]]:
    """Yield each expected patch with the excerpt, and with its hunks for the cursor's file."""
    if subject.excerpt is None or subject.applies_to_clone:
        return
    excerpt, paths = Buffer.of(to_lf(subject.excerpt.text)), subject.paths
    for field in subject.expected:
        files = [file for file in field.diff.files if file.is_whole and not file.is_created]
        own = (file for file in files if paths.identity(file.old_path) == paths.cursor)
        hunks = [hunk for file in own for hunk in file.hunks if not hunk.is_blank]
        if 0 < len(hunks) <= _MOST_HUNKS:
            yield field, excerpt, hunks


def _changed_rows(excerpt: Buffer, hunk: Hunk) -> set[float]:
    """Return the excerpt's rows that a hunk removes. An insertion is half a row above its place."""
    fitted = cut_to_fit(excerpt, hunk)
    if fitted is None or not fitted.old_lines():
        return set()
    row, rows, sign = excerpt.row_of(fitted), set[float](), " "
    for line in fitted.lines:
        if line.sign == "-" or (line.sign == "+" and sign == " "):
            rows.add(row - (line.sign == "+") / 2)
        row, sign = row + (line.sign != "+"), line.sign
    return rows


@rule(
    "answers-in-one-block",
    ERROR,
    "An expected patch with two hunks that change the same lines of the excerpt",
    "A block is one answer, all of whose hunks are applied. Each alternative needs its own block.",
    section("Expected Patch", PRINT + OTHER),
    section("Expected Patch", PRINT, OTHER),
)
def answers_in_one_block(subject: Subject) -> Iterator[Fault]:
    for field, excerpt, hunks in _own_hunks(subject):
        rows = {hunk: _changed_rows(excerpt, hunk) for hunk in hunks} if len(hunks) > 1 else {}
        for first, second in itertools.combinations(rows, 2):
            if rows[first] & rows[second] and not _applies(excerpt, [first, second]):
                message = f"this hunk changes the same lines as the one at {field.where(first.row)}"
                hint = "if they are alternatives, give each its own block"
                yield Fault(field.at(second.row), message, hint)
                break


def _applies(excerpt: Buffer, hunks: list[Hunk]) -> bool:
    try:
        for hunk in hunks:
            excerpt = apply_to_excerpt(excerpt, [hunk])
    except PatchError:
        return False
    return True


@rule(
    "reversed-patch",
    ERROR,
    "An expected patch that fits the excerpt only when it is reversed",
    "Either the diff was made the wrong way round, or the excerpt was copied after the edit.",
    expected("-print()", "+pri"),
    EXPECTED,
)
def reversed_patch(subject: Subject) -> Iterator[Fault]:
    for field, excerpt, hunks in _own_hunks(subject):
        is_reversed = all(_is_made_already(excerpt, hunk) for hunk in hunks)
        if is_reversed and not any(repeated_edit(subject)):
            yield Fault(
                field.at(hunks[0].row),
                "this patch fits the excerpt only when it is reversed",
                "swap its `-` and `+` lines, or copy the excerpt from before the edit",
            )


def _is_made_already(excerpt: Buffer, hunk: Hunk) -> bool:
    """Return whether the excerpt has all of a hunk's changes, in the place that it gives them."""
    if excerpt.lines.find(hunk.old_lines(), 1) or cut_to_fit(excerpt, hunk):
        return False
    undo = cut_to_fit(excerpt, hunk.reversed())
    if undo is None or not any(map(is_substantial, undo.old_lines())):
        return False
    signs = [line.sign for line in undo.lines]
    is_whole = len(signs) - signs.count(" ") == sum(line.sign != " " for line in hunk.lines)
    # That removed lines are gone only shows between two lines that stayed.
    return is_whole and ("-" in signs or signs[0] == signs[-1] == " ")
