"""Make an example's predictions its expected patches, so that one model can teach another."""

from typing import Any

import attrs

from ..._errors import EditSpecError
from ..._patch.write import patch_between
from ..._spec import ExampleSpec
from .._context.scene import Edited, Scene
from .._records import Prediction, Score, stored_list

_DROPPED_KEYS = ("prompt", "predictions", "score", "qa")


def distilled(scene: Scene, predictions: list[Prediction]) -> ExampleSpec | None:
    """Return the example with its valid predictions as expected patches, or None if it has none."""
    spec = scene.spec
    scores = stored_list(spec.extra, "score", list[Score])
    patches: dict[Any, str] = {}  # By their result, so that one edit spelt twice is one.
    for index, prediction in enumerate(predictions):
        try:
            edited = scene.edited_by(prediction)
            cursor = edited.cursor if edited.texts else None
            patches.setdefault((*edited.texts.items(), cursor), patch_of(scene, prediction, edited))
        except EditSpecError:
            # It may need the clone that it was scored with.
            was_valid = index < len(scores) and scores[index].get("error") is None
            if was_valid and (patch := prediction.get("actual_patch")):
                patches.setdefault(patch, patch)
    if not patches:
        return None
    extra = {key: value for key, value in spec.extra.items() if key not in _DROPPED_KEYS}
    return attrs.evolve(spec, expected_patches=list(patches.values()), extra=extra)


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
