"""`Provider`, which describes a prompt format."""

import functools
import re
from collections.abc import Callable

import attrs

from ..._errors import EditSpecError
from ..._text.offsets import INLINE_CURSOR_MARKER, CursorText
from .._context.inputs import ZETA_EXTENT, Extent
from .._context.region import Region

DEFAULT_MAX_TOKENS = 1024


class UnusableProviderError(EditSpecError):
    """The provider can't make a prompt for any example, so the run stops."""


@attrs.frozen(kw_only=True, eq=False, slots=False)
class Provider:
    """A prompt format: what a model is shown, how it answers, and how it is asked."""

    name: str  # As it is stored.
    aliases: tuple[str, ...] = ()  # The first is the name that help shows.
    models: str = ""  # Which models it is for.
    source: str = ""  # The text of the file that it came from.

    # What the model is shown.
    extent: Extent = ZETA_EXTENT
    prompt: Callable[[Region, str], str]  # The second argument is the instruction.
    instruction: str = ""  # For a chat, it is also the system message.
    cursor: str = INLINE_CURSOR_MARKER  # Or "", if the format has no cursor.

    # How it answers: with a new "region", an "insertion" at the cursor, or a "patch".
    answer: str = "region"
    write: Callable[[Region, CursorText[int | None]], str]  # A new region, as the model's answer.
    read: Callable[[Region, str], str]  # The reverse. It raises if the answer can't be read.
    no_edit: str | None = None  # The word that means no edit.
    markers: tuple[str, ...] = ()  # Patterns that `read` goes by, which the code must not contain.
    ending: str | None = None  # A pattern that only a finished answer has.
    other_stops: tuple[str, ...] = ()  # Patterns at which an answer ends, besides `stop`.
    empty_means_no_edit: bool = False

    # How it is asked.
    is_chat: bool = False
    endpoint: str | None = None  # If it is not the usual one.
    stop: tuple[str, ...] = ()
    special_tokens: tuple[str, ...] = ()  # Besides `stop`, those that the answer is read by.
    max_tokens: int = DEFAULT_MAX_TOKENS

    @property
    def short_name(self) -> str:
        return self.aliases[0] if self.aliases else self.name

    @property
    def uses_cut_off_answer(self) -> bool:
        """Whether an answer that reached the token limit counts, as an insertion does in Zed."""
        return self.answer == "insertion" and not self.ending

    @property
    def takes_empty_answer(self) -> bool:
        return self.empty_means_no_edit or self.answer == "insertion"

    @property
    def reach(self) -> str:
        """What it can edit, in words."""
        if self.answer != "region":
            return "inserts at the cursor" if self.answer == "insertion" else "edits anywhere"
        size = self.extent.region
        if isinstance(size, int):
            return f"edits {size} tokens around the cursor"
        return f"edits {size.above + 1 + size.below} rows around the cursor"

    @functools.cached_property
    def ambiguous_markers(self) -> list[re.Pattern[str]]:
        return [re.compile(each) for each in (re.escape(self.cursor), *self.markers) if each]

    def without_cursor(self, text: str) -> str:
        return text.replace(self.cursor, "") if self.cursor else text
