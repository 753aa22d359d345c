"""Write unified diffs."""

from collections.abc import Iterator, Sequence

from .._errors import CursorError
from .._text.align import Change, changes
from .._text.offsets import INLINE_CURSOR_MARKER, char_index, lines_with_ends, protect_cr, to_lf
from .._text.spans import differing_lines
from .headers import file_header, has_git_prefixes, unquote

CONTEXT = 3
_LONGEST_SPLIT_WHOLE = 8000


def make_patch(old: str, new: str, *, path: str | None = None, cursor: int | None = None) -> str:
    """Return a patch that turns `old` into `new`, or "" if they are equal.

    CRLF reads as LF.

    Args:
        path: The file to name in the header. Without it, the patch has no header.
        cursor: A byte offset in `new`, which is written as an inline marker.

    Raises:
        CursorError: The offset is not a place in `new`, or a changed line contains a marker.
    """
    return patch_between(old, new, path=path, cursor=cursor, first_row=0)


def patch_between(
    old: str, new: str, *, path: str | None, cursor: int | None, first_row: int
) -> str:
    """Do what `make_patch` does, for texts that start at `first_row` of their file."""
    index = None if cursor is None else char_index(new, cursor)
    if index is not None:
        index -= new.count("\r\n", 0, index + 1)
    old, new = to_lf(old), to_lf(new)
    if old == new:
        return ""
    old_lines, new_lines = lines_with_ends(old), lines_with_ends(new)
    runs = changes(old_lines, new_lines)
    if any(INLINE_CURSOR_MARKER in "".join(new_lines[slice(*run[2:])]) for run in runs):
        raise CursorError(f"a changed line has {INLINE_CURSOR_MARKER}, which a patch can't add")
    if index is not None:
        runs = _with_cursor(new_lines, runs, new.count("\n", 0, index), new[:index])
    header = "" if path is None else file_header(path, path)
    return header + protect_cr(write_hunks(old_lines, new_lines, runs, first_row=first_row))


def _with_cursor(lines: list[str], runs: list[Change], row: int, before: str) -> list[Change]:
    """Put the marker into `lines`, and return the runs with the marker's line counted as added."""
    is_line = row < len(lines)  # After a final newline there is none yet.
    line, column = "".join(lines[row : row + 1]), len(before.rpartition("\n")[2])
    if INLINE_CURSOR_MARKER in line:
        raise CursorError(f"the cursor's line already has {INLINE_CURSOR_MARKER}")
    lines[row : row + 1] = [line[:column] + INLINE_CURSOR_MARKER + line[column:]]
    if any(run.new_start <= row < run.new_stop for run in runs):
        return runs
    above = [run for run in runs if run.new_stop <= row]
    old_row = row + (above[-1].old_stop - above[-1].new_stop if above else 0)
    return [*above, Change(old_row, old_row + is_line, row, row + 1), *runs[len(above) :]]


def unified_hunks(old: str, new: str, *, first_row: int = 0) -> str:
    """Return the exact hunks between two texts that start at `first_row` of their files."""
    if len(old) > _LONGEST_SPLIT_WHOLE:  # Only the changed lines and their context are split.
        start, stop, _, _ = differing_lines(old, new)
        for _ in range(CONTEXT):
            start = old.rfind("\n", 0, max(start - 1, 0)) + 1
            stop = old.find("\n", stop) + 1 or len(old)
        first_row += old.count("\n", 0, start)
        old, new = old[start:stop], new[start : len(new) - (len(old) - stop)]
    old_lines, new_lines = lines_with_ends(old), lines_with_ends(new)
    return write_hunks(old_lines, new_lines, changes(old_lines, new_lines), first_row=first_row)


def write_hunks(
    old: Sequence[str], new: Sequence[str], runs: list[Change], *, first_row: int = 0
) -> str:
    parts: list[str] = []
    for group in _groups(runs):
        first, last = group[0], group[-1]
        above, below = min(first.old_start, CONTEXT), min(len(old) - last.old_stop, CONTEXT)
        at = first.old_start - above
        old_range = _range(first_row + at, first_row + last.old_stop + below)
        new_range = _range(first_row + first.new_start - above, first_row + last.new_stop + below)
        parts.append(f"@@ -{old_range} +{new_range} @@\n")
        body: list[str] = []
        for run in group:
            body += _signed(" ", old[at : run.old_start])
            body += _signed("-", old[run.old_start : run.old_stop])
            added = _signed("+", new[run.new_start : run.new_stop])
            if added and body and _is_file_header(body[-1], added[0]):
                body[-1:] = [*added, body[-1]]
            else:
                body += added
            at = run.old_stop
        parts += body + _signed(" ", old[at : at + below])
    return "".join(parts)


def _groups(runs: list[Change]) -> Iterator[list[Change]]:
    start = 0
    for index, run in enumerate(runs, 1):
        if index == len(runs) or runs[index].old_start - run.old_stop > 2 * CONTEXT:
            yield runs[start:index]
            start = index


def _is_file_header(removed: str, added: str) -> bool:
    is_pair = removed.startswith("--- ") and added.startswith("+++ ")
    return is_pair and has_git_prefixes(
        *(unquote(row[4:].split("\n")[0]) for row in (removed, added))
    )


def _range(start: int, stop: int) -> str:
    # An empty range is named by the line before it.
    return f"{start + 1 if stop > start else start},{stop - start}"


def _signed(sign: str, lines: Sequence[str]) -> list[str]:
    return [
        sign + line if line.endswith("\n") else f"{sign}{line}\n\\ No newline at end of file\n"
        for line in lines
    ]
