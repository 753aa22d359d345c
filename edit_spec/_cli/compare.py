"""The `compare` command: rank stored runs."""

import argparse
import collections
import os
import sys
from collections.abc import Iterable, Iterator

from .._errors import EditSpecError
from .._files.find import STDIO, split_name
from .._files.select import Filters
from .._git.clones import Clones
from .._spec import ExampleSpec
from ..evaluation._reports.ranking_table import markdown_lines, terminal_lines
from ..evaluation._reports.rescoring import Ranker
from ..evaluation._running.job import Job
from ..evaluation._running.plan import Plan
from . import runs
from .checkouts import add_checkouts, open_clones
from .session import failure
from .streams import add_choices
from .terminal import Painter, add_allow_secrets, describe, escape_log_commands, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help="a file of records with one model's predictions")
    about = "the examples and their expected patches (default: those of all the runs)"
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
    paths = [path for found in (*files.values(), examples) for path, _, _ in found]
    runs.refuse_clashes([options.html, options.summary_json], paths)

    with open_clones(options) as clones:
        settings = {"require_clone": options.require_clone, "allow_secrets": options.allow_secrets}
        ranker = Ranker(Plan(clones=clones, **settings), options.html)
        bad: list[Job] = []
        if options.examples:
            ranker.set_examples(_readable(runs.stored_jobs(examples, filters), bad))
        bad += runs.add_stored_runs(ranker, files, Filters() if options.examples else filters)
        status = report_ranking(ranker, options, clones)
    return 1 if any(job.spec is None for job in bad) else status


def _readable(jobs: Iterable[Job], bad: list[Job]) -> Iterator[ExampleSpec]:
    for job in jobs:
        if job.spec:
            yield job.spec
        else:
            note(f"error: {failure(job)}")
            bad.append(job)


def _named(paths: list[str]) -> dict[str, str]:
    """Name each run by its file's stem, or by its path if two have the same stem."""
    stems = {
        path: split_name(path)[0] or os.path.basename(os.path.normpath(path)) for path in paths
    }
    counts = collections.Counter(stems.values())
    return {stem if counts[stem] == 1 else path: path for path, stem in stems.items()}


def report_ranking(ranker: Ranker, options: argparse.Namespace, clones: Clones | None) -> int:
    """Print and write the reports, and return the exit status."""
    if not ranker.runs:
        raise EditSpecError("there is no run to rank")
    if not (ranking := ranker.ranking()).examples:
        raise EditSpecError("there is no example to compare")
    if options.summary_json:
        runs.write_json(options.summary_json, ranking.to_dict())
    if options.html:
        runs.write_page(options.html, ranking, clones)
    for warning in ranking.warnings:
        note(f"warning: {warning}")
    stream = sys.stderr if STDIO in (options.html, options.summary_json) else sys.stdout
    is_markdown = options.format == "markdown"
    lines = markdown_lines(ranking) if is_markdown else terminal_lines(ranking, Painter(stream))
    print(escape_log_commands("\n".join(lines)), file=stream, flush=True)
    return 1 if ranking.incomplete or len(ranking.common) < 2 else 0
