"""Write files whole, and all of them or none."""

import contextlib
import errno
import os
import re
import stat
from collections.abc import Iterator
from typing import IO, Self

import attrs

from .._errors import EditSpecError


def refuse_existing(path: str) -> None:
    """Raise `FileExistsError` if writing to `path` would replace a file."""
    if os.path.isfile(path) and descriptor_of(path) is None:
        raise _exists(path)


def descriptor_of(path: str) -> int | None:
    """Return the file descriptor that a name such as /dev/stdout means, or None."""
    if match := re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", path):
        return int(match[1])
    return {"/dev/stdout": 1, "/dev/stderr": 2}.get(path)


@attrs.define
class _Move:
    path: str  # As the user gave it.
    target: str
    temporary: str
    backup: str | None = None
    inode: int | None = None


class Transaction:
    """A group of files that all appear when the `with` block succeeds. Otherwise none does."""

    def __init__(self, *, replace: bool) -> None:
        self.replace = replace
        self._moves: list[_Move] = []
        self._folders: list[str] = []
        self._stamps: dict[str, tuple[int, ...]] = {}
        self._is_done = False

    def watch(self, path: str) -> None:
        """Refuse to write anything if this file changes from now on."""
        self._stamps[path] = _stamp(path)

    def make_folder(self, folder: str) -> None:
        path = os.path.abspath(folder)
        while not os.path.lexists(path):
            self._folders.append(path)
            path = os.path.dirname(path)
        if not os.path.isdir(path):
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), folder)
        os.makedirs(folder, exist_ok=True)

    @contextlib.contextmanager
    def open(self, path: str, *, in_folder: bool = False) -> Iterator[IO[bytes]]:
        """Open a temporary file that will become `path`, keeping the old file's mode.

        A symbolic link is followed, except with `in_folder`. That means that we chose the name, and
        a link could lead out of the folder.
        """
        old = os.stat(path) if os.path.exists(path) else None
        is_special = old is not None and not stat.S_ISREG(old.st_mode)
        if in_folder and os.path.lexists(path) and (is_special or not self.replace):
            raise _exists(path)
        descriptor = descriptor_of(path)
        if is_special or descriptor is not None:
            # A rename would put a file in the place of a device, a pipe or a log.
            with (
                _naming_users_file(_Move(path, path, path)),
                open(path if descriptor is None else os.dup(descriptor), "wb") as stream,
            ):
                yield stream
            return

        target = path if in_folder else os.path.realpath(path)
        move = _Move(path, target, _temporary_name(target))
        self._moves.append(move)
        mode = stat.S_IMODE(old.st_mode) if old else 0o666
        with _naming_users_file(move):
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
            with open(os.open(move.temporary, flags, mode), "wb", buffering=2**18) as stream:
                move.inode = os.fstat(stream.fileno()).st_ino
                yield stream
                if old and not in_folder:
                    stream.flush()
                    os.fsync(stream.fileno())  # Or a crash could leave neither version.
            if old:
                # Only root may give a file away, and Windows has no owners of this kind.
                with contextlib.suppress(OSError, AttributeError):
                    os.chown(move.temporary, old.st_uid, old.st_gid)
                os.chmod(move.temporary, mode)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if error is None:
                for path, stamp in self._stamps.items() if self._moves else ():
                    if stamp != _stamp(path):
                        message = "the file changed while this ran, so it was left as it is"
                        raise EditSpecError(f"{message}: run it again", path=path)
                for move in self._moves:
                    with _naming_users_file(move):
                        self._commit(move)
                self._is_done = True
        finally:
            try:
                self._clean_up()
            except KeyboardInterrupt:
                self._clean_up()
                raise

    def _commit(self, move: _Move) -> None:
        if not self.replace:
            try:
                os.link(move.temporary, move.target)  # Of two runs, only one can succeed.
                return
            except OSError:  # Or else the file system has no links.
                if os.path.lexists(move.target):
                    raise _exists(move.path) from None
        elif len(self._moves) > 1 and os.path.lexists(move.target):
            move.backup = _temporary_name(move.target).removesuffix(".tmp") + ".old"
            os.rename(move.target, move.backup)
        os.replace(move.temporary, move.target)

    def _clean_up(self) -> None:
        # One file that replaces another does so in one step, and there is no way back.
        undoes = not self._is_done and (len(self._moves) > 1 or not self.replace)
        for move in self._moves:
            with contextlib.suppress(OSError):
                if undoes and move.backup:
                    os.replace(move.backup, move.target)
                elif move.backup:
                    os.unlink(move.backup)
                elif undoes and os.lstat(move.target).st_ino == move.inode:
                    os.unlink(move.target)
            with contextlib.suppress(OSError):
                os.unlink(move.temporary)
        for folder in () if self._is_done else self._folders:
            with contextlib.suppress(OSError):
                os.rmdir(folder)


def _exists(path: str) -> FileExistsError:
    return FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), path)


def _temporary_name(beside: str) -> str:
    # Hidden, and with a suffix that no reader of ours picks up.
    return os.path.join(os.path.dirname(beside), f".edit-spec-{os.urandom(10).hex()}.tmp")


def _stamp(path: str) -> tuple[int, ...]:
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextlib.contextmanager
def _naming_users_file(move: _Move) -> Iterator[None]:
    """Name the user's file in an error about our temporary one."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, move.temporary):
            raise OSError(error.errno, error.strerror, move.path) from None
        raise
