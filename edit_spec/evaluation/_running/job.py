"""Take one example through the steps: load, prompt, predict, parse and score."""

import enum
from collections.abc import Mapping
from typing import Any

import attrs

from ..._errors import EditSpecError
from ..._git.clones import Clones, find_revision
from ..._spec import ExampleSpec
from .. import _shapes
from .._context.inputs import is_loaded
from .._context.scene import Scene
from .._metrics.scorer import Scorer
from .._providers.table import (
    CUT_OFF,
    DEFAULT,
    Provider,
    find_provider,
    make_prompt,
    parse,
    provider_named,
)
from .asking import Model, Question
from .connection import Answer, Server

BASELINES = ("no-edit", "expected", "rejected")
_PARSED_KEYS = ("actual_patch", "actual_cursor", "error")


class Step(enum.IntEnum):
    LOAD = enum.auto()
    PROMPT = enum.auto()
    PARSE = enum.auto()
    SCORE = enum.auto()


class NoPredictionError(EditSpecError):
    """There is no stored prediction, and no model to ask."""


class WouldReplaceError(Exception):
    """It stops the whole run, so it is no `EditSpecError`."""


@attrs.frozen(kw_only=True)
class Plan:
    last: Step = Step.SCORE
    parses_again: bool = False
    provider: Provider | None = None
    model: Model | None = None
    baseline: str | None = None
    repetitions: int = 1
    may_replace: bool = True
    clones: Clones | None = None
    requires_clone: bool = False

    @property
    def model_name(self) -> str | None:
        if self.baseline:
            return f"baseline:{self.baseline}"
        return self.model.model if isinstance(self.model, Server) else None


class Job:
    """An example on its way. Its spec is a copy, which the steps fill in as far as they get."""

    def __init__(
        self, spec: ExampleSpec | None, error: EditSpecError | None = None, source: Any = None
    ) -> None:
        self.spec = spec and attrs.evolve(spec, extra=dict(spec.extra))
        self.error = error
        self.source = source  # The caller's, to know the job by.
        self.questions: list[Question] = []
        self.scorer: Scorer | None = None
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
        if plan.last is Step.SCORE:
            self.spec.extra.pop("score", None)
        try:
            self._start(self.spec, plan)
        except EditSpecError as error:
            self.error = error

    def finish(self, plan: Plan) -> None:
        if self.spec and not self.error and plan.last >= Step.PARSE:
            try:
                self._finish(self.spec, plan)
            except EditSpecError as error:
                self.error = error

    def _start(self, spec: ExampleSpec, plan: Plan) -> None:
        extra, was_loaded = spec.extra, is_loaded(spec.extra.get("prompt_inputs"))
        revision = None
        if plan.clones and (plan.last is Step.SCORE or plan.requires_clone or not was_loaded):
            revision = find_revision(
                plan.clones, spec.repository_url, spec.revision, required=plan.requires_clone
            )
        self._scene = scene = Scene(spec, revision.read_file if revision else None)
        inputs = scene.inputs
        if not was_loaded:
            extra["prompt_inputs"] = inputs.to_dict()
        if plan.last is Step.PROMPT:
            extra["prompt"] = make_prompt(scene, _provider(plan, extra))
        elif plan.last > Step.PROMPT and plan.baseline:
            provider = plan.provider or DEFAULT
            _keep_matching(spec, plan, provider)
            made = {"actual_patch": _baseline(spec, plan.baseline), "actual_output": ""}
            made |= {"provider": provider.name, "model": str(plan.model_name)}
            _set_predictions(extra, [made.copy() for _ in range(plan.repetitions)])
        elif plan.last > Step.PROMPT and plan.model is not None:
            provider = _provider(plan, extra)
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
        predictions = [
            parsed(scene, each, plan.provider, again=plan.parses_again) for each in _stored(extra)
        ]
        for question in self.questions:
            if isinstance(question.outcome, BaseException):
                raise question.outcome
            assert question.outcome
            text, hit_limit = question.outcome
            new: dict[str, Any] = {**parse(scene, question.provider, text, hit_limit=hit_limit)}
            predictions.append(new | {"model": plan.model_name} if plan.model_name else new)
        if not predictions:
            raise NoPredictionError("it has no prediction")
        _set_predictions(extra, predictions)
        if plan.last is Step.SCORE:
            self.scorer = Scorer(scene)
            extra["score"] = [self.scorer.score(each) for each in predictions]


def parsed(
    scene: Scene, prediction: Mapping[str, Any], provider: Provider | None, *, again: bool = False
) -> Mapping[str, Any]:
    """The prediction with a patch or an error, if it has an output to get one from."""
    output, error = prediction.get("actual_output"), prediction.get("error")
    is_parsed = prediction.get("actual_patch") is not None or error is not None
    # That an output was cut off can't be seen from it.
    if not output or error == CUT_OFF or (is_parsed and not again):
        return prediction
    provider = provider or stored_provider(scene.spec.extra, prediction)
    others = {key: value for key, value in prediction.items() if key not in _PARSED_KEYS}
    return others | dict(parse(scene, provider, output))


def stored_provider(extra: Mapping[str, Any], prediction: Mapping[str, Any]) -> Provider:
    if extra.get("prompt") is not None:
        _shapes.require(extra["prompt"], _shapes.PROMPT, "prompt")
    name = prediction.get("provider") or (extra.get("prompt") or {}).get("provider")
    return provider_named(name) if name else DEFAULT


def _provider(plan: Plan, extra: Mapping[str, Any]) -> Provider:
    return plan.provider or stored_provider(extra, next(iter(_stored(extra)), {}))


def _stored(extra: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    predictions: Any = extra.get("predictions")
    if predictions is not None:
        predictions = _shapes.require(predictions, [_shapes.PREDICTION], "predictions")
    return predictions or []


def _set_predictions(extra: dict[str, Any], predictions: list[Any]) -> None:
    if predictions != (extra.get("predictions") or []):
        extra["predictions"] = predictions
        extra.pop("score", None)


def _keep_matching(spec: ExampleSpec, plan: Plan, provider: Provider) -> list[Mapping[str, Any]]:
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
        _shapes.require(stored, _shapes.PROMPT, "prompt")
    if not stored or find_provider(stored.get("provider") or "") is not provider:
        extra["prompt"] = make_prompt(scene, provider)
    return str(extra["prompt"]["input"])


def _baseline(spec: ExampleSpec, name: str) -> str:
    if name != "rejected":
        return next(iter(spec.expected_patches), "") if name == "expected" else ""
    if spec.rejected_patch is None:
        raise EditSpecError("it has no rejected_patch to predict")
    return spec.rejected_patch
