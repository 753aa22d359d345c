"""What tree-sitter sees in a file: the nodes around the cursor, and the names near it."""

import functools
import importlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import tree_sitter

from ..._text.ranges import Range

# The languages that Zed builds in: each one's module, and the function that gives its grammar.
_GRAMMARS = {
    "typescript": ("typescript", "language_typescript"),
    "tsx": ("typescript", "language_tsx"),
    "javascript": ("typescript", "language_tsx"),
    **{
        name: (name, "language")
        for name in ("python", "rust", "go", "c", "cpp", "bash", "css", "json", "yaml", "markdown")
    },
}
_MOST_NAMES = 32
_NAMES_IN_BASH = ("variable_name", "word")


class Name(NamedTuple):
    start: int
    rank: int  # How many of the kept names are strictly nearer to the cursor.


@functools.cache
def _grammar(language: str) -> tree_sitter.Language:
    module, function = _GRAMMARS[language]
    return tree_sitter.Language(
        getattr(importlib.import_module(f"tree_sitter_{module}"), function)()
    )


def parse(data: bytes, language: str) -> tree_sitter.Tree | None:
    """None if there is no grammar. Code with mistakes still gives a tree."""
    return tree_sitter.Parser(_grammar(language)).parse(data) if language in _GRAMMARS else None


def syntax_ranges(tree: tree_sitter.Tree, cursor: int, excerpt: Range) -> list[Range]:
    """The nodes that hold the cursor, innermost first, as offsets clipped to the excerpt."""
    node = tree.root_node.descendant_for_byte_range(cursor, cursor)
    spans: list[tuple[int, int]] = []
    while node is not None:
        if node.byte_range not in spans[-1:]:
            spans.append(node.byte_range)
        node = node.parent

    def place(offset: int) -> int:
        return min(max(offset, excerpt["start"]), excerpt["end"]) - excerpt["start"]

    return [{"start": place(start), "end": place(end)} for start, end in spans]


def nearest_names(tree: tree_sitter.Tree, cursor: int, spans: Iterable[Range]) -> list[Name]:
    """Of the identifiers in some spans of the file."""
    found = {node.byte_range for span in spans for node in _identifiers(tree, span)}
    nearest = sorted((max(start - cursor, cursor - end, 0), start) for start, end in found)
    distances = [distance for distance, _ in nearest[:_MOST_NAMES]]
    return [Name(start, distances.index(distance)) for distance, start in nearest[:_MOST_NAMES]]


def _identifiers(tree: tree_sitter.Tree, span: Range) -> Iterator[tree_sitter.Node]:
    waiting = [tree.root_node]
    while waiting:
        node = waiting.pop()
        if node.end_byte <= span["start"] or node.start_byte >= span["end"]:
            continue
        if node.child_count:
            waiting += node.named_children
        elif ("identifier" in node.type or node.type in _NAMES_IN_BASH) and not node.is_missing:
            yield node
