"""Write the hunks of a unified diff between two texts."""

import difflib
import itertools
import re

_CONTEXT = 3


def unified_hunks(old: str, new: str) -> str:
    old_lines, new_lines = (re.findall(r".*\n|.+", text) for text in (old, new))
    # difflib is slow on long texts, and most of two versions is the same at both ends.
    head = max(_common(old_lines, new_lines) - _CONTEXT, 0)
    old_lines, new_lines = old_lines[head:], new_lines[head:]
    tail = max(
        _common(old_lines[: _CONTEXT - 1 : -1], new_lines[: _CONTEXT - 1 : -1]) - _CONTEXT, 0
    )
    if tail:
        old_lines, new_lines = old_lines[:-tail], new_lines[:-tail]

    parts = []
    for group in difflib.SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes(_CONTEXT):
        old_range = _range(head + group[0][1], head + group[-1][2])
        new_range = _range(head + group[0][3], head + group[-1][4])
        parts.append(f"@@ -{old_range} +{new_range} @@\n")
        for tag, old_start, old_stop, new_start, new_stop in group:
            sign = " " if tag == "equal" else "-"
            parts += [_line(sign, line) for line in old_lines[old_start:old_stop]]
            if tag != "equal":
                parts += [_line("+", line) for line in new_lines[new_start:new_stop]]
    return "".join(parts)


def _common(first: list[str], second: list[str]) -> int:
    return sum(itertools.takewhile(bool, map(str.__eq__, first, second)))


def _range(start: int, stop: int) -> str:
    # An empty range is named by the line before it.
    return f"{start + 1 if stop > start else start},{stop - start}"


def _line(sign: str, line: str) -> str:
    return sign + line if line.endswith("\n") else f"{sign}{line}\n\\ No newline at end of file\n"
