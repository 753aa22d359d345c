"""Write a normal record as Markdown, in Zed's layout with additions that prevent loss."""

import re

import tomli_w

from ..._errors import EditSpecError
from ..._limits import (
    MAX_BLOCKS,
    MAX_RECORD_SIZE,
    TOO_LARGE,
    TOO_MANY_LINES,
    has_too_many_lines,
)
from ..._text.offsets import WHITESPACE, utf8_length
from .. import json_text
from ..record import KEYS, OFFSET_LIMIT, Record, refuse_non_json
from . import sections
from .document import Document
from .escapes import escape_info, escape_name, fence_for
from .front_matter import ROLLBACK_KEY, over_limit
from .nodes import Heading, Node, Prose

# Text straight after an empty list item or a link definition, and indented text straight after
# a quote. mistune and Zed's parser can disagree on what such a line starts.
_AMBIGUOUS_PROSE = (
    r"(?m)^[ \t>]*(?:[-+*]|[0-9]+[.)])[ \t]*\n.|^[ \t>]*\[[^\]\n]*\]:.*\n[^\n\[]"
    r"|^[ \t]*>.*\n(?: {4}| *\t)"
)


class _Body:
    """The parts after the title, and what the front matter must say about their blocks."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.no_final_newline: list[str] = []
        self.has_crlf = False

    def add_heading(self, section: str) -> None:
        self.parts.append(f"## {section}\n\n")

    def add_block(self, field: str, text: str, info: str = "diff") -> None:
        if text and not text.endswith("\n"):
            text += "\n"
            self.no_final_newline.append(field)
        self.has_crlf |= "\r\n" in text
        fence = fence_for(text, "~" if "`" in info else "`")
        self.parts.append(f"{fence}{info}\n{text}{fence}\n\n")

    def add_section(self, section: str, field: str, text: str, info: str = "diff") -> None:
        self.add_heading(section)
        self.add_block(field, text, info)


def write_markdown(record: Record) -> str:
    _refuse_unwritable(record)
    extra = extra_fields(record, with_reasoning=True)
    body = _Body()
    prose = ""
    if "reasoning" in record and _reads_back_as_prose(record["reasoning"]):
        prose = extra.pop("reasoning")
        body.add_heading(sections.REASONING)
        body.parts.append(f"{prose}\n\n")
    _add_sections(body, record)
    if extra:
        body.add_section(sections.EXTRA, "extra", extra_block(extra), "json")

    name = escape_name(record["name"], links_defined="]:" in prose)
    markdown = f"+++\n{_front_matter(record, body)}+++\n\n# {name}\n\n{''.join(body.parts)}"
    if utf8_length(markdown) > MAX_RECORD_SIZE:
        raise EditSpecError(TOO_LARGE)
    if has_too_many_lines(markdown):
        raise EditSpecError(TOO_MANY_LINES)
    return markdown


def extra_fields(record: Record, *, with_reasoning: bool) -> Record:
    """Return the fields that have no section of their own."""
    return {
        key: value
        for key, value in record.items()
        if key not in KEYS or (key in sections.EXTRA_KEYS and value is not None)
        if with_reasoning or key != "reasoning"
    }


def extra_block(extra: Record) -> str:
    return json_text.dump(extra, indented=True).decode() + "\n"


def _add_sections(body: _Body, record: Record) -> None:
    if record["uncommitted_diff"]:
        body.add_section(sections.UNCOMMITTED, "uncommitted_diff", record["uncommitted_diff"])
    for section, key in sections.RECENT_FILES.items():
        if key in record:
            lines = ("\t".join(map(str, item.values())) + "\n" for item in record[key])
            body.add_section(section, key, "".join(lines), "")
    body.add_heading(sections.HISTORY)
    if record["edit_history"]:
        body.add_block("edit_history", record["edit_history"])
    else:
        body.parts.append(f"{sections.NO_HISTORY}\n\n")
    path = escape_info(record["cursor_path"])
    body.add_section(sections.CURSOR, "cursor_position", record["cursor_position"], path)
    body.add_heading(sections.EXPECTED)
    for index, patch in enumerate(record["expected_patches"]):
        body.add_block(f"expected_patches[{index}]", patch)
    if "rejected_patch" in record:
        body.add_section(sections.REJECTED, "rejected_patch", record["rejected_patch"])


def _front_matter(record: Record, body: _Body) -> str:
    optional = {
        "tags": record.get("tags"),
        ROLLBACK_KEY: record.get("uncommitted_diff_contains_edit_history"),
        "no_final_newline": body.no_final_newline,
        "keep_crlf": body.has_crlf,
    }
    values = {key: record[key] for key in ("repository_url", "revision")}
    # Without multiline_strings, which loses CRLF and can write a `+++` line.
    toml = tomli_w.dumps(values | {key: value for key, value in optional.items() if value})
    if excess := over_limit(toml):
        raise EditSpecError(f"repository_url, revision and tags can't be written: {excess}")
    return toml


def _reads_back_as_prose(reasoning: str) -> bool:
    if "\r" in reasoning or re.search(_AMBIGUOUS_PROSE, reasoning):
        return False
    # With all the prose that a real file adds, since the limits count it.
    document = Document(
        f"## Reasoning\n\n{reasoning}\n\n## Edit History\n\n{sections.NO_HISTORY}\n\n"
        "## Cursor Position\n\n```f\nx\n```\n"
    )
    return (
        not document.problems
        and document.fields["reasoning"] == reasoning
        and len(document.nodes) < MAX_BLOCKS // 4  # The patches may need half.
        and all(_stays_in_container(node, document) for node in document.nodes if node.nested)
    )


def _stays_in_container(node: Node, document: Document) -> bool:
    """Return whether mistune and Zed's parser agree that a node is inside its list or quote.

    mistune lets an unindented line continue any block of a list, and Zed's parser only text.
    """
    if isinstance(node, Prose):
        return not node.html
    if isinstance(node, Heading) or not node.closed:
        return False
    inner_lines = node.text.count("\n") + 1
    pattern = rf".*\n(?:(?:(?:  |>).*)?\n){{{inner_lines}}}(?:  |>|\n)"
    return re.compile(pattern).match(document.source, node.at) is not None


def _refuse_unwritable(record: Record) -> None:
    refuse_non_json(record)
    if not record["cursor_position"]:
        raise EditSpecError("cursor_position is empty, and Markdown needs one")
    if len(record["expected_patches"]) > MAX_BLOCKS // 2:
        raise EditSpecError(f"expected_patches has more than {MAX_BLOCKS // 2:,} patches")
    _refuse_path("cursor_path", record["cursor_path"], "\r\n")
    for key in sections.RECENT_FILES.values():
        for index, item in enumerate(record.get(key, ())):
            _refuse_path(f"{key}[{index}].path", item["path"], "\r\n\t")
            if item.get("cursor_position", 0) >= OFFSET_LIMIT:
                raise EditSpecError(f"{key}[{index}].cursor_position is 2^64 or more")


def _refuse_path(field: str, path: str, forbidden: str) -> None:
    if not path:
        fault = "is empty"
    elif path != path.strip(WHITESPACE):
        fault = "starts or ends with whitespace"
    elif found := set(forbidden).intersection(path):
        fault = "has a tab" if found == {"\t"} else "has a line break"
    else:
        return
    raise EditSpecError(f"{field} {fault}, so Markdown can't store it")
