"""The SQLite file that has every answer. Answers are kept in sets, one for each set of weights.

Threads and processes may share it. It has no write-ahead log, which fails on network drives.
"""

import contextlib
import itertools
import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ..question import Question
from ..replies import Answer

_VERSION = 1
_KEY = "(set_id, request, repetition)"
_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sets (
    id TEXT PRIMARY KEY, model, style, server, is_outdated, is_refresh, is_unfinished, fingerprint
);
CREATE TABLE IF NOT EXISTS answers (
    set_id, request, repetition, asked_at, writer, answer, PRIMARY KEY {_KEY}
);
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value);
PRAGMA user_version = {_VERSION};
COMMIT;
"""
_NEWEST_WINS = f"""
ON CONFLICT {_KEY} DO UPDATE SET asked_at = excluded.asked_at, writer = excluded.writer,
answer = excluded.answer WHERE excluded.asked_at > asked_at OR excluded.writer != ''
"""
_SECONDS_TO_WAIT = 60  # For another run's write.
_ROWS_AT_ONCE = 1000


class AnswerSet(NamedTuple):
    """The answers of one set of weights."""

    id: str
    model: str
    # A hash of the model's name and of how it is asked. It is "" until a server is seen to match.
    style: str = ""
    server: str = ""  # The scheme, host and port at which it was first asked, if known.
    is_outdated: bool = False
    is_refresh: bool = False  # Whether a refresh started it.
    is_unfinished: bool = False  # Whether that refresh still lacks answers.
    fingerprint: str = ""  # What the server said to the fixed prompts, as JSON.


Row = tuple[str, str, int, Answer]  # A set's id, a request's hash, a repetition and its answer.


def store_beside(output: str) -> str:
    """Return the path of the store for an output."""
    return os.path.join(os.path.dirname(os.path.normpath(output)), ".edit-spec", "answers.sqlite")


class Store:
    """A store of answers. Its file is made on first use, and with no `path` it is temporary."""

    def __init__(self, path: str | None, tell: Callable[[str], object]) -> None:
        self.path, self._tell = path, tell
        self._connection: sqlite3.Connection | None = None
        self._is_closed = False
        self._turn = threading.RLock()

    def find(self, set_id: str, question: Question, writer: str = "-") -> Answer | None:
        """Return the set's answer to a question, unless `writer` added it."""
        query = f"SELECT answer FROM answers WHERE {_KEY} = (?, ?, ?) AND writer != ?"
        rows = self._run(query, set_id, question.request.digest, question.repetition, writer)
        return Answer(**json.loads(rows[0][0])) if rows else None

    def add(self, rows: Iterable[Row], writer: str = "") -> None:
        """Add answers. One that was just asked for has a `writer`, and others must be newer."""
        source = iter(rows)
        while batch := list(itertools.islice(source, _ROWS_AT_ONCE)):
            values = [(*key, each.asked_at or "", writer, _json(each)) for *key, each in batch]
            with self._turn:
                if self._is_closed:  # An answer may come after its run has stopped.
                    return
                with self._opened() as connection, connection:
                    query = f"INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?) {_NEWEST_WINS}"
                    connection.executemany(query, values)

    def copy(self, source_id: str, target_id: str) -> None:
        columns = "?, request, repetition, asked_at, '', answer"
        query = f"INSERT INTO answers SELECT {columns} FROM answers WHERE set_id = ? {_NEWEST_WINS}"
        self._run(query, target_id, source_id)

    def has_answers(self, set_id: str, *, beyond: str = "") -> bool:
        """Return whether a set has any answer to a question that the set `beyond` has none to."""
        other = f"SELECT 1 FROM answers WHERE {_KEY} = (?, a.request, a.repetition)"
        query = f"SELECT 1 FROM answers a WHERE set_id = ? AND NOT EXISTS ({other}) LIMIT 1"
        return bool(self._run(query, set_id, beyond))

    def sets(self) -> dict[str, AnswerSet]:
        """Return every set by its id, the last saved first."""
        rows = self._run("SELECT * FROM sets ORDER BY rowid DESC")
        return {row[0]: AnswerSet(*row) for row in rows}

    def save(self, answer_set: AnswerSet) -> AnswerSet:
        self._run("REPLACE INTO sets VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *answer_set)
        return answer_set

    def recall(self, name: str) -> str:
        rows = self._run("SELECT value FROM notes WHERE name = ?", name)
        return rows[0][0] if rows else ""

    def remember(self, name: str, value: str) -> None:
        self._run("REPLACE INTO notes VALUES (?, ?)", name, value)

    def close(self) -> None:
        with self._turn:
            self._is_closed = True
            if self._connection:
                self._connection.close()

    def _run(self, query: str, *values: object) -> list[Any]:
        with self._turn, self._opened() as connection, connection:
            return connection.execute(query, values).fetchall()

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self._connection = self._connection or self._connect() or self._connect()
            assert self._connection
            yield self._connection
        except sqlite3.DatabaseError as error:
            raise OSError(0, f"the store of answers can't be used: {error}", self.path) from None

    def _connect(self) -> sqlite3.Connection | None:
        """Open the file. If it is damaged, set it aside and return None."""
        path = self.path or ""
        if os.path.basename(folder := os.path.dirname(path)) == ".edit-spec":
            with contextlib.suppress(FileExistsError):
                os.mkdir(folder)
            with open(os.path.join(folder, ".gitignore"), "wb") as stream:
                stream.write(b"# Written by edit-spec.\n*\n")
        connection = sqlite3.connect(path, timeout=_SECONDS_TO_WAIT, check_same_thread=False)
        try:
            if connection.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
                raise sqlite3.OperationalError("a later release of edit-spec wrote it")
            connection.executescript(_TABLES)
            if connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok":
                return connection
        except sqlite3.OperationalError:  # It is locked, or the disk is full.
            connection.close()
            raise
        except sqlite3.DatabaseError:
            pass
        connection.close()
        os.rename(path, aside := f"{path}.damaged-{os.urandom(4).hex()}")
        self._tell(f"the store of answers is damaged, so it was set aside as {aside}")
        return None


def _json(answer: Answer) -> str:
    return json.dumps({key: value for key, value in answer._asdict().items() if value is not None})
