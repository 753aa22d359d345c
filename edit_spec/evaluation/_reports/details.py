"""What a row of the HTML report opens into. Every text is cut to a size that a page can hold."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from ..._errors import EditSpecError
from ..._patch.diff import Diff
from ..._text.align import changes
from ..._text.offsets import INLINE_CURSOR_MARKER, char_index, split_lines
from ..._text.tokens import fine_tokens
from .._context.scene import Files, Result
from .._metrics.edit import Edit, Run
from .._running.job import Job

_CONTEXT = 2
_EXCERPT_CONTEXT = 6
_MOST_LINES, _LONGEST_LINE, _LONGEST_TEXT, _MOST_ATTEMPTS = 150, 500, 20_000, 5
# A piece of a line, and what it is: "", "changed" or "cursor".
Piece = tuple[str, str]


class Line(NamedTuple):
    kind: str  # "context", "removed", "added" or "note".
    pieces: list[Piece]


class Attempt(NamedTuple):
    """One prediction, beside the expected change that it came nearest to."""

    score: float
    error: str
    expected: list[Line]
    actual: list[Line]
    output: str


class Detail(NamedTuple):
    path: str = ""
    history: list[Line] = []
    excerpt: list[Line] = []
    expected: list[Line] = []  # As written, for an example that has no score.
    attempts: list[Attempt] = []
    more_attempts: int = 0
    prompt: str = ""


def describe(job: Job) -> Detail:
    spec, scorer = job.spec, job.scorer
    if spec is None:
        return Detail()
    prompt = spec.extra.get("prompt")
    detail = Detail(
        spec.cursor_path,
        history=_cut(list(_as_written(spec.edit_history))[::-1])[::-1],  # The newest matter most.
        prompt=_shortened(str(prompt.get("input", ""))) if isinstance(prompt, dict) else "",
    )
    with contextlib.suppress(EditSpecError):
        excerpt = spec.cursor_excerpt()
        detail = detail._replace(excerpt=_around(excerpt.before, excerpt.after))
    if scorer is None:
        return detail._replace(expected=_cut(_as_written("".join(spec.expected_patches[:1]))))
    attempts = []
    pairs = list(zip(spec.extra["predictions"], spec.extra["score"], strict=True))
    for prediction, score in pairs[:_MOST_ATTEMPTS]:
        if "error" in score:
            actual = _as_written(prediction.get("actual_patch") or "")
        else:
            actual = _change(scorer.files, scorer.result(prediction))
        expected = _change(scorer.files, scorer.expected[score["expected_index"]])
        output = _shortened(prediction.get("actual_output") or "")
        error = _shortened(score.get("error", ""))
        attempts.append(Attempt(score["delta_chr_f"], error, _cut(expected), _cut(actual), output))
    return detail._replace(attempts=attempts, more_attempts=len(pairs) - len(attempts))


def _shortened(text: str, size: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= size else f"{text[:size]} [{len(text) - size:,} more characters]"


def _cut(lines: Iterator[Line] | list[Line]) -> list[Line]:
    kept = list(itertools.islice(lines, _MOST_LINES + 1))
    return kept if len(kept) <= _MOST_LINES else [*kept[:-1], _line("note", "[more lines]")]


def _line(kind: str, text: str, cursor: int | None = None) -> Line:
    pieces = [(_shortened(text, _LONGEST_LINE), "")]
    return Line(kind, pieces if cursor is None else _with_cursor(pieces, cursor))


def _with_cursor(pieces: list[Piece], column: int) -> list[Piece]:
    for index, (text, kind) in enumerate(pieces):
        if column <= len(text):
            split = [(text[:column], kind), ("", "cursor"), (text[column:], kind)]
            return pieces[:index] + split + pieces[index + 1 :]
        column -= len(text)
    return [*pieces, ("", "cursor")]


def _around(before: str, after: str) -> list[Line]:
    *above, start = before.replace("\r", "").split("\n")
    end, *below = split_lines(after.replace("\r", "")) or [""]
    start = start[-_LONGEST_LINE // 2 :]
    return [
        *(_line("context", text) for text in above[-_EXCERPT_CONTEXT:]),
        _line("context", start + end, len(start)),
        *(_line("context", text) for text in below[:_EXCERPT_CONTEXT]),
    ]


def _as_written(patch: str) -> Iterator[Line]:
    kinds = {" ": "context", "-": "removed", "+": "added"}
    diff = Diff(patch[-10 * _LONGEST_TEXT :])
    for file in diff.files:
        if file.path:
            yield _line("note", file.path + " (accepted prediction)" * file.predicted)
        yield from (_line("note", diff.rows[row]) for row in file.strays)
        for number, hunk in enumerate(file.hunks):
            yield from [_line("note", "⋯")] * bool(number)
            for line in hunk.lines:
                column = line.text.find(INLINE_CURSOR_MARKER) if line.sign == "+" else -1
                yield _line(kinds[line.sign], line.content, column if column >= 0 else None)


def _change(files: Files, result: Result) -> Iterator[Line]:
    if not result.texts:
        yield _line("note", "No edit")
    for key, text in result.texts.items():
        yield _line("note", key)
        cursor = {}
        if result.cursor and result.cursor.file == key:
            before = text[: char_index(text, result.cursor.offset)]
            cursor[before.count("\n")] = len(before.rpartition("\n")[2])
        yield from _hunks(Edit(files.original(key), text), cursor)


def _hunks(edit: Edit, cursor: dict[int, int]) -> Iterator[Line]:
    lines, runs = split_lines(edit.new), edit.runs
    if not runs:
        yield _line("note", "Only the final newline changes")
    shown = 0
    for index, run in enumerate(runs):
        _, _, start, stop = run.rows
        first = max(start - _CONTEXT, shown)
        yield from [_line("note", "⋯")] * (bool(index) and first > shown)
        yield from (_line("context", lines[row], cursor.get(row)) for row in range(first, start))
        removed, added = _marked_words(run)
        yield from (Line("removed", pieces) for pieces in removed)
        for row, pieces in enumerate(added, start):
            yield Line("added", _with_cursor(pieces, cursor[row]) if row in cursor else pieces)
        end = runs[index + 1].rows.new_start if index + 1 < len(runs) else len(lines)
        shown = min(stop + _CONTEXT, end)
        yield from (_line("context", lines[row], cursor.get(row)) for row in range(stop, shown))


def _marked_words(run: Run) -> tuple[list[list[Piece]], list[list[Piece]]]:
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
