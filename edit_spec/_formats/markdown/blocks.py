"""Find Markdown's blocks with mistune's parser, keeping positions and exact text.

Where CommonMark, mistune and Zed's parser (pulldown-cmark) differ, this follows Zed's.
"""

import re
from collections.abc import Callable
from typing import Any

from mistune.block_parser import BlockParser
from mistune.helpers import BLOCK_TAGS, PRE_TAGS

from ..._limits import MAX_BLOCKS
from .fences import read_fence
from .nodes import Heading, Problem
from .sections import section_named
from .state import OverLimit, Scan, State

_HEADING_START = r"#{1,6}(?=[ \t\v\f]|$)"
_TAGS = f"/?(?:{'|'.join(BLOCK_TAGS)})|{'|'.join(PRE_TAGS)}"
_DECLARATION = r"!--|\?|![A-Za-z]|!\[CDATA\["
_HTML_BLOCK_START = rf"<(?:{_DECLARATION}|(?i:{_TAGS})(?:[ \t>]|/>|$))"
_BREAKS = r"(?:-[ \t]*){3}[- \t]*|(?:_[ \t]*){3}[_ \t]*|(?:\*[ \t]*){3}[* \t]*"
_RULES = [
    "fenced_code",
    "atx_heading",
    "blank_line",
    # Not `indent_code`: on that name mistune takes a fast path that keeps no position.
    "indented_code",
    "setex_heading",
    "thematic_break",
    "block_quote",
    "list",
    "ref_link",
    "raw_html",
]


class _Parser(BlockParser):
    """mistune's block parser, changed to build our nodes.

    Every `state` is a `State`, but mistune's signatures don't let the overrides say so.
    """

    SPECIFICATION = {
        **BlockParser.SPECIFICATION,
        "fenced_code": r"^ {0,3}(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})",
        "atx_heading": rf"^ {{0,3}}(?P<hashes>{_HEADING_START})(?P<title>.*)\n*",
        "blank_line": r"^(?:[ \t\v\f]*\n\n*|[ \t\v\f]+\Z)",
        "indented_code": r"^(?: {4}| {0,3}\t)",
        "setex_heading": r"^ {0,3}(?P<underline>=+|-+)[ \t]*$",
        "thematic_break": rf"^ {{0,3}}(?:{_BREAKS})$",
        # Only used to end a list or a quote. mistune forgets that a heading ends a quote.
        "block_html": rf"^ {{0,3}}(?:{_HEADING_START}|{_HTML_BLOCK_START})",
        "raw_html": rf"^ {{0,3}}<(?:{_DECLARATION}|/?[A-Za-z][A-Za-z0-9-]*)",
    }

    def parse_method(self, m: re.Match[str], state: Any) -> int | None:
        if state.in_container:
            # mistune would parse the block that ends a list or quote from within it, which
            # puts blocks out of order and can overflow the stack. The main loop does it next.
            return int(state.cursor)
        return self._methods[m.lastgroup or ""](m, state)

    def parse_fenced_code(self, m: re.Match[str], state: Any) -> int:
        fence, end = read_fence(m, state)
        _add(state, fence)
        return end

    def parse_atx_heading(self, m: re.Match[str], state: Any) -> int:
        title = m["title"].lstrip(" \t\v\f").rstrip(" \t")
        if title.endswith("#"):
            bare = title.rstrip("#")
            if not bare or bare[-1] in " \t":
                title = bare.rstrip(" \t")
        start, end = m.span()
        nested = state.parent is not None
        at = state.position(start) if nested else start
        _add_heading(state, Heading(at, at + end - start, len(m["hashes"]), title, nested))
        return end

    def parse_setex_heading(self, m: re.Match[str], state: Any) -> int | None:
        paragraph = state.open_paragraph()
        if paragraph is None or state.is_lazy():
            other = self.compile_sc(["thematic_break", "list"]).match(state.src, state.cursor)
            return self.parse_method(other, state) if other else None
        title = "\n".join(line.strip(" \t") for line in paragraph.text[:-1].split("\n"))
        level = 1 if m["underline"][0] == "=" else 2
        heading = Heading(paragraph.at, paragraph.end + len(m[0]), level, title, paragraph.nested)
        heading.setext = True
        state.scan.nodes.pop()
        _add_heading(state, heading)
        return m.end() + 1

    def parse_indented_code(self, m: re.Match[str], state: Any) -> int:
        if end := state.append_paragraph():
            return int(end)
        hint = "put the code between ``` fences, or indent the text by less than four spaces"
        at = state.position(m.start())
        state.scan.problems.append(Problem(at, "Zed refuses an indented code block", hint))
        end = state.find_line_end()
        while end < state.cursor_max and state.src.startswith(("    ", "\t", "\n"), end):
            end = state.find_line_end_at(end)
        return int(end)

    def parse_blank_line(self, m: re.Match[str], state: Any) -> int:
        return m.end()

    def parse_thematic_break(self, m: re.Match[str], state: Any) -> int:
        return int(state.find_line_end())

    def parse_ref_link(self, m: re.Match[str], state: Any) -> int | None:
        state.find_line_end()  # Counts the line before mistune walks it.
        try:
            return super().parse_ref_link(m, state)
        except ValueError:  # mistune can't encode the URL, which we have no use for.
            return None

    def parse_raw_html(self, m: re.Match[str], state: Any) -> int | None:
        start = state.cursor
        state.find_line_end()  # As above.
        end = super().parse_raw_html(m, state)
        if end and not (state.paragraph and state.paragraph.stop == end):
            state.add_prose(start, end).html = True
        return end

    def parse_list(self, m: re.Match[str], state: Any) -> int:
        return _in_container(super().parse_list, m, state)

    def parse_block_quote(self, m: re.Match[str], state: Any) -> int:
        return _in_container(super().parse_block_quote, m, state)


def _in_container(
    parse: Callable[[re.Match[str], State], int], m: re.Match[str], state: State
) -> int:
    if state.parent is None:
        state.scan.floor = m.start()
    state.find_line_end()
    state.in_container = True
    end = parse(m, state)
    state.in_container = False
    return end


def _add(state: State, node: Any) -> None:
    nodes = state.scan.nodes
    nodes.append(node)
    if len(nodes) > MAX_BLOCKS:
        raise OverLimit(f"there are more blocks and headings than the limit of {MAX_BLOCKS:,}")


def _add_heading(state: State, heading: Heading) -> None:
    if heading.level == 2:
        state.scan.section = heading.section = section_named(heading.text)
    elif heading.level > 4:
        message = f"Zed refuses a level {heading.level} heading"
        state.scan.problems.append(
            Problem(heading.at, message, "use `###` or `####` for a comment")
        )
    _add(state, heading)


_PARSER = _Parser(_RULES, _RULES)
_PARSER.rules = _RULES


def scan_blocks(source: str, start: int) -> Scan:
    """Find the headings, code blocks and prose of `source[start:]`. This never raises."""
    scan = Scan()
    state = State(source, scan)
    state.cursor = start + source.startswith("\n", start)  # A blank line is one turn less.
    scan.links = state.env["ref_links"]
    try:
        _PARSER.parse(state)
    except OverLimit as error:
        scan.problems.append(Problem(min(state.cursor, len(source) - 1), str(error)))
        scan.complete = False
    return scan
