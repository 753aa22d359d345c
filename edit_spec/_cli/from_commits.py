"""The `from-commits` command: make examples from a clone's history."""

import argparse
import os
from collections.abc import Iterator

from .._errors import UsageError
from .._formats.names import zed_spelling
from .._git.clone import Clone
from .._git.dates import DateError, as_utc
from .._git.history import Span, is_empty
from .._spec import ExampleSpec
from .._text.display import quote
from ..datasets._commits import Recipe, chosen_kinds, distinct_clones, span_of, walk
from ..datasets._edits import Skipped
from ..datasets._mix import KINDS
from .checkouts import require_folders
from .mining import MinedOutput, add_mining_options
from .terminal import Progress, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "range",
        nargs="?",
        default="HEAD",
        metavar="RANGE",
        help="git's range (default: HEAD); after `--`, only these paths",
    )
    add_mining_options(parser)
    add("--url", help="the repository's URL (default: that of the remote)")
    about = "read this clone, and not the current one; may be repeated"
    add("--checkout", action="append", default=[], metavar="DIR", help=about)
    about = "make plain examples, and not a fair benchmark with five kinds"
    add("--no-mix", dest="mix", action="store_false", help=about)
    add("--kind", action="append", choices=KINDS, help="make only this kind; may be repeated")
    about = "make every example that each commit can give, for training"
    add("--all", action="store_true", help=about)
    add("--since", metavar="DATE", help="only commits from this date on, as in 2025-06")
    add("--until", metavar="DATE", help="only commits up to this date")
    parser.set_defaults(pathspec=[])


def run(options: argparse.Namespace) -> int:
    if not options.mix and (options.kind or options.all):
        raise UsageError("--no-mix can't be combined with --kind or --all")
    output = MinedOutput(options)
    urls = set()
    require_folders(options.checkout)
    folders = distinct_clones(options.checkout or ["."])
    if options.url is not None and len(folders) > 1:
        raise UsageError("--url can be used with only one --checkout")
    for folder in folders:
        if remark := Clone(folder).shallow_remark:
            note(remark)
    try:
        span = span_of(folders, options.range, options.pathspec, options.since, options.until)
    except DateError as error:
        raise UsageError(error.message) from None
    kinds = chosen_kinds(options.mix, options.kind)
    recipe = Recipe(span, options.url, kinds, options.seed, options.all, options.allow_secrets)
    bounds = {"from": span.since, "up to": span.until}
    if dates := [f"{word} {as_utc(time)}" for word, time in bounds.items() if time is not None]:
        note(f"taking the commits {' '.join(dates)}")

    def results() -> Iterator[ExampleSpec | Skipped]:
        found = walk(folders, recipe)
        for result in found if output.is_terminal else Progress.of(found, "commit"):
            if isinstance(result, ExampleSpec):
                urls.add(result.repository_url)
            yield result
        if not urls:
            _explain_none(folders, span)

    output.write_mined(results())
    for url in urls:
        if not zed_spelling(url):
            note(f"Zed can't fetch {url}, so `check` will warn: --url gives another")
    return 0


def _explain_none(folders: list[str], span: Span) -> None:
    note("no commit gave an example")
    for path in span.paths:
        clones = (Clone(os.path.expanduser(folder)) for folder in folders)
        if all(is_empty(clone, Span(span.revisions, [path])) for clone in clones):
            note(f"no commit touches {quote(path)}")
