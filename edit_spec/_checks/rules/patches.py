"""Rules about what the expected and rejected patches say."""

from collections.abc import Hashable, Iterator, Sequence

from ..._errors import CursorError
from ..._formats.paths import Paths
from ..._patch.cursor import find_cursor
from ..._patch.diff import Diff, FileDiff
from ..._text.display import quote
from ..._text.nearest import Difference
from ..._text.offsets import INLINE_CURSOR_MARKER
from ..model import Fault, Field, Subject
from ..registry import ERROR, WARNING, rule
from ..samples import EXCERPT, EXPECTED, OTHER, PRINT, expected, section


@rule(
    "no-expected-patch",
    WARNING,
    "No expected patch at all",
    "Such an example is scored as if it expected no edit. If that is what you mean, say so "
    "with an empty block.",
    section("Expected Patch"),
    section("Expected Patch", ""),
)
def no_expected_patch(subject: Subject) -> Iterator[Fault]:
    if subject.no_patches_at:
        message = "there is no expected patch, so the example is scored as expecting no edit"
        hint = "add one; an empty patch means that no edit is the right answer"
        yield Fault(subject.no_patches_at, message, hint)


@rule(
    "patch-changes-nothing",
    ERROR,
    "A patch that is not empty and leaves the text as it was",
    "Usually a `+` or a `-` is missing, or the added line was never edited.",
    expected("-pri", "+pri"),
    EXPECTED,
)
def patch_changes_nothing(subject: Subject) -> Iterator[Fault]:
    for field in subject.patches():
        diff = field.diff
        if field.text and not any(_may_change(file, diff, subject.paths) for file in diff.files):
            message = "this patch changes nothing"
            if INLINE_CURSOR_MARKER in field.text or diff.legacy_markers:
                message += ", and a cursor move alone can't be written as a patch"
            elif refusal := diff.refusal():
                message += f"; {refusal.message}"
            yield Fault(
                field.start(), message, "if no edit is the right answer, leave the patch empty"
            )


def _may_change(file: FileDiff, diff: Diff, paths: Paths) -> bool:
    return (
        (file.old_path is None) != (file.new_path is None)
        or paths.identity(file.old_path) != paths.identity(file.new_path)
        or (diff.has_header and not file.is_whole)  # What was meant is not known.
        or any(
            hunk.old_lines() != hunk.new_lines() or hunk.old_lacks_newline != hunk.new_lacks_newline
            for hunk in file.hunks
        )
    )


@rule(
    "duplicate-patch",
    WARNING,
    "An expected patch that repeats an earlier one",
    "Counts and the form of the cursor marker make no difference; the cursor's place does.",
    section("Expected Patch", PRINT, PRINT),
    section("Expected Patch", PRINT, OTHER),
)
def duplicate_patch(subject: Subject) -> Iterator[Fault]:
    for field, earlier in _repeats(subject, subject.expected):
        message = f"this patch repeats the one at {earlier.where()}"
        yield Fault(field.start(), message, "remove or change one of them")


@rule(
    "rejected-is-expected",
    ERROR,
    "A rejected patch that equals an expected one",
    "One prediction can't be both right and wrong.",
    f"{EXPECTED}\n{section('Rejected Patch', PRINT)}",
    f"{EXPECTED}\n{section('Rejected Patch', OTHER)}",
)
def rejected_is_expected(subject: Subject) -> Iterator[Fault]:
    for field, earlier in _repeats(subject, subject.patches() if subject.rejected else []):
        if field is subject.rejected:
            message = f"the rejected patch is the same as the expected patch at {earlier.where()}"
            yield Fault(field.start(), message, "remove or change one of them")


def _repeats(subject: Subject, patches: Sequence[Field]) -> Iterator[tuple[Field, Field]]:
    first: dict[Hashable, Field] = {}
    for field in patches if len(patches) > 1 else ():
        earlier = first.setdefault(_meaning(field.diff, subject.paths), field)
        if earlier is not field:
            yield field, earlier


def _meaning(diff: Diff, paths: Paths) -> Hashable:
    """Return a value that is equal for two patches that differ only in counts or marker style."""
    try:
        cursor = find_cursor(diff)
    except CursorError:
        return tuple(diff.rows)
    parts: list[Hashable] = [cursor and cursor.offset, *(diff.rows[row] for row in diff.strays)]
    for file in diff.files:
        parts += [path and paths.identity(path) for path in (file.old_path, file.new_path)]
        for hunk in file.hunks:
            start = hunk.numbers and hunk.numbers.old_start
            parts.append((start, hunk.old_lacks_newline, hunk.new_lacks_newline))
            parts += [line.sign + line.content for line in hunk.lines]
    return tuple(parts)


@rule(
    "excerpt-mismatch",
    WARNING,
    "A patch or the last edit that overlaps the excerpt and disagrees with it",
    "A hunk in the cursor's file overlaps when at least two substantial lines, and half of "
    "those side by side, are equal once trimmed. Code that was moved or repeats is no "
    "mismatch. A hunk for look-alike code elsewhere in the file can set it off, unless "
    "its numbers put it elsewhere than a hunk that agrees with the excerpt, or "
    "`--checkout` shows that everything applies. It also reports an excerpt that was "
    "copied before the last edit of the history was made.",
    f"{EXCERPT}\n{expected(' tax = 0', ' total = 0', '-prin', '+print()')}",
    f"{EXCERPT}\n{expected(' tax = 0', ' total = 0', '-pri', '+print()')}",
)
def excerpt_mismatch(subject: Subject) -> Iterator[Fault]:
    if subject.alignment is None:
        return
    fields = {field.diff: field for field in subject.diffs()}
    for diff, line, found in subject.alignment.mismatches([each.diff for each in subject.expected]):
        side = "the last edit" if fields[diff] is subject.history else "the patch"
        if found is None:
            message = f"the excerpt is from before the last edit, which adds {quote(line.text)}"
        else:
            message = Difference(line.text, found).describe(side, "the excerpt")
        yield Fault(
            fields[diff].at(line.row, 1 if diff.rows[line.row] else 0),
            message,
            "the excerpt shows the file after the history and before the expected patch",
        )
