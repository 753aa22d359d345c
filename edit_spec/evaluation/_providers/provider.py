"""What makes a prompt format."""

from collections.abc import Callable

import attrs

from ..._text.offsets import CursorText
from .._context.region import Region


@attrs.frozen(kw_only=True, eq=False)
class Provider:
    name: str  # As it is stored.
    aliases: tuple[str, ...] = ()  # The first is the name that help shows.
    prompt: Callable[[Region], str]
    write: Callable[[Region, CursorText[int | None]], str]  # A new region, as the model's answer.
    read: Callable[[Region, str], str]  # The reverse. It raises if the answer can't be read.
    markers: str  # A pattern for what `read` goes by, which the code itself must not hold.
    ending: str  # A pattern that only a finished answer has.
    stop: tuple[str, ...] = ()
    is_chat: bool = False
    max_tokens: int = 1024

    @property
    def short_name(self) -> str:
        return self.aliases[0] if self.aliases else self.name
