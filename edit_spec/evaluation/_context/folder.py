"""A temporary folder that holds one example's files at a time, for a language server to work in."""

import contextlib
import os
import shutil
import stat
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from ..._errors import EditSpecError
from ..._formats.names import is_unsafe
from ..._git.clone import Revision
from ..._paths import relative_path
from ..._text.display import quote

# A file's mode, and its object's id or its edited content.
_Content = tuple[int, str | bytes]


class _Written(NamedTuple):
    content: _Content
    stamp: tuple[int, ...]


class WorkFolder:
    """Only what differs from the last example is written. What a server left or changed goes."""

    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="edit-spec-")
        top = os.path.realpath(self._temporary.name)
        self.root, self.scratch = os.path.join(top, "project"), os.path.join(top, "scratch")
        self._written: dict[str, _Written] = {}

    def close(self) -> None:
        try:
            self._temporary.cleanup()
        except KeyboardInterrupt:
            self._temporary.cleanup()
            raise

    def lay_out(self, revision: Revision, edited: Mapping[str, str | None]) -> None:
        """The revision's files, with `edited` in their place. None is a deleted file."""
        wanted: dict[str, _Content] = dict(revision.files())
        for path, text in edited.items():
            wanted.pop(path, None)
            if text is not None:
                wanted[path] = stat.S_IFREG, text.encode(errors="surrogateescape")
        # Nothing that git could take for a repository or its settings is laid down.
        wanted = {
            p: c for p, c in wanted.items() if not is_unsafe(p) and "/.git/" not in f"/{p.lower()}/"
        }
        try:
            self._bring_to(wanted, revision)
        except (OSError, ValueError) as error:
            name = relative_path(getattr(error, "filename", None) or self.root, self.root)
            cause = getattr(error, "strerror", None) or error
            raise EditSpecError(
                f"can't lay out {quote(name)} for the language server: {cause}"
            ) from None

    def _bring_to(self, wanted: dict[str, _Content], revision: Revision) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        for folder in (self.root, self.scratch):
            os.makedirs(folder, exist_ok=True)
        before, self._written = self._written, {}
        self._sweep("", wanted, before)

        def data(source: str | bytes) -> bytes:
            return revision.clone.read(source, revision.name) if isinstance(source, str) else source

        # The sweep took all links away, and they come back last: nothing is written through one.
        # Where names that differ only in case are one file, the first stays, so edits come first.
        links = {}
        missing = wanted.keys() - self._written.keys()
        for path in sorted(missing, key=lambda path: (isinstance(wanted[path][1], str), path)):
            (mode, source), full = wanted[path], os.path.join(self.root, path)
            with contextlib.suppress(FileExistsError, NotADirectoryError):
                os.makedirs(os.path.dirname(full), exist_ok=True)
                if stat.S_ISLNK(mode):
                    links[path] = os.fsdecode(data(source))
                elif not os.path.lexists(full):
                    with open(full, "xb") as stream:
                        stream.write(data(source))
                    self._written[path] = _Written(wanted[path], _stamp(os.stat(full)))
        made = []
        for path, target in links.items():
            full = os.path.join(self.root, path)
            if any(other.startswith(f"{path}/") for other in missing):
                raise FileExistsError(0, "it is both a link and a folder", full)
            with contextlib.suppress(OSError):  # On Windows, a link needs a privilege.
                os.symlink(target, full)
                made.append(full)
        for full in [each for each in made if self.path_of(each) is None]:
            os.unlink(full)

    def _sweep(self, folder: str, wanted: dict[str, _Content], before: dict[str, _Written]) -> bool:
        """Remove all that is not wanted just as it is. It gives whether anything stays."""
        has_any = False
        with os.scandir(os.path.join(self.root, folder)) as entries:
            for entry in list(entries):
                path = folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    if self._sweep(path + "/", wanted, before):
                        has_any = True
                    else:
                        os.rmdir(entry.path)
                elif before.get(path) == (
                    wanted.get(path),
                    _stamp(entry.stat(follow_symlinks=False)),
                ):
                    self._written[path], has_any = before[path], True
                else:
                    os.unlink(entry.path)
        return has_any

    def path_of(self, file: str) -> str | None:
        """A file's path in the project, or None if it leads outside."""
        path = relative_path(os.path.realpath(file), self.root)
        return None if is_unsafe(path) else path


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
