r"""Read unified diffs as people type them.

    diff = preamble file* | hunk*
    file = "--- " path "\n+++ " path "\n" hunk* signature?
    hunk = "@@ ...\n"? (" " | "-" | "+" | "" | "\ No newline")*

A hunk's counts are only used to tell its content from a file header, a signature or spacing.
Reading never fails on a line. Each keeps its row, from 0, for the applier and the checks to judge.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import attrs

from .._errors import PatchError
from .._limits import TOO_MANY_LINES, has_too_many_lines
from .._text.offsets import (
    ACCEPTED_MARKER,
    CURSOR_POSITION_MARKER,
    INLINE_CURSOR_MARKER,
    WHITESPACE,
    split_lines,
    to_lf,
)
from . import headers as paths

HUNK_HEADER = re.compile(
    r"@@[ \t]+(?:\.\.\.|-([0-9]{1,18})(?:,([0-9]{1,18}))?"
    r"[ \t]+\+([0-9]{1,18})(?:,([0-9]{1,18}))?(?![^ \t@]))"
    r"|(?P<bare>@@(?=[ \t]*$|[ \t]+@@))"
)
_SIGNATURE = "-- "
# What diff tools print between files. Kept as text: most diffs never need it compiled.
_METADATA = (
    r"diff -|index [0-9a-f]+\.\.[0-9a-f]+|(?:old|new|new file|deleted file) mode [0-7]+$"
    r"|(?:dis)?similarity index \d+%$|(?:rename|copy) (?:from|to) |Binary files .* differ$"
    r"|GIT binary patch$|Index: |={60,}$"
)


class Line(NamedTuple):
    sign: str  # " ", "-" or "+"
    text: str
    row: int

    @property
    def content(self) -> str:
        """The line as the file has it, without any cursor marker that an added line has."""
        return self.text.replace(INLINE_CURSOR_MARKER, "") if self.sign == "+" else self.text


class Numbers(NamedTuple):
    old_start: int
    old_count: int
    new_start: int
    new_count: int


class LegacyMarker(NamedTuple):
    row: int
    target: Line | None


@attrs.define(eq=False, repr=False, slots=False)
class Hunk:
    """A run of context, removed and added lines, with its `@@` header if it has one."""

    row: int
    has_header: bool = False
    is_bare: bool = False  # Its header is only `@@`.
    numbers: Numbers | None = None
    lines: list[Line] = attrs.Factory(list)
    loose_end: int = 0  # How many of its last lines are empty rows, which may be only spacing.
    old_lacks_newline: bool = False
    new_lacks_newline: bool = False
    cut_off_at: int | None = None  # The row of the stray line that ended its file's part.

    @property
    def is_blank(self) -> bool:
        """Whether it has only blank lines, as between a file header and the first hunk."""
        return not any(line.text or line.sign != " " for line in self.lines)

    @property
    def has_exact_counts(self) -> bool:
        counts = len(self.old_lines()), len(self.new_lines())
        return self.numbers is not None and self.numbers[1::2] == counts

    def old_lines(self) -> list[str]:
        return [line.text for line in self.lines if line.sign != "+"]

    def new_lines(self) -> list[str]:
        return [line.content for line in self.lines if line.sign != "-"]

    def reversed(self) -> "Hunk":
        opposite = {"+": "-", "-": "+", " ": " "}
        return attrs.evolve(
            self,
            numbers=self.numbers and Numbers(*self.numbers[2:], *self.numbers[:2]),
            lines=[Line(opposite[line.sign], line.content, line.row) for line in self.lines],
            old_lacks_newline=self.new_lacks_newline,
            new_lacks_newline=self.old_lacks_newline,
        )


@attrs.define(eq=False, repr=False, slots=False)
class FileDiff:
    """One file's hunks. A path is None for /dev/null, and both are None without a header."""

    row: int
    old_path: str | None = None
    new_path: str | None = None
    has_header_pair: bool = False
    mnemonic: bool = False
    announced: bool = False  # By git's `rename from` or `copy from`.
    copied: bool = False
    is_link: bool = False  # Or a submodule: its lines are not those of a file.
    predicted: bool = False
    hunks: list[Hunk] = attrs.Factory(list)
    strays: list[int] = attrs.Factory(list)  # Rows that look like mistakes, not like metadata.
    half_header: int | None = None

    @property
    def path(self) -> str | None:
        return self.old_path if self.new_path is None else self.new_path

    @property
    def is_created(self) -> bool:
        return self.old_path is None and self.new_path is not None

    @property
    def is_blank(self) -> bool:
        return all(hunk.is_blank for hunk in self.hunks)

    @property
    def is_whole(self) -> bool:
        return not self.strays and all(hunk.cut_off_at is None for hunk in self.hunks)

    def refusal(self) -> PatchError | None:
        """Return the error that keeps this diff from applying to any text, if there is one."""
        if self.half_header is not None:
            message = "this is half a file header, which is a `--- a/PATH` and a `+++ b/PATH` line"
            return PatchError(message, line=self.half_header + 1)
        for hunk in self.hunks:
            if hunk.cut_off_at is not None and hunk.lines:
                return PatchError(
                    "this line has no ` `, `-` or `+` in front, so the hunk lines after it "
                    "belong to no file",
                    line=hunk.cut_off_at + 1,
                )
        if self.strays and self.is_blank and self.old_path == self.new_path:
            message = "this is not a unified diff: it has no line that starts with ` `, `-` or `+`"
            return PatchError(message, line=self.strays[0] + 1)
        return None

    def reversed(self) -> "FileDiff":
        """Return the diff that undoes this one."""
        return attrs.evolve(
            self,
            old_path=self.new_path,
            new_path=None if self.copied else self.old_path,
            copied=False,
            hunks=[hunk.reversed() for hunk in self.hunks],
        )


class Diff:
    """A parsed patch. `rows` are its lines, and `files` its parts for each file."""

    def __init__(self, patch: str) -> None:
        if has_too_many_lines(patch):
            raise PatchError(TOO_MANY_LINES)
        self.rows = split_lines(to_lf(patch))
        self.files = [FileDiff(0)]
        self.has_header = False
        self.legacy_markers: list[LegacyMarker] = []
        self.signatures: list[int] = []
        self.skipped_hunk_row: int | None = None  # An `@@` in the text before the first header.
        self.unused_accepted_row: int | None = None
        _Reader(self).read()
        self.strays = [row for file in self.files for row in file.strays]

    def hunks(self) -> Iterator[Hunk]:
        for file in self.files:
            yield from file.hunks

    def lines(self) -> Iterator[Line]:
        for hunk in self.hunks():
            yield from hunk.lines

    def paths(self) -> list[str]:
        return [path for file in self.files for path in (file.old_path, file.new_path) if path]

    def refusal(self) -> PatchError | None:
        return next(filter(None, map(FileDiff.refusal, self.files)), None)


def is_legacy_marker(line: str) -> bool:
    return line.startswith("#") and CURSOR_POSITION_MARKER in line


class _Reader:
    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self.rows = diff.rows
        self.file = diff.files[0]
        self.hunk: Hunk | None = None
        self.counted_end: int | None = None
        self.last_new_line: Line | None = None
        self.stray_row: int | None = None
        self.after_metadata = False
        self.git_line = ""
        self.is_link = False

    def read(self) -> None:
        resume = 0
        for row, text in enumerate(self.rows):
            sign = text[:1] or " "
            if row < resume or (text[:3] in ("---", "+++", "-- ") and (resume := self._skip(row))):
                continue
            if sign in " +-":
                if self.hunk is None:
                    if not text and self.stray_row is not None:
                        continue
                    self.hunk = self._open_hunk(row, None)
                line = Line(sign, text[1:], row)
                self.hunk.lines.append(line)
                if sign != "-":
                    self.last_new_line = line
            elif header := HUNK_HEADER.match(text):
                self.hunk = self._open_hunk(row, header)
            elif text.startswith("\\ "):
                if self.hunk and self.hunk.lines:
                    self.hunk.old_lacks_newline |= self.hunk.lines[-1].sign != "+"
                    self.hunk.new_lacks_newline |= self.hunk.lines[-1].sign != "-"
            elif is_legacy_marker(text):
                self.diff.legacy_markers.append(LegacyMarker(row, self.last_new_line))
            else:
                self._read_stray(row, text)
        for hunk in self.diff.hunks():
            self._drop_spacing(hunk)

    def _skip(self, row: int) -> int:
        """Read a file header or a signature, and return the row after it. For content, return 0."""
        hunk, rows = self.hunk, self.rows
        if self._is_pair(row):
            old, new = self._pair(row)
            if not paths.has_git_prefixes(old, new) and row + 1 < self._counted_end():
                return 0
            self._read_header_pair(row, old, new)
            return row + 2
        if self._may_be_signature(row):
            if not (row == self._counted_end() if hunk else self.after_metadata):
                return 0
            self.diff.signatures.append(row)
            self.hunk, self.stray_row, self.after_metadata = None, row, True
            return next(filter(self._starts_file, range(row, len(rows))), len(rows))
        if not self._is_half_header(row):
            return 0
        self.hunk, self.stray_row = None, row
        if self.file.half_header is None:
            self.file.half_header = row
        return row + 1

    def _open_hunk(self, row: int, header: re.Match[str] | None) -> Hunk:
        hunk = Hunk(row, header is not None, cut_off_at=self.stray_row)
        if header and header[1]:
            hunk.numbers = Numbers(*map(int, header.groups("1")[:4]))
        elif header and header["bare"]:
            hunk.is_bare = True
        self.file.hunks.append(hunk)
        self.counted_end = None
        return hunk

    def _drop_spacing(self, hunk: Hunk) -> None:
        lines = hunk.lines
        while hunk.loose_end < len(lines) and not self.rows[lines[-1 - hunk.loose_end].row]:
            hunk.loose_end += 1
        if hunk.loose_end and hunk.numbers:
            extra = len(hunk.old_lines()) - hunk.numbers.old_count
            if 0 < extra == len(hunk.new_lines()) - hunk.numbers.new_count <= hunk.loose_end:
                del lines[-extra:]
                hunk.loose_end -= extra

    def _row(self, row: int) -> str:
        return self.rows[row] if row < len(self.rows) else ""

    def _is_pair(self, row: int) -> bool:
        return self.rows[row][:4] == "--- " and self._row(row + 1)[:4] == "+++ "

    def _pair(self, row: int) -> tuple[str, str]:
        return paths.unquote(self.rows[row][4:]), paths.unquote(self.rows[row + 1][4:])

    def _may_be_signature(self, row: int) -> bool:
        # Where the diff plainly goes on, the counts were wrong and the line is a removed one.
        return self.rows[row] == _SIGNATURE and not self._row(row + 1).startswith(("+", "@@"))

    def _starts_file(self, row: int) -> bool:
        return self._is_pair(row) or self.rows[row].startswith(("diff --git ", ACCEPTED_MARKER))

    def _is_half_header(self, row: int) -> bool:
        text = self.rows[row]
        path = paths.unquote(text[4:])
        is_git_path = path == paths.DEV_NULL or path.startswith("a/" if text[0] == "-" else "b/")
        hunk_follows = HUNK_HEADER.match(self._row(row + 1)) is not None
        if text[:4] not in ("--- ", "+++ "):
            return False
        if self.hunk or self.file.has_header_pair:
            return is_git_path and hunk_follows and row >= self._counted_end()
        return is_git_path or hunk_follows

    def _counted_end(self) -> int:
        """Return the row where the open hunk ends if its counts are exact, or else 0."""
        if not self.hunk or not self.hunk.numbers:
            return 0
        if self.counted_end is None:
            self.counted_end = self._find_counted_end(self.hunk.row, self.hunk.numbers)
        return self.counted_end

    def _find_counted_end(self, header_row: int, numbers: Numbers) -> int:
        old, new = numbers.old_count, numbers.new_count
        for row in range(header_row + 1, len(self.rows)):
            text = self.rows[row]
            sign = text[:1] or " "
            is_spent = old == new == 0
            if text.startswith("\\ ") or is_legacy_marker(text) or (is_spent and not text):
                continue
            if is_spent and (
                sign not in " +-" or self._is_pair(row) or self._may_be_signature(row)
            ):
                return row
            if sign not in " +-" or (
                self._is_pair(row) and paths.has_git_prefixes(*self._pair(row))
            ):
                return 0
            old -= sign != "+"
            new -= sign != "-"
        return len(self.rows) if old == new == 0 else 0

    def _read_header_pair(self, row: int, old: str, new: str) -> None:
        file = self._file_for(row, old, new)
        file.has_header_pair = True
        last = self.file
        is_same = (last.old_path, last.new_path) == (file.old_path, file.new_path)
        if is_same and not last.has_header_pair and not last.hunks:
            # git's own lines announced this very file.
            file.announced, file.copied, file.predicted = (
                last.announced,
                last.copied,
                last.predicted,
            )
            self.diff.files.pop()
        self._open_file(file)
        self.stray_row = None
        self.after_metadata = self.is_link = False
        self.git_line = ""

    def _file_for(self, row: int, old: str, new: str) -> FileDiff:
        mnemonic = paths.has_mnemonic_prefixes(old, new) or (
            bool(self.git_line)
            and paths.has_mnemonic_prefixes(*paths.git_line_paths(self.git_line))
        )
        old_path = paths.without_prefix(old, mnemonic=mnemonic)
        new_path = paths.without_prefix(new, mnemonic=mnemonic)
        return FileDiff(row, old_path, new_path, mnemonic=mnemonic, is_link=self.is_link)

    def _open_file(self, file: FileDiff) -> None:
        diff = self.diff
        if not diff.has_header:
            # What came before was a preamble, such as a commit message.
            headers = (hunk.row for hunk in self.file.hunks if hunk.has_header)
            diff.skipped_hunk_row = next(headers, None)
            if diff.skipped_hunk_row is not None:
                file.half_header = self.file.half_header
            diff.legacy_markers = [LegacyMarker(row, None) for row, _ in diff.legacy_markers]
            diff.files.clear()
            diff.has_header = True
            self.last_new_line = None
        file.predicted |= diff.unused_accepted_row is not None
        diff.unused_accepted_row = None
        diff.files.append(file)
        self.file = file
        self.hunk = None

    def _read_stray(self, row: int, text: str) -> None:
        self.hunk = None
        self.stray_row = row
        if text.strip(WHITESPACE) == ACCEPTED_MARKER:
            self.diff.unused_accepted_row = row
            self.after_metadata = True
        elif re.match(_METADATA, text):
            self.after_metadata = True
            self._read_git_metadata(row, text)
        elif not self.after_metadata:
            self.file.strays.append(row)

    def _read_git_metadata(self, row: int, text: str) -> None:
        """Read one of git's extra header lines.

        They matter for a pure rename or an empty file, which have no `---` and `+++` pair.
        """
        if text.startswith("diff --git "):
            self.git_line, self.is_link = text, False
        elif text.startswith(("rename to ", "copy to ")):
            verb, _, new = text.split(" ", 2)
            if row and self.rows[row - 1].startswith(f"{verb} from "):
                old = paths.unquote(self.rows[row - 1].split(" ", 2)[2])
                copied = verb == "copy"
                self._open_file(
                    FileDiff(row - 1, old, paths.unquote(new), announced=True, copied=copied)
                )
        elif text.startswith(("index ", "new file ", "deleted file ")):
            self.is_link |= text.endswith((" 120000", " 160000"))
            if self.git_line and not text.startswith("index "):
                old, new = paths.git_line_paths(self.git_line)
                sides = (paths.DEV_NULL, new) if text.startswith("new") else (old, paths.DEV_NULL)
                self._open_file(self._file_for(row, *sides))
                self.git_line = ""
