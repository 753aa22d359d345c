"""Take one example through the steps: load, prompt, predict, parse and score."""

from collections.abc import Mapping
from typing import Any, cast

import attrs

from ..._errors import EditSpecError
from ..._git.clones import find_revision
from ..._spec import ExampleSpec
from .._context.inputs import is_loaded
from .._context.scene import Scene
from .._metrics.scorer import Scorer
from .._providers.answers import CUT_OFF, parse
from .._providers.prompts import make_prompt
from .._providers.provider import Provider
from .._providers.table import DEFAULT, find_provider, provider_named
from .._records import Prediction, Prompt, require, stored_list
from .asking import Question
from .baselines import BASELINES
from .connection import Answer
from .plan import Plan, Stage

_PARSED_KEYS = ("actual_patch", "actual_cursor", "error")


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
            self._start(self.spec, plan)
        except EditSpecError as error:
            self.error = error

    def finish(self, plan: Plan) -> None:
        if self.spec and not self.error and plan.last >= Stage.PARSE:
            try:
                self._finish(self.spec, plan)
            except EditSpecError as error:
                self.error = error

    def _start(self, spec: ExampleSpec, plan: Plan) -> None:
        extra, was_loaded = spec.extra, is_loaded(spec.extra.get("prompt_inputs"))
        revision = None
        if plan.clones and (plan.last is Stage.SCORE or plan.require_clone or not was_loaded):
            revision = find_revision(
                plan.clones, spec.repository_url, spec.revision, required=plan.require_clone
            )
        self._scene = scene = Scene(spec, revision.read_file if revision else None)
        inputs = scene.inputs
        if not was_loaded:
            extra["prompt_inputs"] = inputs.to_dict()
        if plan.last is Stage.PROMPT:
            extra["prompt"] = make_prompt(scene, choose_provider(plan, extra))
        elif plan.last > Stage.PROMPT and plan.baseline:
            provider = plan.provider or DEFAULT
            _keep_matching(spec, plan, provider)
            made = {"actual_patch": BASELINES[plan.baseline](scene), "actual_output": ""}
            made |= {"provider": provider.name, "model": str(plan.model_name)}
            _set_predictions(extra, [made.copy() for _ in range(plan.repetitions)])
        elif plan.last > Stage.PROMPT and plan.model is not None:
            provider = choose_provider(plan, extra)
            kept = _keep_matching(spec, plan, provider)
            if len(kept) < plan.repetitions:
                prompt = _prompt(scene, provider)
                numbers = range(len(kept), plan.repetitions)
                self.questions = [Question(provider, prompt, (spec.name, n)) for n in numbers]
                # Thousands may wait behind one slow answer, so they do not hold their files.
                self._scene = Scene(spec, scene.read_file)

    def _finish(self, spec: ExampleSpec, plan: Plan) -> None:
        scene, extra = self._scene, spec.extra
        assert scene
        predictions = [parsed(scene, each, plan) for each in _stored(extra)]
        for question in self.questions:
            if isinstance(question.outcome, BaseException):
                raise question.outcome
            assert question.outcome
            text, hit_limit = question.outcome
            new = parse(scene, question.provider, text, hit_limit=hit_limit)
            predictions.append(new | {"model": plan.model_name} if plan.model_name else new)
        if not predictions:
            raise NoPredictionError("it has no prediction")
        _set_predictions(extra, predictions)
        if plan.last is Stage.SCORE:
            scorer = Scorer(scene)
            extra["score"] = [scorer.score(each) for each in predictions]


def parsed(scene: Scene, prediction: Prediction, plan: Plan) -> Prediction:
    """The prediction with a patch or an error, if it has an output to get one from."""
    output, error = prediction.get("actual_output"), prediction.get("error")
    is_parsed = prediction.get("actual_patch") is not None or error is not None
    # That an output was cut off can't be seen from it.
    if not output or error == CUT_OFF or (is_parsed and not plan.parses_again):
        return prediction
    provider = plan.provider or stored_provider(scene.spec.extra, prediction, plan)
    others = {key: value for key, value in prediction.items() if key not in _PARSED_KEYS}
    return cast(Prediction, others) | parse(scene, provider, output)


def stored_provider(extra: Mapping[str, Any], prediction: Prediction, plan: Plan) -> Provider:
    if extra.get("prompt") is not None:
        require(extra["prompt"], Prompt, "prompt")
    name = prediction.get("provider") or (extra.get("prompt") or {}).get("provider")
    return provider_named(name) if name else plan.fallback_provider or DEFAULT


def choose_provider(plan: Plan, extra: Mapping[str, Any]) -> Provider:
    return plan.provider or stored_provider(extra, next(iter(_stored(extra)), Prediction()), plan)


def _stored(extra: Mapping[str, Any]) -> list[Prediction]:
    return stored_list(extra, "predictions", list[Prediction])


def _set_predictions(extra: dict[str, Any], predictions: list[Any]) -> None:
    if predictions != (extra.get("predictions") or []):
        extra["predictions"] = predictions
        extra.pop("score", None)


def _keep_matching(spec: ExampleSpec, plan: Plan, provider: Provider) -> list[Prediction]:
    stored = _stored(spec.extra)
    kept = [
        each
        for each in stored
        # A function has no name, so nothing shows that a stored prediction is its own.
        if plan.model_name and each.get("model") == plan.model_name
        if find_provider(each.get("provider") or "") is provider
    ]
    if len(kept) < len(stored) and not plan.may_replace:
        raise WouldReplaceError(spec.name)
    _set_predictions(spec.extra, kept)
    return kept


def _prompt(scene: Scene, provider: Provider) -> str:
    extra = scene.spec.extra
    if (stored := extra.get("prompt")) is not None:
        require(stored, Prompt, "prompt")
    if not stored or find_provider(stored.get("provider") or "") is not provider:
        extra["prompt"] = make_prompt(scene, provider)
    return str(extra["prompt"]["input"])
