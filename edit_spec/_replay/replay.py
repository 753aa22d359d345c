"""Apply an example's uncommitted diff and history, and then find its excerpt."""

from typing import TYPE_CHECKING, NamedTuple

from .._errors import CursorError, EditSpecError
from .._formats.paths import Paths
from .._patch.diff import Diff
from .._text.display import quote
from .._text.nearest import describe_nearest
from .._text.offsets import BOM, CursorText, split_lines, to_lf, utf8_length
from .workspace import Failure, ReadFile, Workspace

if TYPE_CHECKING:  # See docs/performance.md on start-up.
    from .._spec import ExampleSpec


class Replay(NamedTuple):
    """The edited files with any failures, and the cursor's file if the excerpt was found."""

    workspace: Workspace
    cursor: CursorText[int] | None


def replay(
    paths: Paths,
    read_file: ReadFile,
    uncommitted: Diff,
    history: Diff,
    excerpt: CursorText[int] | None,
    *,
    history_is_uncommitted: bool,
) -> Replay:
    workspace = Workspace.reading(paths, read_file)
    workspace.excerpt = to_lf(excerpt.text) if excerpt else ""
    workspace.apply("uncommitted_diff", uncommitted.files)
    if history_is_uncommitted:  # It is undone only to see that it is really there.
        undo = [file.reversed() for file in reversed(history.files)]
        for failure in workspace.branch().apply("edit_history", undo).failures:
            failure.error.message = f"the edit can't be rolled back: {failure.error.message}"
            workspace.failures.append(failure)
    else:
        workspace.apply("edit_history", history.files)
    opened = workspace.open("cursor_path", paths.cursor_path)
    if opened and excerpt:
        try:
            return Replay(workspace, _find_excerpt(excerpt, opened[1].text(), paths.cursor_path))
        except CursorError as error:
            workspace.failures.append(Failure("cursor_position", "excerpt", error))
    return Replay(workspace, None)


def load_example(spec: "ExampleSpec", read_file: ReadFile) -> CursorText[int]:
    """Return the cursor's whole file after the example's edits, with the cursor's offset.

    The uncommitted diff and then the history are applied in memory.

    Args:
        read_file: Returns a file's text at the example's revision, or None if there is no such
            file. `Clones.reader` makes one.

    Raises:
        PatchError: A file is missing, or a diff doesn't apply.
        CursorError: The excerpt doesn't appear exactly once in the edited file.
    """
    return replay_spec(spec, read_file)[1]


def replay_spec(spec: "ExampleSpec", read_file: ReadFile) -> tuple[Workspace, CursorText[int]]:
    """Replay an example, and raise its first failure."""
    if read_file is None:  # What `Clones.reader` gives, passed on unchecked.
        raise EditSpecError(f"there is no clone of {quote(spec.repository_url)} to read from")
    try:
        excerpt = spec.cursor_excerpt()
    except CursorError as error:
        raise Failure("cursor_position", "excerpt", error).named() from None
    workspace, cursor = replay(
        Paths(spec.repository_url, spec.cursor_path),
        read_file,
        Diff(spec.uncommitted_diff),
        Diff(spec.edit_history),
        excerpt,
        history_is_uncommitted=spec.uncommitted_diff_contains_edit_history,
    )
    if workspace.failures or cursor is None:
        raise workspace.failures[0].named()
    return workspace, cursor


def _find_excerpt(excerpt: CursorText[int], text: str, path: str) -> CursorText[int]:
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
