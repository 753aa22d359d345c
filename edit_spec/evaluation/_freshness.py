"""Tell from a record alone whether its stored results are up to date."""

from collections.abc import Mapping
from typing import Any

from .._spec import ExampleSpec
from .._text.digest import digest


def made_from(stored: object) -> Mapping[str, Any]:
    found = stored.get("made_from") if isinstance(stored, Mapping) else None
    return found if isinstance(found, Mapping) else {}


def differs(stored: object, source: str, current: str) -> bool:
    """Return whether a stored result is known to have been made from something else."""
    return made_from(stored).get(source) not in (None, current)


def is_outdated(prediction: Mapping[str, Any]) -> bool:
    return bool(made_from(prediction).get("outdated"))


def example_digest(spec: ExampleSpec) -> str:
    diffs = spec.uncommitted_diff, spec.uncommitted_diff_contains_edit_history, spec.edit_history
    return digest(spec.revision, *diffs, spec.cursor_path, spec.cursor_position)


def has_outdated_inputs(spec: ExampleSpec) -> bool:
    stored = spec.extra.get("prompt_inputs")
    return bool(made_from(stored)) and differs(stored, "example", example_digest(spec))


def score_digest(spec: ExampleSpec) -> str:
    """Hash the parts of an example that its scores depend on."""
    return digest(example_digest(spec), *(spec.expected_patches or [""]))


def prediction_digest(prediction: Mapping[str, Any]) -> str:
    """Hash the parts of a prediction that its score depends on."""
    return digest(prediction.get("actual_patch"), prediction.get("error"))


def has_stale_score(spec: ExampleSpec) -> bool:
    """Return whether the example or a prediction is known to have changed since it was scored."""
    scores = spec.extra.get("score")
    if not (isinstance(scores, list) and scores):
        return False
    predictions = spec.extra.get("predictions")
    for score, each in zip(
        scores, predictions if isinstance(predictions, list) else (), strict=False
    ):
        if isinstance(each, Mapping) and differs(score, "prediction", prediction_digest(each)):
            return True
    if made_from(scores[0]).get("example"):
        return differs(scores[0], "example", score_digest(spec))
    return has_outdated_inputs(spec)  # Before version 0.4, that is all there is to go by.
