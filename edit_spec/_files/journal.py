"""Append values to a file as they arrive, so that a crash doesn't lose expensive ones."""

import contextlib
import json
import os
import sys
import threading
from collections.abc import Iterator
from typing import IO, Any

from .._errors import EditSpecError
from .._lock import lock


class Journal:
    """A locked file of `[key, value]` lines. Only the positions of old lines stay in memory."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.starts: dict[str, int] = {}
        self._turn = threading.Lock()
        self._stream = stream = _open_locked(path)
        self._whole_size: int | None = stream.seek(0)
        for key, start, end in _lines(stream):
            self._whole_size = end
            if key is not None:
                self.starts[key] = start

    def get(self, key: str) -> Any:
        if key not in self.starts:
            return None
        with self._turn:
            self._stream.seek(self.starts[key])
            return json.loads(self._stream.readline())[1]

    def add(self, key: str, value: object) -> None:
        with self._turn:
            if self._stream.closed:  # An answer may come after its run has stopped.
                return
            if self._whole_size is not None:
                self._stream.truncate(self._whole_size)
                self._whole_size = None
            self._stream.seek(0, os.SEEK_END)
            self._stream.write(json.dumps([key, value]).encode() + b"\n")
            self._stream.flush()

    def close(self, *, remove: bool) -> None:
        with self._turn, self._stream:
            if sys.platform == "win32":  # It can't remove a file that is open.
                self._stream.close()
            if remove:
                with contextlib.suppress(OSError):
                    os.unlink(self.path)


def keys_in(path: str) -> Iterator[str]:
    """Yield the key of each line, without taking the file's lock. A missing file has none."""
    if os.path.isfile(path):
        with open(path, "rb") as stream:
            yield from (key for key, _, _ in _lines(stream) if key is not None)


def _lines(stream: IO[bytes]) -> Iterator[tuple[str | None, int, int]]:
    """Yield each whole line's key, start and end. The key is None if the line can't be read."""
    start = 0
    for line in stream:
        if not line.endswith(b"\n"):  # The process was killed while it wrote this line.
            break
        key = None
        with contextlib.suppress(ValueError, TypeError, RecursionError):
            key, _ = json.loads(line)
        yield key if isinstance(key, str) else None, start, start + len(line)
        start += len(line)


def _open_locked(path: str) -> IO[bytes]:
    while True:
        stream = open(path, "a+b")  # noqa: SIM115
        if not lock(stream, wait=False):
            stream.close()
            raise EditSpecError("another run is using this file, so this one stops", path=path)
        if os.fstat(stream.fileno()).st_nlink:  # Or else the run before has just removed it.
            return stream
        stream.close()
