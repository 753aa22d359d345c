"""Split an edit history into the events that Zed's prompt formatter takes."""

from typing import NamedTuple

from .diff import Diff, FileDiff, is_legacy_marker


class EditEvent(NamedTuple):
    """One edit of the history, in one file.

    Attributes:
        path, old_path: The file after and before the edit. They differ only for a rename.
        diff: The hunks, without a file header.
        predicted: Whether the user made the edit by accepting a prediction.
    """

    path: str
    old_path: str
    diff: str
    predicted: bool


def split_history(history: str, cursor_path: str) -> list[EditEvent]:
    diff = Diff(history)
    events = []
    for file in diff.files:
        if not file.is_blank and (error := file.refusal()):
            raise error
        hunks = _hunk_text(diff.rows, file)
        if diff.has_header or hunks.strip("\n"):
            path = file.path or cursor_path
            events.append(EditEvent(path, file.old_path or path, hunks, file.predicted))
    return events


def _hunk_text(rows: list[str], file: FileDiff) -> str:
    hunks = [hunk for hunk in file.hunks if hunk.lines]
    if not hunks:
        return ""
    end = hunks[-1].lines[-1].row + 1
    if end < len(rows) and rows[end].startswith("\\ "):
        end += 1
    return "".join(row + "\n" for row in rows[hunks[0].row : end] if not is_legacy_marker(row))
