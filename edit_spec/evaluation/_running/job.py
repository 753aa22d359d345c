"""Take one example through the steps: load, prompt, predict, parse and score."""

import collections
from typing import Any, cast

import attrs

from ..._errors import EditSpecError
from ..._spec import ExampleSpec
from .._context.inputs import is_excerpt_only
from .._context.scene import Scene
from .._providers.answers import parse, storable
from .._providers.provider import Provider, UnusableProviderError
from .._providers.table import DEFAULT, is_named
from .._records import Prediction
from . import stale, stored
from .baselines import BASELINES
from .distill import distilled
from .loading import load
from .notices import Notice
from .plan import Plan, Stage
from .question import Question, Request
from .replies import Answer
from .scoring import score_all


class NoPredictionError(EditSpecError):
    """There is no stored prediction, and no model to ask."""


class WouldReplaceError(Exception):
    """It stops the whole run, so it is no `EditSpecError`."""


class Job:
    """An example on its way. Its spec is a copy, which the steps fill in as far as they get."""

    def __init__(
        self, spec: ExampleSpec | None, error: EditSpecError | None = None, source: Any = None
    ) -> None:
        self.spec = spec and attrs.evolve(spec, extra=dict(spec.extra))
        self.error = error
        self.source = source  # The caller's, to know the job by.
        self.questions: list[Question] = []
        self.stored_answers: list[Question] = []  # Those that the record has an answer to.
        self.notices: collections.Counter[Notice] = collections.Counter()
        self._scene: Scene | None = None

    @property
    def is_answered(self) -> bool:
        return all(question.outcome is not None for question in self.questions)

    @property
    def lacks_answers(self) -> bool:
        return not all(isinstance(question.outcome, Answer) for question in self.questions)

    def start(self, plan: Plan) -> None:
        """All that comes before asking the model."""
        if self.spec is None:
            return
        if plan.last is Stage.SCORE:
            self.spec.extra.pop("score", None)
        try:
            self._scene = scene = load(self.spec, plan, self.notices)
            if plan.last is Stage.PROMPT:
                _set_prompt(scene, stored.choose_provider(plan, self.spec.extra), plan)
            elif plan.last > Stage.PROMPT and plan.baseline:
                _predict_baseline(scene, plan.baseline, plan)
            elif plan.last > Stage.PROMPT and plan.model is not None:
                self._prepare_questions(scene, plan)
        except UnusableProviderError:
            raise
        except EditSpecError as error:
            self.error = error
        if is_excerpt_only(self.spec):
            self.notices[Notice.EXCERPT_ONLY] = 1

    def finish(self, plan: Plan) -> None:
        scene = self._scene
        if scene and not self.error and plan.last >= Stage.PARSE:
            try:
                predictions = self._predictions(scene, plan)
                if plan.distills and (taught := distilled(scene, predictions)):
                    self.spec = taught
                elif plan.distills:
                    self.notices[Notice.LEFT_OUT] = 1
                elif not predictions:
                    raise NoPredictionError("it has no prediction")
                elif plan.last is Stage.SCORE:
                    scene.spec.extra["score"] = score_all(scene, predictions, plan)
            except EditSpecError as error:
                self.error = error

    def _prepare_questions(self, scene: Scene, plan: Plan) -> None:
        spec = scene.spec
        provider = stored.choose_provider(plan, spec.extra)
        predictions = stored.stored_predictions(spec.extra)
        _set_prompt(scene, provider, plan)
        request = Request.of(scene, provider, plan.model)
        kept = [each for each in predictions if _answers(each, request, scene, plan)]
        if len(kept) < len(predictions) and not plan.may_replace:
            raise WouldReplaceError(spec.name)
        kept = [
            stored.parsed_with(scene, each, provider) if _is_stale(each, scene) else each
            for each in ([] if plan.refresh else kept)
        ]
        _set_predictions(spec, kept)
        self.notices[Notice.REUSED_ANSWER] += len(kept)
        count = max(plan.repetitions, len(kept))
        questions = [Question(request, spec.name, number) for number in range(count)]
        self.stored_answers, self.questions = questions[: len(kept)], questions[len(kept) :]
        # Thousands may wait behind one slow answer, so they do not hold their files.
        self._scene = Scene(spec, scene.read_file)

    def _predictions(self, scene: Scene, plan: Plan) -> list[Prediction]:
        predictions = [
            self._read(scene, each, plan) for each in stored.stored_predictions(scene.spec.extra)
        ]
        count, failure = len(predictions), None
        for question in self.questions:
            if not isinstance(question.outcome, Answer):
                failure = question.outcome
                break
            predictions.append(_prediction(scene, question.request, question.outcome, plan))
            self.stored_answers.append(question)
            self.notices[Notice.REUSED_ANSWER] += question.was_saved
        predictions = stored.within_limit(scene.spec, predictions, count)
        _set_predictions(scene.spec, predictions)
        if failure:
            raise failure
        return predictions

    def _read(self, scene: Scene, prediction: Prediction, plan: Plan) -> Prediction:
        if _is_stale(prediction, scene):
            raise EditSpecError(
                "its prediction is stale: the example or its prompt_inputs have changed since, "
                "so ask the model again"
            )
        if not plan.parses_again:
            return stored.parsed(scene, prediction, plan)
        again = stored.parsed_again(scene, prediction, plan)
        self.notices[Notice.LEFT_ALONE] += again is None
        return again or prediction


def _set_prompt(scene: Scene, provider: Provider, plan: Plan) -> None:
    if plan.refresh:
        prompt = stale.new_prompt(scene, provider)
    else:
        prompt = stale.current_prompt(scene, provider, is_chosen=plan.provider is not None)
    scene.spec.extra["prompt"] = prompt


def _set_predictions(spec: ExampleSpec, predictions: list[Prediction]) -> None:
    if predictions != (spec.extra.get("predictions") or []):
        spec.extra["predictions"] = predictions
        spec.extra.pop("score", None)


def _predict_baseline(scene: Scene, name: str, plan: Plan) -> None:
    spec, model = scene.spec, str(plan.model_name)
    makers = {each.get("model") for each in stored.stored_predictions(spec.extra)}
    if makers - {model} and not plan.may_replace:
        raise WouldReplaceError(spec.name)
    made: Prediction = {
        "actual_patch": BASELINES[name](scene),
        "actual_output": "",
        "provider": (plan.provider or DEFAULT).name,
        "model": model,
    }
    _set_predictions(
        spec, [stale.stamped(made, scene.inputs.digest) for _ in range(plan.repetitions)]
    )


def _is_stale(prediction: Prediction, scene: Scene) -> bool:
    is_stamped = bool(stale.made_from(prediction))
    return is_stamped and stale.differs(prediction, "inputs", scene.inputs.digest)


def _answers(prediction: Prediction, request: Request, scene: Scene, plan: Plan) -> bool:
    """Whether a stored prediction is what asking would give."""
    # A function has no name, so nothing shows that a stored prediction is its own.
    if not plan.model_name or prediction.get("model") != plan.model_name:
        return False
    if asked := stale.made_from(prediction).get("request"):
        return bool(asked == request.digest)
    return is_named(request.provider, prediction.get("provider")) and not _is_stale(
        prediction, scene
    )


def _prediction(scene: Scene, request: Request, answer: Answer, plan: Plan) -> Prediction:
    if answer.error:
        output, name = storable(answer.text), request.provider.name
        made: Prediction = {
            "error": storable(answer.error),
            "actual_output": output,
            "provider": name,
        }
    else:
        made = parse(scene, request.provider, answer.text, hit_limit=answer.hit_limit)
    if plan.model_name:
        made["model"] = plan.model_name
    made |= cast(Prediction, answer.costs())
    return stale.stamped(made, scene.inputs.digest, request.digest)
