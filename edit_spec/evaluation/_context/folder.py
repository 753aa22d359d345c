"""Keep one example's files in a temporary folder, for a language server to work in."""

import os
import shutil
import stat
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from ..._errors import EditSpecError
from ..._formats.names import is_unsafe
from ..._git.clone import Revision
from ..._git.tree import may_write, write_tree
from ..._paths import relative_path
from ..._text.display import quote

# A file's mode, and its object's id or its edited content.
_Content = tuple[int, str | bytes]


class _Written(NamedTuple):
    content: _Content
    stamp: tuple[int, ...]


class WorkFolder:
    """A temporary copy of a project.

    Only the files that differ from the last example are written.
    """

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
        """Make the folder match a revision, with the `edited` texts. None is a deleted file."""
        wanted: dict[str, _Content] = dict(revision.files())
        for path, text in edited.items():
            wanted.pop(path, None)
            if text is not None:
                wanted[path] = stat.S_IFREG, text.encode(errors="surrogateescape")
        wanted = {path: content for path, content in wanted.items() if may_write(path)}
        try:
            self._bring_to(wanted, revision)
        except (OSError, ValueError) as error:
            name = relative_path(getattr(error, "filename", None) or self.root, self.root)
            cause = getattr(error, "strerror", None) or error
            raise EditSpecError(
                f"can't write {quote(name)} for the language server: {cause}"
            ) from None

    def _bring_to(self, wanted: dict[str, _Content], revision: Revision) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        for folder in (self.root, self.scratch):
            os.makedirs(folder, exist_ok=True)
        before, self._written = self._written, {}
        self._sweep("", wanted, before)

        def data(source: str | bytes) -> bytes:
            return revision.clone.read(source, revision.name) if isinstance(source, str) else source

        # Where names that differ only in case are one file, the first stays, so edits come first.
        missing = sorted(
            wanted.keys() - self._written.keys(),
            key=lambda path: (isinstance(wanted[path][1], str), path),
        )
        links = [path for path in missing if stat.S_ISLNK(wanted[path][0])]
        for link in links:
            if any(path.startswith(f"{link}/") for path in missing):
                full = os.path.join(self.root, link)
                raise FileExistsError(0, "it is both a link and a folder", full)
        entries = ((path, wanted[path][0], data(wanted[path][1])) for path in missing)
        for path in write_tree(self.root, entries):
            status = os.stat(os.path.join(self.root, path))
            self._written[path] = _Written(wanted[path], _stamp(status))
        files = [os.path.join(self.root, link) for link in links]
        for leading_out in [file for file in files if self.path_of(file) is None]:
            os.unlink(leading_out)

    def _sweep(self, folder: str, wanted: dict[str, _Content], before: dict[str, _Written]) -> bool:
        """Remove whatever is unwanted or has changed. Return whether anything is left."""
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
        """Return a file's path in the project, or None if it leads outside."""
        path = relative_path(os.path.realpath(file), self.root)
        return None if is_unsafe(path) else path


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
