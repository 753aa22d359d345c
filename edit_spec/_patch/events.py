"""The edit history as the events that Zed's prompt formatter takes."""

from typing import NamedTuple

from .diff import Diff, Section, is_legacy_marker


class EditEvent(NamedTuple):
    """One file's edit. `old_path` differs from `path` only for a rename."""

    path: str
    old_path: str
    diff: str
    predicted: bool


def split_history(history: str, cursor_path: str) -> list[EditEvent]:
    diff = Diff(history)
    diff.refuse_cut_off_hunks()
    events = []
    for section in diff.sections:
        hunks = _hunk_text(diff.rows, section)
        if diff.has_header or hunks.strip("\n"):
            path = section.path or cursor_path
            events.append(EditEvent(path, section.old_path or path, hunks, section.predicted))
    return events


def _hunk_text(rows: list[str], section: Section) -> str:
    hunks = [hunk for hunk in section.hunks if hunk.lines]
    if not hunks:
        return ""
    end = hunks[-1].lines[-1].row + 1
    if end < len(rows) and rows[end].startswith("\\ "):
        end += 1
    return "".join(row + "\n" for row in rows[hunks[0].row : end] if not is_legacy_marker(row))
