"""Replay an example on files in memory. Files read as in Zed's buffers: with LF and no BOM."""

from collections.abc import Callable
from typing import Self

import attrs

from .._errors import CursorError, EditSpecError, PatchError
from .._formats.names import is_unsafe, spellings
from .._patch.apply import Buffer
from .._patch.diff import Diff, Hunk, Numbers, Section
from .._spec import ExampleSpec
from .._text.display import quote
from .._text.nearest import describe_nearest
from .._text.offsets import BOM, CursorText, shield_cr, split_lines, to_lf, utf8_length

ReadFile = Callable[[str], str | None]


class MissingFileError(PatchError):
    """A path that is neither in the revision nor made by an earlier edit."""


def load_example(spec: ExampleSpec, read_file: ReadFile) -> CursorText:
    """The cursor's whole file after the uncommitted diff and the history, with the cursor.

    `read_file(path)` gives a file's text at the example's revision, or None if it has none.
    """
    workspace = Workspace(read_file, spec.repository_url, spec.cursor_path)
    field = "uncommitted_diff"
    try:
        for section in map(without_padding, _sections(spec.uncommitted_diff)):
            workspace.apply(section)
        field = "edit_history"
        history = _sections(spec.edit_history)
        if spec.uncommitted_diff_contains_edit_history:
            undone = workspace.branch()  # Only to see that the history is really there.
            for section in reversed(history):
                undone.apply(reverse(section))
        else:
            for section in history:
                workspace.apply(section)
        field = "cursor_position"
        excerpt = spec.cursor_excerpt()
        return find_excerpt(excerpt, workspace.text(spec.cursor_path), spec.cursor_path)
    except EditSpecError as error:
        kind = PatchError if isinstance(error, MissingFileError) else type(error)
        raise kind(f"{field}: {error.message}", path=error.path, line=error.line) from None


def _sections(patch: str) -> list[Section]:
    diff = Diff(patch)
    diff.refuse_cut_off_hunks()
    return diff.sections


class Workspace:
    """The files of a revision, with the edits made so far."""

    def __init__(
        self, read_file: ReadFile, url: str, cursor_path: str, *, count_like_zed: bool = False
    ) -> None:
        self._read_file = read_file
        self._url = url
        self._cursor_path = cursor_path
        self._count_like_zed = count_like_zed
        self._files: dict[str, Buffer | None] = {}

    def branch(self) -> Self:
        """A workspace that starts from this one, and whose edits do not come back to it."""
        return type(self)(
            self._text_at, self._url, self._cursor_path, count_like_zed=self._count_like_zed
        )

    def text(self, path: str) -> str:
        return self._open(path, None)[1].text()

    def apply(self, section: Section) -> None:
        line = section.row + 1
        old_path, new_path = section.old_path, section.new_path
        if section.path is None:
            if all(hunk.is_blank for hunk in section.hunks):
                return
            old_path = new_path = self._cursor_path

        old_key, buffer = (
            (None, self._buffer("")) if old_path is None else self._open(old_path, line)
        )
        if section.copied:
            old_key, buffer = None, self._buffer(buffer.text())
        try:
            buffer.apply([_without_bom(hunk) for hunk in section.hunks])
        except PatchError as error:
            raise PatchError(
                f"in {quote(old_path or new_path or '')}, {error.message}", line=error.line
            ) from None
        if new_path != old_path:
            if old_key is not None:
                self._files[old_key] = None
            if new_path is not None:
                self._files[self._free_key(new_path, line)] = buffer

    def _buffer(self, text: str) -> Buffer:
        return Buffer(text, count_like_zed=self._count_like_zed)

    def _load(self, key: str) -> Buffer | None:
        if key not in self._files:
            text = self._read_file(key)
            self._files[key] = None if text is None else self._buffer(text.removeprefix(BOM))
        return self._files[key]

    def _text_at(self, key: str) -> str | None:
        buffer = self._load(key)
        return None if buffer is None else shield_cr(buffer.text())

    def _keys(self, path: str, line: int | None) -> list[str]:
        if is_unsafe(path):
            raise MissingFileError(f"{quote(path)} leads out of the repository", line=line)
        return spellings(
            "/".join(part for part in path.split("/") if part not in ("", ".")), self._url
        )

    def _open(self, path: str, line: int | None) -> tuple[str, Buffer]:
        for key in self._keys(path, line):
            if buffer := self._load(key):
                return key, buffer
        message = f"there is no file {quote(path)} at this revision or after the earlier edits"
        raise MissingFileError(message, line=line)

    def _free_key(self, path: str, line: int) -> str:
        for key in self._keys(path, line):
            buffer = self._load(key)
            if buffer is None or not buffer.lines.items:
                return key
        raise PatchError(f"the diff makes {quote(path)}, which exists already", line=line)


def find_excerpt(excerpt: CursorText, text: str, path: str) -> CursorText:
    before, after = excerpt.before.removeprefix(BOM), excerpt.after
    if before + after not in text:
        before, after = to_lf(before), to_lf(after)
    wanted = before + after
    first = text.find(wanted)
    if first < 0:
        nearest = describe_nearest(split_lines(wanted), split_lines(text), None)
        raise CursorError(f"the excerpt is not in {quote(path)} after the edits: {nearest}")
    second = text.find(wanted, first + 1)
    if second >= 0:
        lines = " and ".join(str(text.count("\n", 0, at) + 1) for at in (first, second))
        raise CursorError(f"the excerpt is in {quote(path)} more than once, first at lines {lines}")
    return CursorText(text, utf8_length(text[:first] + before))


def reverse(section: Section) -> Section:
    """The section that undoes this one."""
    opposite = {"+": "-", "-": "+", " ": " "}
    hunks = [
        attrs.evolve(
            hunk,
            numbers=hunk.numbers and Numbers(*hunk.numbers[2:], *hunk.numbers[:2]),
            lines=[
                line._replace(sign=opposite[line.sign], text=line.content) for line in hunk.lines
            ],
            old_lacks_newline=hunk.new_lacks_newline,
            new_lacks_newline=hunk.old_lacks_newline,
        )
        for hunk in section.hunks
    ]
    old_path = None if section.copied else section.old_path
    return attrs.evolve(
        section, old_path=section.new_path, new_path=old_path, copied=False, hunks=hunks
    )


def without_padding(section: Section) -> Section:
    """The section as git reads it, to which blank lines past a hunk's counts are not context."""
    return attrs.evolve(section, hunks=[hunk.without_padding() for hunk in section.hunks])


def _without_bom(hunk: Hunk) -> Hunk:
    if not any(line.text.startswith(BOM) for line in hunk.lines):
        return hunk
    lines = list(hunk.lines)
    for other_sign in "+-":
        first = next((index for index, line in enumerate(lines) if line.sign != other_sign), None)
        if first is not None and (not hunk.numbers or hunk.numbers.old_start <= 1):
            lines[first] = lines[first]._replace(text=hunk.lines[first].text.removeprefix(BOM))
    return attrs.evolve(hunk, lines=lines)
