"""Two questions about a whole document: is it an example, and does its record hold all of it?"""

import re

from ..._text.offsets import WHITESPACE
from . import sections
from .document import SETS_URL, Document
from .front_matter import KEY_TYPES
from .nodes import Fence, Heading, Prose


def is_example(document: Document) -> bool:
    """Whether it is meant as an example, however broken."""
    if re.search(SETS_URL, document.front.toml):
        return True
    telling = (sections.CURSOR, sections.EXPECTED)
    return any(section in document.outline.headings for section in telling) or any(
        re.search(SETS_URL, node.text)
        or (isinstance(node, Heading) and sections.section_named(node.text) in telling)
        for node in document.nodes
        if not isinstance(node, Fence)
    )


def first_unheld(document: Document) -> int | None:
    """The index of the first text that writing the record would not bring back."""
    front = document.front
    keys = front.key_positions()
    unheld = [keys.get(key, front.start) for key in front.values if key not in KEY_TYPES]
    if (comment := front.comment_position()) is not None:
        unheld.append(comment)
    if unheld:
        return min(unheld)

    covered = front.body
    size = len(document.source)
    for start, end in [*sorted(_held_spans(document)), (size, size)]:
        if gap := document.source[covered:start].lstrip(WHITESPACE):
            return start - len(gap)
        covered = max(covered, end)
    return None


def _held_spans(document: Document) -> list[tuple[int, int]]:
    outline = document.outline
    spans = list(outline.reasoning)
    for node in document.nodes:
        if isinstance(node, Prose):
            held = node.text.strip(WHITESPACE) == sections.NO_HISTORY
        else:
            held = node.section is not None or node is outline.title
        if held:
            spans.append((node.at, node.end))
        if isinstance(node, Fence) and node.marker:
            spans.append((node.marker.at, node.marker.end))
    return spans
