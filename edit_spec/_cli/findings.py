"""Print the findings of `check` in one of four formats, as they arrive."""

import json
import re
from collections.abc import Callable
from typing import TextIO

import attrs

from .._checks.model import Finding
from .._text.display import printable, width
from .terminal import Painter, escape_log_commands, source_text

FORMATS = ("full", "concise", "json", "github")
# Of a longer line, only this much around the caret is shown.
_BEFORE_CARET, _AFTER_CARET = 100, 60


class Reporter:
    def __init__(self, format: str, stream: TextIO) -> None:
        self.format = format
        self.stream = stream
        self.paint = Painter(stream)
        self.count = 0

    def add(self, finding: Finding, source_line: Callable[[int], str | None]) -> None:
        if self.format == "full":
            text = self._full(finding, source_line(finding.line or 0))
        elif self.format == "concise":
            label = f"{finding.severity}[{finding.rule}]"
            text = str(finding).replace(label, self._label(finding), 1) + "\n"
        elif self.format == "json":
            fields = attrs.asdict(finding)
            if finding.example is None:
                del fields["example"]
            text = (",\n  " if self.count else "[\n  ") + json.dumps(fields)
        else:
            text = _github(finding)
        self.stream.write(text)
        self.count += 1

    def finish(self) -> None:
        if self.format == "json":
            self.stream.write("\n]\n" if self.count else "[]\n")
        self.stream.flush()

    def _label(self, finding: Finding) -> str:
        return self.paint(f"{finding.severity}[{finding.rule}]", "bold", _colour(finding))

    def _full(self, finding: Finding, source: str | None) -> str:
        paint = self.paint
        number = str(finding.line)
        margin = " " * len(number)
        lines = [
            f"{self._label(finding)}: {paint(printable(finding.message), 'bold')}",
            f"{margin}{paint('-->', 'blue')} {_place(finding)}",
        ]
        if source is not None:
            before, after = _window(source, (finding.column or 1) - 1)
            bar = paint("|", "blue")
            caret = " " * width(before) + paint("^", "bold", _colour(finding))
            lines += [
                f"{margin} {bar}",
                f"{paint(number, 'blue')} {bar} {before}{after}",
                f"{margin} {bar} {caret}",
            ]
        if finding.hint:
            lines.append(f"{margin} {paint('= hint:', 'cyan')} {printable(finding.hint)}")
        if finding.fixable:
            lines.append(f"{margin} {paint('= fix:', 'cyan')} `--fix` repairs this")
        return "\n".join(lines) + "\n\n"


def _colour(finding: Finding) -> str:
    return "red" if finding.severity == "error" else "yellow"


def _place(finding: Finding) -> str:
    return f"{printable(finding.path or '')}:{finding.line}:{finding.column}"


def _window(line: str, index: int) -> tuple[str, str]:
    start, stop = max(index - _BEFORE_CARET, 0), index + _AFTER_CARET
    if len(line) <= _BEFORE_CARET + _AFTER_CARET:
        start, stop = 0, len(line)
    before = ("..." if start else "") + source_text(line[start:index])
    return before, source_text(line[index:stop]) + ("..." if stop < len(line) else "")


def _github(finding: Finding) -> str:
    def escape(text: str, characters: str) -> str:
        return escape_log_commands(
            printable(re.sub(f"[{characters}]", lambda m: f"%{ord(m[0]):02X}", text))
        )

    path = escape(finding.path or "", "%\r\n:,")
    message = escape(finding.message + (f"\nhint: {finding.hint}" if finding.hint else ""), "%\r\n")
    place = f"file={path},line={finding.line},col={finding.column}"
    return f"::{finding.severity} {place},title={finding.rule}::{message}\n"
