"""Copy a file with some of its records changed, and every other byte as it was."""

from collections.abc import Iterable
from typing import IO

_CHUNK = 2**16


def splice(source: IO[bytes], changes: Iterable[tuple[bytes, bytes]], target: IO[bytes]) -> None:
    """Copy a stream, replacing records. `changes` has each record's old and new bytes, in order.

    If nothing differs, the copy isn't needed and is left unfinished.
    """
    pending, is_changed = bytearray(), False
    for old, new in changes:
        while (at := pending.find(old)) < 0:
            more = source.read(max(len(old), _CHUNK))
            if not more:
                raise OSError("a file changed while it was being read")
            pending += more
        target.write(pending[:at] + new)
        del pending[: at + len(old)]
        is_changed |= old != new
    target.write(pending)
    while is_changed and (more := source.read(_CHUNK)):
        target.write(more)
