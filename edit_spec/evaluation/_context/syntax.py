"""Find the syntax nodes around the cursor, and the names near it, with tree-sitter.

This file runs as a process of its own, which `parser.py` starts, so it imports nothing of ours.
"""

import functools
import importlib
import pickle
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import tree_sitter

Span = tuple[int, int]  # A start and an end, in bytes.

# Each language's module, and the function that gives its grammar.
GRAMMARS = {
    "typescript": ("typescript", "language_typescript"),
    "tsx": ("typescript", "language_tsx"),
    "javascript": ("typescript", "language_tsx"),
    "csharp": ("c_sharp", "language"),
    "php": ("php", "language_php"),
    "java": ("java", "language"),
    "ruby": ("ruby", "language"),
    **{
        name: (name, "language")
        for name in ("python", "rust", "go", "c", "cpp", "bash", "css", "json", "yaml", "markdown")
    },
}
_MOST_NAMES = 32
# What Bash, Ruby and PHP call their identifiers.
_OTHER_NAME_TYPES = ("variable_name", "word", "constant", "name")


@functools.cache
def _grammar(language: str) -> tree_sitter.Language:
    module, function = GRAMMARS[language]
    return tree_sitter.Language(
        getattr(importlib.import_module(f"tree_sitter_{module}"), function)()
    )


@functools.lru_cache(1)
def _parse(data: bytes, language: str) -> tree_sitter.Tree:
    return tree_sitter.Parser(_grammar(language)).parse(data)


def enclosing_nodes(data: bytes, language: str, cursor: int) -> list[Span]:
    """Return the nodes that contain the cursor, innermost first. Broken code has nodes too."""
    node = _parse(data, language).root_node.descendant_for_byte_range(cursor, cursor)
    spans: list[Span] = []
    while node is not None:
        if node.byte_range not in spans[-1:]:
            spans.append(node.byte_range)
        node = node.parent
    return spans


def nearest_names(
    data: bytes, language: str, cursor: int, spans: Iterable[Span]
) -> list[tuple[int, int]]:
    """Return the start of each identifier nearest the cursor, and how many are strictly nearer."""
    tree = _parse(data, language)
    found = {node.byte_range for span in spans for node in _identifiers(tree, *span)}
    nearest = sorted((max(start - cursor, cursor - end, 0), start) for start, end in found)
    distances = [distance for distance, _ in nearest[:_MOST_NAMES]]
    return [(start, distances.index(distance)) for distance, start in nearest[:_MOST_NAMES]]


def _identifiers(tree: tree_sitter.Tree, start: int, end: int) -> Iterator[tree_sitter.Node]:
    waiting = [tree.root_node]
    while waiting:
        node = waiting.pop()
        if node.end_byte <= start or node.start_byte >= end:
            continue
        if node.child_count:
            waiting += node.named_children
        elif ("identifier" in node.type or node.type in _OTHER_NAME_TYPES) and not node.is_missing:
            yield node


def _serve() -> None:
    """Call the functions that standard input names, until it is closed."""
    functions = {"enclosing_nodes": enclosing_nodes, "nearest_names": nearest_names}
    while True:
        name, arguments = pickle.load(sys.stdin.buffer)
        function: Any = functions[name]
        pickle.dump(function(*arguments), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
