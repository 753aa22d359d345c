"""The public functions. None changes its argument."""

import contextlib
import copy
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

import attrs

from .._errors import EditSpecError
from .._files.find import StrPath
from .._files.write import write_text
from .._git.clones import Clones
from .._replay.workspace import ReadFile
from .._spec import ExampleSpec
from .._text.display import quote
from ._providers.provider import Provider
from ._providers.user_file import given_provider
from ._records import Prediction, Prompt, PromptInputs, Score, Summary, require
from ._reports.comparison import Comparison, loading_warnings
from ._reports.ranking import Ranking
from ._reports.rescoring import AnswerKey
from ._reports.results import Results
from ._running import stale
from ._running.job import Job
from ._running.loading import scene_for
from ._running.notices import Notice
from ._running.plan import Model, Plan, Stage
from ._running.pool import run_jobs
from ._running.replies import OLLAMA_CHAT_WARNING
from ._running.saved import SavedAnswers
from ._running.scoring import score_all
from ._running.server import require_timeout
from ._running.stored import choose_provider, parsed, read_output

OnError = Callable[[EditSpecError], object]
Scored = Iterable[ExampleSpec]


def load_project(spec: ExampleSpec, read_file: ReadFile | None = None) -> PromptInputs:
    """The example's `prompt_inputs`: those that it has, or from its files, or from its excerpt."""
    scene = scene_for(spec, read_file)
    inputs = scene.inputs  # Reading stored inputs checks them.
    if scene.has_stored_inputs:
        return copy.deepcopy(cast(PromptInputs, spec.extra["prompt_inputs"]))
    return copy.deepcopy(stale.stamped_inputs(spec, inputs))


def add_context(
    specs: Iterable[ExampleSpec],
    clones: Clones,
    *,
    language_servers: Mapping[str, Sequence[str]] | None = None,
    on_error: OnError | None = None,
    refresh: bool = False,
    timeout: float = 120,
) -> Iterator[ExampleSpec]:
    """Lazily give a copy of each example with syntax ranges and related files in its inputs.

    One that fails comes as far as it got. Why goes to `on_error`, or else into a warning.
    """
    from ._context.editor import Editor  # It needs the extra `context`.

    require_timeout(timeout)
    editor = Editor(language_servers or {}, timeout)
    plan = Plan(last=Stage.LOAD, editor=editor, refresh=refresh, clones=clones, require_clone=True)

    def results() -> Iterator[ExampleSpec]:
        with contextlib.closing(editor):
            for job in run_jobs(map(Job, specs), plan):
                yield _spec_of(job, on_error, "no context")

    return results()


def format_prompt(
    spec: ExampleSpec, provider: StrPath | None = "zeta2.1", read_file: ReadFile | None = None
) -> Prompt:
    """The model's input, and the expected and rejected patches as it should write them."""
    return stale.new_prompt(scene_for(spec, read_file), _provider(spec, provider))


def parse_output(
    spec: ExampleSpec,
    output: str,
    provider: StrPath | None = "zeta2.1",
    read_file: ReadFile | None = None,
) -> Prediction:
    """The patch and the cursor that an output means, or an `error` if it can't be read."""
    require(output, str, "output")
    scene = scene_for(spec, read_file)
    return read_output(scene, _provider(spec, provider), output)


def score_prediction(
    spec: ExampleSpec, prediction: Mapping[str, Any] | str, read_file: ReadFile | None = None
) -> Score:
    """Score a prediction, or just a patch. Only a fault of the example raises."""
    if isinstance(prediction, str):
        prediction = {"actual_patch": prediction}
    checked = require(prediction, Prediction, "prediction")
    scene = scene_for(spec, read_file)
    is_parsed = read_file is not None and checked.get("actual_patch") is not None
    if is_parsed and stale.made_from(checked).get("inputs") != scene.inputs.digest:
        # It was not made from the whole file, so its positions count from the stored excerpt.
        scene = scene_for(
            attrs.evolve(spec, extra=spec.extra | {"predictions": [checked]}), read_file
        )
    return score_all(scene, [parsed(scene, checked, plan := Plan())], plan)[0]


def evaluate(
    specs: Iterable[ExampleSpec],
    model: Model | None = None,
    *,
    provider: StrPath | None = None,
    clones: Clones | None = None,
    repetitions: int = 1,
    max_parallelism: int | None = None,
    on_error: OnError | None = None,
    baseline: str | None = None,
    resume: StrPath | None = None,
    refresh: bool = False,
    require_clone: bool = False,
) -> Iterator[ExampleSpec]:
    """Lazily give a copy of each example, in order, with each step's result in `extra`.

    One that can't be run or scored comes with no `score`. Why goes to `on_error`, or else into a
    warning. A `Server` gets 10 requests at once by default, and a function one call at a time.
    Answers are saved in the file `resume` as they arrive, and those that it has are not asked for.
    """
    plan = Plan(
        provider=None if provider is None else given_provider(provider),
        model=model,
        baseline=baseline,
        repetitions=repetitions,
        max_parallelism=max_parallelism,
        refresh=refresh,
        clones=clones,
        require_clone=require_clone,
    )

    def results() -> Iterator[ExampleSpec]:
        with contextlib.ExitStack() as stack:
            saved = None
            if resume is not None and model is not None:
                saved = SavedAnswers(os.fspath(resume), refresh=refresh, scope=str(plan.model_name))
                stack.callback(saved.close)
            for job in run_jobs(map(Job, specs), plan, saved):
                if job.notices[Notice.OLLAMA_CHAT]:
                    warnings.warn(OLLAMA_CHAT_WARNING, stacklevel=2)
                yield _spec_of(job, on_error, "not scored")

    return results()


def distill(scored: Iterable[ExampleSpec]) -> Iterator[ExampleSpec]:
    """Lazily give each example with its valid predictions as its expected patches.

    One that has none is left out, and so, with a warning, is one that can't be run.
    """
    for job in run_jobs(map(Job, scored), Plan(last=Stage.PARSE, distills=True)):
        spec = _spec_of(job, None, "left out")
        if not (job.error or job.notices[Notice.LEFT_OUT]):
            yield spec


def summarize(specs: Scored) -> Summary:
    """Means and sums over the scores of the examples, and how many have none."""
    results = Results()
    for spec in specs:
        results.add_stored(spec)
    return results.summary()


def compare(scored: Scored, other: Scored, *, clones: Clones | None = None) -> dict[str, Any]:
    """Return how much better `scored` is than `other`, on the examples that both have scores for.

    Examples pair by name, history and cursor. Where the expected patches differ, `other` is scored
    again against those of `scored`, with `clones` if they are given.
    """
    ours, theirs = _scored_alike([("", scored), ("", other)], clones)
    return Comparison(ours, theirs).to_dict()


def rank(runs: Mapping[str, Scored], *, clones: Clones | None = None) -> dict[str, Any]:
    """Rank named runs by net benefit, and return what `edit-spec compare --summary-json` writes.

    The examples and their expected patches are the first run's. A record is scored, with `clones`
    if they are given, unless it already has a score for those patches.
    """
    if not runs:
        raise EditSpecError("rank needs at least one run")
    results = _scored_alike(runs.items(), clones, fills_gaps=True)
    return Ranking(results, results[0].rows).to_dict()


def write_report(
    scored: Scored,
    path: StrPath,
    *,
    compare: Mapping[str, Scored] | None = None,
    clones: Clones | None = None,
) -> None:
    """Write the HTML report, and replace the file if it exists.

    `compare` has other scored runs, by name. Give the `clones` that the runs were scored with, so
    that the page can draw patches that reach outside their excerpts.
    """
    from ._reports.page import render  # Only this needs jinja2, which is slow to import.

    runs = [("", scored), *(compare or {}).items()]
    first, *others = results = _scored_alike(runs, clones, page=os.fspath(path))
    ranking = Ranking(results, first.rows, ranks_all=not others)
    write_text(os.fspath(path), render(ranking, clones, list(loading_warnings(first, others))))


def _scored_alike(
    runs: Iterable[tuple[str, Scored]],
    clones: Clones | None,
    *,
    page: str | None = None,
    fills_gaps: bool = False,
) -> list[Results]:
    """Return the results of named runs, all scored against the first run's expected patches."""
    key, plan = AnswerKey(), Plan(clones=clones)
    results: list[Results] = []
    for name, specs in runs:
        results.append(Results(str(name), page=page))
        for spec in specs:
            if len(results) == 1:
                key.add(spec)
            key.add_rescored(results[-1], spec, plan, fills_gaps=fills_gaps)
    for warning in loading_warnings(results[0], results[1:]):
        warnings.warn(warning, stacklevel=3)
    return results


def _provider(spec: ExampleSpec, name: StrPath | None) -> Provider:
    return choose_provider(Plan(), spec.extra) if name is None else given_provider(name)


def _spec_of(job: Job, on_error: OnError | None, consequence: str) -> ExampleSpec:
    """If the job failed, the caller is told first."""
    assert job.spec
    if job.error:
        error = type(job.error)(f"{quote(job.spec.name)}: {job.error.message}")
        if on_error:
            on_error(error)
        else:
            warnings.warn(f"{consequence}: {error}", stacklevel=3)
    return job.spec
