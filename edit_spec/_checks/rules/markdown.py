"""Rules about the Markdown itself, which a JSON record can't break."""

import itertools
import re
from collections.abc import Iterator

from ..._formats.markdown import sections
from ..._formats.markdown.escapes import decode, escape_name, may_be_markup
from ..._formats.markdown.front_matter import KEY_TYPES, ROLLBACK_KEY
from ..._formats.markdown.nodes import Fence, Heading, Node, Prose
from ..._formats.markdown.outline import is_accepted_marker
from ..._text.display import quote
from ..._text.offsets import ACCEPTED_MARKER, BOM, WHITESPACE
from ..markdown_fields import File
from ..model import Edits, Fault, Place
from .diffs import resembles_accepted_marker

# Inline parsing of nested emphasis is slow, so a longer name is judged by its characters alone.
_LONGEST_PARSED_NAME = 1000


def ignored_rules(file: File) -> set[str]:
    """The rules named in `<!-- edit-spec: ignore RULE, RULE -->` outside code blocks."""
    if "edit-spec:" not in file.document.source:
        return set()
    return {
        rule
        for node in file.document.nodes
        if not isinstance(node, Fence)
        for rules in re.findall(r"<!--\s*edit-spec:\s*ignore\s([\w\s,-]*)-->", node.text)
        for rule in rules.replace(",", " ").split()
    }


def syntax(file: File) -> Iterator[Fault]:
    for at, message, hint in file.document.problems:
        yield Fault("syntax", file.place(at), message, hint)


def front_matter_layout(file: File) -> Iterator[Fault]:
    document = file.document
    front = document.front
    if front.body == front.start or document.text.startswith(f"+++\n{front.toml}+++\n"):
        return
    first = document.source.count("\n", 0, front.start)
    last = first + front.toml.count("\n") + 1
    opening, closing = file.lines[first - 1], file.lines[last - 1]
    has_crlf = opening.endswith("\r") or closing.endswith("\r")
    causes = {
        "a byte order mark": document.text.startswith(BOM),
        "CRLF line ends": has_crlf,
        "blank lines before the first `+++`": first > 1,
        "spaces after `+++`": any(line.rstrip("\r")[-1] != "+" for line in (opening, closing)),
    }
    if not any(causes.values()):
        return
    edits = _lf_edits(file) if has_crlf and not document.keeps_crlf else {}
    edits |= dict.fromkeys(range(1, first)) | {first: "+++", last: "+++"}
    yield Fault(
        "front-matter-layout",
        Place(last if first == 1 and opening == "+++" else 1),
        "Zed does not see the front matter, because of "
        + " and ".join(cause for cause, applies in causes.items() if applies),
        "save the file with LF and no byte order mark, and with exactly `+++` as its first line",
        edits,
    )


def _lf_edits(file: File) -> Edits:
    # A CR before the CRLF is content. Only keep_crlf would still read it as such before an LF.
    kept = () if file.document.front.values.get("keep_crlf") else ("\r\r",)
    return {
        number: line[:-1]
        for number, line in enumerate(file.lines[:-1], 1)
        if line.endswith("\r") and not line.endswith(kept)
    }


def unknown_key(file: File) -> Iterator[Fault]:
    front = file.document.front
    unknown = [key for key in front.values if key not in KEY_TYPES]
    if not unknown:
        return
    import difflib

    positions = front.key_positions()
    for key in unknown:
        nearest = difflib.get_close_matches(key.lower()[:100], KEY_TYPES, 1, cutoff=0.3)
        hint = f"the keys are repository_url, revision, tags and {ROLLBACK_KEY}"
        yield Fault(
            "unknown-key",
            file.place(positions.get(key, front.start)),
            f"nothing reads the key {quote(key)}",
            f"the nearest known key is `{nearest[0]}`" if nearest else hint,
        )


def unread_and_unclosed_blocks(file: File) -> Iterator[Fault]:
    heading = None
    for node in file.document.nodes:
        if isinstance(node, Heading) and node.level == 2:
            heading = node
        if not isinstance(node, Fence) or node.broken:
            continue
        if node.section is None:
            under = (
                f"under {quote('## ' + heading.text)}" if heading else "before the first section"
            )
            hint = (
                "move it under a heading such as `## Expected Patch`, or `## Reasoning` for a note"
            )
            yield Fault(
                "unknown-section", file.place(node.at), f"nothing reads a block {under}", hint
            )
        if not node.closed and not node.nested:
            hint = "end it with a line that has the opening fence and nothing else"
            yield Fault("unclosed-fence", file.place(node.at), "this block is never closed", hint)


def name_markup(file: File) -> Iterator[Fault]:
    title = file.document.outline.title
    if title is None:
        return
    links = file.document.links
    if "\n" not in title.text and not (
        may_be_markup(title.text, links_defined=bool(links)) and _has_markup(title.text, links)
    ):
        return
    name = decode(title.text)
    escaped = escape_name(name, links_defined=bool(links))
    yield Fault(
        "name-markup",
        file.place(title.at),
        f"Zed reads the markup in {quote(name)} and gets another name",
        f"escape it: {quote('# ' + escaped)}",
        _retitle(file, title, escaped),
    )


def _has_markup(text: str, links: dict[str, object]) -> bool:
    if len(text) > _LONGEST_PARSED_NAME:
        return re.search(r"[*_`<\[]", re.sub(r"\\.", "", text)) is not None
    from mistune.inline_parser import InlineParser

    try:
        tokens = InlineParser()(text, {"ref_links": links})
    except (ValueError, RecursionError):  # A link that mistune can't encode, or deep nesting.
        return True
    return any(token["type"] != "text" for token in tokens)


def _retitle(file: File, title: Heading, escaped: str) -> Edits | None:
    number, _ = file.document.locate(title.at)
    line = file.lines[number - 1]
    if title.nested or "\n" in title.text or "\r" in line.rstrip("\r"):
        return None
    start = line.index(title.text, len(line) - len(line.lstrip(BOM + " ")) + (not title.setext))
    return {number: line[:start] + escaped + line[start + len(title.text) :]}


def accepted_marker(file: File) -> Iterator[Fault]:
    pairs: Iterator[tuple[Node, Node | None]] = itertools.zip_longest(
        file.document.nodes, file.document.nodes[1:]
    )
    in_history = False
    for node, following in pairs:
        if isinstance(node, Fence):
            continue
        if isinstance(node, Heading) and node.level == 2:
            in_history = node.section == sections.HISTORY
        elif isinstance(node, Prose) and is_accepted_marker(node):
            if not isinstance(following, Fence) and node.section != sections.REASONING:
                hint = "put it directly above the block of the accepted edit, in Edit History"
                yield Fault(
                    "accepted-marker", file.place(node.at), "no block follows this marker", hint
                )
        elif in_history and not (isinstance(node, Prose) and node.html):
            yield from _misspelt_markers(file, node)


def _misspelt_markers(file: File, node: Heading | Prose) -> Iterator[Fault]:
    at = node.at
    for line in node.text.split("\n"):
        if resembles_accepted_marker(line):
            is_exact = line.strip(WHITESPACE) == ACCEPTED_MARKER
            fault = "is not a paragraph of its own" if is_exact else "is misspelt"
            yield Fault(
                "accepted-marker",
                file.place(at),
                f"this marker {fault}, so the edit does not count as an accepted prediction",
                f"write exactly `{ACCEPTED_MARKER}`, with a blank line above it",
            )
        at += len(line) + 1


MARKDOWN_RULES = (
    syntax,
    front_matter_layout,
    unknown_key,
    unread_and_unclosed_blocks,
    name_markup,
    accepted_marker,
)
