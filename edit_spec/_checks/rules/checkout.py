"""Rules that report what went wrong when an example was replayed against its clone."""

import collections
import os
import re
from collections.abc import Iterator

from ..._formats.names import split_repository_url
from ..._formats.paths import normal
from ..._git.apply import git_apply_refusal
from ..._git.clone import MissingRevisionError
from ..._patch.apply import MOST_LISTED, describe_matches
from ..._patch.diff import Hunk
from ..._replay.workspace import Cause, Step
from ..._text.align import common_ends
from ..._text.display import printable, quote
from ..alignment import is_substantial
from ..context_lines import lost_spaces
from ..model import Fault, Field, Subject
from ..registry import ERROR, WARNING, rule
from ..samples import CURSOR, EXPECTED, FRONT, REVISION, URL, cursor, expected, front
from .diffs import git_refuses_diff, hunk_counts

_MOST_SUGGESTED = 3
_FAR_ROWS = 20
_HUNK_HINT = "a hunk's context and removed lines must match the file in exactly one place"


def _fields(subject: Subject) -> dict[str, Field]:
    fields = (subject.cursor_path, subject.cursor_position, *subject.diffs())
    return {field.name: field for field in fields if field}


def _failures(subject: Subject, cause: Cause, hint: str) -> Iterator[Fault]:
    if not subject.trial or not subject.trial.failures:
        return
    fields = _fields(subject)
    for name, found, error, path in subject.trial.failures:
        # Other rules report a cursor path that is missing, and a line that lost its prefix.
        if found == cause and name in fields:
            field = fields[name]
            if cause == "mismatch" and lost_spaces(subject, field):
                continue
            place = field.at(error.line - 1) if error.line else field.start()
            similar = _similar_paths(path, subject) if cause == "missing" else []
            suggestion = similar and f"did you mean {' or '.join(map(quote, similar))}?"
            yield Fault(place, error.message, (suggestion or hint) + _advice_on_branch(subject))


def _advice_on_branch(subject: Subject) -> str:
    """Return more for a hint, if the revision is a name that may have moved."""
    name = re.split("[~^]", subject.revision.text if subject.revision else "")[0]
    if re.fullmatch(r"(?i)[0-9a-f]{7,}", name):
        return ""
    return (
        f"; if {quote(name)} has moved since, set the revision to the hash of the commit that the "
        "example was written for, and run `edit-spec rebase`"
    )


def _similar_paths(path: str, subject: Subject) -> list[str]:
    """Return the revision's few files that end in as much of `path` as any does."""
    if not (subject.trial and subject.trial.revision):
        return []
    try:
        files = [name for name, _ in subject.trial.revision.files()]
    except MissingRevisionError:
        return []
    parts = normal(path.replace("\\", "/")).casefold().split("/")
    for start in range(len(parts)):
        ending = "/" + "/".join(parts[start:])
        if found := sorted(name for name in files if f"/{name}".casefold().endswith(ending)):
            return [name for name in found if name != path] if len(found) <= _MOST_SUGGESTED else []
    return []


@rule(
    "revision-not-found",
    ERROR,
    "The clone lacks the revision. It is a warning if nobody named the clone",
    "Nothing is fetched without `--fetch`, so the hint gives the `git fetch` command. A hash "
    "that differs from a commit's in one or two characters is always an error, and is fixed. With "
    "`--require-clone`, it is also the rule for a repository that has no clone.",
    front(URL, f'revision = "{"0" * 40}"'),
    FRONT,
    fixable=True,
    needs_checkout=True,
)
def revision_not_found(subject: Subject) -> Iterator[Fault]:
    if not (subject.revision and subject.trial and (error := subject.trial.missing)):
        return
    field = subject.revision
    typed = re.fullmatch(r"([0-9a-z]{38,66})((?:[~^][0-9]*)*)", field.text.lower())
    if typed and error.clone and (meant := error.clone.commit_nearly(typed[1])):
        message = f"{error.cause}, but has one that is nearly the same"
        yield Fault(
            field.start(), message, f"write `{meant}`", field.rewrite({0: meant + typed[2]})
        )
    else:
        yield Fault(field.start(), error.cause, error.hint, may_be_meant=error.is_passed_over)


@rule(
    "other-repository",
    WARNING,
    "A URL with another name than the clone that has the revision",
    "The revision's full hash shows which repository is meant, so the URL probably has a typo. "
    "One that differs only in its owner or host is a fork. A URL is never fixed.",
    front(URL.replace("shop", "shpo"), REVISION),
    FRONT,
    needs_checkout=True,
)
def other_repository(subject: Subject) -> Iterator[Fault]:
    if not (subject.repository_url and subject.trial and subject.trial.revision):
        return
    clone, name = subject.trial.revision.clone, subject.paths.repository
    urls = (url for each in clone.remotes.values() for url in each)
    names = [found[1] for found in map(split_repository_url, urls) if found]
    folder = os.path.basename(os.path.abspath(clone.folder)).removesuffix(".git")
    if names and name.casefold() not in map(str.casefold, [*names, folder]):
        message = (
            f"the URL names {quote(name)}, but the revision is in a clone of {quote(names[0])}"
        )
        yield Fault(subject.repository_url.start(), message, "check the URL's spelling")


@rule(
    "patch-lands-elsewhere",
    WARNING,
    "An expected patch that applies far from the cursor, though the excerpt has its lines too",
    "Its line number or its context chose an identical line elsewhere. Here the file has `pri` "
    "at the cursor, and again on line 34.",
    f"{cursor('total = 0', 'pri<|user_cursor|>')}\n{expected('@@ -34 +34 @@', '-pri', '+print()')}",
    f"{cursor('total = 0', 'pri<|user_cursor|>')}\n{expected('@@ -3 +3 @@', '-pri', '+print()')}",
    needs_checkout=True,
)
def patch_lands_elsewhere(subject: Subject) -> Iterator[Fault]:
    trial, excerpt = subject.trial, subject.excerpt
    if not (trial and trial.cursor and excerpt):
        return
    fields, lines = {each.name: each for each in subject.expected}, excerpt.text.split("\n")
    steps = [step for step in trial.steps if step.field in fields]
    counts = collections.Counter(step.field for step in steps)
    known, row = set(lines), trial.cursor.row
    top = row - excerpt.row
    for field, file, before, after, *_ in steps:
        if counts[field] > 1 or subject.paths.identity(file.path) != subject.paths.cursor:
            continue
        if not (hunks := [hunk for hunk in file.hunks if _has_its_lines(known, hunk)]):
            continue
        old = before.text()
        head, tail = common_ends(old, after.text())
        first, last = (old.count("\n", 0, at) for at in (head, len(old) - tail))
        is_outside = last < top or first >= top + len(lines)
        if is_outside and min(abs(first - row), abs(last - row)) > _FAR_ROWS:
            yield Fault(
                fields[field].at(hunks[0].row),
                f"this patch applies at line {first + 1}, but the cursor is at line {row + 1}, "
                "where the excerpt has the same text",
                "if that is the place, correct the hunk's line number and its context",
            )


def _has_its_lines(excerpt: set[str], hunk: Hunk) -> bool:
    """Return whether the excerpt has the lines that a hunk removes, or else its context."""
    lines = [line.text for line in hunk.lines if line.sign == "-"] or hunk.old_lines()
    return any(map(is_substantial, lines)) and excerpt.issuperset(lines)


@rule(
    "file-not-found",
    ERROR,
    "A path that is not in the revision and that no earlier edit made",
    "A path that starts with the repository's name is tried without it first.",
    cursor("pri<|user_cursor|>", path="carts.py"),
    CURSOR,
    needs_checkout=True,
)
def file_not_found(subject: Subject) -> Iterator[Fault]:
    hint = "a path is from the repository's root, and a new file starts with `--- /dev/null`"
    return _failures(subject, "missing", hint)


@rule(
    "hunk-does-not-apply",
    ERROR,
    "A hunk with no match, or with several and none on its header's line",
    "Several matches are counted as Zed counts them, inside lines too. The Uncommitted Diff "
    "must also pass the real `git apply`. Here the file has `pri`.",
    expected("-prin", "+print()"),
    EXPECTED,
    needs_checkout=True,
)
def hunk_does_not_apply(subject: Subject) -> Iterator[Fault]:
    trial, uncommitted = subject.trial, subject.uncommitted
    if trial is None or trial.revision is None or uncommitted is None:
        return
    yield from _failures(subject, "mismatch", _HUNK_HINT)
    fields = _fields(subject)
    for step in trial.steps:
        if step.field != uncommitted.name:
            yield from _ambiguous_to_zed(fields[step.field], step)
    # With any of these, `git apply` would only say the same again.
    known = [failure for failure in trial.failures if failure.field == uncommitted.name]
    if uncommitted.diff.has_header and not [
        *known,
        *hunk_counts(subject),
        *git_refuses_diff(subject),
    ]:
        refusal = git_apply_refusal(trial.revision, subject.paths, uncommitted.text)
        if refusal:
            message = f"`git apply` refuses this diff: {printable(refusal[:200])}"
            hint = "git wants exact line ends and context on both sides; paste it from `git diff`"
            yield Fault(uncommitted.start(), message, hint)


def _ambiguous_to_zed(field: Field, step: Step) -> Iterator[Fault]:
    lines = step.before.lines
    for hunk in step.file.hunks:
        old = hunk.old_lines()
        if (
            old
            and not hunk.is_blank
            and not (hunk.numbers and lines.has_at(old, hunk.numbers[0] - 1))
        ):
            rows = lines.find(old, MOST_LISTED + 1, loose=True)
            if len(rows) > 1:
                message = describe_matches(rows, " (Zed also counts matches inside lines)")
                yield Fault(field.at(hunk.row), message, _HUNK_HINT)
                return


@rule(
    "excerpt-not-found",
    ERROR,
    "The excerpt occurs in the edited file never, or more than once",
    "Zed finds the cursor by searching for the excerpt. Here two lines of the file end in `= 0`.",
    cursor("= <|user_cursor|>0"),
    cursor("total = <|user_cursor|>0"),
    needs_checkout=True,
)
def excerpt_not_found(subject: Subject) -> Iterator[Fault]:
    hint = "copy it from the file as it is after the history, with enough lines to be unique"
    return _failures(subject, "excerpt", hint)
