"""Write the history's events in the shapes that several formats share."""

from collections.abc import Iterable

from ..._patch.diff import Diff, Line
from ..._text.offsets import ACCEPTED_MARKER
from .._records import Event, RelatedFile


def as_diff(event: Event) -> str:
    marker = f"{ACCEPTED_MARKER}\n" if event.get("predicted") else ""
    return f"{marker}--- a/{event['old_path']}\n+++ b/{event['path']}\n{event['diff']}"


def sides(lines: Iterable[Line]) -> tuple[list[str], list[str]]:
    """Return the lines before an edit and after it, without their signs."""
    lines = list(lines)
    old = [line.text for line in lines if line.sign != "+"]
    return old, [line.text for line in lines if line.sign != "-"]


def sides_of(event: Event) -> tuple[list[str], list[str]]:
    return sides(Diff(event["diff"]).lines())


def joined_excerpts(file: RelatedFile) -> str:
    return "\n".join(excerpt["text"] for excerpt in file["excerpts"])
