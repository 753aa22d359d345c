"""The `bench` command: run each model of a file as `eval` would, and then `compare` them."""

import argparse
import contextlib
import io
import os
from collections.abc import Iterator
from typing import NamedTuple

import attrs

from .._errors import EditSpecError
from .._files.entries import Entry, LineEntry
from .._files.find import STDIO, find_files
from .._files.spool import Spool
from .._spec import ExampleSpec
from .._text.display import quote
from ..evaluation._context.inputs import task_of
from ..evaluation._reports.rescoring import Ranker
from ..evaluation._reports.results import Results
from ..evaluation._running.job import Job
from ..evaluation._running.models_file import read_models, require_key
from ..evaluation._running.plan import Plan
from ..evaluation._running.pool import run_jobs
from ..evaluation._running.reuse.choice import Reuse
from ..evaluation._running.reuse.store import Store, store_beside
from ..evaluation._running.run_file import RunFile, without_results
from ..evaluation._running.server import Server
from . import runs
from .checkouts import add_checkouts, open_clones
from .compare import add_format, report_ranking
from .session import Session, Source, bad_job, failure, read_job
from .steps import add_reuse
from .streams import Input, Streams, add_filters
from .terminal import PATH_HELP, UsageError, add_allow_secrets, note


class _Table(NamedTuple):
    name: str
    path: str  # Of its run file.
    plan: Plan
    reuse: Reuse
    is_asked: bool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", metavar="MODELS.toml", help="a file with a table for each model")
    add("inputs", nargs="+", metavar="EXAMPLES", help=PATH_HELP)
    about = "the folder for each model's answers, report.html and summary.json"
    add("-o", "--output", required=True, metavar="DIR", help=about)
    about = "ask only this model, and use the others' stored answers; may be repeated"
    add("--only", action="append", metavar="NAME", help=about)
    add("--refresh", action="store_true", help="ask the models again")
    add_reuse(parser)
    add_filters(parser)
    add_checkouts(parser)
    add_allow_secrets(parser)
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    plans = _plans(options)
    asked = [name for name in plans if name in (options.only or plans)]
    paths = {name: os.path.join(options.output, f"{name}.jsonl") for name in plans}
    options.html = os.path.join(options.output, "report.html")
    options.summary_json = os.path.join(options.output, "summary.json")
    runs.refuse_other_files(options.html, options.summary_json)
    examples = _Examples(options, [*paths.values(), options.html, options.summary_json])

    os.makedirs(options.output, exist_ok=True)
    store = Store(store_beside(options.html), note)
    with open_clones(options) as clones, contextlib.closing(store):
        tables = []
        for name, plan in plans.items():
            others = [
                other for key, other in plans.items() if key != name and _share_address(plan, other)
            ]
            twins = [str(each.model_name) for each in others if _are_twins(plan, each)]
            plan = attrs.evolve(
                plan,
                clones=clones,
                require_clone=options.require_clone,
                allow_secrets=options.allow_secrets,
                refresh=options.refresh and name in asked,
                reuse=options.reuse,
                shares_address=bool(others),
            )
            reuse = Reuse(store, plan, paths[name], twins=twins, is_offline=name not in asked)
            if plan.refresh and plan.model:  # Now, so that an interrupted refresh is not forgotten.
                reuse.begin_refresh(plan.provider)
            tables.append(_Table(name, paths[name], plan, reuse, name in asked))

        ranker = Ranker(Plan(), options.html)
        ranker.set_examples(spec for _, spec in examples.specs)
        has_failed = examples.has_bad_records
        # Those that are left out go last, so that they see what the others have added or outdated.
        for table in sorted(tables, key=lambda table: not table.is_asked):
            results = Results(table.name, page=options.html)
            try:
                has_failed |= not _run_table(table, examples, results, ranker)
            except EditSpecError as error:
                note(f"error: {table.name} is left out of the ranking: {error}")
                has_failed = True
                continue
            if results.scored_count or table.is_asked:
                results.is_unchecked = table.reuse.is_unchecked
                ranker.runs.append(results)
            else:
                note(f"{table.name} has not been run with its settings, so it is not ranked")
        status = report_ranking(ranker, options, clones)
    note(f"wrote {options.html} and {options.summary_json}")
    return 1 if has_failed else status


def _share_address(one: Plan, other: Plan) -> bool:
    urls = [each.model.url.rstrip("/") for each in (one, other) if isinstance(each.model, Server)]
    return len(urls) == 2 and urls[0] == urls[1]


def _are_twins(one: Plan, other: Plan) -> bool:
    """Return whether two tables at one address differ only in the model's name."""
    return one.model_name != other.model_name and one.settings_digest == other.settings_digest


def _plans(options: argparse.Namespace) -> dict[str, Plan]:
    """Read the models file, and refuse whatever is wrong with it before any request is sent."""
    if options.refresh and options.reuse:
        raise UsageError("--refresh asks again and --reuse does not, so give only one")
    try:
        plans = read_models(options.models)
        for name in options.only or plans:
            if name not in plans:
                raise EditSpecError(f"--only {quote(name)}: the models are {', '.join(plans)}")
            require_key(name, plans[name])
    except EditSpecError as error:
        raise UsageError(str(error)) from None
    if options.output == STDIO or os.path.isfile(options.output):
        raise UsageError(f"-o must name a folder, and {options.output} is not one")
    return plans


class _Examples:
    """The chosen examples, which are read once and wait on disk for each model."""

    def __init__(self, options: argparse.Namespace, outputs: list[str]) -> None:
        folder, taken = os.path.realpath(options.output), set(map(os.path.realpath, outputs))
        for path, is_named, _ in find_files(options.inputs):
            real = os.path.realpath(path)
            is_in_folder = os.path.dirname(real) == folder
            if path != STDIO and (real in taken or (is_in_folder and not is_named)):
                raise UsageError(f"{path} is both an input and in the output: choose another -o")
        self.specs: Spool[tuple[str, ExampleSpec]] = Spool()  # Each with its file and line.
        self.answered: Spool[tuple[ExampleSpec, str]] = Spool()  # Each with its file.
        self.tasks: set[str] = set()
        self.has_bad_records = False
        source = Input(Streams.of(options))
        source.put_runs_last()  # The first record of an example is the one that counts.
        for job in source.select(read_job, bad_job, shows_progress=True):
            if job.spec is None:
                note(f"error: {failure(job)}")
                self.has_bad_records = True
                continue
            if job.spec.extra.get("predictions"):
                self.answered.add((job.spec, job.origin))
            if (task := task_of(job.spec)) not in self.tasks:
                self.tasks.add(task)
                self.specs.add((job.source.place, without_results(job.spec)))
        if not self.tasks:
            raise EditSpecError("there is no example in the input")


def _run_table(table: _Table, examples: _Examples, results: Results, ranker: Ranker) -> bool:
    """Add a model's scores to `results`. Return whether every example that was due was scored.

    Its file is brought up to date, unless `--only` leaves it out.
    """
    path, exists = table.path, os.path.exists(table.path)
    if table.plan.model:
        table.reuse.take_in(examples.answered)
    with open(path, "rb") if exists else io.BytesIO() as stream:
        earlier = RunFile(stream, examples.tasks)
        ranker.stored_count = max(ranker.stored_count, earlier.count)
        jobs = (
            Job(earlier.continued(spec), source=Source(place), origin=path)
            for place, spec in examples.specs
        )
        if not table.is_asked:
            for job in (
                run_jobs(jobs, table.plan, table.reuse) if exists or table.plan.model else ()
            ):
                runs.add_job(results, job)
            return True

        def left_out() -> Iterator[Entry]:
            yield from (LineEntry(path, 1, 0, line) for line in earlier.unused_lines())
            stream.close()  # Windows can't replace a file that is open.

        note(f"running {table.name}")
        session = Session(Streams(output=path, force=True), table.plan, table.reuse)
        session.run(jobs, lambda job: runs.add_job(results, job), writes=True, others=left_out())
    return not session.failures
