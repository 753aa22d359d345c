"""Rules about how a diff is written."""

import re
from collections.abc import Iterator

from ..._formats.markdown.conflicts import MARKER_LINE, MERGE_CONFLICT, RESOLVE_IT
from ..._formats.names import is_unsafe
from ..._patch import headers
from ..._patch.diff import HUNK_HEADER
from ..._text.display import quote
from ..._text.offsets import CURSOR_POSITION_MARKER, INLINE_CURSOR_MARKER
from ..context_lines import MOST_FILES, known_lines, lost_spaces
from ..model import Fault, Field, Subject
from ..registry import ERROR, rule
from ..samples import EXPECTED, PRINT, expected, section, uncommitted
from .accepted import resembles_accepted_marker

_IS_CONTEXT = "the file has this line, so it is context: put a space in front"


@rule(
    "missing-file-header",
    ERROR,
    "Hunk lines with no `---` and `+++` pair before them",
    "Zed needs the pair to know which file a hunk edits.",
    section("Expected Patch", "-pri\n+print()\n"),
    EXPECTED,
)
def missing_file_header(subject: Subject) -> Iterator[Fault]:
    for field in subject.diffs():
        diff = field.diff
        halves = [file.half_header for file in diff.files if file.half_header is not None]
        for row in halves:
            message = "this is half a file header, so Zed does not know which file is edited"
            yield Fault(field.at(row), message, "write both `--- a/PATH` and `+++ b/PATH`")
        rows = [] if diff.skipped_hunk_row is None or halves else [diff.skipped_hunk_row]
        for file in diff.files:
            # Hunks that a stray line cuts off are that line's fault.
            if file.half_header is None and not (diff.has_header and file.strays):
                loose = (h for h in file.hunks if not diff.has_header or h.cut_off_at is not None)
                rows += [hunk.row for hunk in loose if not hunk.is_blank][:1]
        for row in rows:
            message = "this hunk has no file header, so Zed does not know which file it edits"
            yield Fault(field.at(row), message, "put `--- a/PATH` and `+++ b/PATH` lines above it")


@rule(
    "stray-diff-line",
    ERROR,
    "A line in a hunk with no prefix, or a bare `@@`",
    "Zed drops the line and the file's hunk lines after it. It is fixed into a context line "
    "when the excerpt or the clone has that line. So is an indented line whose first space was "
    "taken for its prefix. A bare `@@` is fixed into `@@ ... @@`.",
    expected("total = 0", "-pri", "+print()"),
    expected(" total = 0", "-pri", "+print()"),
    fixable=True,
)
def stray_diff_line(subject: Subject) -> Iterator[Fault]:
    for field in subject.diffs():
        rows, strays = field.diff.rows, set(field.mistaken_strays())
        for index, file in enumerate(each for each in field.diff.files if each.strays):
            known = known_lines(subject, file) if index < MOST_FILES else set()
            for row in filter(strays.__contains__, file.strays):
                if not (field is subject.history and resembles_accepted_marker(rows[row])):
                    yield _stray_fault(field, row, known)
        if field is subject.uncommitted:  # It needs numbers, and the excerpt is of a later time.
            continue
        for hunk in field.diff.hunks():
            if hunk.is_bare:
                message = "Zed does not take a bare `@@` for a hunk header, and drops the hunk"
                fixed = "@@ ... @@" + rows[hunk.row][2:].strip(" \t").removeprefix("@@")
                yield Fault(
                    field.at(hunk.row),
                    message,
                    "write `@@ ... @@`",
                    field.rewrite({hunk.row: fixed}),
                )
        for line in lost_spaces(subject, field):
            yield Fault(
                field.at(line.row),
                "this line has no prefix, so a space of its indentation is taken for one",
                _IS_CONTEXT,
                field.rewrite({line.row: " " + rows[line.row]}),
            )


def _stray_fault(field: Field, row: int, known: set[str]) -> Fault:
    text = field.diff.rows[row]
    edits = None
    if re.match(MARKER_LINE, text) and text not in known:
        return Fault(field.at(row), MERGE_CONFLICT, RESOLVE_IT)
    if text in known:
        hint, edits = _IS_CONTEXT, field.rewrite({row: " " + text})
    elif text.startswith("@@"):
        hint = "a hunk header is `@@ -1,2 +1,3 @@` or `@@ ... @@`"
    elif CURSOR_POSITION_MARKER in text:
        hint = f"in a patch the cursor is {INLINE_CURSOR_MARKER}, inside an added line"
    else:
        hint = "start it with a space if it is context, `-` if it is removed or `+` if it is added"
    message = (
        "this line of the diff has no prefix, so Zed drops it and the rest of the file's hunks"
    )
    return Fault(field.at(row), message, hint, edits)


@rule(
    "accidental-rename",
    ERROR,
    "A file header that names two files, with no `rename from` line. In past edits it is a warning",
    "Two paths mean a rename, so a typo in the second moves the file.",
    section("Expected Patch", PRINT.replace("b/cart", "b/carts")),
    EXPECTED,
)
def accidental_rename(subject: Subject) -> Iterator[Fault]:
    identity = subject.paths.identity
    for field in subject.diffs():
        for file in field.diff.files:
            old, new = file.old_path, file.new_path
            if old and new and not file.announced and identity(old) != identity(new):
                if is_unsafe(old) or is_unsafe(new):
                    continue
                yield Fault(
                    field.at(file.row + 1),
                    f"this header renames {quote(old)} to {quote(new)}",
                    "write one path twice; if a rename is meant, put `rename from OLD` and "
                    "`rename to NEW` lines above the header",
                    may_be_meant=field in subject.past_edits(),  # Zed records a rename like this.
                )


@rule(
    "hunk-counts",
    ERROR,
    "Wrong counts in the Uncommitted Diff",
    "It is the one diff that Zed hands to `git apply`. In the others, counts do not matter.",
    uncommitted("@@ -1,7 +1,7 @@"),
    uncommitted("@@ -1,2 +1,2 @@"),
    fixable=True,
)
def hunk_counts(subject: Subject) -> Iterator[Fault]:
    if (field := subject.uncommitted) is None:
        return
    for hunk in (hunk for file in field.diff.files if file.is_whole for hunk in file.hunks):
        text = field.diff.rows[hunk.row]
        if hunk.numbers and not hunk.has_exact_counts and (header := HUNK_HEADER.match(text)):
            old, new = len(hunk.old_lines()), len(hunk.new_lines())
            right = f"@@ -{header[1]},{old} +{header[3]},{new}"
            yield Fault(
                field.at(hunk.row),
                f"the header counts {hunk.numbers.old_count} old and {hunk.numbers.new_count} new "
                f"lines, but the hunk has {old} and {new}, so `git apply` refuses it",
                f"write `{right} @@`",
                field.rewrite({hunk.row: right + text[header.end() :]}),
            )


@rule(
    "git-refuses-diff",
    ERROR,
    "In the Uncommitted Diff, a hunk with no numbers or a path with no `a/` or `b/`",
    "`git apply` needs both.",
    uncommitted("@@ ... @@"),
    uncommitted("@@ -1,2 +1,2 @@"),
)
def git_refuses_diff(subject: Subject) -> Iterator[Fault]:
    if (field := subject.uncommitted) is None:
        return
    for file in field.diff.files:
        for row, prefix in enumerate(("a/", "b/") if file.has_header_pair else (), file.row):
            path = headers.unquote(field.diff.rows[row][4:])
            if path != headers.DEV_NULL and not path.startswith(("a/", "b/")):
                message = (
                    f"`git apply` drops the first part of {quote(path)}, which needs `{prefix}`"
                )
                yield Fault(field.at(row), message, "write `--- a/PATH` and `+++ b/PATH`")
                break
        for hunk in file.hunks:
            if not hunk.numbers and not hunk.is_blank and hunk.cut_off_at is None:
                message = "`git apply` needs line numbers for this hunk"
                hint = "give it a header such as `@@ -1,2 +1,3 @@`, or paste from `git diff`"
                yield Fault(field.at(hunk.row), message, hint)
