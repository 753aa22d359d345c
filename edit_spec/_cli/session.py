"""Take a command's records through a plan: read them, report what fails, and write them."""

import argparse
import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .._errors import EditSpecError
from .._files.entries import Entry
from .._files.journal import Journal
from .._formats.record import Record
from .._spec import ExampleSpec
from .._text.display import quote
from ..evaluation._context.inputs import is_excerpt_only
from ..evaluation._running.baselines import BASELINES
from ..evaluation._running.job import Job, NoPredictionError, WouldReplaceError
from ..evaluation._running.plan import Plan
from ..evaluation._running.pool import run_jobs
from .streams import Input, Item, Output
from .terminal import Progress, UsageError, note

_THREE_WAYS = (
    "no example has a prediction: ask a model with --url and --model, try --baseline "
    f"{'|'.join(BASELINES)}, or give records that have `predictions`"
)
_WRITTEN = "written"  # The journal's key for the output that its run left.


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


class Session:
    def __init__(self, options: argparse.Namespace, plan: Plan) -> None:
        self.options = options
        self.plan = plan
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
        running = run_jobs(jobs, self.plan, self._journal)
        is_printing = output.is_terminal and (writes or self.options.raw)
        try:
            with contextlib.closing(running):
                shown = running if is_printing else Progress.of(running, "example", is_slow=True)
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
