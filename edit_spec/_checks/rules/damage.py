"""Rules about text that a merge or a paste has left where nothing reads it."""

import re
from collections.abc import Iterator

from ..._formats.markdown import sections
from ..._formats.markdown.conflicts import MERGE_CONFLICT, RESOLVE_IT, conflicts_in
from ..._formats.markdown.document import Document
from ..._formats.markdown.escapes import fence_for
from ..._formats.markdown.nodes import Fence, Heading
from ..._text.offsets import CURSOR_POSITION_MARKER, INLINE_CURSOR_MARKER, ending_like
from ..markdown_fields import place
from ..model import Edits, Fault, Subject
from ..registry import ERROR, rule
from ..samples import TAX, section

_DIFF_START = r"(?m)^(?:diff --git |--- \S.*\n\+\+\+ \S|@@ (?:-[0-9]|\.\.\.))"
# One space after the sign would be an item of a list.
_CHANGED_LINE = r"(?m)^[-+](?:[A-Za-z_\t]|  )"
_DIFF_LINE = r"[-+ \\]|@@|diff --git |index |$"


@rule(
    "merge-conflict",
    ERROR,
    "git's conflict markers. Those in the excerpt are a warning, unless a diff has them too",
    "In prose, the middle line turns the text above it into the example's name. An example "
    "about a conflict has the markers in its excerpt, and after a prefix in its diffs.",
    "<<<<<<< HEAD\nTotals need tax.\n=======\nThe total lacks tax.\n>>>>>>> other\n",
    "The total lacks tax.\n",
)
def merge_conflict(subject: Subject) -> Iterator[Fault]:
    for start in subject.conflicts:
        yield Fault(start, MERGE_CONFLICT, RESOLVE_IT)
    field = subject.cursor_position
    # A merge would have broken JSON's syntax, so markers in a record are its content.
    if not (field and subject.document and subject.document.conflicts) or subject.applies_to_clone:
        return
    text = field.text
    has_two_cursors = text.count(INLINE_CURSOR_MARKER) + text.count(CURSOR_POSITION_MARKER) > 1
    shown = {line.text for each in subject.diffs() for line in each.diff.lines()}
    is_meant = any(line.startswith(("<<<<<<<", "=======", ">>>>>>>")) for line in shown)
    for first, last in conflicts_in(text):
        if first < last and (has_two_cursors or not is_meant):
            hint = f"{RESOLVE_IT}; if the code really has them, ignore this rule"
            start = field.at(text.count("\n", 0, first))
            yield Fault(start, MERGE_CONFLICT, hint, may_be_meant=not has_two_cursors)
            return


@rule(
    "unfenced-diff",
    ERROR,
    "A diff with no fence around it",
    "It is read as prose, so the section loses it. It is fixed if no other text follows it in its "
    "section.",
    f"## Edit History\n\n{TAX}",
    section("Edit History", TAX),
    fixable=True,
)
def unfenced_diff(subject: Subject) -> Iterator[Fault]:
    if (document := subject.document) is None:
        return
    for name, start, stop in _gaps(document):
        text = document.source[start:stop]
        found = re.search(_DIFF_START, text) if "@@ " in text or "\n+++ " in text else None
        is_bare = name not in document.outline.blocks
        if found := found or (re.search(_CHANGED_LINE, text) if is_bare else None):
            yield Fault(
                place(document, start + found.start()),
                f"this diff has no fence around it, so it is not read as part of {name}",
                "put a line with ```diff above it, and one with ``` below",
                _fenced(document, start + found.start(), text[found.start() :]),
            )


def _gaps(document: Document) -> Iterator[tuple[str, int, int]]:
    """Yield each stretch of prose in a section of diffs, as the section's name and a span."""
    name, start = "", 0
    for node in document.nodes:
        is_heading = isinstance(node, Heading) and node.level == 2 and not node.nested
        if is_heading or isinstance(node, Fence) or getattr(node, "html", False):
            if name in sections.WITH_DIFFS and node.at - start > 2:
                yield name, start, node.at
            name, start = (node.section or "") if is_heading else name, node.end
    if name in sections.WITH_DIFFS:
        yield name, start, len(document.source)


def _fenced(document: Document, at: int, diff: str) -> Edits | None:
    lines = diff.rstrip("\n").split("\n")
    if not (diff.startswith(("--- ", "diff ")) and all(re.match(_DIFF_LINE, x) for x in lines)):
        return None
    first = document.locate(at)[0]
    last, fence = first + len(lines) - 1, fence_for(diff, "`")
    top, bottom = document.lines[first - 1], document.lines[last - 1]
    return {
        ("", first): f"{ending_like(fence + 'diff', top)}\n{top}",
        ("", last): f"{bottom}\n{ending_like(fence, bottom)}",
    }
