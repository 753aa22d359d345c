"""Write a file whole or not at all."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator
from typing import IO


def temporary_name(folder: str) -> str:
    # Hidden, and with a suffix that no reader of ours picks up.
    return os.path.join(folder, f".edit-spec-{os.urandom(6).hex()}.tmp")


def refuse_existing(path: str) -> None:
    """Raise if writing to `path` would replace a file."""
    if os.path.isfile(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), path)


@contextlib.contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A stream that becomes `path` if the block ends well. Follows a link and keeps the mode."""
    try:
        old = os.stat(path)
    except FileNotFoundError:
        old = None
    if old and not stat.S_ISREG(old.st_mode):
        # A rename would put a file in the place of a device or a pipe.
        with open(path, "wb") as stream:
            yield stream
        return

    target = os.path.realpath(path)
    temporary = temporary_name(os.path.dirname(target))
    mode = stat.S_IMODE(old.st_mode) if old else 0o666
    try:
        descriptor = os.open(
            temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode
        )
        with open(descriptor, "wb", buffering=2**18) as stream:
            yield stream
            if old:
                stream.flush()
                os.fsync(descriptor)  # Or a crash could leave neither version.
        if old:
            _keep_owner(temporary, old)
            os.chmod(temporary, mode)
        os.replace(temporary, target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError) and error.filename in (None, temporary):
            raise OSError(error.errno, error.strerror, path) from None
        raise


def _keep_owner(path: str, old: os.stat_result) -> None:
    if hasattr(os, "chown"):
        with contextlib.suppress(OSError):  # Only root may give a file away.
            os.chown(path, old.st_uid, old.st_gid)
