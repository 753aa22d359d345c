"""Apply diffs to files in memory. As in Zed's buffers, the files have LF and no BOM."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from .._errors import EditSpecError, PatchError
from .._formats.names import is_unsafe
from .._formats.paths import Paths
from .._patch.apply import Buffer
from .._patch.cursor import PatchCursor
from .._patch.diff import FileDiff
from .._text.display import quote
from .._text.offsets import to_lf

ReadFile = Callable[[str], str | None]
Cause = Literal["unreadable", "unsafe", "missing", "mismatch", "excerpt"]


class Failure(NamedTuple):
    """An edit that could not be made. The error's line counts the field's lines."""

    field: str
    cause: Cause
    error: EditSpecError
    path: str = ""  # The first file that it is about, as the example spells it.

    def named(self) -> EditSpecError:
        return type(self.error)(f"{self.field}: {self.error.message}", line=self.error.line)


class Step(NamedTuple):
    """An edit that was made, with the file's texts and keys. A new file has no old key."""

    field: str
    file: FileDiff
    before: Buffer
    after: Buffer
    old_key: str | None
    new_key: str


class Workspace:
    """The files of one example, as its diffs change them.

    Once an edit to a file fails, its text is unknown, so later edits to it are skipped.
    """

    def __init__(self, paths: Paths, load: Callable[[str], Buffer | None]) -> None:
        self.paths = paths
        self.edited: dict[str, Buffer | None] = {}
        self.steps: list[Step] = []
        self.failures: list[Failure] = []
        self.unknown: set[str] = set()
        self.excerpt = ""  # Of the cursor's file, to say where a hunk that fails was meant to go.
        self._load = load
        self._loaded: dict[str, Buffer | None] = {}

    @staticmethod
    def reading(paths: Paths, read_file: ReadFile) -> "Workspace":
        def load(key: str) -> Buffer | None:
            text = read_file(key)
            return None if text is None else Buffer.of(to_lf(text))

        return Workspace(paths, load)

    def branch(self) -> "Workspace":
        """Return a workspace that starts from this one, and whose edits don't affect it."""
        branch = Workspace(self.paths, self.get)
        branch.unknown, branch.excerpt = self.unknown.copy(), self.excerpt
        return branch

    def get(self, key: str) -> Buffer | None:
        if key in self.edited:
            return self.edited[key]
        if key not in self._loaded:
            self._loaded[key] = self._load(key)
        return self._loaded[key]

    def open(self, field: str, path: str, line: int | None = None) -> tuple[str, Buffer] | None:
        """Return a file's key and text. If it is missing, record that as a failure of `field`."""
        if not self._is_usable(field, path, line):
            return None
        for key in self.paths.spellings(path):
            if buffer := self.get(key):
                return key, buffer
        message = f"there is no file {quote(path)} at this revision or after the earlier edits"
        self._fail(field, "missing", PatchError(message, line=line), path)
        return None

    def apply(
        self, field: str, files: Iterable[FileDiff], cursor: PatchCursor | None = None
    ) -> "Workspace":
        for file in files:
            paths = [path for path in (file.old_path, file.new_path) if path is not None]
            paths = paths or [self.paths.cursor_path]
            if error := file.refusal():
                self._fail(field, "unreadable", error, *paths)
            elif file.is_link or (file.path is None and file.is_blank):
                continue
            elif not self._edit(field, file, paths[0], paths[-1], cursor):
                self.unknown.update(map(self.paths.identity, paths))
        return self

    def _edit(
        self, field: str, file: FileDiff, old_path: str, new_path: str, cursor: PatchCursor | None
    ) -> bool:
        line = file.row + 1
        source = (None, Buffer.of("")) if file.is_created else self.open(field, old_path, line)
        if source is None or not self._is_usable(field, new_path, line):
            return False
        old_key, before = source
        try:
            is_cursor_file = self.excerpt and self.paths.identity(old_path) == self.paths.cursor
            after = before.apply(file, cursor, self.excerpt if is_cursor_file else "")
        except PatchError as error:
            message = f"in {quote(old_path)}, {error.message}"
            self._fail(field, "mismatch", PatchError(message, line=error.line))
            return False
        new_key = old_key
        if old_key is None or old_key not in self.paths.spellings(new_path):
            new_key = next(
                filter(self._is_free, self.paths.spellings(new_path, exists=False)), None
            )
        if new_key is None:
            message = f"the diff makes {quote(new_path)}, which exists already"
            self._fail(field, "mismatch", PatchError(message, line=line))
            return False
        if old_key is not None and not file.copied:
            self.edited[old_key] = None
        if file.new_path is not None or file.old_path is None:
            self.edited[new_key] = after
        self.steps.append(Step(field, file, before, after, old_key, new_key))
        return True

    def _is_free(self, key: str) -> bool:
        buffer = self.get(key)
        return buffer is None or not buffer.lines

    def _is_usable(self, field: str, path: str, line: int | None) -> bool:
        if is_unsafe(path):
            message = f"{quote(path)} leads out of the repository"
            self._fail(field, "unsafe", PatchError(message, line=line))
            return False
        return not self.unknown or self.paths.identity(path) not in self.unknown

    def _fail(self, field: str, cause: Cause, error: EditSpecError, *paths: str) -> None:
        self.failures.append(Failure(field, cause, error, *paths[:1]))
        self.unknown.update(map(self.paths.identity, paths))
