"""Rules about what the added lines of a patch contain, which no replay can judge."""

import math
import re
from collections.abc import Iterator

from ..._text.display import quote
from ..._text.languages import is_program, language_of
from ..._text.offsets import INLINE_CURSOR_MARKER
from ..model import Fault, Subject
from ..registry import ERROR, rule
from ..samples import cursor, expected

# After a quote it is code about a marker, and after an arrow it is `leftover-marker`'s.
_MISSPELT = re.compile(
    r"""(?i)(?<!["'`])(?:<\|?\s?user[-_ ]?cursor\s?\|?>|(?<![\^<])\[cursor[-_ ]position\])"""
)
_NO_BREAK_SPACES = "\u00a0\u2007\u202f"
_TAB_WIDTHS = (2, 4)
_INDENTED = cursor("if tax:", "    pri<|user_cursor|>") + "\n"


@rule(
    "misspelt-marker",
    ERROR,
    "A misspelt cursor marker in a patch's added line",
    "It is read as code that the model should write. It is fixed if the patch has no other marker.",
    expected("-pri", "+print(<|user-cursor|>)"),
    expected("-pri", "+print(<|user_cursor|>)"),
    fixable=True,
)
def misspelt_marker(subject: Subject) -> Iterator[Fault]:
    own_text = subject.excerpt.text if subject.excerpt else ""
    for field in subject.patches():
        found = [
            (line, match)
            for line in (field.diff.lines() if "cursor" in field.text.lower() else ())
            for match in (_MISSPELT.finditer(line.text) if line.sign == "+" else ())
            if match[0] != INLINE_CURSOR_MARKER and match[0] not in own_text
            if not re.search(r"[\^<][ \t]+\Z", line.text[max(match.start() - 9, 0) : match.start()])
        ]
        has_cursor = INLINE_CURSOR_MARKER in field.text or field.diff.legacy_markers
        for line, match in found:
            fixed = f"+{line.text[: match.start()]}{INLINE_CURSOR_MARKER}{line.text[match.end() :]}"
            yield Fault(
                field.at(line.row, match.start() + 1),
                f"{quote(match[0])} is not a cursor marker, so it is read as code",
                f"write {INLINE_CURSOR_MARKER}, once in a patch",
                None if has_cursor or len(found) > 1 else field.rewrite({line.row: fixed}),
            )


@rule(
    "odd-indentation",
    ERROR,
    "An added line indented with no-break spaces, or with tabs in a file that uses spaces",
    "They look like spaces, so a model's right answer would not match. No-break spaces come from "
    "web pages. Tabs are fixed if the excerpt shows how wide one level is.",
    _INDENTED + expected("-    pri", "+\tprint()"),
    _INDENTED + expected("-    pri", "+    print()"),
    fixable=True,
)
def odd_indentation(subject: Subject) -> Iterator[Fault]:
    for field in subject.patches():
        if not any(each in field.text for each in "\t" + _NO_BREAK_SPACES):
            continue
        for file in field.diff.files:
            lines = [line for hunk in file.hunks for line in hunk.lines]
            old = [line.text for line in lines if line.sign != "+"]
            if subject.excerpt and subject.paths.identity(file.path) == subject.paths.cursor:
                old += subject.excerpt.text.split("\n")
            used = {_indentation(text) for text in old if text.strip()}
            path, characters = file.path or subject.paths.cursor, set("".join(used))
            # Go is indented with tabs, even where a comment or a string has spaces.
            uses_spaces = characters == {" "} and is_program(path) and language_of(path) != "go"
            level = math.gcd(*map(len, used))
            for line in (line for line in lines if line.sign == "+" and line.content.strip()):
                indent = _indentation(line.text)
                if set(indent) & (set(_NO_BREAK_SPACES) - characters):
                    kind, fixed = "no-break spaces", re.sub(f"[{_NO_BREAK_SPACES}]", " ", indent)
                elif "\t" in indent and uses_spaces and level > 1:
                    kind = "tabs, but the file uses spaces"
                    fixed = indent.replace("\t", " " * level) if level in _TAB_WIDTHS else ""
                else:
                    continue
                yield Fault(
                    field.at(line.row, 1),
                    f"this added line is indented with {kind}",
                    "indent it with ordinary spaces",
                    field.rewrite({line.row: f"+{fixed}{line.text[len(indent) :]}"})
                    if fixed
                    else None,
                )


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t" + _NO_BREAK_SPACES))]
