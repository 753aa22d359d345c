"""The log of one output's answers, in JSON Lines.

After a header, a line either starts a run or has one answer. Of the answers for one slot, the
last counts. A line that can't be read is passed over, since a killed process leaves half of one.
"""

import contextlib
import io
import json
import os
import threading
from typing import IO, Any, NamedTuple

from ..._errors import ParseError
from ..._files.atomic import Transaction
from .._asking.replies import Answer
from .._records import Prediction, require

FOLDER = ".edit-spec"
HEADER = b'{"edit-spec log": 1}\n'


class Slot(NamedTuple):
    """What an answer is the answer to. `request` and `address` are hashes."""

    request: str
    address: str
    repetition: int


class Logged(NamedTuple):
    asked_at: str
    run: str  # The run that asked for it, or "" if it came from a record.
    at: int  # Where its line starts.


def answer_from(fields: Any) -> Answer:
    """Build an answer from stored values. Raise `ValueError` or `TypeError` if they are damaged."""
    checked = require(fields, Prediction, "answer")
    if not isinstance(checked.get("text"), str):
        raise ParseError("the answer has no text")
    return Answer(**{key: checked[key] for key in Answer._fields if key in checked})


class Log:
    """A log, which the caller has locked. Its file is made on first use. With no path, it has none.

    `entries` has the answers from before this run. Threads may add others.
    """

    def __init__(self, path: str | None) -> None:
        self.path = path
        self.entries: dict[Slot, Logged] = {}
        self.last_run = ""
        self.names: dict[str, str] = {}  # The model's name in each run's replies.
        self._stream: IO[bytes] | None = None
        self._turn, self._is_closed = threading.Lock(), False
        self.existed = path is not None and os.path.exists(path)
        if path and self.existed and self._read(path) > 2 * len(self.entries) + 10:
            self._compact(path)

    def _read(self, path: str) -> int:
        """Index the file, and return its number of lines."""
        at = count = 0
        with open(path, "rb") as stream:
            for line in stream:
                if line.startswith(b'{"run"'):  # Even if it is damaged, the run before has ended.
                    self.last_run = ""
                with contextlib.suppress(ValueError, TypeError, RecursionError):
                    match json.loads(line):
                        case {
                            "slot": [str(), str(), int()] as slot,
                            "run": str(run),
                            "answer": kept,
                        }:
                            answer = answer_from(kept)
                            self.entries[Slot(*slot)] = Logged(answer.asked_at or "", run, at)
                            self.names.setdefault(run, answer.served_as or "")
                            self.last_run = run or self.last_run
                        case {"run": str(run)}:
                            self.last_run = run
                at, count = at + len(line), count + 1
        return count

    def _compact(self, path: str) -> None:
        with Transaction(replace=True) as transaction, transaction.open(path) as target:
            target.write(HEADER)
            with open(path, "rb") as source:
                for entry in self.entries.values():
                    source.seek(entry.at)
                    target.write(source.readline().rstrip(b"\n") + b"\n")
            target.write(json.dumps({"run": self.last_run}).encode() + b"\n")
        self._read(path)

    def start_run(self) -> None:
        self.last_run = os.urandom(8).hex()
        if self.path:
            self._append({"run": self.last_run})

    def add(self, slot: Slot, answer: Answer, run: str) -> int:
        """Save an answer at once, and return where its line starts."""
        fields = {key: value for key, value in answer._asdict().items() if value is not None}
        return self._append({"slot": slot, "run": run, "answer": fields})

    def take_in(self, slot: Slot, answer: Answer) -> None:
        """Save a record's answer, unless the log has one for its slot that is as new."""
        known, asked_at = self.entries.get(slot), answer.asked_at or ""
        if known is None or known.asked_at < asked_at:
            self.entries[slot] = Logged(asked_at, "", self.add(slot, answer, ""))

    def answer_at(self, at: int) -> Answer:
        with self._turn:
            (stream := self._opened()).seek(at)
            return answer_from(json.loads(stream.readline())["answer"])

    def close(self) -> None:
        with self._turn, contextlib.suppress(OSError):  # A full disk has been reported already.
            self._is_closed = True
            if self._stream:
                self._stream.close()

    def _append(self, value: object) -> int:
        with self._turn:
            if self._is_closed:  # An answer may come after its run has stopped.
                return 0
            at = (stream := self._opened()).seek(0, os.SEEK_END)
            stream.write(json.dumps(value).encode() + b"\n")
            stream.flush()
            return at

    def _opened(self) -> IO[bytes]:
        if self._stream is None:
            folder = os.path.dirname(self.path or "")
            if os.path.basename(folder) == FOLDER and not os.path.isdir(folder):
                os.makedirs(folder, exist_ok=True)
                with open(os.path.join(folder, ".gitignore"), "wb") as ignore:
                    ignore.write(b"# Written by edit-spec.\n*\n")
            self._stream = stream = open(self.path, "a+b") if self.path else io.BytesIO()  # noqa: SIM115
            stream.seek(max(stream.seek(0, os.SEEK_END) - 1, 0))
            last = stream.read(1)
            stream.write({b"": HEADER, b"\n": b""}.get(last, b"\n"))
        return self._stream
