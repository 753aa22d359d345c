"""The `accepted-marker` rule, for the marker in Markdown's prose and inside the history."""

import itertools
import re
from collections.abc import Iterator

from ..._formats.markdown import sections
from ..._formats.markdown.document import Document
from ..._formats.markdown.nodes import Fence, Heading, Prose
from ..._formats.markdown.outline import is_accepted_marker
from ..._text.fuzzy import typos
from ..._text.offsets import ACCEPTED_MARKER, WHITESPACE
from ..markdown_fields import place
from ..model import Fault, Field, Subject
from ..registry import ERROR, rule
from ..samples import TAX

_LOSS = "so the edit does not count as an accepted prediction"


def resembles_accepted_marker(line: str) -> bool:
    if len(line) > 2 * len(ACCEPTED_MARKER):
        return False
    letters = re.sub("[^a-z]", "", line.lower())
    if line.lstrip().startswith("//") and letters in (
        "acceptedprediction",
        "useracceptedtheprediction",
    ):
        return True
    return typos(letters, "useracceptedprediction", 2) is not None


@rule(
    "accepted-marker",
    ERROR,
    "`// User accepted prediction:` misspelt, or with no block after it",
    "Only the exact line, directly above a block of the history, marks an accepted prediction.",
    f"## Edit History\n\n// user accepted prediction\n```diff\n{TAX}```\n",
    f"## Edit History\n\n// User accepted prediction:\n```diff\n{TAX}```\n",
)
def accepted_marker(subject: Subject) -> Iterator[Fault]:
    if subject.document:
        yield from _in_prose(subject.document)
    if subject.history:
        yield from _in_diff(subject.history)


def _in_diff(history: Field) -> Iterator[Fault]:
    diff = history.diff
    preamble = range(diff.files[0].row if diff.has_header else 0)
    for row in [*preamble, *history.mistaken_strays()]:
        if diff.rows[row].strip() != ACCEPTED_MARKER and resembles_accepted_marker(diff.rows[row]):
            message = f"this marker is misspelt, {_LOSS}"
            yield Fault(history.at(row), message, f"write exactly `{ACCEPTED_MARKER}`")
    unused = diff.unused_accepted_row if diff.has_header else None
    if unused is not None and not any(hunk.row > unused for hunk in diff.files[-1].hunks):
        hint = "put it directly above the accepted edit"
        yield Fault(history.at(unused), "no edit follows this marker", hint)


def _in_prose(document: Document) -> Iterator[Fault]:
    in_history = False
    for node, following in itertools.pairwise([*document.nodes, None]):
        if isinstance(node, Heading) and node.level == 2:
            in_history = node.section == sections.HISTORY
        elif isinstance(node, Prose) and is_accepted_marker(node):
            if not isinstance(following, Fence) and node.section != sections.REASONING:
                hint = "put it directly above the block of the accepted edit, in Edit History"
                yield Fault(place(document, node.at), "no block follows this marker", hint)
        elif in_history and (
            isinstance(node, Heading) or (isinstance(node, Prose) and not node.html)
        ):
            at = node.at
            for line in node.text.split("\n"):
                if resembles_accepted_marker(line):
                    is_exact = line.strip(WHITESPACE) == ACCEPTED_MARKER
                    flaw = "is not a paragraph of its own" if is_exact else "is misspelt"
                    hint = f"write exactly `{ACCEPTED_MARKER}`, with a blank line above it"
                    yield Fault(place(document, at), f"this marker {flaw}, {_LOSS}", hint)
                at += len(line) + 1
