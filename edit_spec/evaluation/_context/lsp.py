"""A client for the few calls that we make to a language server.

Each pipe has a thread of its own, so a server that stops reading or writing can't hang us.
"""

import collections
import contextlib
import itertools
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from typing import IO, Any

from ..._errors import EditSpecError, ParseError
from ..._formats.lsp import framed, read_message
from ..._text.display import printable, quote

# The server was busy with a change, and the same request may succeed.
_TEMPORARY_ERRORS = (-32800, -32801, -32802)
_MOST_TRIES = 5
_STATUS = "experimental/serverStatus"
_SECONDS_BETWEEN_WAKINGS = 0.1
_LAST_OUTPUT_SIZE = 500


class LanguageServerError(EditSpecError):
    """The language server exited, hung or sent an invalid message."""


class LanguageServer:
    """One process, which has `timeout` seconds for all that it is asked. Always `close` it."""

    def __init__(self, command: Sequence[str], folder: str, scratch: str, timeout: float) -> None:
        self._name, self._timeout = os.path.basename(command[0]), timeout
        self._deadline = time.monotonic() + timeout
        self._ids = itertools.count()
        self.errors: list[str] = []  # The message of each error reply.
        self._is_ready = False
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._inbox: queue.SimpleQueue[dict[str, Any] | str] = queue.SimpleQueue()
        self._output: collections.deque[bytes] = collections.deque(maxlen=8)
        pipe = subprocess.PIPE
        # The server's temporary files go into `scratch`, so that they are removed with ours.
        try:
            self._process = process = subprocess.Popen(
                command,
                cwd=folder,
                env=os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,  # So that its children can be stopped with it.
            )
        except OSError as error:
            raise LanguageServerError(
                f"can't start {quote(self._name)}: {error.strerror}"
            ) from None
        jobs = {
            self._write: process.stdin,
            self._read: process.stdout,
            self._listen: process.stderr,
        }
        self._threads = [threading.Thread(target=f, args=[s], daemon=True) for f, s in jobs.items()]
        for thread in self._threads:
            thread.start()

    def notify(self, method: str, params: object) -> None:
        self._send({"method": method, "params": params})

    def ask_all(self, requests: Sequence[tuple[str, object]]) -> list[Any]:
        """Send some requests, and return their results in order. A refused one gives None."""
        results: list[Any] = [None] * len(requests)
        waiting: dict[object, tuple[int, int]] = {}  # By id: the request's index and its tries.

        def ask(index: int, tries: int) -> None:
            waiting[number := next(self._ids)] = index, tries
            self._send({"id": number, "method": requests[index][0], "params": requests[index][1]})

        for index in range(len(requests)):
            ask(index, 1)
        while waiting:
            message = self._receive()
            if "method" in message:
                self._answer(message)
            elif isinstance(message.get("id"), int) and message["id"] in waiting:
                index, tries = waiting.pop(message["id"])
                error = message.get("error")
                code = error.get("code") if isinstance(error, dict) else None
                if code in _TEMPORARY_ERRORS and tries < _MOST_TRIES:
                    ask(index, tries + 1)
                elif error is not None:
                    said = error.get("message") if isinstance(error, dict) else error
                    self.errors.append(quote(str(said)))
                results[index] = message.get("result")
        return results

    def wait_until_ready(self) -> None:
        """Wait until the server reports that it has finished its work in the background."""
        while not self._is_ready:
            if "method" in (message := self._receive()):
                self._answer(message)

    def failure(self, what: str) -> LanguageServerError:
        """Stop the server, and return an error with what it did and what it last printed."""
        self.close()
        output = b"".join(self._output).decode(errors="replace")
        last = printable(" ".join(output.split())[-_LAST_OUTPUT_SIZE:])
        message = f"the language server {quote(self._name)} {what}"
        return LanguageServerError(f"{message}; its last output: {last}" if last else message)

    def close(self) -> None:
        """Kill the server and its children. It has nothing to save, so it isn't asked first."""
        if self._process.returncode is not None:
            return
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                with_children = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
                subprocess.run(with_children, stdin=subprocess.DEVNULL, capture_output=True)
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        self._outbox.put(None)
        for thread in self._threads:
            thread.join(1)  # A child that left the session may keep a pipe open.

    def _send(self, message: dict[str, Any]) -> None:
        self._outbox.put(framed(message))

    def _answer(self, message: dict[str, Any]) -> None:
        """Handle a message from the server.

        Requests get empty replies, since it may wait for them.
        """
        params = message.get("params")
        if message["method"] == _STATUS:
            self._is_ready = isinstance(params, dict) and params.get("quiescent") is True
        elif "id" in message:
            items = params.get("items") if isinstance(params, dict) else None
            result: object = [{} for _ in items] if isinstance(items, list) else None
            self._send({"id": message["id"], "result": result})

    def _receive(self) -> dict[str, Any]:
        while time.monotonic() < self._deadline:
            with contextlib.suppress(queue.Empty):  # Waking lets Ctrl-C through.
                message = self._inbox.get(timeout=_SECONDS_BETWEEN_WAKINGS)
                if isinstance(message, str):
                    raise self.failure(message)
                return message
        raise self.failure(f"did not finish in {self._timeout:g} s")

    def _write(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            while data := self._outbox.get():
                stream.write(data)
                stream.flush()

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            try:
                while (message := read_message(stream)) is not None:
                    if "id" in message or message.get("method") == _STATUS:
                        self._inbox.put(message)
                self._inbox.put("exited")
            except ParseError as error:
                self._inbox.put(f"sent an invalid message: {error.message}")

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            self._output.extend(iter(lambda: stream.readline(_LAST_OUTPUT_SIZE), b""))
