"""Lock files between processes. The system frees a lock when its process dies."""

import sys
import time
from typing import IO

# Windows keeps others from reading a byte that is locked, so ours lies far past the file's end.
_LOCKED_BYTE = 2**62
_ERROR_LOCK_VIOLATION = 33
_SECONDS_BETWEEN_TRIES = 0.05


def lock(stream: IO[bytes]) -> None:
    """Wait for the file's lock, and keep it until `stream` is closed."""
    while not try_to_lock(stream):
        time.sleep(_SECONDS_BETWEEN_TRIES)


def try_to_lock(stream: IO[bytes]) -> bool:
    """Try once to lock a file. Return False only if someone else has the lock.

    After any other failure we go on, because some network file systems have no locks.
    """
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        # msvcrt.locking doesn't reliably say why it failed.
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        high, low = divmod(_LOCKED_BYTE, 2**32)
        is_locked = kernel.LockFile(handle, low, high, 1, 0)
        return bool(is_locked) or ctypes.get_last_error() != _ERROR_LOCK_VIOLATION
    else:  # noqa: RET505, because mypy skips a platform's code only in such a branch.
        import fcntl

        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
        return True
