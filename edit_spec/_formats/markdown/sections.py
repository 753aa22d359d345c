"""The sections of an example, and the headings that open them."""

import re

from ..._text.fuzzy import typos
from ..._text.offsets import WHITESPACE
from .escapes import decode

REASONING = "Reasoning"
UNCOMMITTED = "Uncommitted Diff"
OPENED = "Recently Opened Files"
VIEWED = "Recently Viewed Files"
HISTORY = "Edit History"
CURSOR = "Cursor Position"
EXPECTED = "Expected Patch"
REJECTED = "Rejected Patch"
EXTRA = "Extra Fields"

WITH_BLOCKS = (UNCOMMITTED, OPENED, VIEWED, HISTORY, CURSOR, EXPECTED, REJECTED, EXTRA)
WITH_MANY_BLOCKS = (HISTORY, EXPECTED)
WITH_DIFFS = (UNCOMMITTED, HISTORY, EXPECTED, REJECTED)
RECENT_FILES = {OPENED: "recently_opened_files", VIEWED: "recently_viewed_files"}
NO_HISTORY = "(No edit history)"
# The keys of the record that have no section, and so may appear in Extra Fields.
EXTRA_KEYS = frozenset(["reasoning", "telemetry", "human_feedback", "rating", "zed_version"])

_BY_TITLE = {title.lower(): title for title in (REASONING, *WITH_BLOCKS)}
_PLURALS = {HISTORY: "edit histories", EXPECTED: "expected patches", REJECTED: "rejected patches"}
# No title is longer, however it is dressed up.
_LONGEST = 100


def without_emphasis(text: str) -> str:
    """Remove the emphasis that a short text starts with, as Zed does."""
    while len(text) < _LONGEST and text.startswith(("*", "_")):
        match = re.fullmatch(r"(\*+|_+)(\S.*?\S)\1(.*)", text)
        if not match:
            break
        text = match[2] + match[3]
    return text


def section_named(title: str) -> str | None:
    return _BY_TITLE.get(title.lower()) or _BY_TITLE.get(decode(without_emphasis(title)).lower())


def section_nearly_named(title: str) -> str | None:
    """Return the section that a title names, allowing a plural, a colon or two wrong letters."""
    if len(title) > _LONGEST:
        return None
    words = " ".join(re.sub("[*_`]", " ", decode(title)).lower().split()).rstrip(":" + WHITESPACE)
    distances = [
        (distance, section)
        for section in WITH_BLOCKS
        if (distance := 0 if words == _PLURALS.get(section) else typos(words, section.lower(), 2))
        is not None
    ]
    return min(distances)[1] if distances else None
