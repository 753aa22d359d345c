"""Score an example's predictions by the table of metrics."""

from typing import Any, cast

from ..._errors import EditSpecError
from .._context.scene import Edited, Scene
from .._records import (
    BASELINE_PREFIX,
    FIXED_LATENCIES,
    SPEEDS,
    Floor,
    NextStep,
    Prediction,
    Score,
    require,
)
from . import chrf, in_time, progress
from .pairing import NO_EDIT, Pairing, Target
from .table import KEYS, METRICS, IfFailed

_COPIED_KEYS = ("cumulative_logprob", "avg_logprob")
_NAMES = [key.name for key in KEYS]


class Scorer:
    """Scores predictions for one example. Creating one raises if the example can't be scored."""

    def __init__(self, scene: Scene) -> None:
        self._target = Target(scene)
        self._next_steps = _next_steps(scene)

    def score(self, prediction: Prediction) -> Score:
        """Score a prediction that is already parsed and checked."""
        target = self._target
        try:
            made = target.scene.edited_by(prediction)
            pairs = [Pairing(target, index, made) for index in range(len(target.expected))]
            # An exact match always ranks first, so the other pairs need not be measured.
            pairs = [pair for pair in pairs if pair.is_exact] or pairs
            score = _measure(max(pairs, key=Pairing.rank))
        except EditSpecError as error:
            made, score = NO_EDIT, self._failed() | {"error": error.message}
        if self._next_steps is not None:
            score["in_time"] = self._in_time(prediction, made, score, self._next_steps)
        for key in _COPIED_KEYS:
            if (value := prediction.get(key)) is not None:
                score[key] = value
        score["no_edit"] = self._floor()
        return cast(Score, score)

    def _in_time(
        self, prediction: Prediction, made: Edited, score: dict[str, Any], steps: list[NextStep]
    ) -> dict[str, Any]:
        target, files = self._target, self._target.files
        changed = {path for edited in (made, *target.expected) for path in edited.texts}
        paths = [files.key, *sorted(changed - {files.key})]
        original, actual, *expected = (
            "\n".join(edited.texts.get(path, files.original(path)) for path in paths)
            for edited in (NO_EDIT, made, *target.expected)
        )
        cursor = files.excerpt_start + target.scene.inputs.cursor
        offer = in_time.Offer(original, expected, actual, score["net_benefit"], cursor)
        is_baseline = (prediction.get("model") or "").startswith(BASELINE_PREFIX)
        latency = 0 if is_baseline else prediction.get("latency_ms")
        scaled = {
            key: (latency or 0) * factor for key, factor in ({"net_benefit": 1} | SPEEDS).items()
        }
        latencies = scaled | {str(fixed): fixed for fixed in FIXED_LATENCIES}
        values = dict(
            zip(latencies, in_time.values_at(list(latencies.values()), offer, steps), strict=True)
        )
        at_ms = {key: values[key] or 0.0 for key in latencies if key not in scaled}
        # A refused request has no latency, and must not cost the whole run its figure.
        is_unknown = latency is None and "error" not in score
        if is_unknown or (prediction.get("requests_at_once") or 1) > 1:
            return {"at_ms": at_ms}
        own = {key: values[key] or 0.0 for key in scaled}
        return own | {"shown": values["net_benefit"] is not None, "at_ms": at_ms}

    def _failed(self) -> dict[str, Any]:
        no_edit = _measure(Pairing(self._target, 0, NO_EDIT))
        score = {}
        for key in KEYS:
            if not isinstance(key.if_failed, IfFailed):
                score[key.name] = key.if_failed
            elif key.if_failed is IfFailed.AS_NO_EDIT and key.name in no_edit:
                score[key.name] = no_edit[key.name]
        return score

    def _floor(self) -> Floor:
        edits = self._target.expected_edits
        return {
            "delta_chr_f": max(map(chrf.of_no_edit, edits)),
            "edit_progress": 0.0 if self._target.expects_edit else progress.BEST,
        }


def _next_steps(scene: Scene) -> list[NextStep] | None:
    """Return the example's steps with offsets into the text that is scored, if it has delays."""
    if (stored := scene.spec.extra.get("next_steps")) is None:
        return None
    steps: list[NextStep] = require(stored, list[NextStep], "next_steps")
    shift = scene.files.excerpt_start + scene.inputs.cursor - scene.spec.cursor_excerpt().offset
    return [
        step if step.get("offset") is None else {**step, "offset": step["offset"] + shift}
        for step in steps
    ]


def _measure(pair: Pairing) -> dict[str, Any]:
    values = [value for metric in METRICS for value in metric.measure(pair)]
    return {name: value for name, value in zip(_NAMES, values, strict=True) if value is not None}
