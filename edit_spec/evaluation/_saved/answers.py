"""Save each answer of a run, and give back saved ones only where the user has said so."""

import collections
import contextlib
import enum
import os
from collections.abc import Callable, Iterable, Iterator

from ..._errors import EditSpecError, UsageError
from ..._files.rewrite import locked
from ..._spec import ExampleSpec
from ..._text.digest import digest
from ..._text.display import quote
from .._asking.question import Question
from .._asking.replies import Answer
from .._asking.server import Model, Server, ServerError, origin_of
from .._context.inputs import task_of
from .._freshness import is_outdated, made_from
from .._providers.table import find_provider
from .earlier import EarlierFiles
from .log import FOLDER, HEADER, Log, Slot
from .predictions import answer_in, is_baseline, stored_predictions

_NO_REQUEST = "0.2"  # In place of an address, for that version's answers, which name no request.


class Use(enum.Enum):
    """Which saved answers a run may use."""

    NONE = enum.auto()
    LAST_RUN = enum.auto()
    LOG = enum.auto()
    ALL = enum.auto()  # Those of the input records too, whatever name the server gives its model.

    @staticmethod
    def of(*, resume: bool, reuse: bool) -> "Use":
        if resume and reuse:
            raise UsageError("--reuse uses all the answers that --resume does, so give only one")
        return Use.ALL if reuse else Use.LAST_RUN if resume else Use.NONE


class SavedAnswers:
    """One run's use of its log. `on_name` sees the model's name in each answer, and may raise."""

    def __init__(self, log: Log, earlier: EarlierFiles, model: Model | None, use: Use) -> None:
        self.log, self._earlier, self.use = log, earlier, use
        self._server = model if isinstance(model, Server) else None
        self.on_name: Callable[[str], object] = lambda _: None
        self.on_asking_again: Callable[[], object] = lambda: None
        self.asked_count = self.saved_count = 0
        self._name, self._is_started = "", False

    def start(self) -> None:
        """Start a run in the log, unless the last one goes on."""
        if not self._is_started and self.use is Use.LAST_RUN and self.log.last_run:
            self._name = self.log.names.get(self.log.last_run, "")
            runs = (entry.run for entry in self.log.entries.values())
            self.saved_count = sum(run == self.log.last_run for run in runs)
        elif not self._is_started:
            self.log.start_run()
        self._is_started = True

    def take_in(self, specs: Iterable[ExampleSpec]) -> None:
        """Put the answers of some records into the log."""
        for spec in specs:
            for slot, answer in answers_in(spec):
                self.log.take_in(slot, answer)

    def settle(self, question: Question, spec: ExampleSpec) -> None:
        """Give a question of this example its saved answer, if there is one that may be used."""
        slots, log = self._slots(question), self.log
        logged = [log.entries[slot] for slot in slots if slot in log.entries]
        earlier = list(self._earlier.answers_to(question))
        has_some = logged or earlier or any(slot in slots for slot, _ in answers_in(spec))
        if self.use is Use.LAST_RUN:
            logged = [entry for entry in logged if entry.run == log.last_run]
            earlier = [] if log.existed else earlier
        # Of answers with no date, those that a run has saved are newer than a record's.
        logged.sort(key=lambda entry: not entry.run)
        found = [] if self.use is Use.NONE else [*earlier, *(log.answer_at(e.at) for e in logged)]
        if answer := max(found, key=lambda each: each.asked_at or "", default=None):
            question.outcome, question.is_reused = answer, True
            if self.use is Use.LAST_RUN and earlier:  # The next resume will look only in the log.
                self.add(question, answer)
            elif answer.served_as:
                self.on_name(answer.served_as)
            return
        self.asked_count += 1
        if has_some:
            self.on_asking_again()

    def add(self, question: Question, answer: Answer) -> None:
        """Save an answer. Raise if the server has changed its model within the run."""
        name, run = answer.served_as, self.log.last_run
        if name:
            self.on_name(name)
            self._name = self._name or name
        has_changed = name not in (None, self._name) and self.use is not Use.ALL
        if self.log.path:
            self.log.add(self._slots(question)[0], answer, "" if has_changed else run)
            self.saved_count += not has_changed
        if has_changed:
            raise ServerError.stopping(
                f"the server's model has changed from {quote(self._name)} to {quote(name or '')}: "
                "run again without --resume to measure the new one, or with --reuse to go on"
            )

    def _slots(self, question: Question) -> list[Slot]:
        """Return the question's slot, and then those that earlier releases' records give it."""
        request, server = question.request, self._server
        keys = [(request.digest, request.address)]
        if server:
            keys += [(request.digest, origin_of(server)), (request.digest, "")]
            asked = question.task, server.model, request.provider.name
            keys += [(digest(*asked, inputs), _NO_REQUEST) for inputs in (question.inputs, None)]
        return [Slot(*key, question.repetition) for key in keys]


def answers_in(spec: ExampleSpec) -> Iterator[tuple[Slot, Answer]]:
    """Yield the answers of a model that a record has, and that are not outdated."""
    repetitions: collections.Counter[tuple[str, str]] = collections.Counter()
    with contextlib.suppress(EditSpecError):  # Running the record reports it.
        for each in stored_predictions(spec.extra):
            sources, name = made_from(each), each.get("provider") or ""
            if is_baseline(each) or is_outdated(each) or each.get("actual_output") is None:
                continue
            key = sources.get("request") or "", sources.get("address") or each.get("server") or ""
            if not key[0]:
                provider = found.name if (found := find_provider(name)) else name
                asked = task_of(spec), each.get("model"), provider, sources.get("inputs")
                key = digest(*asked), _NO_REQUEST
            yield Slot(*key, repetitions[key]), answer_in(each)
            repetitions[key] += 1


@contextlib.contextmanager
def answers_for(output: str | None, model: Model | None, use: Use) -> Iterator[SavedAnswers]:
    """Lock an output, which may be a folder, and open its log. With no output, nothing is saved."""
    if output is None:
        with _opened(None, EarlierFiles("", ""), model, use) as answers:
            yield answers
        return
    real = os.path.realpath(output)
    store = os.path.join(os.path.dirname(real), FOLDER, "answers.sqlite")
    folder, name = (real, "folder") if os.path.isdir(real) else os.path.split(real)
    path = os.path.join(folder, FOLDER, f"{name}.answers")
    with (
        locked(os.path.join(output, name) if folder == real else output, waits=False),
        _opened(path, EarlierFiles(f"{real}.partial", store), model, use) as answers,
    ):
        yield answers


@contextlib.contextmanager
def answers_at(path: str, model: Model | None, use: Use) -> Iterator[SavedAnswers]:
    """Open the log that a caller names. Raise if the path has anything but some release's log."""
    start = b""
    with contextlib.suppress(FileNotFoundError), open(path, "rb") as stream:
        start = stream.read(len(HEADER))
    earlier = EarlierFiles(f"{path}.partial", "")
    if not HEADER.startswith(start):
        if not (earlier := EarlierFiles(path, path)).is_ours():
            earlier.close()
            message = "this is not a log of answers, so it was left as it is: name a new file"
            raise EditSpecError(message, path=path)
        path += ".answers"
    with locked(path, waits=False), _opened(path, earlier, model, use) as answers:
        yield answers


@contextlib.contextmanager
def _opened(
    path: str | None, earlier: EarlierFiles, model: Model | None, use: Use
) -> Iterator[SavedAnswers]:
    with contextlib.closing(earlier), contextlib.closing(Log(path)) as log:
        yield SavedAnswers(log, earlier, model, use)
