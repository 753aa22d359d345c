"""Prepare the details that a row of the HTML page opens into."""

import contextlib
import itertools
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ..._errors import EditSpecError
from ..._git.clones import Clones
from ..._spec import ExampleSpec
from ..._text.display import quote
from ..._text.private import masked
from .._context.scene import Edited, Scene
from .._records import NextStep, Prediction, Score
from . import drawing
from .columns import HEADLINES
from .drawing import CodeLine
from .results import Results, RowKey

_LONGEST_TEXT = 20_000
_MOST_DOINGS = 4
_MOST_ANSWERS, _MOST_EXPECTED = 4, 5


class Shown(NamedTuple):
    """A prediction, marked where it differs from the nearest expected patch."""

    number: int
    score: Score
    lines: list[CodeLine]
    output: str
    timing: str  # For an example with delays, what had happened when it arrived.


class Answers(NamedTuple):
    """One run's answers for an example, the worst first."""

    shown: list[Shown]
    total: int
    prompt: str
    system: str


class Example(NamedTuple):
    path: str
    history: list[CodeLine]
    excerpt: list[CodeLine]
    used: dict[int, list[CodeLine]]  # The expected patches that answers are marked against.
    others: dict[int, list[CodeLine]]
    expected_count: int


class Details(NamedTuple):
    example: Example
    answers: dict[int, Answers]  # By the index of the run, for the runs that scored it.


def details_of(
    runs: Sequence[Results], keys: Collection[RowKey], clones: Clones | None
) -> dict[RowKey, Details]:
    """Draw some examples, with each run's answers. Only one record is in memory at a time."""
    found: dict[RowKey, Details] = {}
    for index, run in enumerate(runs):
        for key, spec in run.records(keys):
            opened = _Opened(spec, clones)
            answers = opened.answers()
            if key not in found or (answers.total and not found[key].answers):
                found[key] = Details(opened.example(), {})
            example = found[key].example
            for each in answers.shown:
                if (nearest := each.score.get("expected_index") or 0) not in example.used:
                    example.used[nearest] = opened.expected(nearest)
                    example.others.pop(nearest, None)
            if earlier := found[key].answers.get(index):  # The run has several records of it.
                later = [
                    each._replace(number=each.number + earlier.total) for each in answers.shown
                ]
                shown = sorted(earlier.shown + later, key=lambda each: _rank(each.score))
                answers = earlier._replace(
                    shown=shown[:_MOST_ANSWERS], total=earlier.total + answers.total
                )
            if answers.total:
                found[key].answers[index] = answers
    return found


class _Opened:
    """One record, with its predictions in order from the worst."""

    def __init__(self, spec: ExampleSpec, clones: Clones | None) -> None:
        self._spec, read_file = spec, None
        scores = spec.extra.get("score") or []
        with contextlib.suppress(EditSpecError):
            read_file = clones.reader(spec) if clones and scores else None
        self._scene = Scene(spec, read_file)
        predictions = spec.extra.get("predictions") or [] if scores else []
        self._ranked: list[tuple[int, tuple[Prediction, Score]]] = sorted(
            enumerate(zip(predictions, scores, strict=False), 1), key=lambda each: _rank(each[1][1])
        )

    def example(self) -> Example:
        spec, excerpt, nearest, rival = self._spec, [], 0, None
        with contextlib.suppress(EditSpecError):
            excerpt = drawing.around_cursor(spec.cursor_excerpt())
        for _, (prediction, score) in self._ranked[:1]:
            nearest, rival = score.get("expected_index") or 0, self._edited(prediction)
        count = max(len(spec.expected_patches), 1)
        indexes = sorted(range(count), key=lambda index: index != nearest)[:_MOST_EXPECTED]
        used = {nearest: self.expected(nearest, rival)}
        others = {index: self.expected(index) for index in indexes[1:]}
        history = drawing.as_written(spec.edit_history, keeps_end=True)
        return Example(spec.cursor_path, history, excerpt, used, others, count)

    def expected(self, index: int, rival: Edited | None = None) -> list[CodeLine]:
        return self._drawn(self._expected(index), rival)

    def answers(self) -> Answers:
        shown = []
        for number, (prediction, score) in self._ranked[:_MOST_ANSWERS]:
            wanted = self._edited(self._expected(score.get("expected_index") or 0))
            lines = (
                self._drawn(prediction, wanted, is_answer=True)
                if "actual_patch" in prediction
                else []
            )
            shown.append(
                Shown(
                    number,
                    score,
                    lines,
                    _shortened(prediction.get("actual_output")),
                    self._timing(prediction, score),
                )
            )
        prompt = self._spec.extra.get("prompt")
        texts = [prompt.get(key) if isinstance(prompt, dict) else "" for key in ("input", "system")]
        return Answers(shown, len(self._ranked), _shortened(texts[0]), _shortened(texts[1]))

    def _timing(self, prediction: Prediction, score: Score) -> str:
        latency, in_time = prediction.get("latency_ms"), score.get("in_time")
        if latency is None or not in_time or "shown" not in in_time:
            return ""
        steps = [step for step in self._spec.extra["next_steps"] if step["delay_ms"] < latency]
        story = f"It took {latency:,.0f} ms. By then the person had {_doings(steps)}."
        is_lost = score.get("offers_edit") and not in_time["shown"]
        return f"{story} It would never be shown." if is_lost else story

    def _expected(self, index: int) -> Prediction:
        return {"actual_patch": "".join(self._spec.expected_patches[index : index + 1])}

    def _edited(self, prediction: Prediction) -> Edited | None:
        try:
            return self._scene.edited_by(prediction) if self._ranked else None
        except EditSpecError:
            return None

    def _drawn(
        self, prediction: Prediction, rival: Edited | None, *, is_answer: bool = False
    ) -> list[CodeLine]:
        if (edited := self._edited(prediction)) is not None:
            return drawing.change(self._scene.files, edited, rival, is_answer=is_answer)
        patch = prediction.get("actual_patch")
        return [drawing.note("No edit")] if patch == "" else drawing.as_written(patch or "")


def _doings(steps: list[NextStep]) -> str:
    """Put some steps into words, joining keystrokes that follow each other."""

    def kind(step: NextStep) -> str:
        if step.get("offset") is None:
            return "gone on elsewhere"
        return (
            "deleted text"
            if step.get("deleted")
            else "typed"
            if step.get("text")
            else "moved the cursor"
        )

    parts = [
        f"typed {quote(''.join(step['text'] for step in run))}" if what == "typed" else what
        for what, run in itertools.groupby(steps, kind)
    ]
    return (
        ", then ".join(parts[:_MOST_DOINGS] + ["more"] * (len(parts) > _MOST_DOINGS))
        or "done nothing"
    )


def _rank(score: Mapping[str, Any]) -> tuple[float, ...]:
    return score.get("error") is None, *(score.get(each.key) or 0 for each in HEADLINES)


def _shortened(text: object) -> str:
    """Cut the middle out of a long text, since a fault is as often at its end as at its start."""
    text = masked(text) if isinstance(text, str) else ""
    if len(text) <= _LONGEST_TEXT:
        return text
    half, left_out = _LONGEST_TEXT // 2, len(text) - _LONGEST_TEXT
    return f"{text[:half]}\n[{left_out:,} characters are left out here]\n{text[-half:]}"
