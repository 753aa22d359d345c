"""Predictions that need no model."""

from collections.abc import Callable

from ..._errors import EditSpecError
from .._context.scene import Scene
from .copying import copy_from_context
from .repeat import repeat_last_edit


def _rejected(scene: Scene) -> str:
    if scene.spec.rejected_patch is None:
        raise EditSpecError("it has no rejected_patch to predict")
    return scene.spec.rejected_patch


# Each function returns a patch.
BASELINES: dict[str, Callable[[Scene], str]] = {
    "no-edit": lambda _: "",
    "repeat": repeat_last_edit,
    "copy": copy_from_context,
    "expected": lambda scene: next(iter(scene.spec.expected_patches), ""),
    "rejected": _rejected,
}
