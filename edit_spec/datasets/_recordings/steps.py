"""A recording as a list of steps, whichever editor it came from.

A step has only what changed, so that minutes of steps in a large file take little memory.
"""

import enum

import attrs

# Two edits at most this many rows apart are taken to belong together.
NEAR_ROWS = 8


class Maker(enum.Enum):
    PERSON = enum.auto()
    SUGGESTION = enum.auto()
    TOOL = enum.auto()


@attrs.define
class Edit:
    """A change that puts `text` in the place of `start:stop`, in a text with LF line ends."""

    maker: Maker
    start: int
    stop: int
    text: str
    rows: tuple[int, int]  # The first and the last row that was written, in the new text.
    is_reload: bool = False  # Whether the whole text was set, which the history does not show.
    loses_track: bool = False  # Whether the file's text is unknown from here to its next reload.
    is_undone: bool = False  # Whether it was taken back within seconds.
    versions: tuple[int, int] | None = None  # The hashes of the text before and after it.

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.stop :]

    def is_near(self, other: "Edit") -> bool:
        return max(self.rows[0] - other.rows[1], other.rows[0] - self.rows[1]) <= NEAR_ROWS


@attrs.define
class Step:
    """An edit, or else a move of the cursor."""

    name: str  # The name of an example that is made from it.
    time: float  # In milliseconds.
    path: str
    is_source: bool  # Nothing of any other file may reach an example.
    cursor: int  # An index in the text after the step.
    has_plain_cursor: bool  # Whether there is one cursor and no selected text.
    edit: Edit | None
    first_text: str | None = None  # The text before the step, if it is the first in its file.
    # The files that were closed, renamed or left by a restart since the step before, and when.
    departures: dict[str, float] | None = None
