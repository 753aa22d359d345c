"""Put many questions to a model at once, and hand the answers back as they come."""

import contextlib
import queue
import threading
from collections.abc import Callable

from ..._errors import EditSpecError
from .connection import SECONDS_BETWEEN_WAKINGS, Connection
from .question import Question
from .replies import Answer
from .server import Model, Server, ServerError
from .timing import ask_timed, warm_up


class Asker:
    """Asks a model from a pool of threads.

    They are daemons, so Ctrl-C needn't wait for an answer.
    """

    def __init__(
        self, model: Model, parallelism: int, on_answer: Callable[[Question, Answer], None]
    ) -> None:
        self.model, self.parallelism, self._on_answer = model, parallelism, on_answer
        self.open_count = 0
        self._asked = self._threads = 0
        self._todo: queue.SimpleQueue[tuple[Question, bool] | None] = queue.SimpleQueue()
        self._done: queue.SimpleQueue[tuple[Question, Answer | BaseException]] = queue.SimpleQueue()
        self._stopped, self._down = threading.Event(), threading.Event()
        self._refused_hints: set[str] = set()

    def ask(self, question: Question) -> None:
        if self.parallelism == 1 and not isinstance(self.model, Server):
            # A user's function may be tied to its thread, as one that drives a GPU can be.
            self._settle(question, self._answer(question, None, False))
            return
        if isinstance(self.model, Server) and not self._asked:
            connection = Connection(self.model, self._stopped, self._down, self._refused_hints)
            with contextlib.closing(connection):
                warm_up(connection, question.request)
        self._todo.put((question, not self._asked))
        self._asked += 1
        self.open_count += 1
        if self._threads < min(self.parallelism, self.open_count):
            self._threads += 1
            threading.Thread(target=self._work, daemon=True).start()

    def collect(self, *, wait: bool) -> None:
        """Store the outcomes that have arrived in their questions. With `wait`, wait for one."""
        while self.open_count and (wait or not self._done.empty()):
            try:
                answered = self._done.get(timeout=SECONDS_BETWEEN_WAKINGS)
            except queue.Empty:
                continue
            self._settle(*answered)
            self.open_count, wait = self.open_count - 1, False

    def close(self) -> None:
        self._stopped.set()
        for _ in range(self._threads):
            self._todo.put(None)

    def _settle(self, question: Question, outcome: Answer | BaseException) -> None:
        is_final = isinstance(outcome, ServerError) and outcome.final
        if isinstance(outcome, BaseException) and (
            is_final or not isinstance(outcome, EditSpecError)
        ):
            raise outcome
        question.outcome = outcome

    def _work(self) -> None:
        model = self.model
        connection = None
        if isinstance(model, Server):
            connection = Connection(model, self._stopped, self._down, self._refused_hints)
        while (task := self._todo.get()) and not self._stopped.is_set():
            question, is_first = task
            outcome = self._answer(question, connection, is_first)
            self._done.put((question, outcome))
            if isinstance(outcome, ServerError) and outcome.final:
                break
        if connection:
            connection.close()

    def _answer(
        self, question: Question, connection: Connection | None, is_first: bool
    ) -> Answer | BaseException:
        try:
            if isinstance(self.model, Server):
                assert connection
                is_alone = self.parallelism == 1
                answer = ask_timed(
                    connection, question.request, is_first=is_first, is_alone=is_alone
                )
                answer = answer._replace(requests_at_once=self._threads)
            elif isinstance(text := self.model(question.request.prompt), str):
                answer = Answer(text)
            else:
                raise EditSpecError(f"the model gave {type(text).__name__}, not a string")
            self._on_answer(question, answer)
        except BaseException as error:  # For the caller's thread to raise.
            return error
        return answer
