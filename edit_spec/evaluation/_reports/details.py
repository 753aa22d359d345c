"""What a row of the HTML report opens into. Every text is cut to a size that a page can hold."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ..._errors import EditSpecError
from ..._git.clones import Clones
from ..._patch.cursor import cursor_columns
from ..._patch.diff import Diff
from ..._spec import ExampleSpec
from ..._text.align import changes
from ..._text.offsets import char_index, split_lines
from ..._text.tokens import fine_tokens
from .._context.scene import Edited, Files, Scene
from .._metrics.edit import ChangedLines, Edit
from .._records import Prediction, Score

_CONTEXT = 2
_EXCERPT_CONTEXT = 6
_MOST_LINES, _LONGEST_LINE, _LONGEST_TEXT, _MOST_ATTEMPTS = 150, 500, 20_000, 5
# A piece of a line, and what it is: "", "changed" or "cursor".
Piece = tuple[str, str]


class CodeLine(NamedTuple):
    kind: str  # "context", "removed", "added" or "note".
    pieces: list[Piece]


class Attempt(NamedTuple):
    """One prediction, beside the expected change that it came nearest to."""

    score: float
    error: str
    expected: list[CodeLine]
    actual: list[CodeLine]
    output: str


class Detail(NamedTuple):
    path: str = ""
    history: list[CodeLine] = []
    excerpt: list[CodeLine] = []
    expected: list[CodeLine] = []  # As written, for an example that has no score.
    attempts: list[Attempt] = []
    more_attempts: int = 0
    prompt: str = ""


def describe(spec: ExampleSpec, clones: Clones | None) -> Detail:
    prompt = spec.extra.get("prompt")
    detail = Detail(
        spec.cursor_path,
        history=_cut(list(_as_written(spec.edit_history))[::-1])[::-1],  # The newest matter most.
        prompt=_shortened(str(prompt.get("input", ""))) if isinstance(prompt, dict) else "",
    )
    with contextlib.suppress(EditSpecError):
        excerpt = spec.cursor_excerpt()
        detail = detail._replace(excerpt=_around(excerpt.before, excerpt.after))
    if not (spec.extra.get("score") and spec.extra.get("predictions")):
        return detail._replace(expected=_cut(_as_written("".join(spec.expected_patches[:1]))))
    read_file = None
    with contextlib.suppress(EditSpecError):
        read_file = clones.reader(spec) if clones else None
    scene = Scene(spec, read_file)
    pairs = list(zip(spec.extra["predictions"], spec.extra["score"], strict=False))
    attempts = [_attempt(scene, *pair) for pair in pairs[:_MOST_ATTEMPTS]]
    return detail._replace(attempts=attempts, more_attempts=len(pairs) - len(attempts))


def _attempt(scene: Scene, prediction: Prediction, score: Score) -> Attempt:
    index = score.get("expected_index") or 0
    expected: Prediction = {"actual_patch": "".join(scene.spec.expected_patches[index : index + 1])}
    return Attempt(
        score["delta_chr_f"],
        _shortened(score.get("error") or ""),
        _drawn(scene, expected),
        _drawn(scene, prediction),
        _shortened(prediction.get("actual_output") or ""),
    )


def _drawn(scene: Scene, prediction: Prediction) -> list[CodeLine]:
    try:
        return _cut(_change(scene.files, scene.edited_by(prediction)))
    except EditSpecError:
        return _cut(_as_written(prediction.get("actual_patch") or ""))


def _shortened(text: str, size: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= size else f"{text[:size]} [{len(text) - size:,} more characters]"


def _cut(lines: Iterator[CodeLine] | list[CodeLine]) -> list[CodeLine]:
    kept = list(itertools.islice(lines, _MOST_LINES + 1))
    return kept if len(kept) <= _MOST_LINES else [*kept[:-1], _line("note", "[more lines]")]


def _line(kind: str, text: str, cursor: int | None = None) -> CodeLine:
    pieces = [(_shortened(text, _LONGEST_LINE), "")]
    return CodeLine(kind, pieces if cursor is None else _with_cursor(pieces, cursor))


def _with_cursor(pieces: list[Piece], column: int) -> list[Piece]:
    for index, (text, kind) in enumerate(pieces):
        if column <= len(text):
            split = [(text[:column], kind), ("", "cursor"), (text[column:], kind)]
            return pieces[:index] + split + pieces[index + 1 :]
        column -= len(text)
    return [*pieces, ("", "cursor")]


def _around(before: str, after: str) -> list[CodeLine]:
    *above, start = before.replace("\r", "").split("\n")
    end, *below = split_lines(after.replace("\r", "")) or [""]
    start = start[-_LONGEST_LINE // 2 :]
    return [
        *(_line("context", text) for text in above[-_EXCERPT_CONTEXT:]),
        _line("context", start + end, len(start)),
        *(_line("context", text) for text in below[:_EXCERPT_CONTEXT]),
    ]


def _as_written(patch: str) -> Iterator[CodeLine]:
    kinds = {" ": "context", "-": "removed", "+": "added"}
    diff = Diff(patch[-10 * _LONGEST_TEXT :])
    cursor = {}
    with contextlib.suppress(EditSpecError):
        cursor = cursor_columns(diff)
    for file in diff.files:
        if file.path:
            yield _line("note", file.path + (" (accepted prediction)" if file.predicted else ""))
        yield from (_line("note", diff.rows[row]) for row in file.strays)
        for number, hunk in enumerate(file.hunks):
            if number:
                yield _line("note", "⋯")
            for line in hunk.lines:
                yield _line(kinds[line.sign], line.content, cursor.get(line))


def _change(files: Files, result: Edited) -> Iterator[CodeLine]:
    if not result.texts:
        yield _line("note", "No edit")
    for key, text in result.texts.items():
        yield _line("note", key)
        cursor = {}
        if result.cursor and result.cursor.file == key:
            before = text[: char_index(text, result.cursor.offset)]
            cursor[before.count("\n")] = len(before.rpartition("\n")[2])
        yield from _hunks(Edit(files.original(key), text), cursor)


def _hunks(edit: Edit, cursor: dict[int, int]) -> Iterator[CodeLine]:
    lines, runs = split_lines(edit.new), edit.runs
    if not runs:
        yield _line("note", "Only the final newline changes")
    shown = 0
    for index, run in enumerate(runs):
        _, _, start, stop = run.rows
        first = max(start - _CONTEXT, shown)
        if index and first > shown:
            yield _line("note", "⋯")
        yield from (_line("context", lines[row], cursor.get(row)) for row in range(first, start))
        removed, added = _marked_words(run)
        yield from (CodeLine("removed", pieces) for pieces in removed)
        for row, pieces in enumerate(added, start):
            yield CodeLine("added", _with_cursor(pieces, cursor[row]) if row in cursor else pieces)
        end = runs[index + 1].rows.new_start if index + 1 < len(runs) else len(lines)
        shown = min(stop + _CONTEXT, end)
        yield from (_line("context", lines[row], cursor.get(row)) for row in range(stop, shown))


def _marked_words(run: ChangedLines) -> tuple[list[list[Piece]], list[list[Piece]]]:
    sides = [
        "".join(_shortened(line, _LONGEST_LINE) + "\n" for line in lines[: _MOST_LINES + 1])
        for lines in (run.removed, run.added)
    ]
    old, new = map(fine_tokens, sides)
    # Where lines are only added or only removed, marks would say nothing more.
    runs = changes(old, new) if old and new else []
    return _split(old, [each[:2] for each in runs]), _split(new, [each[2:] for each in runs])


def _split(tokens: list[str], changed: list[tuple[int, int]]) -> list[list[Piece]]:
    lines: list[list[Piece]] = [[]]
    bounds = itertools.pairwise([0, *itertools.chain.from_iterable(changed), len(tokens)])
    for (start, stop), kind in zip(bounds, itertools.cycle(("", "changed"))):
        first, *others = "".join(tokens[start:stop]).split("\n")
        lines[-1].append((first, kind))
        lines += [[(text, kind)] for text in others]
    return lines[:-1]
