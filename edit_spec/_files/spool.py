"""Values that wait on disk for a second pass, so that memory need not hold them."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Spool(Generic[_Value]):
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=2**18)  # noqa: SIM115
        self._count = 0
        self.close = weakref.finalize(self, self._file.close)

    def add(self, value: _Value) -> None:
        self._file.write(pickle.dumps(value))
        self._count += 1

    def __iter__(self) -> Iterator[_Value]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))
