"""The `compare` command: rank stored runs."""

import argparse
import collections
import os
import sys
from collections.abc import Iterable, Iterator, Mapping

from .._errors import EditSpecError
from .._files.find import STDIO, split_name
from .._files.select import Filters
from .._git.clones import Clones
from .._spec import ExampleSpec
from .._text.display import plural
from ..evaluation._reports.comparison import loading_warnings
from ..evaluation._reports.ranking import Ranking
from ..evaluation._reports.ranking_table import markdown_lines, terminal_lines
from ..evaluation._reports.rescoring import AnswerKey
from ..evaluation._reports.results import Results
from ..evaluation._running.job import Job
from ..evaluation._running.plan import Plan
from ..evaluation._running.privacy import refuse_secret_record
from . import runs
from .checkouts import add_checkouts, open_clones
from .session import failure
from .streams import add_choices
from .terminal import Painter, add_allow_secrets, describe, escape_log_commands, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help="a file of records with one model's predictions")
    about = "the examples and their expected patches (default: those of the first run)"
    add("--examples", metavar="PATH", help=about)
    add_choices(parser)
    add_checkouts(parser)
    add_allow_secrets(parser)
    add("--html", metavar="FILE", help="write the report as one HTML file")
    add("--summary-json", metavar="FILE", help="write the ranking as JSON")
    add_format(parser)


def add_format(parser: argparse.ArgumentParser) -> None:
    about = "how the ranking is printed; markdown suits a pull request (default: text)"
    parser.add_argument("--format", choices=["text", "markdown"], default="text", help=about)


def run(options: argparse.Namespace) -> int:
    filters = Filters(name=options.name, repo=options.repo, tags=tuple(options.tag))
    try:
        files = {name: runs.files_of(path) for name, path in _named(options.runs).items()}
    except OSError as error:
        raise EditSpecError(f"can't read a run: {describe(error)}") from None
    examples = runs.example_files_of(options.examples) if options.examples else []
    paths = [path for found in (*files.values(), examples) for path, _ in found]
    runs.refuse_clashes([options.html, options.summary_json], paths)

    with open_clones(options) as clones:
        ranker = Ranker(options, clones)
        if options.examples:
            ranker.set_examples(runs.stored_jobs(examples, filters))
        ranker.add_runs(files, filters)
        if filters == Filters() and not options.examples:
            for name, count in ranker.other_examples.items():
                note(
                    f"warning: {name} has {plural(count, 'record')} that the first run lacks; "
                    "--examples says which examples count"
                )
        return ranker.report()


def _named(paths: list[str]) -> dict[str, str]:
    """Name each run by its file's stem, or by its path if two have the same stem."""
    stems = {
        path: split_name(path)[0] or os.path.basename(os.path.normpath(path)) for path in paths
    }
    counts = collections.Counter(stems.values())
    return {stem if counts[stem] == 1 else path: path for path, stem in stems.items()}


class Ranker:
    """Scores stored runs against one set of examples, and reports their ranking."""

    def __init__(self, options: argparse.Namespace, clones: Clones | None) -> None:
        self._options = options
        self._plan = Plan(
            clones=clones, require_clone=options.require_clone, allow_secrets=options.allow_secrets
        )
        self._key = AnswerKey()
        self._examples: Results | None = None
        self._runs: list[Results] = []
        self._has_bad_input = False
        self.other_examples: collections.Counter[str] = collections.Counter()  # For each run.

    def set_examples(self, jobs: Iterable[Job]) -> None:
        self._examples = Results()
        for job in self._keyed(jobs):
            assert job.spec
            job.spec.extra.pop("score", None)
            try:
                refuse_secret_record(job.spec)
            except EditSpecError as error:  # It tells why no run has the example.
                job.error = error
            runs.add_job(self._examples, job)

    def add_runs(self, files: Mapping[str, runs.Files], filters: Filters) -> None:
        for name, found in files.items():
            if self._examples is None:
                jobs = self._keyed(runs.stored_jobs(found, filters))
            else:
                jobs = self._matching(name, runs.stored_jobs(found))
            results = runs.score_run(name, jobs, self._plan, self._options.html)
            self._runs.append(results)
            self._examples = self._examples or results

    def add_results(self, results: Results) -> None:
        """Add a run that was just scored on the examples."""
        self._runs.append(results)

    def _readable(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, ExampleSpec]]:
        for job in jobs:
            if job.spec:
                yield job, job.spec
            else:
                note(f"error: {failure(job)}")
                self._has_bad_input = True

    def _keyed(self, jobs: Iterable[Job]) -> Iterator[Job]:
        for job, spec in self._readable(jobs):
            self._key.add(spec)
            yield job

    def _matching(self, name: str, jobs: Iterable[Job]) -> Iterator[Job]:
        for job, spec in self._readable(jobs):
            if spec in self._key:
                job.spec = self._key.applied_to(spec)
                yield job
            else:
                self.other_examples[name] += 1

    def report(self) -> int:
        """Print and write the reports, and return the exit status."""
        options = self._options
        if not (self._runs and self._examples and self._examples.rows):
            raise EditSpecError(
                "there is no example to compare" if self._runs else "there is no run to rank"
            )
        ranking = Ranking(self._runs, self._examples.rows)
        warnings = list(loading_warnings(self._runs[0], self._runs[1:]))
        if options.summary_json:
            runs.write_json(options.summary_json, ranking.to_dict())
        if options.html:
            runs.write_page(options.html, ranking, self._plan.clones, warnings)

        for results in self._runs:
            runs.warn_of_several_models(results)
        for warning in warnings:
            note(f"warning: {warning}")
        stream = sys.stderr if STDIO in (options.html, options.summary_json) else sys.stdout
        is_markdown = options.format == "markdown"
        lines = markdown_lines(ranking) if is_markdown else terminal_lines(ranking, Painter(stream))
        print(escape_log_commands("\n".join(lines)), file=stream, flush=True)
        return 1 if self._has_bad_input or ranking.incomplete or len(ranking.common) < 2 else 0
