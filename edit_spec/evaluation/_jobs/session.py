"""Take a job's records through a plan: read them, report what fails, and write them."""

import collections
import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..._errors import EditSpecError, UsageError
from ..._files.derived import Contents, contents_of
from ..._files.entries import Entry
from ..._files.find import find_files, split_name
from ..._files.read import read_entries, read_examples
from ..._formats.record import Record
from ..._streams.console import Console
from ..._streams.inputs import Input
from ..._streams.options import Streams
from ..._streams.outputs import Item, Output
from ..._text.display import plural, quote
from ..._text.languages import language_of
from .._asking.server import ServerError
from .._baselines.table import BASELINES
from .._running.job import Job, NoPredictionError
from .._running.notices import Notice
from .._running.plan import Plan, Stage
from .._running.pool import run_jobs
from .._running.privacy import SecretError
from .._saved.answers import SavedAnswers, Use
from .sources import bad_job, read_job

_NO_PREDICTIONS = (
    "no example has a prediction: ask a model with --url and --model, try --baseline "
    f"{'|'.join(BASELINES)}, or give records that have `predictions`"
)
_NOTICES = {
    Notice.REUSED_ANSWER: ("stored answer", "reused {}"),
    Notice.NO_LOGPROBS: ("answer", "the server gave no log probabilities for {}"),
    Notice.SPECULATED: (
        "answer",
        "the server speculated tokens in {}, whose log probabilities mean nothing, so no filter is "
        "reported; start it without speculative decoding",
    ),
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
    Notice.SECRET_ANSWER: ("prediction", "left out {} with a key or for a private file"),
    Notice.SECRET_EXCERPT: ("related excerpt", "left out {} with a key or from a private file"),
    Notice.LEFT_ALONE: ("prediction", "left {} unchanged, since we can't read the output's format"),
}


_ASKING_AGAIN = (
    "asking the model again, though some answers are saved: --resume goes on with the last run, "
    "and --reuse uses them all"
)


class _Copies(NamedTuple):
    """What goes into the output as it is, with a job."""

    own_line: Item | None = None  # If it could not be read.
    left: Sequence[Entry] = ()  # The records just before it that no filter chose.


def _language_name(path: str) -> str:
    """Return the file's language, or its suffix if we know no language by it."""
    language = language_of(path)
    return language if language != "other" else os.path.splitext(path)[1] or "no suffix"


def is_run(path: str, saved: SavedAnswers) -> bool:
    """Return whether an output that exists is a run. If all its requests failed, its log tells."""
    if not _is_readable(path):
        return False
    contents = contents_of(read_entries(find_files([path])))
    return contents is Contents.PREDICTED or (contents is Contents.LOADED and saved.log.existed)


def _is_readable(path: str) -> bool:
    return os.path.isdir(path) or (os.path.isfile(path) and split_name(path)[1] is not None)


class Session:
    """One run, from its inputs to its output. `errors` says what failed."""

    def __init__(self, streams: Streams, plan: Plan, saved: SavedAnswers, console: Console) -> None:
        self.streams, self.plan, self.saved, self.console = streams, plan, saved, console
        self.errors: list[str] = []
        self.notices: collections.Counter[Notice] = collections.Counter()
        self.writes = bool(streams.output or streams.in_place)
        self._may_replace_run = plan.makes_predictions and (
            plan.refresh or saved.use is not Use.NONE
        )
        self.output = Output(streams, lambda path: self._may_replace_run and is_run(path, saved))
        self.input = Input(streams, console, self.output.descriptor)
        # In place, the records that no filter chose wait here for the chosen one after them.
        self._left: list[Entry] = []
        self._without_grammar: set[str] = set()
        if saved.use is Use.NONE:
            saved.on_asking_again = functools.cache(lambda: console.note(_ASKING_AGAIN))

    def jobs(self) -> Iterator[Job]:
        if not self.streams.in_place:
            return self.input.select(self._read, self._unreadable, shows_progress=False)
        return map(self._replaceable, self._with_those_left())

    def run(
        self,
        jobs: Iterable[Job],
        observe: Callable[[Job], None],
        on_end: Callable[[], None] = lambda: None,
    ) -> None:
        """Run some jobs. `observe` sees each when it is finished, and `on_end` the old output."""
        running = run_jobs(jobs, self.plan, self.saved, self._keep_old_answers)
        is_printing = self.output.is_terminal and (self.writes or self.plan.last < Stage.PARSE)

        def items() -> Iterator[Item]:
            shown = running if is_printing else self.console.counted(running, is_slow=True)
            yield from self._items(self._reported(shown), observe)
            on_end()

        try:
            with contextlib.closing(running):
                self.output.write(items()) if self.writes else list(items())
        except ServerError as error:
            if self.saved.saved_count:
                error.message += f". {self._how_to_go_on()}"
            raise
        except BaseException:
            if self.saved.asked_count and self.saved.log.path:
                self.console.note(self._how_to_go_on())
            raise
        if self.writes:
            self.output.report(self.console)
        if self.errors and self.saved.saved_count:
            self.console.note(self._how_to_go_on())
        for notice, (noun, words) in _NOTICES.items():
            if self.notices[notice]:
                self.console.note(words.format(plural(self.notices[notice], noun)))
        if count := self.notices[Notice.NO_GRAMMAR]:
            languages = ", ".join(sorted(self._without_grammar))
            self.console.note(f"{plural(count, 'example')} had no grammar: {languages}")

    def _keep_old_answers(self) -> None:
        """Put the answers of the output that is about to be replaced into its log."""
        only_scores = self.streams.in_place and not (
            self.plan.makes_predictions or self.plan.distills
        )
        if self.saved.log.path and not only_scores and _is_readable(self.output.path):
            self.saved.take_in(read_examples(self.output.path, on_error=id))
        if self.plan.baseline and self.saved.log.existed:
            self.saved.start()  # The model's run is no longer the last.

    def _how_to_go_on(self) -> str:
        count = self.saved.saved_count
        saved = f"{plural(count, 'answer')} {'is' if count == 1 else 'are'} saved"
        if self.saved.use is Use.ALL:
            return f"{saved}: --reuse goes on, and --resume would use only these"
        return f"{saved}: --resume asks only for the rest"

    def _with_those_left(self) -> Iterator[Job]:
        if not self.input.is_filtered:
            yield from self.input.select(self._read, self._unreadable, shows_progress=False)
            return
        choices: Iterator[Job | Entry] = self.input.select_in_place(
            self._read, self._unreadable, lambda entry: entry
        )
        for choice in choices:
            if isinstance(choice, Job):
                choice.source, self._left = (
                    (choice.source or _Copies())._replace(left=self._left),
                    [],
                )
                yield choice
            else:
                self._left.append(choice)

    def _replaceable(self, job: Job) -> Job:
        """Return the job. Raise if running it in place would replace predictions unasked."""
        old = job.spec.extra.get("predictions") if job.spec else None
        if job.spec and old and self.plan.makes_predictions and not self.streams.force:
            name, own = quote(job.spec.name), self.plan.model_name
            if not all(isinstance(each, dict) and each.get("model") == own for each in old):
                raise UsageError(f"{name} has predictions of another model; --force replaces them")
            if self.plan.model and not self._may_replace_run:
                raise UsageError(
                    f"{name} has this model's answers: --force asks again, --resume goes on with "
                    "the last run, and --reuse uses them all"
                )
        return job

    def _as_it_is(self, entry: Entry) -> Item:
        return self.output.verbatim(entry) or self.output.item(entry, entry.record())

    def _read(self, entry: Entry, record: Record) -> Job:
        self.output.refuse_loss(entry)
        return read_job(entry, record)

    def _unreadable(self, entry: Entry, error: EditSpecError) -> Job:
        job = bad_job(entry, error)
        job.source = _Copies(self.output.verbatim(entry))
        return job

    def _reported(self, jobs: Iterable[Job]) -> Iterator[Job]:
        # That one example has no prediction is worth a line only if another has some.
        held: list[str] | None = []
        count = 0
        for job in jobs:
            count += 1
            if held is not None and isinstance(job.error, NoPredictionError):
                held.append(job.failure)
            else:
                if held is not None and job.spec and job.spec.extra.get("predictions"):
                    for message in held:
                        self._note_failure(message)
                    held = None
                if job.error:
                    self._note_failure(job.failure)
            yield job
        if held or not count:
            raise EditSpecError(_NO_PREDICTIONS if held else "there is no example in the input")

    def _note_failure(self, message: str) -> None:
        if self.streams.failfast:
            raise EditSpecError(message)
        self.errors.append(message)
        self.console.error(message)

    def _items(self, jobs: Iterable[Job], observe: Callable[[Job], None]) -> Iterator[Item]:
        # An example that could not be distilled must not pass for one that was.
        keeps = (self.streams.failed or ("skip" if self.plan.distills else "keep")) == "keep"
        for job in jobs:
            self.notices.update(job.notices)
            if job.spec and job.notices[Notice.NO_GRAMMAR]:
                self._without_grammar.add(_language_name(job.spec.cursor_path))
            observe(job)
            copies = job.source or _Copies()
            yield from map(self._as_it_is, copies.left)
            is_wanted = (keeps or not job.error) and not job.notices[Notice.LEFT_OUT]
            if isinstance(job.error, SecretError) and job.error.is_in_record:
                is_wanted = is_wanted and self.streams.in_place  # Its text goes nowhere new.
            if (
                self.writes
                and is_wanted
                and (item := self._item(job) if job.spec else copies.own_line)
            ):
                yield item
            elif self.streams.in_place:
                message = "--in-place would drop this record, so write to another file with -o"
                raise EditSpecError(f"{job.place}: {message}")
        yield from map(self._as_it_is, self._left)
        if self.plan.distills and self.writes and not self.output.count:
            raise EditSpecError("no example has a good prediction, so there is nothing to write")

    def _item(self, job: Job) -> Item | None:
        assert job.spec
        try:
            return self.output.encode(job.spec.to_dict())
        except EditSpecError as error:
            self._note_failure(f"{job.place}: {quote(job.spec.name)}: {error.message}")
            return None
