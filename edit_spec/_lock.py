"""Keep two processes from the same work. The system frees a lock when its holder dies."""

import sys
from typing import IO


def lock(stream: IO[bytes], *, wait: bool) -> bool:
    """Hold the file until `stream` is closed. It gives False if another holder has it."""
    if sys.platform == "win32":  # It has no such locks, so there the user must take care.
        return True
    import fcntl

    try:
        fcntl.flock(stream, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:  # Nor have some network file systems.
        pass
    return True
