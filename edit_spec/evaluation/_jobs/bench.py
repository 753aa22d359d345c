"""Run each model of a file as `eval` would, and then rank them."""

import collections
import contextlib
import functools
import os
from collections.abc import Collection
from typing import Any, NamedTuple

import attrs

from ..._errors import EditSpecError, UsageError, as_wrong_usage
from ..._files.find import STDIO, StrPath, find_files
from ..._files.rewrite import locked
from ..._files.spool import Spool
from ..._git.clones import Clones
from ..._spec import ExampleSpec
from ..._streams.console import Console
from ..._streams.inputs import Input
from ..._streams.options import Streams
from ..._text.display import quote
from ..._text.private import Allowance
from .._asking.server import Server, ServerError, origin_of
from .._context.inputs import task_of
from .._reports.files import refuse_clashes
from .._reports.rescoring import Ranker
from .._reports.results import Results
from .._running import stale
from .._running.job import Job
from .._running.plan import Plan
from .._saved.answers import SavedAnswers, Use, answers_for
from .models_file import read_models, require_key
from .outcome import Outcome
from .rank import report_ranking
from .run_file import RunFile, answer_marks
from .session import Session, is_run
from .sources import Examples, StoredRun, bad_job, inputs_of, read_job


class _Table(NamedTuple):
    name: str
    plan: Plan
    file: RunFile


def bench(
    models: StrPath,
    inputs: Examples,
    output: StrPath,
    *,
    only: Collection[str] | None = None,
    resume: bool = False,
    reuse: bool = False,
    refresh: bool = False,
    clones: Clones | None = None,
    require_clone: bool = False,
    allow_secrets: Allowance = False,
    _console: Console | None = None,
    **filters: Any,
) -> Outcome:
    """Run each model of a file on some examples and rank them, as `edit-spec bench` does.

    The keywords are the command's options. A model or an example that fails gives a warning, and
    is listed in the result.

    Args:
        models: The TOML file that has a table for each model.
        inputs: A file or a folder, or a list of them or of examples.
        output: The folder for each table's run, `report.html` and `summary.json`.
        only: Ask only these tables, and rank the others by their run files.
        filters: Those that choose examples, such as `tag` and `limit`.

    Raises:
        EditSpecError: The arguments or the file are wrong, or there is nothing to rank.
    """
    console, use, folder = (
        _console or Console(),
        Use.of(resume=resume, reuse=reuse),
        os.fspath(output),
    )
    only = [only] if isinstance(only, str) else only
    with as_wrong_usage():
        shared = {"clones": clones, "require_clone": require_clone, "allow_secrets": allow_secrets}
        plans = _plans(os.fspath(models), only, refresh=refresh, **shared)
    if folder == STDIO or os.path.isfile(folder):
        raise UsageError(f"-o must name a folder, and {folder} is not one")
    paths = {name: os.path.join(folder, f"{name}.jsonl") for name in plans}
    html, summary_json = (os.path.join(folder, name) for name in ("report.html", "summary.json"))
    streams = Streams(inputs_of(inputs), **filters)
    examples = _Examples(streams, folder, [*paths.values(), html, summary_json], console)
    os.makedirs(folder, exist_ok=True)
    refuse_clashes([html, summary_json], [])

    with contextlib.ExitStack() as stack:
        stack.enter_context(locked(html, waits=False))
        logs = {
            name: stack.enter_context(answers_for(paths[name], plans[name].model, use))
            for name in plans
            if name in (only or plans)
        }
        for name, saved in logs.items():
            if (
                os.path.exists(path := paths[name])
                and os.path.getsize(path)
                and not is_run(path, saved)
            ):
                raise UsageError(f"{path} exists and is not a run: move it, or choose another -o")
        tables = [_Table(name, plan, RunFile(paths[name], plan)) for name, plan in plans.items()]
        for (
            saved
        ) in logs.values():  # Now, so that `--resume` never takes an older run for this one.
            saved.start()

        ranker, errors = Ranker(Plan(allow_secrets=allow_secrets), html), examples.errors
        ranker.set_examples(spec for _, spec in examples.specs)
        for table in tables:
            try:
                if table.name in logs:
                    logs[table.name].on_name = functools.partial(_refuse_twin, table, tables)
                    errors += _ask(table, logs[table.name], examples, ranker, html, console)
                else:
                    _add_stored(table, ranker, console)
            except EditSpecError as error:
                errors.append(f"{table.name} is left out of the ranking: {error}")
                console.error(errors[-1])
        ranked = report_ranking(ranker, console, clones, html, summary_json)
    console.note(f"wrote {html} and {summary_json}")
    return attrs.evolve(ranked, errors=errors + ranked.errors)


def _plans(path: str, only: Collection[str] | None, **settings: Any) -> dict[str, Plan]:
    """Read the models file, and refuse whatever is wrong with it before any request is sent."""
    plans = read_models(path)
    for name in only or plans:
        if name not in plans:
            raise EditSpecError(f"--only {quote(name)}: the models are {', '.join(plans)}")
        require_key(name, plans[name])
    return {name: attrs.evolve(plan, **settings) for name, plan in plans.items()}


class _Examples:
    """The chosen examples, which are read once and wait on disk for each model."""

    def __init__(self, streams: Streams, folder: str, outputs: list[str], console: Console) -> None:
        folder, taken = os.path.realpath(folder), set(map(os.path.realpath, outputs))
        for path, is_named, _ in find_files(streams.paths):
            real = os.path.realpath(path)
            is_in_folder = os.path.dirname(real) == folder
            if path != STDIO and (real in taken or (is_in_folder and not is_named)):
                raise UsageError(f"{path} is both an input and in the output: choose another -o")
        self.specs: Spool[tuple[str, ExampleSpec]] = Spool()  # Each with its file and line.
        self.answered: Spool[ExampleSpec] = Spool()
        self.errors: list[str] = []
        tasks: set[str] = set()
        source = Input(streams, console)
        source.put_runs_last()  # The first record of an example is the one that counts.
        for job in source.select(read_job, bad_job, shows_progress=True):
            if job.spec is None:
                self.errors.append(job.failure)
                console.error(job.failure)
                continue
            if job.spec.extra.get("predictions"):
                self.answered.add(job.spec)
            if (task := task_of(job.spec)) not in tasks:
                tasks.add(task)
                self.specs.add((job.place, _without_results(job.spec)))
        if not tasks:
            raise EditSpecError("there is no example in the input")


def _without_results(spec: ExampleSpec) -> ExampleSpec:
    """Return the example without any model's prompt, predictions and scores."""
    extra = {k: v for k, v in spec.extra.items() if k not in ("prompt", "predictions", "score")}
    spec = attrs.evolve(spec, extra=extra)
    if stale.awaits_clone(spec):  # Stored predictions would otherwise tie it to its excerpt.
        extra["prompt_inputs"] = stale.kept_by_loading(spec)
    return spec


def _ask(
    table: _Table,
    saved: SavedAnswers,
    examples: _Examples,
    ranker: Ranker,
    html: str,
    console: Console,
) -> list[str]:
    """Run a table, write its file and add it to the ranking. Return why examples have failed."""
    results, marks = Results(table.name, page=html), collections.Counter[str]()

    def observe(job: Job) -> None:
        results.add_job(job)
        marks.update(answer_marks(job.spec) if job.spec else ())

    def keep_old_file() -> None:
        if kept := table.file.keep_unless_in(marks):
            console.note(f"kept the earlier run as {kept}")

    console.note(f"running {table.name}")
    if saved.use is Use.ALL and table.plan.model:
        saved.take_in(examples.answered)
    session = Session(Streams(output=table.file.path, force=True), table.plan, saved, console)
    session.run((Job(spec, place=place) for place, spec in examples.specs), observe, keep_old_file)
    table.file.served_names, table.file.has_own_settings = results.served_names, True
    ranker.runs.append(results)
    return session.errors


def _add_stored(table: _Table, ranker: Ranker, console: Console) -> None:
    """Rank a table that is not asked by its run file."""
    if table.file.exists and table.file.has_own_settings:
        jobs = StoredRun.of(table.file.path).jobs()
        results = ranker.scored(table.name, jobs, table.plan.for_another_run())
        if results.scored_count:
            ranker.runs.append(results)
            return
    console.note(f"{table.name} has not been run with its settings, so it is not ranked")


def _refuse_twin(table: _Table, tables: list[_Table], name: str) -> None:
    """Raise if the server has given this name to another table's model too."""
    for other in tables:
        ours, theirs = table.plan.model, other.plan.model
        if (
            not (isinstance(ours, Server) and isinstance(theirs, Server))
            or ours.model == theirs.model
        ):
            continue
        is_alike = other.file.has_own_settings and name in other.file.served_names
        if is_alike and origin_of(ours) == origin_of(theirs):
            raise ServerError.stopping(
                f"the server answers with {quote(name)}, as it did for {other.name}, so it ignores "
                f"the model's name: load this table's model and run it with --only {table.name}, "
                "give both tables the same `model` if that is meant, "
                "or use llama.cpp's --models-dir"
            )
