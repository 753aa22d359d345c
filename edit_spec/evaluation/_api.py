"""The public functions. None changes its argument."""

import copy
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, cast

from .._errors import EditSpecError
from .._git.clones import Clones
from .._replay.workspace import ReadFile
from .._spec import ExampleSpec
from .._text.display import quote
from . import _shapes
from ._context.inputs import is_loaded
from ._context.scene import Scene
from ._metrics.scorer import Scorer
from ._providers.table import make_prompt, parse, provider_named
from ._records import Prediction, Prompt, PromptInputs, Score, Summary
from ._reports.summary import Tally
from ._running.asking import Model
from ._running.connection import Server
from ._running.job import Job, Plan, parsed
from ._running.pool import run_jobs

DEFAULT_PARALLELISM = 10


def load_project(spec: ExampleSpec, read_file: ReadFile | None = None) -> PromptInputs:
    """The example's `prompt_inputs`: those that it has, or from its files, or from its excerpt."""
    inputs, stored = Scene(spec, read_file).inputs, spec.extra.get("prompt_inputs")
    return copy.deepcopy(cast(PromptInputs, stored)) if is_loaded(stored) else inputs.to_dict()


def format_prompt(
    spec: ExampleSpec, provider: str = "zeta2.1", read_file: ReadFile | None = None
) -> Prompt:
    """The model's input, and the expected and rejected patches as it should write them."""
    return make_prompt(Scene(spec, read_file), provider_named(provider))


def parse_output(
    spec: ExampleSpec, output: str, provider: str = "zeta2.1", read_file: ReadFile | None = None
) -> Prediction:
    """The patch and the cursor that an output means, or an `error` if it can't be read."""
    _shapes.require(output, str, "output")
    return parse(Scene(spec, read_file), provider_named(provider), output)


def score_prediction(
    spec: ExampleSpec, prediction: Mapping[str, Any] | str, read_file: ReadFile | None = None
) -> Score:
    """Score a prediction, or just a patch. Only a fault of the example raises."""
    if isinstance(prediction, str):
        prediction = {"actual_patch": prediction}
    checked = _shapes.require(prediction, _shapes.PREDICTION, "prediction")
    scene = Scene(spec, read_file)
    return Scorer(scene).score(parsed(scene, checked, None))


def evaluate(
    specs: Iterable[ExampleSpec],
    model: Model | None = None,
    *,
    provider: str | None = None,
    clones: Clones | None = None,
    repetitions: int = 1,
    max_parallelism: int | None = None,
    on_error: Callable[[EditSpecError], object] | None = None,
) -> Iterator[ExampleSpec]:
    """Lazily give a copy of each example, in order, with each step's result in `extra`.

    One that can't be run or scored comes with no `score`. Why goes to `on_error`, or else into a
    warning. A `Server` gets 10 requests at once by default, and a function one call at a time.
    """
    if max_parallelism is None:
        max_parallelism = DEFAULT_PARALLELISM if isinstance(model, Server) else 1
    if min(repetitions, max_parallelism) < 1:
        raise EditSpecError("repetitions and max_parallelism must be at least 1")
    named = None if provider is None else provider_named(provider)
    plan = Plan(provider=named, model=model, clones=clones, repetitions=repetitions)

    def finished(job: Job) -> ExampleSpec:
        assert job.spec
        if job.error:
            error = type(job.error)(f"{quote(job.spec.name)}: {job.error.message}")
            if on_error:
                on_error(error)
            else:
                warnings.warn(f"not scored: {error}", stacklevel=3)
        return job.spec

    return (finished(job) for job in run_jobs(map(Job, specs), plan, max_parallelism))


def summarize(specs: Iterable[ExampleSpec]) -> Summary:
    """Means and sums over the scores of the examples, and how many have none."""
    tally = Tally()
    for spec in specs:
        try:
            tally.add(spec)
        except EditSpecError as error:
            raise type(error)(f"{quote(spec.name)}: {error.message}") from None
    return tally.summary()
