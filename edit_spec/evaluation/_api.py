"""The public functions of `edit_spec.evaluation`. None of them changes its arguments."""

import contextlib
import copy
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

import attrs

from .._errors import EditSpecError
from .._files.find import StrPath
from .._git.clones import Clones
from .._replay.workspace import ReadFile
from .._spec import ExampleSpec
from .._text.display import quote
from .._text.private import Allowance
from ._asking.server import DEFAULT_TIMEOUT, Model, require_timeout
from ._context.scene import Scene
from ._freshness import made_from
from ._providers.provider import Provider
from ._providers.user_file import given_provider
from ._records import Prediction, Prompt, PromptInputs, Score, Summary, require
from ._reports.files import refuse_clashes, write_page
from ._reports.ranking import Ranking
from ._reports.rescoring import Ranker
from ._reports.results import Results
from ._running import stale
from ._running.job import Job
from ._running.loading import scene_for
from ._running.notices import Notice
from ._running.plan import Plan, Stage
from ._running.pool import run_jobs
from ._running.privacy import refuse_secret_inputs, refuse_secret_record
from ._running.scoring import score_all
from ._running.stored import choose_provider, parsed, read_output
from ._saved.answers import Use, answers_at, answers_for

OnError = Callable[[EditSpecError], object]
Scored = Iterable[ExampleSpec]


def load_project(
    spec: ExampleSpec, read_file: ReadFile | None = None, *, allow_secrets: Allowance = False
) -> PromptInputs:
    """Return the example's `prompt_inputs`: the text around the cursor, and the history.

    Stored inputs are used if they are up to date. Otherwise they come from the whole file if
    `read_file` is given, or else from the excerpt. Raise `EditSpecError` if the example can't be
    loaded. Without `allow_secrets`, that includes one with a key or a private file.
    """
    scene = _scene_to_share(spec, read_file, allow_secrets)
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
    timeout: float = DEFAULT_TIMEOUT,
    allow_secrets: Allowance = False,
) -> Iterator[ExampleSpec]:
    """Yield a copy of each example with syntax ranges and related files in its inputs.

    This needs the extra `context`. Some language servers run a repository's code, so use them only
    on repositories that you trust.

    Args:
        language_servers: A command, as a list of words, for each language.
        on_error: Called with the error of an example that fails, which is still yielded. Without
            it, the error becomes a warning.
        refresh: Replace the related files that an example already has.
        timeout: The seconds that a server may take for one example.
        allow_secrets: Keep the examples and the related excerpts that have a key or are private.
    """
    from ._context.editor import Editor  # It needs the extra `context`.

    require_timeout(timeout)
    editor = Editor(language_servers or {}, timeout)
    plan = Plan(
        last=Stage.LOAD,
        editor=editor,
        refresh=refresh,
        clones=clones,
        require_clone=True,
        allow_secrets=allow_secrets,
    )

    def results() -> Iterator[ExampleSpec]:
        with contextlib.closing(editor):
            for job in run_jobs(map(Job, specs), plan):
                yield _spec_of(job, on_error, "no context")

    return results()


def format_prompt(
    spec: ExampleSpec,
    provider: StrPath | None = "zeta2.1",
    read_file: ReadFile | None = None,
    *,
    allow_secrets: Allowance = False,
) -> Prompt:
    """Return the model's input, and the expected and rejected patches as it should write them.

    `expected_output` is None if the provider can't express the expected edit.

    Args:
        provider: A provider's name, a `.toml` file, or None for the stored one.
        read_file: Reads whole files, as in `load_example`. Without it, the excerpt is used.
        allow_secrets: Make the prompt even if the example has a key or a private file.

    Raises:
        EditSpecError: The provider is unknown, or the example can't be loaded.
    """
    return stale.new_prompt(
        _scene_to_share(spec, read_file, allow_secrets), _provider(spec, provider)
    )


def parse_output(
    spec: ExampleSpec,
    output: str,
    provider: StrPath | None = "zeta2.1",
    read_file: ReadFile | None = None,
) -> Prediction:
    """Turn a model's output into a prediction, with its patch and cursor.

    An output that can't be read gives a prediction with an `error`. Only a fault of the example or
    an unknown provider raises `EditSpecError`. `provider` and `read_file` are as in
    `format_prompt`.
    """
    require(output, str, "output")
    scene = scene_for(spec, read_file)
    return read_output(scene, _provider(spec, provider), output)


def score_prediction(
    spec: ExampleSpec, prediction: Mapping[str, Any] | str, read_file: ReadFile | None = None
) -> Score:
    """Score a prediction, or just a patch, against the example's expected patches.

    A prediction that fails gets a score with an `error`. Only a fault of the example, such as an
    expected patch that doesn't apply, raises `EditSpecError`.
    """
    if isinstance(prediction, str):
        prediction = {"actual_patch": prediction}
    checked = require(prediction, Prediction, "prediction")
    scene = scene_for(spec, read_file)
    is_parsed = read_file is not None and checked.get("actual_patch") is not None
    if is_parsed and made_from(checked).get("inputs") != scene.inputs.digest:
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
    reuse: bool = False,
    require_clone: bool = False,
    allow_secrets: Allowance = False,
) -> Iterator[ExampleSpec]:
    """Load, prompt, predict and score each example. Yield a copy with the results in `extra`.

    Examples come in input order. One that can't be run or scored has no `score`.

    Args:
        model: A `Server`, or a function from a prompt to an output. With None, the stored
            predictions are scored.
        provider: A provider's name or a `.toml` file. The default is the stored one, or else
            "zeta2.1".
        clones: Where to read whole files. Without it, the model sees only excerpts.
        repetitions: How many predictions to make for each example.
        max_parallelism: Requests at once. The default is 10 for a server and 1 for a function.
        on_error: Called with the error of each unscored example. Without it, the error becomes a
            warning.
        baseline: The name of a baseline to use in place of a model, such as "copy".
        resume: A log that gets each answer as it arrives. Naming it says that its answers may be
            used, so give a new file when the model has changed.
        reuse: Also use the answers that the examples have.
        refresh: Make the stored inputs and prompts again.
        require_clone: Treat an example with no clone as an error.
        allow_secrets: Also run the examples that have a key or a private file.

    Raises:
        ServerError: No request can succeed, as with a wrong URL or key, or the server has
            changed its model within the run.
        EditSpecError: `resume` names a file that is not a log, or that another run is using.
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
        allow_secrets=allow_secrets,
    )

    def results() -> Iterator[ExampleSpec]:
        use = Use.ALL if reuse else Use.LOG
        is_logged = resume is not None and model is not None
        with (
            answers_at(os.fspath(resume or ""), model, use)
            if is_logged
            else answers_for(None, model, use) as saved
        ):
            for job in run_jobs(map(Job, specs), plan, saved):
                yield _spec_of(job, on_error, "not scored")

    return results()


def distill(
    scored: Iterable[ExampleSpec], *, all: bool = False, allow_secrets: Allowance = False
) -> Iterator[ExampleSpec]:
    """Yield each example with its good predictions as its expected patches.

    Where an example has expected patches, a prediction is good if it helps or rightly changes
    nothing. Otherwise, or with `all`, any valid one is. An example without a good prediction is
    left out. So is one that can't be run, with a warning.
    """
    plan = Plan(last=Stage.PARSE, distills=True, distills_all=all, allow_secrets=allow_secrets)
    for job in run_jobs(map(Job, scored), plan):
        spec = _spec_of(job, None, "left out")
        if not (job.error or job.notices[Notice.LEFT_OUT]):
            yield spec


def summarize(specs: Scored) -> Summary:
    """Return the means, intervals and counts of some scored examples.

    An example that has changed since it was scored counts as unscored, with a warning. Raise
    `EditSpecError` if the predictions come from several models.
    """
    results = Results("these examples")
    for spec in specs:
        results.add_stored(spec)
    results.refuse_several_makers()
    return results.summary()


def compare(
    scored: Scored, other: Scored, *, clones: Clones | None = None, allow_secrets: Allowance = False
) -> dict[str, Any]:
    """Return how much better `scored` is than `other`, on the examples that both have scores for.

    Examples pair by name, history and cursor, and the runs are scored again, as in `rank`.
    """
    plan = Plan(clones=clones, allow_secrets=allow_secrets)
    ranking, runs = _ranked([("this run", scored), ("the other run", other)], plan)
    return ranking.compare(*runs).to_dict()


def write_report(
    scored: Scored,
    path: StrPath,
    *,
    compare: Mapping[str, Scored] | None = None,
    clones: Clones | None = None,
    allow_secrets: Allowance = False,
) -> None:
    """Write the HTML report. A file that exists is replaced only if it is empty or a report.

    `compare` has other runs, by name. All are scored again, so give the `clones` that they were
    scored with.
    """
    refuse_clashes([page := os.fspath(path)], [])
    runs = [("", scored), *(compare or {}).items()]
    write_page(
        page, _ranked(runs, Plan(clones=clones, allow_secrets=allow_secrets), page)[0], clones
    )


def _ranked(
    runs: Iterable[tuple[str, Scored]], plan: Plan, page: str | None = None
) -> tuple[Ranking, list[Results]]:
    """Score named runs against the same expected patches. Also return their results, in order."""
    ranker = Ranker(plan, page)
    ranker.add_runs(
        [(str(name), map(Job, specs)) for name, specs in runs],
        lambda job: warnings.warn(f"not scored: {job.failure}", stacklevel=2),
    )
    ranking = ranker.ranking(ranks_all=page is not None and len(ranker.runs) == 1)
    for warning in ranking.warnings:
        warnings.warn(warning, stacklevel=3)
    return ranking, ranker.runs


def _scene_to_share(
    spec: ExampleSpec, read_file: ReadFile | None, allow_secrets: Allowance
) -> Scene:
    scene = scene_for(spec, read_file)
    refuse_secret_record(spec, allow_secrets)
    refuse_secret_inputs(spec, scene.inputs, allow_secrets)
    return scene


def _provider(spec: ExampleSpec, name: StrPath | None) -> Provider:
    return choose_provider(Plan(), spec.extra) if name is None else given_provider(name)


def _spec_of(job: Job, on_error: OnError | None, consequence: str) -> ExampleSpec:
    """Return a job's example, after reporting its error if it failed."""
    assert job.spec
    if job.error:
        error = type(job.error)(f"{quote(job.spec.name)}: {job.error.message}")
        if on_error:
            on_error(error)
        else:
            warnings.warn(f"{consequence}: {error}", stacklevel=3)
    return job.spec
