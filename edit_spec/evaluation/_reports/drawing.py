"""Draw code and edits for the HTML page. When it is too long, the differences are kept."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..._errors import EditSpecError
from ..._patch.cursor import cursor_columns
from ..._patch.diff import Diff
from ..._patch.listing import ListedLine, diff_rows, excerpt_rows
from ..._text.align import changes
from ..._text.offsets import CursorText, char_index, split_lines
from ..._text.private import find_keys, masked
from ..._text.tokens import tokens
from .._context.scene import Edited, Files
from .._metrics.edit import ChangedLines, Edit, trimmed

_CONTEXT, _EXCERPT_CONTEXT = 2, 6
_MOST_LINES, _LONGEST_LINE, _MOST_PIECES = 150, 300, 200
_KEPT_BESIDE_A_MARK = 60
_LONGEST_PATCH = 200_000
_MOST_COMPARED = 20_000  # Characters of a run of lines whose words are compared.


class Piece(NamedTuple):
    text: str
    kind: str = ""  # Or "mark", "cursor", or "gap" for a note on what is left out.


class CodeLine(NamedTuple):
    kind: str  # "context", "removed", "added", "lacking" or "note".
    pieces: list[Piece]
    matters: bool = False  # Whether it shows a difference, and must not be cut first.


Marks = dict[int, list[tuple[int, int]]]  # For a row of a text, the columns of its marked words.


def note(text: str) -> CodeLine:
    return _line("note", text)


def around_cursor(excerpt: CursorText[int]) -> list[CodeLine]:
    above, own, below = excerpt_rows(excerpt._replace(text=masked(excerpt.text)))
    return list(map(_drawn, [*above[-_EXCERPT_CONTEXT:], own, *below[:_EXCERPT_CONTEXT]]))


def as_written(patch: str, *, keeps_end: bool = False) -> list[CodeLine]:
    """Draw a diff as it is written. With `keeps_end`, a long one loses its start, not its end."""
    diff = Diff(masked(patch[-_LONGEST_PATCH:] if keeps_end else patch[:_LONGEST_PATCH]))
    cursors = {}
    with contextlib.suppress(EditSpecError):
        cursors = cursor_columns(diff)
    rows = diff_rows(diff, cursors)
    lines = [_drawn(row) for row in rows if diff.has_header or row.kind != "file"]
    return _cut(lines[::-1])[::-1] if keeps_end else _cut(lines)


def _drawn(row: ListedLine) -> CodeLine:
    kinds = {" ": "context", "-": "removed", "+": "added"}
    return _line(kinds.get(row.kind, "note"), "⋯" if row.kind == "gap" else row.text, row.cursor)


def change(
    files: Files, edited: Edited, rival: Edited | None, *, is_answer: bool
) -> list[CodeLine]:
    """Draw an edit of the files, marking the words where it differs from `rival`."""
    if not edited.texts:  # Marking the old text would make it look as if it had been written.
        return [note("No edit")]
    lines: list[CodeLine] = []
    for key in {**edited.texts, **(rival.texts if rival else {})}:
        old = files.original(key)
        new = edited.texts.get(key, old)
        runs = Edit(new, rival.texts.get(key, old)).runs if rival else []
        marks = _differences(runs)
        # A blank line that an answer lacks has no word to mark, so it gets a note.
        gaps = {
            run.rows.old_stop
            for run in runs
            if is_answer and run.added.count("") > run.removed.count("")
        }
        if new == old and not any(marks.values()):
            continue
        if key != files.key:
            lines.append(note(key))
        cursor = {}
        if edited.cursor and edited.cursor.file == key:
            before = new[: char_index(new, edited.cursor.offset)]
            cursor[before.count("\n")] = len(before.rpartition("\n")[2])
        drawn = list(_hunks(Edit(old, new), marks, cursor, gaps))
        # Searching only what is drawn is much faster than masking every file.
        if find_keys("\n".join("".join(piece.text for piece in line.pieces) for line in drawn)):
            drawn = list(_hunks(Edit(masked(old), masked(new)), marks, cursor, gaps))
        lines += drawn
        if is_answer and rival and new != old:
            lines += _lacking(new, rival.texts.get(key, old))
    return _cut(lines)


def _lacking(answer: str, expected: str) -> Iterator[CodeLine]:
    """Draw the expected lines that have words which an answer lacks, with those words marked."""
    marks = _differences(Edit(expected, answer).runs)
    if rows := [row for row, spans in marks.items() if any(a < b for a, b in spans)]:
        lines = split_lines(expected)
        if find_keys("\n".join(lines[row] for row in rows)):
            lines = split_lines(masked(expected))
        yield note("It lacks the marked words:")._replace(matters=True)
        yield from (_line("lacking", lines[row], marks=marks[row]) for row in rows)


def _differences(runs: list[ChangedLines]) -> Marks:
    """Mark what the old side of each run has and the new side lacks. A row may have no mark."""
    marks: Marks = {}
    for run in runs:
        mine, theirs = ("".join(line + "\n" for line in side) for side in (run.removed, run.added))
        rows = enumerate(run.removed, run.rows.old_start)
        marks |= {row: [] if line else [(0, 0)] for row, line in rows}  # An empty line is marked.
        row, line_start, at = run.rows.old_start, 0, 0
        for start, stop in _differing_words(mine, theirs):
            while start < stop:
                row += mine.count("\n", at, start)
                line_start = mine.rfind("\n", at, start) + 1 or line_start
                at, end = start, min(mine.index("\n", start), stop)
                if start < end:
                    marks[row].append((start - line_start, end - line_start))
                start = end + 1
    return marks


def _differing_words(mine: str, theirs: str) -> list[tuple[int, int]]:
    head, stop, _, their_stop = trimmed(mine, theirs)
    if max(stop, their_stop) - head > _MOST_COMPARED:
        return [(head, stop)]
    ours, others = _words(mine), _words(theirs)
    places = list(itertools.accumulate(map(len, ours), initial=0))
    return [(places[run.old_start], places[run.old_stop]) for run in changes(ours, others)]


def _words(text: str) -> list[str]:
    """Split a text into tokens, with each line end as its own token."""
    return [word for line in split_lines(text) for word in (*tokens(line), "\n")]


def _hunks(edit: Edit, marks: Marks, cursor: dict[int, int], gaps: set[int]) -> Iterator[CodeLine]:
    """Draw the changed lines and the marked ones, each with some context."""
    lines = split_lines(edit.new)
    removed = {run.rows.new_start: run.removed for run in edit.runs}
    added = {row: run for run in edit.runs for row in range(run.rows.new_start, run.rows.new_stop)}
    if edit.old != edit.new and edit.old.endswith("\n") != edit.new.endswith("\n"):
        yield note("The final newline changes")
    wanted = {*removed, *added, *gaps, *(row for row, columns in marks.items() if columns)}
    shown = {row + step for row in wanted for step in range(-_CONTEXT, _CONTEXT + 1)}
    last = None
    for row in sorted(row for row in shown if 0 <= row <= len(lines)):
        if last is not None and row > last + 1 and (row < len(lines) or row in removed):
            yield note("⋯")
        last, new_line = row, "".join(lines[row : row + 1])
        for old_line in removed.get(row, ()):
            yield _line("removed", old_line, focus=trimmed(old_line, new_line).old_start)
        if row in gaps:
            yield CodeLine("note", [Piece("a blank line is missing here", "mark")], True)
        if row in added:
            run = added[row]
            old_line = "".join(run.removed[row - run.rows.new_start :][:1])
            focus = trimmed(old_line, new_line).old_start
            yield _line("added", new_line, cursor.get(row), marks.get(row), focus)
        elif row < len(lines):
            yield _line("context", new_line, cursor.get(row), marks.get(row))


def _line(
    kind: str,
    text: str,
    cursor: int | None = None,
    marks: Sequence[tuple[int, int]] | None = None,
    focus: int = 0,
) -> CodeLine:
    """Draw one line. A long one keeps the text around its marks, its cursor and `focus`."""
    spans = list(marks or ())[:_MOST_PIECES]
    bounds = {0, len(text), *itertools.chain(*spans), *([] if cursor is None else [cursor])}
    if len(text) > _LONGEST_LINE and not any(start <= focus <= stop for start, stop in spans):
        bounds.add(focus)
    starts = {start for start, _ in spans}
    pieces = [Piece(" ", "mark")] if spans and not text else []
    is_marked = False
    for start, stop in itertools.pairwise(sorted(bounds)):
        is_marked = start in starts or (is_marked and not any(start == end for _, end in spans))
        if start == cursor:
            pieces.append(Piece("", "cursor"))
        part = Piece(text[start:stop], "mark" if is_marked else "")
        pieces += _shortened(part) if len(text) > _LONGEST_LINE else [part]
    if cursor is not None and cursor >= len(text):
        pieces.append(Piece("", "cursor"))
    return CodeLine(kind, pieces, marks is not None)


def _shortened(piece: Piece) -> list[Piece]:
    text, kind = piece
    left_out = len(text) - 2 * _KEPT_BESIDE_A_MARK
    if left_out < _KEPT_BESIDE_A_MARK:
        return [piece]
    start, end = text[:_KEPT_BESIDE_A_MARK], text[-_KEPT_BESIDE_A_MARK:]
    return [Piece(start, kind), Piece(f"{left_out:,} characters", "gap"), Piece(end, kind)]


def _cut(lines: Iterable[CodeLine]) -> list[CodeLine]:
    """Shorten a long list of lines, keeping those that show a difference and then the earliest."""
    lines = list(lines)
    ranked = sorted(range(len(lines)), key=lambda index: not lines[index].matters)
    kept = set(ranked[:_MOST_LINES])
    result = []
    for is_kept, group in itertools.groupby(range(len(lines)), kept.__contains__):
        run = [lines[index] for index in group]
        result += run if is_kept else [note(f"⋯ {len(run):,} more lines")]
    return result
