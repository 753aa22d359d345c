"""Take one example through the steps: load, prompt, predict, parse and score."""

import collections
from typing import Any, cast

import attrs

from ..._errors import EditSpecError
from ..._spec import ExampleSpec
from ..._text.display import quote
from .._asking.question import Question, Request, settings_of
from .._asking.replies import Answer
from .._asking.server import Server, ServerError
from .._baselines.table import BASELINES
from .._context.inputs import is_excerpt_only, task_of
from .._context.scene import Scene
from .._providers.answers import storable
from .._providers.provider import Provider, UnusableProviderError
from .._providers.table import DEFAULT
from .._records import MadeFrom, Prediction
from .._saved.predictions import stored_predictions
from . import stale, stored
from .distill import distilled
from .loading import load
from .notices import Notice
from .plan import Plan, Stage
from .scoring import score_all


class NoPredictionError(EditSpecError):
    """There is no stored prediction, and no model to ask."""


class Job:
    """One example on its way through the steps. Its spec is a copy, which the steps fill in."""

    def __init__(
        self,
        spec: ExampleSpec | None,
        error: EditSpecError | None = None,
        place: str = "",
        source: Any = None,
    ) -> None:
        self.spec = spec and attrs.evolve(spec, extra=dict(spec.extra))
        self.error = error
        self.place = place  # Its file and line.
        self.source = source  # The caller's, to know the job by.
        self.questions: list[Question] = []
        self.notices: collections.Counter[Notice] = collections.Counter()
        self._scene: Scene | None = None
        self._had_score = bool(spec and spec.extra.get("score"))

    @property
    def has_delays(self) -> bool:
        return self.spec is not None and self.spec.extra.get("next_steps") is not None

    @property
    def failure(self) -> str:
        """What went wrong, and where."""
        assert self.error
        if not self.spec:
            return str(self.error)
        return f"{self.place and f'{self.place}: '}{quote(self.spec.name)}: {self.error.message}"

    def start(self, plan: Plan) -> None:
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
                self._prepare_questions(scene, plan)
        except (UnusableProviderError, ServerError):
            raise
        except EditSpecError as error:
            self.error = error
            if plan.makes_predictions:  # A run has only its own answers.
                _set_predictions(self.spec, [])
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

    def _prepare_questions(self, scene: Scene, plan: Plan) -> None:
        spec = scene.spec
        provider = stored.choose_provider(plan, spec.extra)
        _set_prompt(scene, provider, plan)
        request = Request.of(scene, provider, plan.model)
        example = task_of(spec), scene.inputs.digest
        self.questions = [
            Question(request, spec.name, n, *example) for n in range(plan.repetitions)
        ]
        # Thousands of jobs may wait behind one slow answer, so they let go of their files.
        self._scene = Scene(scene.spec, scene.read_file)

    def _predictions(self, scene: Scene, plan: Plan) -> list[Prediction]:
        if self.questions:
            return self._store_answers(scene, plan)
        predictions = stored_predictions(scene.spec.extra)
        predictions = [self._read(scene, each, plan) for each in predictions]
        _set_predictions(scene.spec, predictions)
        return predictions

    def _store_answers(self, scene: Scene, plan: Plan) -> list[Prediction]:
        """Store the answer to each question. If one has none, store those before it and raise."""
        old = stored_predictions(scene.spec.extra)
        predictions: list[Prediction] = []
        failure = None
        for index, question in enumerate(self.questions):
            if not isinstance(question.outcome, Answer):
                failure = question.outcome  # A later answer would take its place, so it stays out.
                break
            made = _prediction(scene, question, question.outcome, plan)
            if question.is_reused and index < len(old) and _is_same_answer(old[index], made):
                made |= stored.unparsed(old[index]) | made  # It may have keys that we don't know.
            predictions.append(made)
            self.notices[Notice.REUSED_ANSWER] += question.is_reused
            if made.get("was_speculated"):
                self.notices[Notice.SPECULATED] += 1
            elif isinstance(plan.model, Server) and plan.model.logprobs and made["actual_output"]:
                self.notices[Notice.NO_LOGPROBS] += "avg_logprob" not in made
        predictions = stored.within_limit(scene.spec, predictions)
        _set_predictions(scene.spec, predictions)
        for key in ("predictions", "score"):  # Last, so that a rerun writes the same bytes.
            if key in scene.spec.extra:
                scene.spec.extra[key] = scene.spec.extra.pop(key)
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


def _is_same_answer(first: Prediction, second: Prediction) -> bool:
    return all(first.get(key) == second.get(key) for key in ("model", "actual_output", "asked_at"))


def _set_prompt(scene: Scene, provider: Provider, plan: Plan) -> None:
    if plan.refresh:
        prompt = stale.new_prompt(scene, provider)
    else:
        prompt = stale.current_prompt(scene, provider, is_chosen=plan.provider is not None)
    scene.spec.extra["prompt"] = prompt


def _set_predictions(spec: ExampleSpec, predictions: list[Prediction]) -> None:
    if predictions != (spec.extra.get("predictions") or []):
        spec.extra["predictions"] = predictions
        if not predictions:
            del spec.extra["predictions"]
        spec.extra.pop("score", None)


def _predict_baseline(scene: Scene, name: str, plan: Plan) -> None:
    spec, model = scene.spec, str(plan.model_name)
    made: Prediction = {
        "actual_patch": BASELINES[name](scene),
        "actual_output": "",
        "provider": (plan.provider or DEFAULT).name,
        "model": model,
    }
    _set_predictions(
        spec, [stale.stamped(made, scene.inputs.digest) for _ in range(plan.repetitions)]
    )


def _prediction(scene: Scene, question: Question, answer: Answer, plan: Plan) -> Prediction:
    request = question.request
    if answer.error:
        output, name = storable(answer.text), request.provider.name
        made: Prediction = {
            "error": storable(answer.error),
            "actual_output": output,
            "provider": name,
            "made_from": {"is_unusable": True},
        }
    else:
        made = stored.read_output(scene, request.provider, answer.text, hit_limit=answer.hit_limit)
    if isinstance(plan.model, Server):
        made["model"], made["settings"] = plan.model.model, settings_of(request, plan.model)
        sources: MadeFrom = {"settings": plan.settings_digest, "address": request.address}
        made = stale.with_sources(made, sources)
    made |= cast(Prediction, answer.facts())
    return stale.stamped(made, scene.inputs.digest, request.digest)
