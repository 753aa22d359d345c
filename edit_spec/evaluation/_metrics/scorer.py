"""Score an example's predictions by the table of metrics."""

from typing import Any, cast

from ..._errors import EditSpecError
from .._context.scene import Scene
from .._records import Floor, Prediction, Score
from . import chrf, progress
from .pairing import NO_EDIT, Pairing, Target
from .table import KEYS, METRICS, IfFailed

_COPIED_KEYS = ("cumulative_logprob", "avg_logprob")
_NAMES = [key.name for key in KEYS]


class Scorer:
    """Scores predictions for one example. Creating one raises if the example can't be scored."""

    def __init__(self, scene: Scene) -> None:
        self._target = Target(scene)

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
            score = self._failed() | {"error": error.message}
        for key in _COPIED_KEYS:
            if (value := prediction.get(key)) is not None:
                score[key] = value
        score["no_edit"] = self._floor()
        return cast(Score, score)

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


def _measure(pair: Pairing) -> dict[str, Any]:
    values = [value for metric in METRICS for value in metric.measure(pair)]
    return {name: value for name, value in zip(_NAMES, values, strict=True) if value is not None}
