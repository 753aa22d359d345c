"""The exceptions. They keep their state in plain attributes, so they can be pickled."""

import contextlib
import importlib.util
from collections.abc import Iterator


class EditSpecError(ValueError):
    """The base class of the errors that bad input raises.

    Attributes:
        message: What is wrong, without the place.
        path, line, column: Where it is, or None if unknown. Lines and columns count from 1.
    """

    def __init__(
        self,
        message: str,
        *,
        path: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.path = path
        self.line = line
        self.column = column

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line, self.column) if part)
        if not place:
            return self.message
        return f"{place}: {self.message}" if self.path else f"line {place}: {self.message}"


class ParseError(EditSpecError):
    """Markdown, JSON or a record that can't be read."""


class CursorError(EditSpecError):
    """A cursor that can't be decoded or placed."""


class PatchError(EditSpecError):
    """A patch that can't be applied. `line` counts the patch's lines."""


class UsageError(EditSpecError):
    """The arguments don't make sense together. No example is at fault."""


@contextlib.contextmanager
def as_wrong_usage() -> Iterator[None]:
    """Report an `EditSpecError` as a fault of the arguments, and not of an example."""
    try:
        yield
    except EditSpecError as error:
        raise UsageError(str(error)) from None


class MissingExtraError(ImportError):
    """An optional dependency is missing. The message says what to install."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    try:
        is_complete = all(map(importlib.util.find_spec, modules))
    except ImportError:
        is_complete = False
    if not is_complete:
        command = f"pip install 'edit-spec[{extra}]'"
        raise MissingExtraError(f"{purpose} needs the extra `{extra}`: {command}")
