"""Decide which answer counts: one in the record, one that a run saved, or a new one.

These rules hold for every command and for Python:

- The newest answer to a request counts.
- After a refresh has begun, answers from before it do not count until the refresh is finished.
- An answer stays in its record until there is a new one. If asking fails, the old answer is
  marked `outdated`, and is never scored.
"""

from ..._spec import ExampleSpec
from .._context.inputs import digest
from .._context.scene import Scene
from .._providers.table import is_named
from .._records import Prediction
from . import stale
from .plan import Plan
from .question import Question, Request
from .saved import SavedAnswers
from .stored import stored_predictions


class WouldReplaceError(Exception):
    """Answers would be replaced without `--force`. Unlike an `EditSpecError`, it stops the run."""


def is_refreshing(plan: Plan, saved: SavedAnswers | None) -> bool:
    """Return whether this run is a refresh, or finishes one that an earlier run began."""
    return plan.refresh or bool(saved and saved.is_refreshing)


def questions_for(
    scene: Scene, request: Request, plan: Plan, saved: SavedAnswers | None
) -> tuple[list[Question], list[Prediction]]:
    """Return a question for each repetition, and the stored predictions that they will replace.

    A question that has an answer already is settled here, so the model is asked only the others.
    """
    matching: list[Prediction] = []
    others: list[Prediction] = []
    for each in stored_predictions(scene.spec.extra):
        (matching if _matches_request(each, request, scene, plan) else others).append(each)
    if not plan.may_replace and not all(map(stale.is_outdated, others)):
        raise WouldReplaceError(scene.spec.name)

    refreshing = is_refreshing(plan, saved)
    current_count = 0 if refreshing else sum(not stale.is_outdated(each) for each in matching)
    questions = [
        Question(request, scene.spec.name, number)
        for number in range(max(plan.repetitions, current_count))
    ]
    for question, prediction in zip(questions, matching, strict=False):
        question.stored = prediction
        question.replaces = _fingerprint(
            prediction.get("actual_output"), prediction.get("latency_ms")
        )
    for question in questions:
        _settle(question, saved, refreshing)
    return questions, others + matching[len(questions) :]


def _settle(question: Question, saved: SavedAnswers | None, refreshing: bool) -> None:
    """Give the question the newest answer that counts, if there is one."""
    stored = question.stored
    is_usable = stored is not None and not stale.is_outdated(stored)
    found = saved.get(question) if saved else None
    if found is None:
        question.keeps_stored = is_usable and not refreshing
    elif _fingerprint(found.answer.text, found.answer.latency_ms) == question.replaces:
        question.keeps_stored = is_usable  # The two are the same answer.
    elif is_usable and found.replaces not in (None, question.replaces):
        # The record got its answer after the saved one was asked for.
        question.keeps_stored = question.passes_over_saved = True
    else:
        question.outcome, question.was_saved = found.answer, True


def _fingerprint(output: str | None, latency_ms: float | None) -> str:
    """Tell apart two answers to one request. A table may have turned the latency into a float."""
    return digest(output, round(latency_ms or 0))


def _matches_request(prediction: Prediction, request: Request, scene: Scene, plan: Plan) -> bool:
    """Return whether a stored prediction is this model's answer to this request."""
    # A function has no name, so nothing shows that a stored prediction is its own.
    if not plan.model_name or prediction.get("model") != plan.model_name:
        return False
    if asked := stale.made_from(prediction).get("request"):
        return bool(asked == request.digest)
    is_same_format = is_named(request.provider, prediction.get("provider"))
    return is_same_format and not stale.has_other_inputs(prediction, scene)


def mark_unreplaced(spec: ExampleSpec, plan: Plan, refreshing: bool) -> None:
    """Mark the predictions that a run would have replaced, if the example had not failed first."""
    predictions = spec.extra.get("predictions")
    if not isinstance(predictions, list) or not all(isinstance(p, dict) for p in predictions):
        return

    def was_due(prediction: Prediction) -> bool:
        is_own = plan.model_name and prediction.get("model") == plan.model_name
        return refreshing if is_own else plan.may_replace

    spec.extra["predictions"] = [stale.outdated(p) if was_due(p) else p for p in predictions]
