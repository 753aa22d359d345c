"""Make an example's predictions its expected patches, so that one model can teach another."""

from collections import Counter
from typing import Any

import attrs

from ..._errors import EditSpecError
from ..._formats.keys import RecordKeys
from ..._patch.diff import Diff
from ..._patch.write import patch_between
from ..._spec import ExampleSpec
from ..._text.private import is_withheld
from .._context.scene import Edited, Scene
from .._freshness import has_stale_score
from .._metrics.scorer import Scorer
from .._records import Prediction, Score, stored_list
from .notices import Notice
from .plan import Plan

_DROPPED_KEYS = ("prompt", "predictions", "score", "qa")


def distilled(
    scene: Scene, predictions: list[Prediction], plan: Plan, notices: Counter[Notice]
) -> ExampleSpec | None:
    """Return the example with its good predictions as expected patches, or None if it has none."""
    spec = scene.spec
    scores = stored_list(spec.extra, "score", list[Score])
    is_judged = bool(spec.expected_patches and predictions) and not plan.distills_all
    verdicts = _verdicts(scene, predictions, scores) if is_judged else []
    patches: dict[Any, str] = {}  # By their result, so that one edit spelt twice is one.
    for index, prediction in enumerate(predictions):
        if is_judged and not _is_good(verdicts[index]):
            notices[Notice.UNHELPFUL] += verdicts[index].get("error") is None
            continue
        try:
            edited = scene.edited_by(prediction)
            cursor = edited.cursor if edited.texts else None
            patches.setdefault((*edited.texts.items(), cursor), patch_of(scene, prediction, edited))
        except EditSpecError:
            # It may need the clone that it was scored with.
            was_valid = index < len(scores) and scores[index].get("error") is None
            if was_valid and (patch := prediction.get("actual_patch")):
                patches.setdefault(patch, patch)
    for result, patch in list(patches.items()):
        record = spec.to_dict() | {"expected_patches": [patch]}
        withheld = (is_withheld(path, plan.allow_secrets) for path in Diff(patch).paths())
        if any(RecordKeys(record, plan.allow_secrets).find(patch)) or any(withheld):
            del patches[result]
            notices[Notice.SECRET_ANSWER] += 1
    if not patches:
        return None
    extra = {key: value for key, value in spec.extra.items() if key not in _DROPPED_KEYS}
    return attrs.evolve(spec, expected_patches=list(patches.values()), extra=extra)


def _verdicts(scene: Scene, predictions: list[Prediction], stored: list[Score]) -> list[Score]:
    """Score the predictions. Without the clone that they were scored with, trust those scores."""
    are_usable = len(stored) == len(predictions) and all("net_benefit" in each for each in stored)
    if are_usable and not scene.files.is_whole and not has_stale_score(scene.spec):
        return stored
    return list(map(Scorer(scene).score, predictions))


def _is_good(score: Score) -> bool:
    """Return whether a prediction helps, or rightly changes nothing."""
    return score["net_benefit"] > 0 or bool(score.get("exact_match"))


def patch_of(scene: Scene, prediction: Prediction, edited: Edited) -> str:
    """Return a prediction as an expected patch, which has its cursor inline."""
    files, cursor = scene.files, edited.cursor
    if list(edited.texts) != [files.key]:
        return prediction["actual_patch"] if edited.texts else ""
    return patch_between(
        files.text,
        edited.texts[files.key],
        path=scene.spec.cursor_path,
        cursor=cursor.offset if cursor and cursor.file == files.key else None,
        first_row=files.buffer.first_row,
    )
