"""Take one example through the steps: load, prompt, predict, parse and score."""

import collections
from typing import Any, cast

import attrs

from ..._errors import EditSpecError
from ..._spec import ExampleSpec
from .._context.inputs import is_excerpt_only
from .._context.scene import Scene
from .._providers.answers import storable
from .._providers.provider import Provider, UnusableProviderError
from .._providers.table import DEFAULT
from .._records import Prediction
from . import reuse, stale, stored
from .baselines import BASELINES
from .distill import distilled
from .loading import load
from .notices import Notice
from .plan import Plan, Stage
from .question import Question, Request
from .replies import Answer
from .saved import SavedAnswers
from .scoring import score_all


class NoPredictionError(EditSpecError):
    """There is no stored prediction, and no model to ask."""


class Job:
    """One example on its way through the steps. Its spec is a copy, which the steps fill in."""

    def __init__(
        self, spec: ExampleSpec | None, error: EditSpecError | None = None, source: Any = None
    ) -> None:
        self.spec = spec and attrs.evolve(spec, extra=dict(spec.extra))
        self.error = error
        self.source = source  # The caller's, to know the job by.
        self.questions: list[Question] = []
        self.written_answers: list[Question] = []  # Those whose answers the record now has.
        self.notices: collections.Counter[Notice] = collections.Counter()
        self._scene: Scene | None = None
        self._to_replace: list[Prediction] = []
        self._had_score = bool(spec and spec.extra.get("score"))

    @property
    def lacks_answers(self) -> bool:
        return not all(question.has_answer for question in self.questions)

    def start(self, plan: Plan, saved: SavedAnswers | None = None) -> None:
        """Run the steps that come before asking the model."""
        if self.spec is None:
            return
        if plan.last is Stage.SCORE:
            self.spec.extra.pop("score", None)
        try:
            self._scene = scene = load(self.spec, plan, self.notices)
            if plan.last is Stage.PROMPT:
                _set_prompt(scene, stored.choose_provider(plan, self.spec.extra), plan)
                expected = self.spec.extra["prompt"].get("expected_output")
                self.notices[Notice.OUT_OF_REACH] += expected is None
            elif plan.last > Stage.PROMPT and plan.baseline:
                _predict_baseline(scene, plan.baseline, plan)
            elif plan.last > Stage.PROMPT and plan.model is not None:
                self._prepare_questions(scene, plan, saved)
        except UnusableProviderError:
            raise
        except EditSpecError as error:
            self.error = error
            if plan.makes_predictions:
                reuse.mark_unreplaced(self.spec, plan, reuse.is_refreshing(plan, saved))
        if is_excerpt_only(self.spec) and self.spec.repository_url:
            self.notices[Notice.EXCERPT_ONLY] = 1

    def finish(self, plan: Plan) -> None:
        """Run the steps that come after asking the model."""
        scene = self._scene
        if scene and not self.error and plan.last >= Stage.PARSE:
            try:
                predictions = self._predictions(scene, plan)
                if plan.distills and (example := distilled(scene, predictions, plan, self.notices)):
                    self.spec = example
                elif plan.distills:
                    self.notices[Notice.LEFT_OUT] = 1
                elif not predictions:
                    raise NoPredictionError("it has no prediction")
                elif plan.last is Stage.SCORE:
                    scene.spec.extra["score"] = score_all(scene, predictions, plan)
            except EditSpecError as error:
                self.error = error
        keeps_scores = plan.last < Stage.SCORE and not plan.distills
        if keeps_scores and self._had_score and self.spec and "score" not in self.spec.extra:
            self.notices[Notice.DROPPED_SCORE] = 1

    def _prepare_questions(self, scene: Scene, plan: Plan, saved: SavedAnswers | None) -> None:
        provider = stored.choose_provider(plan, scene.spec.extra)
        # The prompt shows which file an older release read its answers with, so it is set second.
        stored.remember_readers(scene.spec)
        _set_prompt(scene, provider, plan)
        request = Request.of(scene, provider, plan.model)
        self.questions, self._to_replace = reuse.questions_for(scene, request, plan, saved)
        # Thousands of jobs may wait behind one slow answer, so they let go of their files.
        self._scene = Scene(scene.spec, scene.read_file)

    def _predictions(self, scene: Scene, plan: Plan) -> list[Prediction]:
        if self.questions:
            return self._store_answers(scene, plan)
        predictions = stored.stored_predictions(scene.spec.extra)
        predictions = [self._read(scene, each, plan) for each in predictions]
        _set_predictions(scene.spec, predictions)
        return predictions

    def _store_answers(self, scene: Scene, plan: Plan) -> list[Prediction]:
        """Store the answer to each question. If one has none, keep the old answers and raise."""
        predictions: list[Prediction] = []
        new_indexes, failure = [], None
        for question in self.questions:
            request, outcome = question.request, question.outcome
            if question.stored and question.keeps_stored:
                prediction = question.stored
                if stale.has_other_inputs(prediction, scene):
                    prediction = stored.parsed_with(scene, prediction, request.provider)
                predictions.append(self._read(scene, prediction, plan))
            elif isinstance(outcome, Answer):
                new_indexes.append(len(predictions))
                predictions.append(_prediction(scene, request, outcome, plan))
                self.notices[Notice.OLLAMA_CHAT] += outcome.may_be_truncated
            else:
                failure = failure or outcome
                if question.stored is None:
                    break  # A later answer would take this repetition's place. It stays saved.
                predictions.append(stale.outdated(question.stored))
                continue
            self.notices[Notice.REUSED_ANSWER] += question.keeps_stored or question.was_saved
            if not question.passes_over_saved:
                self.written_answers.append(question)
        if failure:
            predictions += map(stale.outdated, self._to_replace)
        predictions = stored.within_limit(scene.spec, predictions, new_indexes)
        _set_predictions(scene.spec, predictions)
        if failure:
            raise failure
        return predictions

    def _read(self, scene: Scene, prediction: Prediction, plan: Plan) -> Prediction:
        """Return a stored prediction as it reads today. Raise if it must not be scored."""
        stale.require_current(prediction, scene)
        if plan.parses_again:
            again = stored.parsed_again(scene, prediction, plan)
            self.notices[Notice.LEFT_ALONE] += again is None
            return again or prediction
        current = stored.with_current_reader(scene, prediction, plan)
        self.notices[Notice.OTHER_PROMPT] += current is None
        return stored.parsed(scene, current or prediction, plan)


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
        raise reuse.WouldReplaceError(spec.name)
    made: Prediction = {
        "actual_patch": BASELINES[name](scene),
        "actual_output": "",
        "provider": (plan.provider or DEFAULT).name,
        "model": model,
    }
    _set_predictions(
        spec, [stale.stamped(made, scene.inputs.digest) for _ in range(plan.repetitions)]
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
        made = stored.read_output(scene, request.provider, answer.text, hit_limit=answer.hit_limit)
    if plan.model_name:
        made["model"] = plan.model_name
    made |= cast(Prediction, answer.costs())
    return stale.stamped(made, scene.inputs.digest, request.digest)
