"""Group keystrokes into the events of an edit history, much as Zed does."""

from typing import NamedTuple

from ..._patch.headers import file_header
from ..._patch.write import unified_hunks
from ..._text.offsets import ACCEPTED_MARKER, protect_cr, utf8_length
from .steps import Edit, Maker, Step

_NO_NEWLINE = "\n\\ No newline at end of file\n"
_MOST_EVENTS = 10
_LONGEST_DIFF = 6144
_PAUSE = 1000  # The newest event is split at its last pause of so many milliseconds.


class _OpenEvent(NamedTuple):
    """The newest event, which the next edit may join."""

    path: str
    last_edit: Edit
    last_time: float
    before: str
    at_pause: str | None
    after: str

    def diffs(self, *, splits: bool) -> list[str]:
        """Return its diff, or with `splits` its two halves. Empty and long ones are left out."""
        texts = [self.before, self.after]
        if splits and self.at_pause is not None:
            texts.insert(1, self.at_pause)
        header = file_header(self.path, self.path)
        if self.last_edit.maker is Maker.SUGGESTION:
            header = f"{ACCEPTED_MARKER}\n{header}"
        # Zed's own events don't mark a last line that has no end.
        hunks = (each.replace(_NO_NEWLINE, "\n") for each in map(unified_hunks, texts, texts[1:]))
        return [
            header + protect_cr(each) for each in hunks if 0 < utf8_length(each) <= _LONGEST_DIFF
        ]


class History(NamedTuple):
    """The history up to some step. It never changes, so a moment can keep it."""

    closed: tuple[str, ...] = ()
    newest: _OpenEvent | None = None

    def after(self, step: Step, old: str, new: str) -> "History":
        """Return the history after a step, which changed its file from `old` to `new`."""
        edit, event = step.edit, self.newest
        if edit is None:
            return self
        is_same_file = event is not None and event.path == step.path
        if not (step.is_source or is_same_file):
            return self
        joins = event and event.last_edit.maker is edit.maker and edit.is_near(event.last_edit)
        if event and is_same_file and joins and not edit.is_reload:
            at_pause = old if step.time - event.last_time >= _PAUSE else event.at_pause
            joined = _OpenEvent(step.path, edit, step.time, event.before, at_pause, new)
            return History(self.closed, joined)
        closed = (
            (*self.closed, *event.diffs(splits=False))[-_MOST_EVENTS:] if event else self.closed
        )
        if edit.is_reload:
            return History(closed)
        return History(closed, _OpenEvent(step.path, edit, step.time, old, None, new))

    def text(self) -> str:
        newest = self.newest.diffs(splits=True) if self.newest else []
        return "".join([*self.closed, *newest][-_MOST_EVENTS:])
