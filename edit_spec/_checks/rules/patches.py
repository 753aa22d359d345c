"""Rules about what the expected and rejected patches say."""

from collections.abc import Hashable, Iterator

from ..._errors import CursorError
from ..._patch.cursor import find_cursor
from ..._patch.diff import Diff, Section
from ..model import Example, Fault, Field


def no_expected_patch(example: Example) -> Iterator[Fault]:
    if example.no_patches_at:
        message = "there is no expected patch, so no prediction can be scored"
        hint = "add one; an empty patch means that no edit is the right answer"
        yield Fault("no-expected-patch", example.no_patches_at, message, hint)


def patch_changes_nothing(example: Example) -> Iterator[Fault]:
    for field in example.patches():
        diff = field.diff
        if field.text and not any(_may_change(section, diff) for section in diff.sections):
            hint = "if no edit is the right answer, leave the patch empty"
            yield Fault("patch-changes-nothing", field.start(), "this patch changes nothing", hint)


def _may_change(section: Section, diff: Diff) -> bool:
    return (
        section.old_path != section.new_path
        or (diff.has_header and not section.is_whole)  # What was meant is not known.
        or any(
            hunk.old_lines() != hunk.new_lines() or hunk.old_lacks_newline != hunk.new_lacks_newline
            for hunk in section.hunks
        )
    )


def equal_patches(example: Example) -> Iterator[Fault]:
    patches = example.patches()
    if len(patches) < 2:
        return
    first: dict[Hashable, Field] = {}
    for field in patches:
        earlier = first.setdefault(_meaning(field.diff), field)
        if earlier is field:
            continue
        if field is example.rejected:
            message = f"the rejected patch is the same as the expected patch at {earlier.where()}"
            yield Fault(
                "rejected-is-expected", field.start(), message, "remove or change one of them"
            )
        else:
            message = f"this patch repeats the one at {earlier.where()}"
            yield Fault("duplicate-patch", field.start(), message, "remove or change one of them")


def _meaning(diff: Diff) -> Hashable:
    """What a patch does, whatever its counts and the form of its cursor marker."""
    try:
        cursor = find_cursor(diff)
    except CursorError:
        return tuple(diff.rows)
    parts: list[Hashable] = [cursor and cursor.offset, *(diff.rows[row] for row in diff.strays)]
    for section in diff.sections:
        parts.append((section.old_path, section.new_path))
        for hunk in section.hunks:
            start = hunk.numbers and hunk.numbers.old_start
            parts.append((start, hunk.old_lacks_newline, hunk.new_lacks_newline))
            parts += [line.sign + line.content for line in hunk.lines]
    return tuple(parts)
