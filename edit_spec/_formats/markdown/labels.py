"""Find the prose of a document, and the part of it that describes one block."""

from . import sections
from .document import Document
from .front_edit import has_comments
from .front_matter import KEY_TYPES
from .nodes import Fence, Heading, Node, Prose
from .outline import is_accepted_marker


def has_prose(document: Document) -> bool:
    """Return whether the document has anything that a person wrote and its record lacks."""
    front, outline = document.front, document.outline
    if document.links or has_comments(front) or not front.values.keys() <= KEY_TYPES.keys():
        return True
    for node in document.nodes:
        if any(start <= node.at < stop for start, stop in outline.reasoning):
            continue
        if isinstance(node, Prose):
            if not (node.text.strip() == sections.NO_HISTORY or is_accepted_marker(node)):
                return True
        elif node is not outline.title and not node.section:
            return True
    return False


def block_starts(nodes: list[Node], blocks: list[Fence]) -> list[Node]:
    """Return the node at which each block of a section starts, counting its label.

    A label is the paragraph or the subheading just above a block, or both. A section's only
    paragraph is no label, since it is about all the blocks.
    """
    above: dict[Node, list[Node]] = {}
    gap: list[Node] = []
    for node in nodes:
        if isinstance(node, Fence):
            above[node], gap = gap, []
        elif isinstance(node, Heading) and node.level <= 2:
            gap = []
        elif not (isinstance(node, Prose) and node.html):  # A comment may be about the file.
            gap.append(node)
    section = blocks[0].section
    prose = [node for node in nodes if isinstance(node, Prose) and node.section == section]
    takes_paragraphs = sum(not node.html for node in prose) > 1
    headings = [[node for node in above[each] if isinstance(node, Heading)] for each in blocks]
    if len(blocks) > 1 and all(headings):
        return [found[-1] for found in headings]

    starts = []
    for block in blocks:
        gap = above[block]
        label: list[Node] = []
        while takes_paragraphs and gap and gap[-1].nested:  # The items of a list or a quote.
            label.append(gap.pop())
        if takes_paragraphs and gap and isinstance(gap[-1], Prose):
            label.append(gap.pop())
        if gap and isinstance(gap[-1], Heading):
            label.append(gap.pop())
        starts.append(label[-1] if label else block)
    return starts
