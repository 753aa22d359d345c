"""Take a command's records through a plan: read them, report what fails, and write them."""

import argparse
import collections
import contextlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from .._errors import EditSpecError
from .._files.entries import Entry
from .._formats.record import Record
from .._spec import ExampleSpec
from .._text.display import plural, quote
from .._text.languages import language_of
from ..evaluation._running.baselines import BASELINES
from ..evaluation._running.job import Job, NoPredictionError
from ..evaluation._running.notices import Notice
from ..evaluation._running.plan import Plan, Stage
from ..evaluation._running.pool import run_jobs
from ..evaluation._running.privacy import SecretError
from ..evaluation._running.replies import OLLAMA_CHAT_WARNING
from ..evaluation._running.reuse import WouldReplaceError
from ..evaluation._running.saved import count_unwritten, partial_path
from .resumption import Resumption
from .streams import Input, Item, Output
from .terminal import Progress, UsageError, note

_NO_PREDICTIONS = (
    "no example has a prediction: ask a model with --url and --model, try --baseline "
    f"{'|'.join(BASELINES)}, or give records that have `predictions`"
)
_NOTICES = {
    Notice.REUSED_ANSWER: ("stored answer", "reused {}; --refresh asks the model again"),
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
    Notice.OLLAMA_CHAT: ("answer", f"warning: for {{}}, {OLLAMA_CHAT_WARNING}"),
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
    left: Sequence[Item] = ()  # The records just before it that are written back as they were.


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


def report_newer_answers(paths: Iterable[str]) -> bool:
    """Report each file whose answers a stopped run had begun to replace. Return whether any was."""
    counts = {path: count for path in paths if (count := count_unwritten(path))}
    for path, count in counts.items():
        note(
            f"error: {partial_path(path)} has {plural(count, 'answer')} newer than those in "
            f"{path}: repeat the command that was stopped, or delete that file to give them up"
        )
    return bool(counts)


def _language_name(path: str) -> str:
    """Return the file's language, or its suffix if we know no language by it."""
    language = language_of(path)
    return language if language != "other" else os.path.splitext(path)[1] or "no suffix"


@contextlib.contextmanager
def open_session(options: argparse.Namespace, plan: Plan) -> Iterator["Session"]:
    filters = options.offset, options.name, options.repo, options.tag, options.limit
    scope = repr((plan.model_name, *filters, options.max_duplicates))
    resumption = Resumption(plan, forced=options.force or options.in_place, scope=scope)
    with contextlib.closing(resumption):
        yield Session(options, plan, resumption)


class Session:
    """One run of a scoring command, from its inputs to its output."""

    def __init__(self, options: argparse.Namespace, plan: Plan, resumption: Resumption) -> None:
        self.options, self.plan, self._resumption = options, plan, resumption
        self.failures = 0
        self.notices: collections.Counter[Notice] = collections.Counter()
        self.output = Output(options, resumption.begin)
        self.input = Input(options, self.output.descriptor)
        # In place, the records that no filter chose wait here for the chosen one after them.
        self._left: list[Item] = []
        self._without_grammar: set[str] = set()

    def complete(self, observe: Callable[[Job], None] | None, *, writes: bool) -> None:
        """Run the input's records. `observe` is shown each finished job."""
        if self.options.in_place and self.input.is_filtered:
            jobs = self._with_those_left()
        else:
            jobs = self.input.select(self._read, self._unreadable, shows_progress=False)
        self.run(jobs, observe, writes=writes)

    def run(
        self,
        jobs: Iterable[Job],
        observe: Callable[[Job], None] | None,
        *,
        writes: bool,
        others: Iterable[Item] = (),
    ) -> None:
        """Run some jobs. `others` are records to write after theirs, as they are."""
        output = self.output
        running = run_jobs(jobs, self.plan, self._resumption.saved)
        is_printing = output.is_terminal and (writes or self.options.raw)
        try:
            with contextlib.closing(running):
                shown = running if is_printing else Progress.of(running, "example", is_slow=True)
                items = itertools.chain(self._items(self._reported(shown), observe, writes), others)
                if writes:
                    output.write(items, lambda: True)
                else:
                    list(items)
        except WouldReplaceError as error:
            message = "has predictions of another prompt, model or setting; --force replaces them"
            raise UsageError(f"{quote(str(error))} {message}") from None
        if writes:
            output.report()
        self._resumption.end()
        for notice, (noun, words) in _NOTICES.items():
            if self.notices[notice]:
                note(words.format(plural(self.notices[notice], noun)))
        if count := self.notices[Notice.NO_GRAMMAR]:
            languages = ", ".join(sorted(self._without_grammar))
            note(f"{plural(count, 'example')} had no grammar: {languages}")
        uses_stored = self.notices[Notice.REUSED_ANSWER] or not self.plan.makes_predictions
        if uses_stored and (self.plan.last is Stage.SCORE or self.plan.distills):
            own = os.path.realpath(output.path) if self._resumption.saved else None
            inputs = [path for path in self.input.paths if os.path.realpath(path) != own]
            self.failures += report_newer_answers(inputs)

    def _with_those_left(self) -> Iterator[Job]:
        choices: Iterator[Job | Item] = self.input.select_in_place(
            self._read, self._unreadable, self._as_it_is
        )
        for choice in choices:
            if isinstance(choice, Job):
                choice.source, self._left = choice.source._replace(left=self._left), []
                yield choice
            else:
                self._left.append(choice)

    def _as_it_is(self, entry: Entry) -> Item:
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
            self._resumption.lacks_answers |= job.lacks_answers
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
        if self.options.failfast:
            raise EditSpecError(message)
        self.failures += 1
        note(f"error: {message}")

    def _items(
        self, jobs: Iterable[Job], observe: Callable[[Job], None] | None, writes: bool
    ) -> Iterator[Item]:
        # An example that could not be distilled must not pass for one that was.
        keeps = (self.options.failed or ("skip" if self.plan.distills else "keep")) == "keep"
        for job in jobs:
            self.notices.update(job.notices)
            if job.spec and job.notices[Notice.NO_GRAMMAR]:
                self._without_grammar.add(_language_name(job.spec.cursor_path))
            if observe:
                observe(job)
            yield from job.source.left
            is_wanted = (keeps or not job.error) and not job.notices[Notice.LEFT_OUT]
            if isinstance(job.error, SecretError) and job.error.is_in_record:
                is_wanted = is_wanted and self.options.in_place  # Its text goes nowhere new.
            if writes and is_wanted and (item := self._item(job)):
                self._resumption.add_to_output(job)
                yield item
            elif self.options.in_place:
                message = "--in-place would drop this record, so write to another file with -o"
                raise EditSpecError(f"{job.source.place}: {message}")
        yield from self._left
        if self.plan.distills and not self.output.count:
            raise EditSpecError("no example has a good prediction, so there is nothing to write")
        self._resumption.refuse_loss()

    def _item(self, job: Job) -> Item | None:
        verbatim: Item | None = job.source.verbatim
        try:
            return (job.spec.name, self.output.encode(job.spec.to_dict())) if job.spec else verbatim
        except EditSpecError as error:
            self._note_failure(f"{job.source.place}: {quote(name_of(job))}: {error.message}")
            return None
