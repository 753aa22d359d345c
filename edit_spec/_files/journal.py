"""Answers that cost something, each appended to a file as it arrives."""

import contextlib
import json
import os
import threading
from typing import Any


class Journal:
    """A line is `[key, value]`. Memory holds only where each of an earlier run's lines starts."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._starts: dict[str, int] = {}
        self._whole_size: int | None = None  # Set while the file ends in a torn line.
        with contextlib.suppress(FileNotFoundError), open(path, "rb") as stream:
            start = 0
            for line in stream:
                if not line.endswith(b"\n"):
                    self._whole_size = start
                    break
                with contextlib.suppress(ValueError, TypeError, RecursionError):
                    key, _ = json.loads(line)
                    self._starts[key] = start
                start += len(line)

    def get(self, key: str) -> Any:
        if key not in self._starts:
            return None
        with open(self.path, "rb") as stream:
            stream.seek(self._starts[key])
            return json.loads(stream.readline())[1]

    def add(self, key: str, value: object) -> None:
        with self._lock, open(self.path, "ab") as stream:
            if self._whole_size is not None:
                stream.truncate(self._whole_size)
                self._whole_size = None
            stream.write(json.dumps([key, value]).encode() + b"\n")

    def remove(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self.path)
