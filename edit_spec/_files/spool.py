"""Keep values on disk for a second pass, so that they needn't stay in memory."""

import contextlib
import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import IO, Generic, TypeVar

_Value = TypeVar("_Value")


class Spool(Generic[_Value]):
    """A list in a temporary file. `purpose` names what it is for, in an error about the disk."""

    def __init__(self, purpose: str = "") -> None:
        self._file = tempfile.TemporaryFile(buffering=2**18)  # noqa: SIM115
        self._count = 0
        self._purpose = purpose
        self.close = weakref.finalize(self, _discard, self._file)

    def add(self, value: _Value) -> None:
        with self._naming_file():
            self._file.write(pickle.dumps(value))
        self._count += 1

    def __iter__(self) -> Iterator[_Value]:
        """Yield the values. Several passes may be under way at once."""
        at = 0
        for _ in range(self._count):
            with self._naming_file():
                self._file.seek(at)
            value, at = pickle.load(self._file), self._file.tell()
            yield value

    @contextlib.contextmanager
    def _naming_file(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            name = f"a temporary file in {tempfile.gettempdir()}"
            name += self._purpose and f" for {self._purpose}"
            raise OSError(error.errno, error.strerror, name) from None


def _discard(file: IO[bytes]) -> None:
    # Closing writes what is buffered, which fails again on a full disk.
    with contextlib.suppress(OSError):
        file.close()
