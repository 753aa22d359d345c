"""Run the rules on an example, and report what they find."""

import functools
import os
import re
from collections.abc import Callable, Collection, Iterator, MutableMapping
from typing import TYPE_CHECKING, NamedTuple

import attrs

from .._errors import EditSpecError, ParseError
from .._files.entries import Entry, MarkdownEntry
from .._formats.markdown.document import Document
from .._formats.names import filename, is_web_page, split_repository_url
from .._git.clone import MissingRevisionError, Revision
from .._git.clones import Clones, find_revision
from .._patch.diff import Diff
from .._replay.replay import replay
from .._text.display import printable, quote
from .._text.private import Allowance
from . import rules as _registered  # noqa: F401
from .markdown_fields import markdown_subject
from .model import Fault, Finding, Place, Subject
from .record_fields import record_subject, repeated_keys
from .registry import RULES, WARNING
from .trial import Trial, try_patches

if TYPE_CHECKING:  # See docs/performance.md on start-up.
    from .._spec import ExampleSpec

# Finds a revision, given a repository's URL and its name. It returns None without a clone.
FindRevision = Callable[[str, str], Revision | None]


class Report(NamedTuple):
    """The faults that the rules found in one example."""

    subject: Subject
    faults: tuple[tuple[str, Fault], ...]  # Each with its rule's name.
    lacks_clone: bool

    def findings(
        self, path: str | None = None, record_line: int | None = None
    ) -> Iterator[Finding]:
        subject = self.subject
        keys = "\n".join(key.text for key in subject.keys) if self.faults else ""
        for rule, (place, message, hint, edits, may_be_meant) in self.faults:
            if keys and rule != "secret":
                message, hint = _without(keys, message), hint and _without(keys, hint)
            line: int | None = place.line
            column: int | None = place.column
            if not subject.has_lines:
                field = f"{place.field}, line {line}" if line else place.field
                message = f"{field}: {message}" if field else message
                if record_line and subject.name:
                    message = f"{quote(subject.name)}: {message}"
                line, column = record_line, record_line and 1
            yield Finding(
                path=path,
                line=line,
                column=column,
                rule=rule,
                severity=WARNING if may_be_meant else RULES[rule].severity,
                message=message,
                hint=hint,
                fixable=edits is not None,
                example=subject.name or None,
            )


def _without(keys: str, message: str) -> str:
    """Hide what a message quotes of some keys. A part of one has no shape to be known by."""
    return re.sub(
        r"[\w/][\w+/=-]{7,}", lambda run: "*" * len(run[0]) if run[0] in keys else run[0], message
    )


def check(
    subject: Subject,
    rules: Collection[str] = RULES,
    find: FindRevision | None = None,
    allow_secrets: Allowance = False,
) -> Report:
    """Run some rules on an example. With `find`, also replay it against its clone."""
    lacks_clone = False
    subject.allow_secrets = allow_secrets
    names_repository = split_repository_url(subject.url) and not is_web_page(subject.url)
    if names_repository and subject.revision and subject.revision.text:
        trial = _trial(subject, subject.revision.text, find) if find else None
        lacks_clone = trial is None
        if trial:
            subject = attrs.evolve(subject, trial=trial)
    faults = [
        (name, fault)
        for name, rule in RULES.items()
        if name in rules and name not in subject.ignored
        for fault in rule.find(subject)
    ]
    if subject.has_lines:
        faults.sort(key=lambda pair: pair[1].place)
    return Report(subject, tuple(faults), lacks_clone)


def _trial(subject: Subject, name: str, find: FindRevision) -> Trial | None:
    try:
        revision = find(subject.url, name)
        if revision is None:
            return None
        if not (subject.uncommitted and subject.history):  # The edited files are unknown.
            return Trial()
        replayed = replay(
            subject.paths,
            revision.read_file,
            subject.uncommitted.diff,
            subject.history.diff,
            subject.excerpt,
            history_is_uncommitted=subject.history_is_uncommitted,
        )
        patches: dict[str, Diff] = {field.name: field.diff for field in subject.patches()}
        return try_patches(revision, replayed, patches)
    except MissingRevisionError as error:
        return Trial(missing=error)


def entry_subject(entry: Entry, seen: MutableMapping[str, str] | None = None) -> Subject:
    """Prepare an entry of a file for checking.

    `seen` maps each name so far to its place, to find duplicates. This entry is added to it.
    """
    try:
        if isinstance(entry, MarkdownEntry):
            subject = markdown_subject(entry.document)
        else:
            repeated = repeated_keys(entry.text())  # First, so that only one parse is held.
            subject = record_subject(entry.value(), repeated)
    except ParseError as cause:
        error = entry.place(cause)
        fault = Fault(Place(error.line, error.column or 1), error.message)
        return Subject(unreadable=[fault], has_lines=True)
    if subject.is_read:
        subject.name = subject.name or entry.default_name
        # People commit their runs, which have the names of their examples.
        if seen is not None and not subject.has_predictions and (name := filename(subject.name)):
            subject.same_name_at = seen.get(name)
            seen.setdefault(
                name, f"{printable(entry.path)}:{subject.name_place.line or entry.line}"
            )
    return subject


def layout_subject(zed_refusals: dict[str, int]) -> Subject:
    """Prepare a JSON file's layout for checking, given what Zed would refuse and on which line."""
    hint = "`edit-spec convert` to a .jsonl file writes it as Zed expects"
    faults = [
        Fault(Place(line), f"Zed refuses {what}", hint) for what, line in zed_refusals.items()
    ]
    return Subject(refused_by_zed=faults, has_lines=True)


def finder(clones: Clones | None, *, required: bool = False) -> FindRevision | None:
    return (
        functools.partial(find_revision, clones, required=required, explains=True)
        if clones
        else None
    )


def check_markdown(
    text: str, *, path: str | os.PathLike[str] | None = None, clones: Clones | None = None
) -> list[Finding]:
    """Check an example's Markdown, and return the findings in order of line.

    Bad input gives findings, and doesn't raise.

    Args:
        path: Only labels the findings. The file is not opened.
        clones: If given, the example is also replayed against its repository.
    """
    report = check(markdown_subject(Document(text)), find=finder(clones))
    return list(report.findings(None if path is None else os.fspath(path)))


def check_spec(spec: "ExampleSpec", *, clones: Clones | None = None) -> list[Finding]:
    """Check an example, and return the findings.

    They have no line numbers, so each message names its field. With `clones`, the example is also
    replayed against its repository.
    """
    try:
        subject = record_subject(spec.to_dict())
    except EditSpecError as error:
        subject = Subject(unreadable=[Fault(Place(), error.message)])
    return list(check(subject, find=finder(clones)).findings())
