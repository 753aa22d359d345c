"""Rules that replay an example against the files of its revision."""

from collections.abc import Iterator

from ..._errors import CursorError, PatchError
from ..._formats.names import is_unsafe, spellings
from ..._patch.diff import Section
from ..._replay.replay import (
    MissingFileError,
    ReadFile,
    Workspace,
    find_excerpt,
    reverse,
    without_padding,
)
from ..model import Example, Fault, Field

_PATH_HINT = "a path is from the repository's root, and a new file starts with `--- /dev/null`"
_HUNK_HINT = "a hunk's context and removed lines must be the file's, and stand in one place"


class Replay:
    """Once an edit to a file fails, that file's text is unknown and nothing more is said of it."""

    def __init__(self, example: Example, read_file: ReadFile) -> None:
        self.example = example
        self.url = example.repository_url.text if example.repository_url else ""
        self.cursor_path = example.cursor_path.text if example.cursor_path else ""
        self.workspace = Workspace(read_file, self.url, self.cursor_path, count_like_zed=True)
        self.unknown: set[str] = set()

    def uncommitted_faults(self) -> list[Fault]:
        field = self.example.uncommitted
        if field is None:
            return []
        sections = list(map(without_padding, field.diff.sections))
        return list(self._apply(field, sections, self.workspace, self.unknown))

    def later_faults(self) -> Iterator[Fault]:
        example, history = self.example, self.example.history
        if history is None or example.uncommitted is None:
            return
        if example.history_is_uncommitted:
            undo = list(map(reverse, reversed(history.diff.sections)))
            for fault in self._apply(history, undo, self.workspace.branch(), set(self.unknown)):
                yield fault._replace(message=f"the edit can't be rolled back: {fault.message}")
        else:
            yield from self._apply(history, history.diff.sections, self.workspace, self.unknown)
        yield from self._excerpt_faults()
        for field in example.patches():
            yield from self._apply(
                field, field.diff.sections, self.workspace.branch(), set(self.unknown)
            )

    def _apply(
        self, field: Field, sections: list[Section], workspace: Workspace, unknown: set[str]
    ) -> Iterator[Fault]:
        for section in sections:
            paths = [path for path in (section.old_path, section.new_path) if path]
            names = {
                name for path in paths or [self.cursor_path] for name in spellings(path, self.url)
            }
            is_cut_off = any(hunk.cut_off_at is not None and hunk.lines for hunk in section.hunks)
            # Other rules report a cut-off hunk, an unsafe path and a missing cursor path.
            if is_cut_off or names & unknown or any(not name or is_unsafe(name) for name in names):
                unknown |= names
                continue
            try:
                workspace.apply(section)
            except PatchError as error:
                unknown |= names
                place = field.at((error.line or 1) - 1)
                if isinstance(error, MissingFileError):
                    yield Fault("file-not-found", place, error.message, _PATH_HINT)
                else:
                    yield Fault("hunk-does-not-apply", place, error.message, _HUNK_HINT)

    def _excerpt_faults(self) -> Iterator[Fault]:
        example, path = self.example, self.cursor_path
        if (
            not example.cursor_path
            or is_unsafe(path)
            or self.unknown & set(spellings(path, self.url))
        ):
            return
        try:
            text = self.workspace.text(path)
            if example.excerpt and example.cursor_position:
                find_excerpt(example.excerpt, text, path)
        except MissingFileError as error:
            self.unknown.update(spellings(path, self.url))
            yield Fault("file-not-found", example.cursor_path.start(), error.message, _PATH_HINT)
        except CursorError as error:
            hint = (
                "copy it from the file as it is after the history, with enough lines to be unique"
            )
            place = (example.cursor_position or example.cursor_path).start()
            yield Fault("excerpt-not-found", place, error.message, hint)
