"""`load-project`, `format-prompt`, `predict`, `parse-output` and `score`, which `eval` extends."""

import argparse
import contextlib
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .._errors import EditSpecError
from .._files.entries import Entry
from .._files.journal import Journal
from .._formats.record import Record
from .._git.clones import Clones
from .._spec import ExampleSpec
from .._text.display import plural, printable, quote
from ..evaluation._api import DEFAULT_PARALLELISM
from ..evaluation._context.inputs import is_excerpt_only
from ..evaluation._providers.table import TEACHER, provider_named
from ..evaluation._running.connection import Server
from ..evaluation._running.job import (
    BASELINES,
    Job,
    NoPredictionError,
    Plan,
    Step,
    WouldReplaceError,
)
from ..evaluation._running.pool import run_jobs
from .checkouts import add_checkouts, open_clones
from .streams import Input, Item, Output, add_streams, counting_number
from .terminal import Progress, UsageError, note

_LAST_STEPS = {
    "load-project": Step.LOAD,
    "format-prompt": Step.PROMPT,
    "predict": Step.PARSE,
    "parse-output": Step.PARSE,
    "score": Step.SCORE,
    "eval": Step.SCORE,
}
_THREE_WAYS = (
    "no example has a prediction: ask a model with --url and --model, try --baseline "
    "no-edit, expected or rejected, or give records that have `predictions`"
)
_WRITTEN = "written"  # The journal's key for the output that its run left.


def number(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= (value := float(text)) < math.inf:
            return int(value) if value.is_integer() else value
    raise argparse.ArgumentTypeError(f"expected a number from 0, not {text!r}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, last = parser.add_argument, _LAST_STEPS[parser.get_default("command")]
    add_streams(parser, "write an example that could not be run, or leave it out (default: keep)")
    add_checkouts(parser)
    add("--provider", metavar="NAME", help="the prompt format: zeta2.1 (default), zeta2 or teacher")
    if last is Step.PROMPT:
        add("--raw", action="store_true", help="print only the prompts")
    if last > Step.PROMPT:
        source = parser.add_mutually_exclusive_group()
        source.add_argument(
            "--baseline", choices=BASELINES, help="predict that patch, with no model"
        )
        source.add_argument("--url", help="ask a server with the OpenAI API, as in http://HOST/v1")
        add("--model", metavar="NAME", help="the model to ask the server for")
        add(
            "--repetitions",
            type=counting_number,
            metavar="N",
            help="predictions for each example (default: 1)",
        )
        add("--temperature", type=number, default=0, metavar="T", help="(default: 0)")
        add(
            "--max-tokens",
            type=counting_number,
            metavar="N",
            help="(default: 1024, or 4096 for teacher)",
        )
        add(
            "--timeout",
            type=number,
            default=120,
            metavar="S",
            help="for one request (default: 120)",
        )
    add(
        "--max-parallelism",
        type=counting_number,
        default=DEFAULT_PARALLELISM,
        metavar="N",
        help=f"requests at once (default: {DEFAULT_PARALLELISM})",
    )
    parser.set_defaults(raw=False, url=None, model=None, baseline=None, repetitions=1)


def run(options: argparse.Namespace) -> int:
    if options.raw and (options.output or options.in_place or options.to):
        raise UsageError("--raw prints to standard output, and does not go with -o, -i or --to")
    with open_clones(options) or contextlib.nullcontext() as clones:
        session = Run(options, clones)
        session.complete(_print_prompt if options.raw else None, writes=not options.raw)
    if session.excerpt_only:
        note(f"{plural(session.excerpt_only, 'example')} loaded from the excerpt alone")
    return 1 if session.failures else 0


def _print_prompt(job: Job) -> None:
    if job.spec and not job.error:
        text = job.spec.extra["prompt"]["input"]
        print(printable(text, "\t\n") if sys.stdout.isatty() else text)


class Source(NamedTuple):
    """Where a job came from, and its line if that could not be read and may be copied."""

    place: str
    verbatim: Item | None = None


def name_of(job: Job) -> str:
    return job.spec.name if job.spec else str(job.source.place)


def read_job(entry: Entry, record: Record) -> Job:
    return Job(ExampleSpec._from_record(record), source=Source(f"{entry.path}:{entry.line}"))


def bad_job(entry: Entry, error: EditSpecError, verbatim: Item | None = None) -> Job:
    return Job(None, error, Source(f"{entry.path}:{error.line}", verbatim))


def failure(job: Job) -> str:
    assert job.error
    return (
        f"{job.source.place}: {quote(job.spec.name)}: {job.error.message}"
        if job.spec
        else str(job.error)
    )


def _plan(options: argparse.Namespace, clones: Clones | None) -> Plan:
    try:
        provider = None if options.provider is None else provider_named(options.provider)
        name = options.model or (options.provider.partition(":")[2] if provider is TEACHER else "")
        if (options.url is not None and not name) or (options.model and not options.url):
            raise UsageError("--url and --model go together")
        server = None
        if options.url is not None:
            if not 0 < options.timeout < 10**6:
                raise UsageError("--timeout must be above 0, and below a million")
            settings = {
                key: getattr(options, key) for key in ("temperature", "max_tokens", "timeout")
            }
            server = Server(options.url, name, **settings)
    except EditSpecError as error:
        raise UsageError(error.message) from None
    return Plan(
        last=_LAST_STEPS[options.command],
        parses_again=options.command == "parse-output",
        provider=provider,
        model=server,
        baseline=options.baseline,
        repetitions=options.repetitions,
        may_replace=options.force or not options.in_place,
        clones=clones,
        requires_clone=options.require_clone,
    )


class Run:
    def __init__(self, options: argparse.Namespace, clones: Clones | None) -> None:
        self.options = options
        self.plan = _plan(options, clones)
        self.failures = self.excerpt_only = 0
        self._lacks_answers = False
        self._journal: Journal | None = None
        self.output = Output(options, self._open_journal)
        self.input = Input(options, self.output)

    def _open_journal(self, path: str) -> bool:
        """Gives whether the output is what an unfinished run left, which this one may replace."""
        if self.plan.model is None:
            return False
        self._journal = Journal(path.rstrip("/" + os.sep) + ".partial")
        return os.path.exists(path) and self._journal.get(_WRITTEN) == _stamp(path)

    def complete(self, observe: Callable[[Job], None] | None, *, writes: bool) -> None:
        output = self.output
        jobs = self.input.select(self._read, self._unreadable, shows_progress=False)
        running = run_jobs(jobs, self.plan, self.options.max_parallelism, self._journal)
        is_printing = output.is_terminal and (writes or self.options.raw)
        try:
            with contextlib.closing(running), _progress(running, not is_printing) as shown:
                items = self._items(self._reported(shown), observe, writes)
                if writes:
                    output.write(items, lambda: True)
                else:
                    list(items)
        except WouldReplaceError as error:
            message = "has predictions of another provider or model; --force replaces them"
            raise UsageError(f"{quote(str(error))} {message}") from None
        if writes:
            output.report()
        if self._journal and self._lacks_answers:
            self._journal.add(_WRITTEN, _stamp(output.path))
            note("some answers are missing: the same command asks only for those")
        elif self._journal:
            self._journal.remove()

    def _read(self, entry: Entry, record: Record) -> Job:
        self.output.refuse_loss(entry)
        return read_job(entry, record)

    def _unreadable(self, entry: Entry, error: EditSpecError) -> Job:
        return bad_job(entry, error, self.output.verbatim(entry))

    def _reported(self, jobs: Iterable[Job]) -> Iterator[Job]:
        # That one example has no prediction is worth a line only if another has some.
        held: list[str] | None = []
        count = 0
        for job in jobs:
            count += 1
            self._lacks_answers |= job.lacks_answers
            if held is not None and isinstance(job.error, NoPredictionError):
                held.append(failure(job))
            else:
                if held is not None and job.spec and job.spec.extra.get("predictions"):
                    for message in held:
                        self._note_failure(message)
                    held = None
                if job.error:
                    self._note_failure(failure(job))
            yield job
        if held or not count:
            raise EditSpecError(_THREE_WAYS if held else "there is no example in the input")

    def _note_failure(self, message: str) -> None:
        if self.options.failfast:
            raise EditSpecError(message)
        self.failures += 1
        note(f"error: {message}")

    def _items(
        self, jobs: Iterable[Job], observe: Callable[[Job], None] | None, writes: bool
    ) -> Iterator[Item]:
        keeps = self.options.failed in (None, "keep")
        for job in jobs:
            self.excerpt_only += is_excerpt_only(job.spec)
            if observe:
                observe(job)
            if writes and (item := self._item(job) if keeps or not job.error else None):
                yield item
            elif self.options.in_place:
                raise EditSpecError(f"{job.source.place}: --in-place would lose this, so use -o")

    def _item(self, job: Job) -> Item | None:
        verbatim: Item | None = job.source.verbatim
        try:
            return (job.spec.name, self.output.encode(job.spec.to_dict())) if job.spec else verbatim
        except EditSpecError as error:
            self._note_failure(f"{job.source.place}: {quote(name_of(job))}: {error.message}")
            return None


def _stamp(path: str) -> list[int]:
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns]


@contextlib.contextmanager
def _progress(jobs: Iterator[Job], is_wanted: bool) -> Iterator[Iterable[Job]]:
    if not (is_wanted and sys.stderr.isatty()):
        yield jobs
        return
    from tqdm import tqdm

    with tqdm(jobs, unit=" examples", leave=False) as bar, Progress.elsewhere():
        yield bar
