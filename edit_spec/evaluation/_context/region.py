"""Convert between a patch and a new text for the editable region."""

import re

from ..._errors import EditSpecError
from ..._patch.apply import Buffer
from ..._patch.headers import file_header
from ..._patch.write import unified_hunks
from ..._text.offsets import (
    INLINE_CURSOR_MARKER,
    CursorText,
    protect_cr,
    text_between,
    utf8_length,
    with_final_lf,
)
from ..._text.ranges import Range
from .._records import Prediction
from .inputs import character_start
from .scene import Scene

_ADDS_MARKER = rf"(?m)^\+.*{re.escape(INLINE_CURSOR_MARKER)}"


class Region:
    """The excerpt in three parts: `before`, the old region `old`, and `after`.

    `old` always ends in an LF, unless it is empty. Where the text has none there, it is given one.
    """

    def __init__(self, scene: Scene, ranges: tuple[Range, Range] | None = None) -> None:
        """Cut the excerpt.

        `ranges` are the editable range and its context, if not the usual ones.
        """
        self.scene = scene
        self.inputs = inputs = scene.inputs
        editable, context = ranges or inputs.ranges()
        start, end = editable["start"], editable["end"]
        self.editable = CursorText(inputs.slice(start, end), inputs.cursor - start)
        self.context_before = inputs.slice(context["start"], start)
        self.context_after = inputs.slice(end, context["end"])
        self.before, self.old = inputs.slice(0, start), with_final_lf(self.editable.text)
        self.after = inputs.slice(end)
        self._has_extra_lf = self.old != self.editable.text and not self.after.startswith("\n")
        if self.old != self.editable.text:
            self.after = self.after.removeprefix("\n")

    def rewritten_by(self, patch: str) -> CursorText[int | None] | None:
        """Return the region after a patch, or None if the patch fails or edits anything else."""
        files = self.scene.excerpts
        try:
            edited = files.edit(patch)
            buffer = edited.pop(files.key, files.buffer)
            offset = buffer.offset() if buffer else None
        except EditSpecError:
            return None
        if any(
            (other.text() if other else "") != files.original(key) for key, other in edited.items()
        ):
            return None
        if buffer is None or buffer.ends_in_newline != files.buffer.ends_in_newline:
            return None
        if (new := self.within(buffer)) is None:
            return None
        if offset is not None:
            offset += utf8_length(buffer.bom) - utf8_length(self.before)
            offset = offset if 0 <= offset <= utf8_length(new) else None
        return CursorText(new, offset)

    def within(self, buffer: Buffer) -> str | None:
        """Return an edited excerpt's text in the region, or None if it differs elsewhere too."""
        text = buffer.bom + buffer.text()
        if self._has_extra_lf and not self.after and buffer.lines:
            text += "\n"
        if (new := text_between(text, self.before, self.after)) is None:
            return None
        if self._has_extra_lf and self.after:
            new += "\n"
        return new if new == with_final_lf(new) else None

    def around_cursor(self) -> tuple[str, str]:
        """Return the old region's text before the cursor, and after it."""
        before = self.editable.before
        return before, self.old[len(before) :]

    def between_lines(self, new: CursorText[int | None], cursor_marker: str) -> str:
        """Write a new region for an answer whose closing marker starts with its own LF."""
        text = with_cursor(new, cursor_marker)
        # As in the prompt, that LF ends the last line, unless that would lose a line.
        if not self.editable.text.endswith("\n") and with_final_lf(new.text[:-1]) == new.text:
            return text.removesuffix("\n")
        return text

    def prediction(self, written: str, cursor_marker: str) -> Prediction:
        """Return the patch and the cursor for a new region that a model wrote."""
        head, marker, tail = (
            written.partition(cursor_marker) if cursor_marker else (written, "", "")
        )
        new = with_final_lf(head + tail.replace(cursor_marker, ""))
        if cursor_marker and cursor_marker in new:
            raise EditSpecError("the output has a cursor marker inside another")
        prediction: Prediction = {"actual_patch": self.patch(new)}
        if marker:
            edited = (self.before + new).encode()
            if self._has_extra_lf:
                edited = edited.removesuffix(b"\n")
            offset = character_start(edited, utf8_length(self.before + head))
            prediction["actual_cursor"] = {
                "path": self.inputs.path,
                "row": edited.count(b"\n", 0, offset),
                "column": offset - edited.rfind(b"\n", 0, offset) - 1,
                "offset": offset,
                "editable_region_offset": utf8_length(head),
            }
        return prediction

    def patch(self, new: str) -> str:
        """Return the patch from the old region to a new one, which ends in LF and has no marker."""
        inputs = self.inputs
        # Stored ranges need not be whole lines, and a patch has no other kind.
        lead = self.before[self.before.rfind("\n") + 1 :]
        trail = self.after.partition("\n")[0] if self._has_extra_lf else ""
        old_lines, new_lines = (
            with_final_lf(lead + (text.removesuffix("\n") + trail if trail else text))
            for text in (self.old, new)
        )
        first_row = (inputs.start_row or 0) + self.before.count("\n")
        hunks = protect_cr(unified_hunks(old_lines, new_lines, first_row=first_row))
        if INLINE_CURSOR_MARKER in hunks and re.search(_ADDS_MARKER, hunks):
            raise EditSpecError(
                f"a changed line has {INLINE_CURSOR_MARKER}, which a patch can't add"
            )
        return hunks and file_header(inputs.path, inputs.path) + hunks


def with_cursor(text: CursorText[int | None], marker: str = INLINE_CURSOR_MARKER) -> str:
    if text.offset is None:
        return text.text
    before = text.before
    return before + marker + text.text[len(before) :]
