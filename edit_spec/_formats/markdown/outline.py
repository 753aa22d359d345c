"""Assign each block to its section, and find the mistakes that would misplace one."""

import re

from ..._text.display import quote
from ..._text.offsets import ACCEPTED_MARKER, WHITESPACE
from . import sections
from .nodes import Fence, Heading, Node, Problem, Prose
from .sections import HISTORY, REASONING, WITH_MANY_BLOCKS, section_nearly_named


class Outline:
    __slots__ = ("blocks", "headings", "problems", "reasoning", "title")

    def __init__(self, nodes: list[Node], problems: list[Problem], size: int) -> None:
        self.problems = problems
        self.title: Heading | None = None
        self.headings: dict[str, Heading] = {}  # Each section's first.
        self.blocks: dict[str, list[Fence]] = {}
        self.reasoning: list[tuple[int, int]] = []  # The span of each Reasoning section's text.

        section = None
        previous = None
        # The headings over the next block that may be near misses. Only a block makes it matter.
        suspects: list[Heading] = []
        for node in nodes:
            if isinstance(node, Fence):
                if suspects:
                    section = self._resolve_near_miss(suspects, section)
                    suspects = []
                node.section = section
                if section and section != REASONING:
                    self._add_block(node, section, previous)
            elif isinstance(node, Heading):
                if node.level <= 2 and section == REASONING:
                    self.reasoning[-1] = (self.reasoning[-1][0], node.at)
                    section = None
                if suspects:
                    suspects = [outer for outer in suspects if outer.level < node.level]
                if node.level == 1:
                    self.title = node
                elif node.level == 2:
                    section = node.section
                if node.section:
                    suspects = []
                    self.headings.setdefault(node.section, node)
                    if section == REASONING:
                        self.reasoning.append((node.end, size))
                elif node.level <= 4:
                    suspects.append(node)
            else:
                node.section = section
                if not node.html:
                    suspects += _unspaced_headings(node)
            previous = node

    def _resolve_near_miss(self, suspects: list[Heading], section: str | None) -> str | None:
        """Report a misspelt heading, and return the section that its block was meant for."""
        for heading in reversed(suspects):
            meant = section_nearly_named(heading.text.lstrip("#"))
            if meant and not (meant == section and heading.level in (3, 4)):
                typed = heading.text
                if not typed.startswith("#"):
                    typed = f"{'#' * heading.level} {typed}"
                message = f"{quote(typed)} is not a section heading, so its block is misread"
                self.problems.append(Problem(heading.at, message, f"write `## {meant}`"))
                self.headings.setdefault(meant, heading)
                return meant
        return section

    def _add_block(self, block: Fence, section: str, previous: Node | None) -> None:
        blocks = self.blocks.setdefault(section, [])
        if block.nested:
            block.broken = True
            message = f"a block of {section} is inside a list or a quote, which changes its text"
            self.problems.append(Problem(block.at, message, "start its fences in the first column"))
        elif blocks and section not in WITH_MANY_BLOCKS:
            block.broken = True
            message = f"{section} takes one block, and this is a second"
            hint = "join the two, or move one under another heading"
            self.problems.append(Problem(block.at, message, hint))
        if section == HISTORY and isinstance(previous, Prose) and is_accepted_marker(previous):
            block.marker = previous
        blocks.append(block)


def is_accepted_marker(prose: Prose) -> bool:
    return sections.without_emphasis(prose.text.strip(WHITESPACE)) == ACCEPTED_MARKER


def _unspaced_headings(prose: Prose) -> list[Heading]:
    """Find lines such as `##Expected Patch`, which Markdown reads as text."""
    text = prose.text
    if "#" not in text:
        return []
    return [
        Heading(prose.at + line.start(), prose.end, 2, line[1], prose.nested)
        for line in re.finditer(r"(?m)^ {0,3}(#.*)", text)
    ]
