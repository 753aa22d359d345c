"""The predictions that a record has, and the answers that they were made from."""

from collections.abc import Mapping
from typing import Any

from .._asking.replies import FACTS, Answer
from .._freshness import made_from
from .._records import BASELINE_PREFIX, Prediction, stored_list

# Before 0.5, only these words in a prediction's `error` showed that its output must not be read, or
# that it had reached the token limit. They are those releases' words, and must not change.
_OLD_UNUSABLE = ("the model refused", "the answer is too large to store")
_OLD_CUT_OFF = "the output was cut off at the token limit"


def stored_predictions(extra: Mapping[str, Any]) -> list[Prediction]:
    return stored_list(extra, "predictions", list[Prediction])


def is_baseline(prediction: Prediction) -> bool:
    """Return whether a baseline made the prediction. It names a provider only for `ep`'s sake."""
    return (prediction.get("model") or "").startswith(BASELINE_PREFIX)


def answer_in(prediction: Prediction) -> Answer:
    """Return the server's answer that a prediction was made from."""
    error, output = prediction.get("error") or "", prediction.get("actual_output") or ""
    sources = made_from(prediction)
    is_old = "asked_at" not in prediction
    hit_limit = bool(sources.get("hit_limit")) or (is_old and error == _OLD_CUT_OFF)
    was_unusable = error.startswith(_OLD_UNUSABLE) or (error == _OLD_CUT_OFF and not output)
    is_unusable = sources.get("is_unusable") or (is_old and was_unusable)
    facts: dict[str, Any] = {key: prediction.get(key) for key in FACTS}
    return Answer(output, hit_limit, error if is_unusable else None, **facts)
