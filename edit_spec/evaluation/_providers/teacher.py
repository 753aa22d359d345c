"""A prompt for chat models, which were not trained on any one format."""

import re

from ..._errors import EditSpecError
from ..._text.offsets import INLINE_CURSOR_MARKER, CursorText, with_final_lf
from .._context.region import Region, with_cursor
from .answers import NO_EDITS, last_pair, pair_ending
from .provider import Provider
from .zeta import history, related_files

START, END = "<|editable_region_start|>", "<|editable_region_end|>"
# A start marker counts only at the end of a line, so that prose can name it.
_START_LINE = rf"{re.escape(START)}[ \t]*\r?\n"
# As a line by itself or as the last word, with any quotes or emphasis around it.
_SAYS_NO_EDITS = (
    rf"(?m)^[ \t`*_]*{NO_EDITS}[ \t`*_.\r]*$|(?<![A-Za-z0-9])(?<![A-Za-z0-9]_){NO_EDITS}[\W_]*\Z"
)
_TOKENS_PER_PART = 4096
_TASK = f"""\
Someone is editing code. From their latest edits and the place of their cursor, work out the edit \
that they will make next.

- Carry on what they have begun: finish a half-typed line, or repeat a change where it is still \
missing. Start nothing new, and tidy nothing that they have not touched.
- What they just wrote or deleted was meant. Do not take it back.
- {INLINE_CURSOR_MARKER} shows the cursor, and is not part of the file.
- You can change only the editable region, which is marked in the current file.
"""
_ANSWER = f"""\
Give your reason in a sentence or two. Then write the whole editable region as it should be after \
the edit, with every unchanged line and its indentation, between the same two marker lines as \
above. If they will want to type somewhere next, put {INLINE_CURSOR_MARKER} there.

If no edit is likely, write no region, and end with the word {NO_EDITS}.
"""


def prompt(region: Region, _: str) -> str:
    inputs = region.inputs
    editable = f"{START}\n{with_cursor(region.editable)}\n{END}"
    parts = {
        "Related code": _fenced(related_files(inputs, _TOKENS_PER_PART, "File: ")),
        "Their edits, oldest first": _fenced(history(inputs.events, _TOKENS_PER_PART)),
        f"The current file, {inputs.path}": _fenced(
            region.context_before + editable + region.context_after
        ),
        "Your answer": _ANSWER,
    }
    return _TASK + "".join(f"\n# {title}\n\n{text}" for title, text in parts.items() if text)


def _fenced(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("``+", text)), default=2) + 1)
    return text and f"{fence}\n{with_final_lf(text)}{fence}\n"


def write(region: Region, new: CursorText[int | None]) -> str:
    if new == (region.old, None):
        return NO_EDITS
    return f"{START}\n{region.between_lines(new, INLINE_CURSOR_MARKER)}\n{END}"


def read(region: Region, output: str) -> str:
    inside, rest = last_pair(output, _START_LINE, END)
    if re.search(_SAYS_NO_EDITS, rest):
        return region.old
    if inside is None:
        raise EditSpecError(
            f"the answer has no editable region: it should give the lines between {START} "
            f"and {END}, or end with {NO_EDITS}"
        )
    return inside.removesuffix("\n")


TEACHER = Provider(
    name="teacher",
    models="Any chat model",
    prompt=prompt,
    write=write,
    read=read,
    no_edit=NO_EDITS,
    markers=(_START_LINE, re.escape(END)),
    ending=pair_ending(_START_LINE, END),
    is_chat=True,
    max_tokens=4096,
)
