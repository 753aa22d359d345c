"""What makes a prompt format."""

import functools
import re
from collections.abc import Callable

import attrs

from ..._text.offsets import INLINE_CURSOR_MARKER, CursorText
from .._context.region import Region


@attrs.frozen(kw_only=True, eq=False, slots=False)
class Provider:
    name: str  # As it is stored.
    aliases: tuple[str, ...] = ()  # The first is the name that help shows.
    prompt: Callable[[Region], str]
    write: Callable[[Region, CursorText[int | None]], str]  # A new region, as the model's answer.
    read: Callable[[Region, str], str]  # The reverse. It raises if the answer can't be read.
    cursor: str = INLINE_CURSOR_MARKER
    no_edit: str | None = None  # The word that means no edit.
    markers: tuple[str, ...] = ()  # Patterns that `read` goes by, which the code must not hold.
    ending: str | None = None  # A pattern that only a finished answer has.
    stop: tuple[str, ...] = ()  # The server is told of these.
    other_stops: tuple[str, ...] = ()  # Patterns at which an answer ends too.
    is_chat: bool = False
    max_tokens: int = 1024

    @property
    def short_name(self) -> str:
        return self.aliases[0] if self.aliases else self.name

    @functools.cached_property
    def ambiguous_markers(self) -> re.Pattern[str]:
        return re.compile("|".join([re.escape(self.cursor), *self.markers]))
