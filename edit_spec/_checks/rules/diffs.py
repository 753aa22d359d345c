"""Rules about how a diff is written."""

import re
from collections.abc import Iterator

from ..._patch import headers as _diff_paths
from ..._patch.diff import HUNK_HEADER, Hunk, Section
from ..._text.display import quote
from ..._text.fuzzy import typos
from ..._text.offsets import ACCEPTED_MARKER, CURSOR_POSITION_MARKER, INLINE_CURSOR_MARKER, to_lf
from ..model import Example, Fault, Field

_ADD_HEADER = "put `--- a/PATH` and `+++ b/PATH` lines above it"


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


def missing_file_header(example: Example) -> Iterator[Fault]:
    for field in example.diffs():
        diff = field.diff
        rows = [] if diff.skipped_hunk_row is None else [diff.skipped_hunk_row]
        for section in diff.sections:
            # Hunks that a stray line cuts off are that line's fault.
            strays = set(section.strays) if diff.has_header else set()
            rows += [
                hunk.row
                for hunk in section.hunks
                if not hunk.is_blank
                and (not diff.has_header or (hunk.cut_off_at is not None and not strays))
            ][:1]
        for row in rows:
            message = "this hunk has no file header, so Zed does not know which file it edits"
            yield Fault("missing-file-header", field.at(row), message, _ADD_HEADER)


def stray_lines(example: Example) -> Iterator[Fault]:
    excerpt = example.excerpt
    for field in example.diffs():
        if rows := list(_mistaken_strays(field)):
            known = set(to_lf(excerpt.text).split("\n")) if excerpt else set()
            yield from (_stray_fault(field, row, known) for row in rows)
        if field is example.history:
            yield from _accepted_markers(field)


def _mistaken_strays(field: Field) -> Iterator[int]:
    for section in field.diff.sections:
        hunks = [hunk for hunk in section.hunks if hunk.has_header or not hunk.is_blank]
        first = hunks[0].row if hunks else len(field.diff.rows)
        last = hunks[-1].row if hunks else 0
        in_preamble = False
        for row in section.strays:
            # A later block of the history may start with a commit message, as the first may.
            in_preamble |= row in field.block_starts and row > last
            if not in_preamble and (field.diff.has_header or row > first):
                yield row


def _stray_fault(field: Field, row: int, excerpt_lines: set[str]) -> Fault:
    text = field.diff.rows[row]
    if field.name == "edit_history" and resembles_accepted_marker(text):
        return _misspelt_marker(field, row)
    edits = None
    if text in excerpt_lines:
        hint = "the excerpt has this line, so it is context: put a space in front"
        edits = field.rewrite({row: " " + text})
    elif text.startswith("@@"):
        hint = "a hunk header is `@@ -1,2 +1,3 @@` or `@@ ... @@`"
    elif CURSOR_POSITION_MARKER in text:
        hint = f"in a patch the cursor is {INLINE_CURSOR_MARKER}, inside an added line"
    else:
        hint = "start it with a space if it is context, `-` if it is removed or `+` if it is added"
    message = (
        "this line of the diff has no prefix, so Zed drops it and the rest of the file's hunks"
    )
    return Fault("stray-diff-line", field.at(row), message, hint, edits)


def _misspelt_marker(field: Field, row: int) -> Fault:
    message = "this marker is misspelt, so the edit does not count as an accepted prediction"
    return Fault("accepted-marker", field.at(row), message, f"write exactly `{ACCEPTED_MARKER}`")


def _accepted_markers(history: Field) -> Iterator[Fault]:
    diff = history.diff
    if not diff.has_header:
        return
    for row in range(diff.sections[0].row):
        if diff.rows[row].strip() != ACCEPTED_MARKER and resembles_accepted_marker(diff.rows[row]):
            yield _misspelt_marker(history, row)
    unused = diff.unused_accepted_row
    if unused is not None and not any(hunk.row > unused for hunk in diff.sections[-1].hunks):
        hint = "put it directly above the accepted edit"
        yield Fault("accepted-marker", history.at(unused), "no edit follows this marker", hint)


def zed_misreads_diff(example: Example) -> Iterator[Fault]:
    for field in example.diffs():
        if field is not example.uncommitted:  # git reads that one.
            for section in field.diff.sections:
                for row, message, hint in _misreadings(field.diff.rows, section):
                    yield Fault("zed-misreads-diff", field.at(row), message, hint)


def _misreadings(rows: list[str], section: Section) -> Iterator[tuple[int, str, str]]:
    if section.has_header_pair:
        yield from _misread_paths(rows, section)
    is_rename = section.old_path and section.new_path and section.old_path != section.new_path
    if is_rename and not section.hunks:
        hint = "add a `---` and `+++` pair, and a hunk with a line of context"
        yield section.row, "Zed skips a rename that has no hunk", hint
    for hunk in section.hunks:
        is_below_top = section.old_path and hunk.numbers and hunk.numbers.old_start > 0
        if is_below_top and hunk.lines and all(line.sign == "+" for line in hunk.lines):
            message = "Zed puts a hunk of added lines only at the top of the file"
            yield hunk.row, message, "add a line of context"
        for line in hunk.lines:
            if rows[line.row].startswith(("--- ", "+++ ", "---\t", "+++\t")):
                hint = "Zed has no escape for it; if it is meant as a header, it needs both lines"
                yield line.row, "Zed takes this line for a file header", hint


def _misread_paths(rows: list[str], section: Section) -> Iterator[tuple[int, str, str]]:
    if section.mnemonic:
        hint = "write `a/` and `b/`, as `git -c diff.mnemonicPrefix=false diff` does"
        yield section.row, "Zed takes git's `i/` and `w/` prefixes for folders", hint
        return
    for row in (section.row, section.row + 1):
        spelling = rows[row][4:].lstrip(" \t")
        path = _diff_paths.unquote(spelling)
        if not spelling.startswith('"'):
            if " " in path:
                hint = f"put it in quotes: {quote(_diff_paths.spell(path))}"
                yield row, "Zed ends this path at its first space", hint
                return
        elif re.search(r"\\[0-3][0-7]{2}", spelling.replace("\\\\", "")):
            hint = f"write the characters themselves: {quote(path)}"
            yield row, "Zed does not decode the octal escapes in this path", hint
            return


def uncommitted_diff(example: Example) -> Iterator[Fault]:
    field = example.uncommitted
    if field is None:
        return
    rows = field.diff.rows
    for section in field.diff.sections:
        if section.has_header_pair:
            for row, prefix in enumerate(("a/", "b/"), section.row):
                path = _diff_paths.unquote(rows[row][4:])
                if path != _diff_paths.DEV_NULL and not path.startswith(("a/", "b/")):
                    message = (
                        f"`git apply` drops the first part of {quote(path)}, which needs `{prefix}`"
                    )
                    hint = "write `--- a/PATH` and `+++ b/PATH`"
                    yield Fault("git-refuses-diff", field.at(row), message, hint)
                    break
        is_whole = section.is_whole
        for hunk in section.hunks:
            if hunk.numbers:
                yield from _hunk_counts(field, hunk.without_padding()) if is_whole else ()
            elif not hunk.is_blank and hunk.cut_off_at is None:
                message = "`git apply` needs line numbers for this hunk"
                hint = "give it a header such as `@@ -1,2 +1,3 @@`, or paste from `git diff`"
                yield Fault("git-refuses-diff", field.at(hunk.row), message, hint)


def _hunk_counts(field: Field, hunk: Hunk) -> Iterator[Fault]:
    old, new = len(hunk.old_lines()), len(hunk.new_lines())
    text = field.diff.rows[hunk.row]
    header = HUNK_HEADER.match(text)
    if not hunk.numbers or not header or (old, new) == hunk.numbers[1::2]:
        return
    right = f"@@ -{header[1]},{old} +{header[3]},{new}"
    yield Fault(
        "hunk-counts",
        field.at(hunk.row),
        f"the header counts {hunk.numbers.old_count} old and {hunk.numbers.new_count} new lines, "
        f"but the hunk has {old} and {new}, so `git apply` refuses it",
        f"write `{right} @@`",
        field.rewrite({hunk.row: right + text[header.end() :]}),
    )
