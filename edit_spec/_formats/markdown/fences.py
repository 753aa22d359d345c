"""Find where a fenced block ends, and notice when it ends too early or too late.

After such a mistake, parsing goes on from where the author meant the block to end, so that the rest
of the file can still be checked.
"""

import re

from ..._text.offsets import WHITESPACE
from .escapes import decode
from .nodes import Fence, Problem
from .sections import WITH_DIFFS, section_named
from .state import State

# Zed's parser does not close a block on a line with a tab after the fence.
_CLOSING_LINE = re.compile(r" {0,3}(?:`+|~+) *(?:\r\n?|\n|\Z)")
_AFTER_CONTEXT_LINE = (" ", "+", "-", "@@", "\\ ", "```", "~~~")
# Each recovery searches the rest of the file again.
_MOST_RECOVERIES = 20


def read_fence(opening: re.Match[str], state: State) -> tuple[Fence, int]:
    """Return the block that `opening` starts, and the index after it."""
    source = state.exact
    marker = opening["fence"]
    at, info_start = opening.span()
    indent = info_start - at - len(marker)
    start = source.find("\n", info_start) + 1 or len(source)
    info = decode(source[info_start:start].replace("\r", "")).strip(WHITESPACE)

    # The usual block has both fences in the first column and none between, so it has no mistake.
    stop = source.find(marker, start)
    end = stop + len(marker) + 1
    if stop > 0 and not indent and not state.parent and source[stop - 1 : end] == f"\n{marker}\n":
        fence = Fence(at, end, info, source[start:stop], False)
        # Taking the blank line that nearly always follows saves a turn of mistune's loop.
        return fence, end + 1 if source.startswith("\n", end) else end

    stop, end, inner_fence = _find_closing_line(source, start, marker)
    nested = state.parent is not None
    closed = stop < end

    problem = None
    if nested:
        at = state.position(at)
    elif (inner_fence or not closed) and (
        heading := _swallowed_heading(source, start, inner_fence if closed else stop)
    ):
        problem = Problem(
            at,
            f"this block is not closed, so it runs on over `## {heading[1]}`",
            f"add a line with {marker[:20]} before that heading",
        )
        if len(state.scan.problems) < _MOST_RECOVERIES:
            stop = end = heading[0]
    elif state.scan.section in WITH_DIFFS:
        while _is_context_line(source, stop, end, indent):
            problem = problem or Problem(
                stop + indent + 1,
                "this context line closes the block, and the rest of the diff is lost",
                f"use a longer fence, such as {marker[:20]}{marker[0]}, around the diff",
            )
            stop, end, _ = _find_closing_line(source, end, marker)

    text = source[start:stop]
    if not closed and not text.rpartition("\n")[2].strip(" "):
        text = text.rstrip(" ")
    if indent:
        text = _dedent(text, indent)
    fence = Fence(at, at if nested else end, info, text, nested)
    fence.indent = indent
    fence.closed = closed
    if problem:
        fence.broken = True
        state.scan.problems.append(problem)
    return fence, end


def _find_closing_line(source: str, start: int, marker: str) -> tuple[int, int, int]:
    """Return the closing line's start and end, and where an inner fence starts, or else 0."""
    inner_fence = 0
    while (at := source.find(marker, start)) >= 0:
        line_start = source.rfind("\n", 0, at) + 1
        closing = _CLOSING_LINE.match(source, line_start)
        if closing and at < closing.end():
            return line_start, closing.end(), inner_fence
        if at == line_start:
            inner_fence = at
        start = source.find("\n", at) + 1 or len(source)
    return len(source), len(source), inner_fence


def _swallowed_heading(source: str, start: int, stop: int) -> tuple[int, str] | None:
    for line in re.compile(r"^## (.*)", re.M).finditer(source, start, stop):
        if section := section_named(line[1].strip(" \t\r#")):
            return line.start(), section
    return None


def _is_context_line(source: str, start: int, end: int, indent: int) -> bool:
    if not source.startswith(" ", start + indent):
        return False
    line = source[start:end]
    if len(line) - len(line.lstrip(" ")) != indent + 1:
        return False
    following = source[end : source.find("\n", end) + 1 or len(source)]
    return following.removeprefix(" " * indent).startswith(_AFTER_CONTEXT_LINE)


def _dedent(text: str, indent: int) -> str:
    # A tab that reaches past the fence's indentation leaves the rest of its four columns.
    return re.sub(
        rf"(?m)^(?: {{0,{indent - 1}}}\t| {{1,{indent}}})",
        lambda match: " " * (4 - indent) if match[0].endswith("\t") else "",
        text,
    )
