"""How a job tells the user what it is doing."""

import warnings
from collections.abc import Callable, Iterable
from typing import TypeVar

Paint = Callable[[str, str], str]  # It gives a text a style, such as "bold".
_Item = TypeVar("_Item")


class Console:
    """Takes a job's messages. This one is for Python, where only problems are worth a warning."""

    is_verbose = False
    wants_markdown = False

    def note(self, text: str) -> None:
        """Take a remark on how the job is going."""

    def warn(self, text: str) -> None:
        """Take something that may make the result misleading."""
        warnings.warn(text, stacklevel=2)

    def error(self, text: str) -> None:
        """Take the reason why a part of the job has failed. The rest goes on."""
        warnings.warn(text, stacklevel=2)

    def show(self, report: Callable[[Paint], Iterable[str]]) -> None:
        """Take a function that makes the lines of the job's report."""

    def counted(self, items: Iterable[_Item], *, is_slow: bool = False) -> Iterable[_Item]:
        """Return some examples, and show the progress through them."""
        return items
