"""Tell whether a document is meant as an example."""

import re

from . import sections
from .document import SETS_URL, Document
from .nodes import Fence, Heading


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
