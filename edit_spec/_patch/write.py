"""Write the hunks of a unified diff between two texts."""

import difflib
import itertools
import re

_CONTEXT = 3


class _Matcher(difflib.SequenceMatcher[str]):
    """difflib is slow on long texts, and most of two versions is the same at both ends."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        head = _common(old, new)
        tail = _common(old[head:][::-1], new[head:][::-1])
        super().__init__(None, old[head : len(old) - tail], new[head : len(new) - tail])
        middle = super().get_matching_blocks()[:-1]
        self._blocks = [
            difflib.Match(0, 0, head),
            *(difflib.Match(head + at_old, head + at_new, size) for at_old, at_new, size in middle),
            difflib.Match(len(old) - tail, len(new) - tail, tail),
        ]

    def get_matching_blocks(self) -> list[difflib.Match]:
        return self._blocks


def unified_hunks(old: str, new: str) -> str:
    old_lines, new_lines = (re.findall(r".*\n|.+", text) for text in (old, new))
    parts = []
    for group in _Matcher(old_lines, new_lines).get_grouped_opcodes(_CONTEXT):
        old_range = _range(group[0][1], group[-1][2])
        new_range = _range(group[0][3], group[-1][4])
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
