"""Rules about valid examples that Zed still refuses or misreads."""

import itertools
import re
from collections.abc import Iterator

from ..._formats.names import branch_name, filename, is_web_page, split_repository_url, zed_spelling
from ..._patch import headers
from ..._patch.apply import Buffer, without_bom
from ..._patch.diff import FileDiff, Hunk
from ..._text.display import quote
from ..alignment import is_substantial
from ..model import Fault, Subject
from ..registry import WARNING, rule
from ..samples import expected, record


@rule(
    "zed-refuses-json",
    WARNING,
    "A JSON record that we read and Zed does not",
    "Exports from pandas and `datasets` have null for a list and a float for an integer, which "
    "`edit-spec convert` fixes. Zed also needs all five keys of `telemetry`, and refuses a "
    "key given twice, a BOM, a blank line in JSON Lines, and anything but one record in `.json`.",
    record("null"),
    record("[]"),
)
def zed_refuses_json(subject: Subject) -> Iterator[Fault]:
    yield from subject.refused_by_zed


@rule(
    "zed-cannot-check-out",
    WARNING,
    "A URL that Zed can't fetch, or a name that git can't use for a branch",
    "Zed takes no final slash, subgroup, `ssh://` or `user@`. It also makes a git branch of the "
    "name, which rules out `0..n`, `Cargo.lock`, a first `-` and a first or last dot.",
    "# Finish the call.\n",
    "# Finish the call\n",
)
def zed_cannot_check_out(subject: Subject) -> Iterator[Fault]:
    url, name = subject.repository_url, subject.name
    if url and split_repository_url(url.text) and not is_web_page(url.text):
        spelling = zed_spelling(url.text)
        if spelling != url.text:
            message = "Zed can fetch only `https://host/owner/name` and `git@host:owner/name`"
            hint = f"write {quote(spelling)}" if spelling else "use a mirror with no subgroup"
            yield Fault(url.start(), message, hint)
    if name and branch_name(name) != name:
        message = f"Zed names a branch after the example, and git refuses {quote(filename(name))}"
        yield Fault(subject.name_place, message, f"name it {quote(branch_name(name))}")


@rule(
    "zed-misreads-diff",
    WARNING,
    "A valid diff that Zed misreads",
    "The cases are a content line that looks like a file header, a path with an unquoted space "
    "or an octal escape, git's `i/` and `w/` prefixes, a rename with no hunk, a file deleted "
    "or created empty in the history, a hunk that needs an earlier one under the same file "
    "header, the signature of `git format-patch`, and a hunk of "
    "added lines only below the top of a file.",
    expected("@@ -2,0 +3 @@", "+print()"),
    expected("@@ -2 +2,2 @@", " total = 0", "+print()"),
)
def zed_misreads_diff(subject: Subject) -> Iterator[Fault]:
    before = {step.file: step.before for step in subject.trial.steps} if subject.trial else {}
    for field in subject.diffs():
        if field is subject.uncommitted:  # git reads that one.
            continue
        for row in field.diff.signatures:
            message = "Zed takes this signature for a removed line"
            yield Fault(field.at(row), message, "remove it and what follows it")
        for file in field.diff.files:
            for row, message, hint in _misreadings(field.diff.rows, file):
                yield Fault(field.at(row), message, hint)
            for hunk in _dependent_hunks(file, before.get(file)):
                message = (
                    "this hunk needs an earlier one, and Zed matches both against the unedited text"
                )
                yield Fault(
                    field.at(hunk.row), message, "repeat the `---` and `+++` lines above it"
                )
            is_deleted = file.old_path and not file.new_path
            if field is subject.history and (is_deleted or (file.is_created and file.is_blank)):
                fate = "deleted" if is_deleted else "created empty"
                message = f"Zed can't load a history in which a file is {fate}"
                yield Fault(
                    field.at(file.row), message, "move it to the Uncommitted Diff, or leave it out"
                )


def _dependent_hunks(file: FileDiff, before: Buffer | None) -> Iterator[Hunk]:
    if len(file.hunks) < 2:
        return
    added: dict[str, tuple[Hunk, list[str], int]] = {}
    for hunk in file.hunks:
        old = hunk.old_lines()
        old = old[: len(old) - hunk.loose_end]
        if before is None:
            shared = ((n, *added[line]) for n, line in enumerate(old) if line in added)
            if any(_builds_on(hunk, old, *each) for each in itertools.islice(shared, 3)):
                yield hunk
        elif old and not before.lines.find(without_bom(old), 1) and not before.lines.find(old, 1):
            yield hunk
        new = hunk.new_lines()
        for index, line in enumerate(line for line in hunk.lines if line.sign != "-"):
            if line.sign == "+" and is_substantial(line.content):
                added[line.content] = hunk, new, index


def _builds_on(hunk: Hunk, old: list[str], at: int, earlier: Hunk, new: list[str], to: int) -> bool:
    """Return whether a hunk's old lines include lines that an earlier hunk added.

    `old[at]` is lined up with `new[to]`. Line numbers that are far apart rule it out.
    """
    if hunk.numbers and earlier.numbers:
        distance = hunk.numbers.new_start - earlier.numbers.new_start
        if not -len(old) < distance < len(new):
            return False
    back, on = min(at, to), min(len(old) - at, len(new) - to)
    return old[at - back : at + on] == new[to - back : to + on]


def _misreadings(rows: list[str], file: FileDiff) -> Iterator[tuple[int, str, str]]:
    if file.has_header_pair:
        yield from _misread_paths(rows, file)
    is_rename = file.old_path and file.new_path and file.old_path != file.new_path
    if is_rename and not file.hunks:
        hint = "add a `---` and `+++` pair, and a hunk with a line of context"
        yield file.row, "Zed skips a rename that has no hunk", hint
    for hunk in file.hunks:
        is_below_top = file.old_path and hunk.numbers and hunk.numbers.old_start > 0
        if is_below_top and hunk.lines and all(line.sign == "+" for line in hunk.lines):
            message = "Zed puts a hunk of added lines only at the top of the file"
            yield hunk.row, message, "add a line of context"
        for line in hunk.lines:
            if rows[line.row].startswith(("--- ", "+++ ", "---\t", "+++\t")):
                hint = "Zed has no escape for it; if it is meant as a header, it needs both lines"
                yield line.row, "Zed takes this line for a file header", hint


def _misread_paths(rows: list[str], file: FileDiff) -> Iterator[tuple[int, str, str]]:
    if file.mnemonic:
        hint = "write `a/` and `b/`, as `git -c diff.mnemonicPrefix=false diff` does"
        yield file.row, "Zed takes git's `i/` and `w/` prefixes for folders", hint
        return
    for row in (file.row, file.row + 1):
        spelling = rows[row][4:].lstrip(" \t")
        path = headers.unquote(spelling)
        if not spelling.startswith('"'):
            if " " in path:
                hint = f"put it in quotes: {quote(headers.spell(path))}"
                yield row, "Zed ends this path at its first space", hint
                return
        elif re.search(r"\\[0-3][0-7]{2}", spelling.replace("\\\\", "")):
            hint = f"write the characters themselves: {quote(path)}"
            yield row, "Zed does not decode the octal escapes in this path", hint
            return
