"""Run the rules on one example, and turn their faults into findings or repairs."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .._errors import EditSpecError
from .._spec import ExampleSpec
from .model import Edits, Example, Fault, Finding, Place
from .record_fields import read_record
from .registry import RULES
from .rules import cursors as cursor_rules
from .rules import diffs as diff_rules
from .rules import patches as patch_rules
from .rules import places as place_rules
from .rules.excerpt_mismatch import excerpt_mismatch
from .rules.repeated_edit import repeated_edit

if TYPE_CHECKING:
    from .._formats.markdown.document import Document

_SHARED_RULES = (
    place_rules.repository,
    place_rules.unsafe_path,
    place_rules.language_as_path,
    cursor_rules.excerpt_cursor,
    cursor_rules.patch_cursors,
    cursor_rules.history_cursors,
    diff_rules.missing_file_header,
    diff_rules.stray_lines,
    diff_rules.zed_misreads_diff,
    diff_rules.uncommitted_diff,
    patch_rules.no_expected_patch,
    patch_rules.patch_changes_nothing,
    patch_rules.equal_patches,
    repeated_edit,
    excerpt_mismatch,
)
# One repair can reveal another, as a stray line hides wrong counts. Chains are short.
_MOST_FIX_PASSES = 10


class Verdict:
    """An example's faults. Those that need other files or a clone are added by the caller."""

    def __init__(self, example: Example | None, faults: list[Fault], name: str = "") -> None:
        self.example = example
        self.faults = faults
        self.name = name
        self.name_place = Place(None)
        self.ignored: set[str] = set()
        self.has_lines = False  # Whether places are lines of the file, as in Markdown.
        if example:
            for rule in _SHARED_RULES:
                faults += rule(example)

    def selected(self, rules: Iterable[str] = RULES) -> list[Fault]:
        wanted = set(rules) - self.ignored
        return [fault for fault in self.faults if fault.rule in wanted]

    def findings(
        self, path: str | None, record_line: int | None = None, rules: Iterable[str] = RULES
    ) -> list[Finding]:
        faults = self.selected(rules)
        if self.has_lines:
            faults.sort(key=lambda fault: fault.place)
        return [self._finding(fault, path, record_line) for fault in faults]

    def _finding(self, fault: Fault, path: str | None, record_line: int | None) -> Finding:
        message = fault.message
        line: int | None
        column: int | None
        line, column, field = fault.place
        if not self.has_lines:
            if field:
                message = f"{field}, line {line}: {message}" if line else f"{field}: {message}"
            line, column = record_line, record_line and 1
        return Finding(
            path=path,
            line=line,
            column=column,
            rule=fault.rule,
            severity=RULES[fault.rule].severity,
            message=message,
            hint=fault.hint,
            fixable=fault.edits is not None,
        )


def judge_document(document: "Document") -> Verdict:
    from .markdown_fields import File, locate_fields
    from .rules.markdown import MARKDOWN_RULES, ignored_rules, syntax

    file = File(document)
    if document.complete:
        faults = [fault for rule in MARKDOWN_RULES for fault in rule(file)]
        verdict = Verdict(locate_fields(file), faults, document.fields["name"])
    else:  # The parse was cut short, so what seems to be missing may only be unread.
        verdict = Verdict(None, list(syntax(file)))
    title = document.outline.title
    verdict.name_place = file.place(title.at if title else 0)
    verdict.ignored = ignored_rules(file)
    verdict.has_lines = True
    return verdict


def judge_record(value: Any) -> Verdict:
    record, example, faults = read_record(value)
    return Verdict(example, faults, record.get("name", ""))


def judge_unreadable(error: EditSpecError) -> Verdict:
    """For bytes that are not text, or text that is not JSON. The error has the place."""
    verdict = Verdict(None, [Fault("syntax", Place(error.line, error.column or 1), error.message)])
    verdict.has_lines = error.line is not None
    return verdict


def repair(document: "Document", rules: Iterable[str] = RULES) -> tuple[str, Verdict, int]:
    """The repaired text, the verdict on it, and how many faults were repaired."""
    verdict = judge_document(document)
    repaired = 0
    for _ in range(_MOST_FIX_PASSES):
        edits, count = _compatible_edits(verdict.selected(rules))
        if not edits:
            break
        lines = (
            edits.get(number, line) for number, line in enumerate(document.text.split("\n"), 1)
        )
        document = type(document)("\n".join(line for line in lines if line is not None))
        verdict = judge_document(document)
        repaired += count
    return document.text, verdict, repaired


def _compatible_edits(faults: list[Fault]) -> tuple[Edits, int]:
    """The edits that share no line, and the faults that they repair. The rest wait a pass."""
    edits: Edits = {}
    taken: dict[int, bool] = {}  # By identity: several faults may share one repair.
    count = 0
    for fault in faults:
        if fault.edits is not None:
            if id(fault.edits) not in taken:
                taken[id(fault.edits)] = edits.keys().isdisjoint(fault.edits)
                if taken[id(fault.edits)]:
                    edits |= fault.edits
            count += taken[id(fault.edits)]
    return edits, count


def check_markdown(text: str, *, path: str | os.PathLike[str] | None = None) -> list[Finding]:
    """Every finding in an example's Markdown, in order of line. `path` only labels them."""
    from .._formats.markdown.document import Document

    return judge_document(Document(text)).findings(None if path is None else os.fspath(path))


def check_spec(spec: ExampleSpec) -> list[Finding]:
    """Every finding in an example. The messages name the fields, and there are no lines."""
    try:
        return judge_record(spec.to_dict()).findings(None)
    except EditSpecError as error:
        return judge_unreadable(error).findings(None)


def fix_markdown(text: str) -> str:
    """The text with every fixable finding repaired, and nothing else changed."""
    from .._formats.markdown.document import Document

    return repair(Document(text))[0]
