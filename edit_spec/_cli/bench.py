"""The `bench` command: run each model of a file as `eval` would, and then `compare` them."""

import argparse
import io
import os
from collections.abc import Iterator

import attrs

from .._errors import EditSpecError
from .._files.find import STDIO, find_files
from .._files.select import Filters
from .._files.spool import Spool
from .._spec import ExampleSpec
from .._text.display import quote
from ..evaluation._context.inputs import task_of
from ..evaluation._running.job import Job
from ..evaluation._running.models_file import read_models, require_key
from ..evaluation._running.plan import Plan
from ..evaluation._running.run_file import RunFile, without_results
from . import runs
from .checkouts import add_checkouts, open_clones
from .compare import Ranker, add_format
from .session import Source, bad_job, failure, open_session, read_job
from .streams import Input, Item, add_filters
from .terminal import PATH_HELP, UsageError, add_allow_secrets, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", metavar="MODELS.toml", help="a file with a table for each model")
    add("inputs", nargs="+", metavar="EXAMPLES", help=PATH_HELP)
    about = "the folder for each model's answers, report.html and summary.json"
    add("-o", "--output", required=True, metavar="DIR", help=about)
    about = "ask only this model, and use the others' stored answers; may be repeated"
    add("--only", action="append", metavar="NAME", help=about)
    add("--refresh", action="store_true", help="ask the models again")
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

    with open_clones(options) as clones:
        os.makedirs(options.output, exist_ok=True)
        has_failed = examples.has_bad_records
        for name in asked:
            note(f"running {name}")
            settings = {"clones": clones, "require_clone": options.require_clone}
            settings["allow_secrets"] = options.allow_secrets
            plan = attrs.evolve(plans[name], refresh=options.refresh, **settings)
            try:
                has_failed |= not _run_model(plan, examples, paths[name], options)
            except EditSpecError as error:
                note(f"error: {name} is left out of the ranking: {error}")
                has_failed = True
                del paths[name]
        for name in [name for name, path in paths.items() if not os.path.exists(path)]:
            note(f"{name} has not been run yet, so it is left out of the ranking")
            del paths[name]

        ranker = Ranker(options, clones)
        ranker.set_examples(Job(spec) for _, spec in examples.specs)
        ranker.add_runs(
            {name: runs.files_of(path) for name, path in paths.items()}, Filters(), asked
        )
        status = ranker.report()
    note(f"wrote {options.html} and {options.summary_json}")
    return 1 if has_failed else status


def _plans(options: argparse.Namespace) -> dict[str, Plan]:
    """Read the models file, and refuse whatever is wrong with it before any request is sent."""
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
        for path, is_named in find_files(options.inputs):
            real = os.path.realpath(path)
            is_in_folder = os.path.dirname(real) == folder
            if path != STDIO and (real in taken or (is_in_folder and not is_named)):
                raise UsageError(f"{path} is both an input and in the output: choose another -o")
        self.specs: Spool[tuple[str, ExampleSpec]] = Spool()  # Each with its file and line.
        self.tasks: set[str] = set()
        self.has_bad_records = False
        source = Input(options)
        source.put_runs_last()  # The first record of an example is the one that counts.
        for job in source.select(read_job, bad_job, shows_progress=True):
            if job.spec is None:
                note(f"error: {failure(job)}")
                self.has_bad_records = True
            elif (task := task_of(job.spec)) not in self.tasks:
                self.tasks.add(task)
                self.specs.add((job.source.place, without_results(job.spec)))
        if not self.tasks:
            raise EditSpecError("there is no example in the input")


def _run_model(plan: Plan, examples: _Examples, path: str, options: argparse.Namespace) -> bool:
    """Bring one model's file up to date. Return whether every example could be scored."""
    output = {"output": path, "force": True, "in_place": False, "to": None, "markdown": False}
    others = {"inputs": [], "failed": "keep", "failfast": False, "raw": False}
    with open_session(argparse.Namespace(**vars(options) | output | others), plan) as session:
        stream = open(path, "rb") if os.path.exists(path) else io.BytesIO()  # noqa: SIM115
        with stream:
            earlier = RunFile(stream, examples.tasks)

            def left_out() -> Iterator[Item]:
                yield from (("", line) for line in earlier.unused_lines())
                stream.close()  # Windows can't replace a file that is open.

            jobs = (
                Job(earlier.with_answers(spec), source=Source(place))
                for place, spec in examples.specs
            )
            session.run(jobs, None, writes=True, others=left_out())
    return not session.failures
