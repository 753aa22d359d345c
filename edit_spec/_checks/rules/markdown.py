"""Rules about the Markdown itself."""

import re
from collections.abc import Iterator

from ..._formats.markdown import sections
from ..._formats.markdown.document import Document
from ..._formats.markdown.escapes import decode, escape_name, may_be_markup
from ..._formats.markdown.nodes import Fence, Heading
from ..._text.display import quote
from ..._text.offsets import BOM, WHITESPACE, ending_like
from ..markdown_fields import place
from ..model import Edits, Fault, Place, Subject
from ..registry import ERROR, WARNING, rule
from ..samples import EXPECTED, FRONT, OTHER, PRINT, section

# Inline parsing of nested emphasis is slow, so a longer name is judged by its characters alone.
_LONGEST_PARSED_NAME = 1000
_CONTENT = r"(?m)^(?:--- .*\n\+\+\+ |@@ )|<\|user_cursor\|>|\[CURSOR_POSITION\]"
_CALLS_WRONG = (
    r"(?i)[\W_]*(?:an? |the )?(?:known |typical |common )?"
    r"(?:wrong|bad|incorrect|reject(?:ed)?|negative|unwanted|undesired|not (?:expected|this|right))"
    r"(?: (?:answer|patch|prediction|edit|example|output|suggestion|completion)(?:e?s)?)?"
    r"[*_ ]*(?:[-:(,.0-9]|\s*\Z)"
)
_GIT_HINT = "; if git checks it out with CRLF, put `*.md text eol=lf` in .gitattributes"


@rule(
    "syntax",
    ERROR,
    "Whatever the reader refuses, bad JSON and bad UTF-8",
    "Zed misreads most of these without a word: here it would drop the patch.",
    section("Expected Patches", PRINT),
    EXPECTED,
)
def syntax(subject: Subject) -> Iterator[Fault]:
    yield from subject.unreadable


@rule(
    "front-matter-layout",
    ERROR,
    "A BOM, CRLF, blank lines or spaces that hide the front matter from Zed",
    "Zed needs `+++` and LF as the first four bytes, and otherwise empties the URL and the "
    "revision. It also ends the front matter at any line that ends in `+++`, for which there "
    "is no fix. This wrong example starts with a blank line.",
    "\n" + FRONT,
    FRONT,
    fixable=True,
)
def front_matter_layout(subject: Subject) -> Iterator[Fault]:
    if document := subject.document:
        yield from _hidden_front_matter(document)
        for match in re.finditer(r"(?m)\+\+\+\r?$", document.front.toml):
            yield Fault(
                place(document, document.front.start + match.start()),
                "Zed ends the front matter at this `+++`",
                "put something after it on the line, or remove it",
            )


def _hidden_front_matter(document: Document) -> Iterator[Fault]:
    front = document.front
    if front.body == front.start or document.text.startswith(f"+++\n{front.toml}+++\n"):
        return
    first = document.source.count("\n", 0, front.start)
    last = first + front.toml.count("\n") + 1
    opening, closing = document.lines[first - 1], document.lines[last - 1]
    has_crlf = opening.endswith("\r") or closing.endswith("\r")
    causes = {
        "a byte order mark": document.text.startswith(BOM),
        "CRLF line ends": has_crlf,
        "blank lines before the first `+++`": first > 1,
        "spaces after `+++`": any(line.rstrip("\r")[-1] != "+" for line in (opening, closing)),
    }
    if not any(causes.values()):
        return
    edits = _lf_edits(document) if has_crlf and not document.keeps_crlf else {}
    edits |= {("", number): None for number in range(1, first)}
    edits |= {("", first): "+++", ("", last): "+++"}
    yield Fault(
        Place(last if first == 1 and opening == "+++" else 1),
        "Zed does not see the front matter, because of "
        + " and ".join(cause for cause, applies in causes.items() if applies),
        "save the file with LF and no byte order mark, and with exactly `+++` as its first line"
        + _GIT_HINT * has_crlf,
        edits,
    )


def _lf_edits(document: Document) -> Edits:
    # A CR before the CRLF is content. Only keep_crlf would still read it as such before an LF.
    kept = () if document.front.values.get("keep_crlf") else ("\r\r",)
    return {
        ("", number): line[:-1]
        for number, line in enumerate(document.lines[:-1], 1)
        if line.endswith("\r") and not line.endswith(kept)
    }


@rule(
    "offset-in-path",
    ERROR,
    "A recent file whose path ends in spaces and a number",
    "A tab separates a path from its offset. Formatters such as `markdownlint --fix` turn the "
    "tab into spaces, and the number then becomes part of the path.",
    section("Recently Opened Files", "util.go 12\n", info=""),
    section("Recently Opened Files", "util.go\t12\n", info=""),
    fixable=True,
)
def offset_in_path(subject: Subject) -> Iterator[Fault]:
    if (document := subject.document) is None:
        return
    for path, at in document.recent_paths:
        number = document.locate(at)[0]
        line = document.lines[number - 1]
        name, _, offset = path.rpartition(" ")
        is_offset = re.fullmatch(r"[0-9]{1,19}", offset) and re.search(r"\.\w+ *\Z", name[-300:])
        if is_offset and line.strip(WHITESPACE) == path:
            repaired = line.replace(path, f"{name.rstrip(' ')}\t{offset}")
            yield Fault(
                place(document, at),
                f"{quote(path)} is read as one path, and not as a path and an offset",
                "put a tab before the number, and keep formatters away from this file",
                {("", number): repaired},
            )


@rule(
    "unknown-section",
    ERROR,
    "A code block under an unknown H2, or before the first. It is a warning unless it is a diff "
    "or has a cursor",
    "Nothing reads such a block. Code that only explains belongs under Reasoning.",
    section("Other Answers", OTHER),
    section("Expected Patch", OTHER),
)
def unknown_section(subject: Subject) -> Iterator[Fault]:
    if (document := subject.document) is None:
        return
    under = "before the first section"
    for node in document.nodes:
        if isinstance(node, Heading) and node.level == 2:
            under = f"under {quote('## ' + node.text)}"
        elif isinstance(node, Fence) and not node.broken and node.section is None:
            hint = (
                "move it under a heading such as `## Expected Patch`, or `## Reasoning` for a note"
            )
            is_content = node.info.lower() in ("diff", "patch") or re.search(_CONTENT, node.text)
            message = f"nothing reads a block {under}"
            yield Fault(place(document, node.at), message, hint, may_be_meant=not is_content)


@rule(
    "wrong-answer-expected",
    ERROR,
    "A block of Expected Patch that its own label calls wrong",
    "Smaller headings and prose are comments, so the block counts as one more right answer. "
    "It is fixed if it is the last block, and there is no rejected patch yet.",
    f"{EXPECTED}\n#{section('Wrong answer', OTHER)}",
    f"{EXPECTED}\n{section('Rejected Patch', OTHER)}",
    fixable=True,
)
def wrong_answer_expected(subject: Subject) -> Iterator[Fault]:
    if (document := subject.document) is None:
        return
    outline, label = document.outline, None
    for node in document.nodes:
        if not isinstance(node, Fence):
            is_label = re.match(_CALLS_WRONG, node.text[:100])
            label = node if is_label else None if isinstance(node, Heading) else label
            continue
        if label and node.section == sections.EXPECTED:
            number = document.locate(label.at)[0]
            is_last = node is outline.blocks[node.section][-1]
            is_fixable = is_last and sections.REJECTED not in outline.headings
            is_fixable &= isinstance(label, Heading) and not (label.setext or label.nested)
            heading = ending_like(f"## {sections.REJECTED}", document.lines[number - 1])
            yield Fault(
                place(document, label.at),
                f"the block under {quote(label.text.strip())} is read as a right answer",
                f"put it under `## {sections.REJECTED}`",
                {("", number): heading} if is_fixable else None,
            )
        label = None


@rule(
    "unclosed-fence",
    ERROR,
    "A block that is never closed",
    "Whatever is added to the file later becomes part of the block.",
    EXPECTED.removesuffix("```\n"),
    EXPECTED,
)
def unclosed_fence(subject: Subject) -> Iterator[Fault]:
    if (document := subject.document) is None:
        return
    for node in document.nodes:
        if isinstance(node, Fence) and not (node.broken or node.closed or node.nested):
            hint = "end it with a line that has the opening fence and nothing else"
            yield Fault(place(document, node.at), "this block is never closed", hint)


@rule(
    "name-markup",
    WARNING,
    "An H1 that Zed would read as another name",
    "Zed loses text at emphasis, code, links and HTML: it reads this wrong name as `init now`.",
    "# fix __init__ now\n",
    "# fix \\_\\_init\\_\\_ now\n",
    fixable=True,
)
def name_markup(subject: Subject) -> Iterator[Fault]:
    if (document := subject.document) is None or (title := document.outline.title) is None:
        return
    links = document.links
    if "\n" not in title.text and not (
        may_be_markup(title.text, links_defined=bool(links)) and _has_markup(title.text, links)
    ):
        return
    name = decode(title.text)
    escaped = escape_name(name, links_defined=bool(links))
    yield Fault(
        place(document, title.at),
        f"Zed reads the markup in {quote(name)} and gets another name",
        f"escape it: {quote('# ' + escaped)}",
        _retitle(document, title, escaped),
    )


def _has_markup(text: str, links: dict[str, object]) -> bool:
    if len(text) > _LONGEST_PARSED_NAME:
        return re.search(r"[*_`<\[]", re.sub(r"\\.", "", text)) is not None
    from mistune.inline_parser import InlineParser  # As late as the block parser is.

    try:
        tokens = InlineParser()(text, {"ref_links": links})
    except (ValueError, RecursionError):  # A link that mistune can't encode, or deep nesting.
        return True
    return any(token["type"] != "text" for token in tokens)


def _retitle(document: Document, title: Heading, escaped: str) -> Edits | None:
    number, _ = document.locate(title.at)
    line = document.lines[number - 1]
    if title.nested or "\n" in title.text or "\r" in line.rstrip("\r"):
        return None
    start = line.index(title.text, len(line) - len(line.lstrip(BOM + " ")) + (not title.setext))
    return {("", number): line[:start] + escaped + line[start + len(title.text) :]}
