"""Tell whether a document is an example, and whether its record keeps all of its text."""

import re

from ..._text.offsets import WHITESPACE
from . import sections
from .document import SETS_URL, Document
from .front_matter import KEY_TYPES
from .nodes import Fence, Heading, Prose


def is_example(document: Document) -> bool:
    """Return whether the document is meant as an example, even a broken one."""
    if re.search(SETS_URL, document.front.toml):
        return True
    own_sections = (sections.CURSOR, sections.EXPECTED)
    return any(section in document.outline.headings for section in own_sections) or any(
        re.search(SETS_URL, node.text)
        or (isinstance(node, Heading) and sections.section_named(node.text) in own_sections)
        for node in document.nodes
        if not isinstance(node, Fence)
    )


def first_unsaved_text(document: Document) -> int | None:
    """Return the index of the first text that the record doesn't keep, such as prose."""
    front = document.front
    keys = front.key_positions()
    unsaved = [keys.get(key, front.start) for key in front.values if key not in KEY_TYPES]
    if (comment := front.comment_position()) is not None:
        unsaved.append(comment)
    if unsaved:
        return min(unsaved)

    covered = front.body
    size = len(document.source)
    for start, end in [*sorted(_saved_spans(document)), (size, size)]:
        if gap := document.source[covered:start].lstrip(WHITESPACE):
            return start - len(gap)
        covered = max(covered, end)
    return None


def _saved_spans(document: Document) -> list[tuple[int, int]]:
    outline = document.outline
    spans = list(outline.reasoning)
    for node in document.nodes:
        if isinstance(node, Prose):
            is_saved = node.text.strip(WHITESPACE) == sections.NO_HISTORY
        else:
            is_saved = node.section is not None or node is outline.title
        if is_saved:
            spans.append((node.at, node.end))
        if isinstance(node, Fence) and node.marker:
            spans.append((node.marker.at, node.marker.end))
    return spans
