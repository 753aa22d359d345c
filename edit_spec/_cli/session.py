"""Take a command's records through a plan: read them, report what fails, and write them."""

import collections
import contextlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import attrs

from .._errors import EditSpecError
from .._files.entries import Entry
from .._files.find import split_name
from .._files.read import read_examples
from .._formats.record import Record
from .._spec import ExampleSpec
from .._text.display import plural, quote
from .._text.languages import language_of
from ..evaluation._running.baselines import BASELINES
from ..evaluation._running.job import Job, NoPredictionError, WouldReplaceError, mark_replaced
from ..evaluation._running.notices import Notice
from ..evaluation._running.plan import Plan
from ..evaluation._running.pool import run_jobs
from ..evaluation._running.privacy import SecretError
from ..evaluation._running.reuse.choice import Reuse
from ..evaluation._running.reuse.store import Store, store_beside
from .streams import Input, Item, Output, Streams, stored_output
from .terminal import Progress, UsageError, note

_NO_PREDICTIONS = (
    "no example has a prediction: ask a model with --url and --model, try --baseline "
    f"{'|'.join(BASELINES)}, or give records that have `predictions`"
)
_NOTICES = {
    Notice.REUSED_ANSWER: ("stored answer", "reused {}"),
    Notice.DROPPED_CONTEXT: ("example", "dropped the stale context of {}; `context` adds it again"),
    Notice.DROPPED_SCORE: (
        "example",
        "dropped the scores of {}, whose inputs or predictions changed; `eval` scores them again",
    ),
    Notice.OTHER_PROMPT: (
        "answer",
        "did not read {} again with the changed provider file, since it makes another prompt; "
        "ask the model again, or run `parse-output`",
    ),
    Notice.ERROR_REPLY: ("request", "the language server answered {} with an error"),
    Notice.NO_SERVER: ("example", "{} had no language server"),
    Notice.NO_DEFINITIONS: ("example", "the language server found nothing for {}"),
    Notice.OUT_OF_REACH: (
        "example",
        "for {}, the expected edit is out of the provider's reach, or needs a clone to apply",
    ),
    Notice.LEFT_OUT: ("example", "left out {} with no good prediction"),
    Notice.UNHELPFUL: ("prediction", "left out {} that did not help; --all keeps them"),
    Notice.SECRET_EXCERPT: ("related excerpt", "left out {} with a key or from a private file"),
    Notice.LEFT_ALONE: ("prediction", "left {} unchanged, since we can't read the output's format"),
}


class Source(NamedTuple):
    """Where a job came from, and its line if that could not be read and may be copied."""

    place: str
    verbatim: Item | None = None
    left: Sequence[Entry] = ()  # The records just before it that no filter chose.


def name_of(job: Job) -> str:
    return job.spec.name if job.spec else str(job.source.place)


def read_job(entry: Entry, record: Record) -> Job:
    source = Source(f"{entry.path}:{entry.line}")
    return Job(ExampleSpec._from_record(record), source=source, origin=entry.path)


def bad_job(entry: Entry, error: EditSpecError, verbatim: Item | None = None) -> Job:
    return Job(None, error, Source(f"{entry.path}:{error.line}", verbatim))


def failure(job: Job) -> str:
    assert job.error
    return (
        f"{job.source.place}: {quote(job.spec.name)}: {job.error.message}"
        if job.spec
        else str(job.error)
    )


def _contents(spec: ExampleSpec) -> list[tuple[str, str]]:
    return [(spec.name, "record"), *[(spec.name, "answers")] * bool(spec.extra.get("predictions"))]


def _language_name(path: str) -> str:
    """Return the file's language, or its suffix if we know no language by it."""
    language = language_of(path)
    return language if language != "other" else os.path.splitext(path)[1] or "no suffix"


@contextlib.contextmanager
def open_session(streams: Streams, plan: Plan) -> Iterator["Session"]:
    output = stored_output(streams)
    with contextlib.closing(Store(output and store_beside(output), note)) as store:
        yield Session(streams, plan, Reuse(store, plan, output or ""))


class Session:
    """One run of a scoring command, from its inputs to its output."""

    def __init__(self, streams: Streams, plan: Plan, reuse: Reuse) -> None:
        self.streams, self.plan, self.reuse = streams, plan, reuse
        self.failures = 0
        self.notices: collections.Counter[Notice] = collections.Counter()
        # What an unfinished output has, and the new one doesn't have yet.
        self._unwritten: collections.Counter[tuple[str, str]] = collections.Counter()
        self.output = Output(streams, self._take_over)
        self.input = Input(streams, self.output.descriptor)
        # In place, the records that no filter chose wait here for the chosen one after them.
        self._left: list[Entry] = []
        self._without_grammar: set[str] = set()

    def _take_over(self, path: str) -> bool:
        """Store the answers of an output that exists. Return whether it needs no `--force`."""
        if not (self.plan.makes_predictions and os.path.exists(path)):
            return False
        is_forced = self.streams.force or self.streams.in_place
        if not (is_forced or (self.plan.model and self.reuse.has_left_unfinished())):
            return False
        if os.path.isdir(path) or split_name(path)[1]:
            self.reuse.take_in((spec, path) for spec in read_examples(path, on_error=id))
            if not is_forced:
                for spec in read_examples(path, on_error=id):
                    self._unwritten.update(_contents(spec))
        return True

    def complete(self, observe: Callable[[Job], None] | None, *, writes: bool) -> None:
        """Run the input's records. `observe` is shown each finished job."""
        self.run(self.jobs(), observe, writes=writes)

    def jobs(self) -> Iterator[Job]:
        if self.streams.in_place and self.input.is_filtered:
            return self._with_those_left()
        return self.input.select(self._read, self._unreadable, shows_progress=False)

    def run(
        self,
        jobs: Iterable[Job],
        observe: Callable[[Job], None] | None,
        *,
        writes: bool,
        others: Iterable[Entry] = (),
    ) -> None:
        """Run some jobs. `others` are records to write after theirs, without running them."""
        output = self.output
        running = run_jobs(jobs, self.plan, self.reuse)
        is_printing = output.is_terminal and (writes or self.streams.raw)
        try:
            with contextlib.closing(running):
                shown = running if is_printing else Progress.of(running, "example", is_slow=True)
                own = self._items(self._reported(shown), observe, writes)
                items = itertools.chain(own, map(self._left_out, others))
                if writes:
                    output.write(items)
                else:
                    list(items)
        except WouldReplaceError as error:
            message = "has predictions of another prompt, model or setting; --force replaces them"
            raise UsageError(f"{quote(str(error))} {message}") from None
        if writes:
            output.report()
        if self.failures and self.plan.model and writes and stored_output(self.streams):
            self.reuse.leave_unfinished()
            command = "the command without --refresh" if self.plan.refresh else "the same command"
            note(f"some examples have no answer: {command} asks only for those")
        if self.reuse.is_unchecked:
            note(self.reuse.remark)
        for notice, (noun, words) in _NOTICES.items():
            if self.notices[notice]:
                note(words.format(plural(self.notices[notice], noun)))
        if count := self.notices[Notice.NO_GRAMMAR]:
            languages = ", ".join(sorted(self._without_grammar))
            note(f"{plural(count, 'example')} had no grammar: {languages}")

    def _with_those_left(self) -> Iterator[Job]:
        choices: Iterator[Job | Entry] = self.input.select_in_place(
            self._read, self._unreadable, lambda entry: entry
        )
        for choice in choices:
            if isinstance(choice, Job):
                choice.source, self._left = choice.source._replace(left=self._left), []
                yield choice
            else:
                self._left.append(choice)

    def _left_out(self, entry: Entry) -> Item:
        """Return a record that is not run. It stays as it is, unless its answers are outdated."""
        with contextlib.suppress(EditSpecError):
            spec = ExampleSpec._from_record(entry.record())
            # A filter protects the others from `--force`, but a file of `bench` is one table's.
            plan = attrs.evolve(self.plan, may_replace=not self.streams.in_place)
            if plan.makes_predictions and mark_replaced(spec, plan, self.reuse):
                spec.extra.pop("score", None)
                return self.output.item(entry, spec.to_dict())
        return self.output.verbatim(entry) or self.output.item(entry, entry.record())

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
            raise EditSpecError(_NO_PREDICTIONS if held else "there is no example in the input")

    def _note_failure(self, message: str) -> None:
        if self.streams.failfast:
            raise EditSpecError(message)
        self.failures += 1
        note(f"error: {message}")

    def _items(
        self, jobs: Iterable[Job], observe: Callable[[Job], None] | None, writes: bool
    ) -> Iterator[Item]:
        # An example that could not be distilled must not pass for one that was.
        keeps = (self.streams.failed or ("skip" if self.plan.distills else "keep")) == "keep"
        for job in jobs:
            self.notices.update(job.notices)
            if job.spec and job.notices[Notice.NO_GRAMMAR]:
                self._without_grammar.add(_language_name(job.spec.cursor_path))
            if observe:
                observe(job)
            yield from map(self._left_out, job.source.left)
            is_wanted = (keeps or not job.error) and not job.notices[Notice.LEFT_OUT]
            if isinstance(job.error, SecretError) and job.error.is_in_record:
                is_wanted = is_wanted and self.streams.in_place  # Its text goes nowhere new.
            if writes and is_wanted and (item := self._item(job)):
                if self._unwritten and job.spec:
                    self._unwritten.subtract(_contents(job.spec))
                yield item
            elif self.streams.in_place:
                message = "--in-place would drop this record, so write to another file with -o"
                raise EditSpecError(f"{job.source.place}: {message}")
        yield from map(self._left_out, self._left)
        if self.plan.distills and not self.output.count:
            raise EditSpecError("no example has a good prediction, so there is nothing to write")
        if count := len({name for name, _ in +self._unwritten}):
            raise UsageError(
                f"{self.output.path} has {plural(count, 'record')} that this run lacks or has no "
                "answer for, so it was left as it is; --force replaces it"
            )

    def _item(self, job: Job) -> Item | None:
        verbatim: Item | None = job.source.verbatim
        try:
            return self.output.encode(job.spec.to_dict()) if job.spec else verbatim
        except EditSpecError as error:
            self._note_failure(f"{job.source.place}: {quote(name_of(job))}: {error.message}")
            return None
