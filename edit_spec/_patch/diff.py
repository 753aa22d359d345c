r"""The one reader of unified diffs, as people type them.

    diff    = preamble section* | hunk*
    section = "--- " path "\n+++ " path "\n" hunk*
    hunk    = "@@ ...\n"? (" " | "-" | "+" | "" | "\ No newline")*

Counts are never trusted, but to tell a file header from content that looks like one. No line is
an error here: each keeps its row (from 0), and the applier and the checks judge what was found.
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
)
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
        """The text that the file has, which is without an added line's cursor markers."""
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
    row: int
    has_header: bool = False
    numbers: Numbers | None = None
    lines: list[Line] = attrs.Factory(list)
    old_lacks_newline: bool = False
    new_lacks_newline: bool = False
    cut_off_at: int | None = None  # The row of the stray line that ended its section before it.

    @property
    def is_blank(self) -> bool:
        """Whether it is no more than blank lines, as under a file header."""
        return not any(line.text or line.sign != " " for line in self.lines)

    def old_lines(self) -> list[str]:
        return [line.text for line in self.lines if line.sign != "+"]

    def new_lines(self) -> list[str]:
        return [line.content for line in self.lines if line.sign != "-"]

    def without_padding(self) -> "Hunk":
        """The hunk without final blank lines, if its counts are exact without them."""
        if self.numbers is None:
            return self
        extra = len(self.old_lines()) - self.numbers.old_count
        if extra <= 0 or extra != len(self.new_lines()) - self.numbers.new_count:
            return self
        if any(line.text or line.sign != " " for line in self.lines[-extra:]):
            return self
        return attrs.evolve(self, lines=self.lines[:-extra])


@attrs.define(eq=False, repr=False, slots=False)
class Section:
    """One file's hunks. A path is None for /dev/null, and both are with no file header."""

    row: int
    old_path: str | None = None
    new_path: str | None = None
    has_header_pair: bool = False
    mnemonic: bool = False
    copied: bool = False
    predicted: bool = False
    hunks: list[Hunk] = attrs.Factory(list)
    strays: list[int] = attrs.Factory(list)  # Rows that look like mistakes, not like metadata.

    @property
    def path(self) -> str | None:
        return self.old_path if self.new_path is None else self.new_path

    @property
    def is_whole(self) -> bool:
        return not self.strays and all(hunk.cut_off_at is None for hunk in self.hunks)


class Diff:
    def __init__(self, patch: str) -> None:
        if has_too_many_lines(patch):
            raise PatchError(TOO_MANY_LINES)
        self.rows = split_lines(to_lf(patch))
        self.sections = [Section(0)]
        self.has_header = False
        self.legacy_markers: list[LegacyMarker] = []
        self.skipped_hunk_row: int | None = None  # An `@@` in the text before the first header.
        self.unused_accepted_row: int | None = None
        _Reader(self).read()
        self.strays = [row for section in self.sections for row in section.strays]

    def lines(self) -> Iterator[Line]:
        for section in self.sections:
            for hunk in section.hunks:
                yield from hunk.lines

    def refuse_cut_off_hunks(self) -> None:
        for section in self.sections:
            for hunk in section.hunks:
                if hunk.cut_off_at is not None and hunk.lines:
                    raise PatchError(
                        "this line has no ` `, `-` or `+` in front, so the hunk lines after it "
                        "belong to no file",
                        line=hunk.cut_off_at + 1,
                    )


def is_legacy_marker(line: str) -> bool:
    return line.startswith("#") and CURSOR_POSITION_MARKER in line


class _Reader:
    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self.rows = diff.rows
        self.section = diff.sections[0]
        self.hunk: Hunk | None = None
        self.counted_end: int | None = None
        self.last_new_line: Line | None = None
        self.stray_row: int | None = None
        self.after_metadata = False
        self.git_line = ""

    def read(self) -> None:
        numbered = enumerate(self.rows)
        for row, text in numbered:
            sign = text[:1] or " "
            if sign == "-" and self._is_file_header(row):
                self._read_header_pair(row)
                next(numbered)
            elif sign in " +-":
                if self.hunk is None:
                    if not text and self.stray_row is not None:
                        continue
                    self.hunk = self._open_hunk(row, None)
                # Twice as fast as the constructor, in the loop that every line goes through.
                line = tuple.__new__(Line, (sign, text[1:], row))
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

    def _open_hunk(self, row: int, header: re.Match[str] | None) -> Hunk:
        hunk = Hunk(row, header is not None, cut_off_at=self.stray_row)
        if header and header[1]:
            hunk.numbers = Numbers(*map(int, header.groups("1")))
        self.section.hunks.append(hunk)
        self.counted_end = None
        return hunk

    def _is_pair(self, row: int) -> bool:
        rows = self.rows
        return rows[row][:4] == "--- " and row + 1 < len(rows) and rows[row + 1][:4] == "+++ "

    def _pair(self, row: int) -> tuple[str, str]:
        return paths.unquote(self.rows[row][4:]), paths.unquote(self.rows[row + 1][4:])

    def _is_file_header(self, row: int) -> bool:
        if not self._is_pair(row):
            return False
        if not self.hunk or not self.hunk.numbers or paths.has_git_prefixes(*self._pair(row)):
            return True
        if self.counted_end is None:
            self.counted_end = self._find_counted_end(self.hunk.row, self.hunk.numbers)
        return row + 1 >= self.counted_end

    def _find_counted_end(self, header_row: int, numbers: Numbers) -> int:
        """The row after the hunk if its counts come out exact, or else 0."""
        old, new = numbers.old_count, numbers.new_count
        for row in range(header_row + 1, len(self.rows)):
            text = self.rows[row]
            sign = text[:1] or " "
            if text.startswith("\\ ") or is_legacy_marker(text):
                continue
            is_spent = old == new == 0
            if sign not in " +-" or (
                self._is_pair(row) and (is_spent or paths.has_git_prefixes(*self._pair(row)))
            ):
                return row if is_spent else 0
            old -= sign != "+"
            new -= sign != "-"
        return len(self.rows) if old == new == 0 else 0

    def _read_header_pair(self, row: int) -> None:
        section = self._section_for(row, *self._pair(row))
        section.has_header_pair = True
        last = self.section
        if (
            not last.has_header_pair
            and not last.hunks
            and (last.old_path, last.new_path) == (section.old_path, section.new_path)
        ):
            # git's own lines announced this very file.
            section.copied, section.predicted = last.copied, last.predicted
            self.diff.sections.pop()
        self._open_section(section)
        self.stray_row = None
        self.after_metadata = False
        self.git_line = ""

    def _section_for(self, row: int, old: str, new: str) -> Section:
        mnemonic = paths.has_mnemonic_prefixes(old, new) or paths.has_mnemonic_prefixes(
            *paths.git_line_paths(self.git_line)
        )
        old_path = paths.without_prefix(old, mnemonic=mnemonic)
        new_path = paths.without_prefix(new, mnemonic=mnemonic)
        return Section(row, old_path, new_path, mnemonic=mnemonic)

    def _open_section(self, section: Section) -> None:
        diff = self.diff
        if not diff.has_header:
            # What came before was a preamble, such as a commit message.
            headers = (hunk.row for hunk in self.section.hunks if hunk.has_header)
            diff.skipped_hunk_row = next(headers, None)
            diff.legacy_markers = [LegacyMarker(row, None) for row, _ in diff.legacy_markers]
            diff.sections.clear()
            diff.has_header = True
            self.last_new_line = None
        section.predicted |= diff.unused_accepted_row is not None
        diff.unused_accepted_row = None
        diff.sections.append(section)
        self.section = section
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
            self.section.strays.append(row)

    def _read_git_metadata(self, row: int, text: str) -> None:
        """For a pure rename or an empty file, git writes no `---` and `+++` pair."""
        if text.startswith("diff --git "):
            self.git_line = text
        elif text.startswith(("rename to ", "copy to ")):
            verb, _, new = text.split(" ", 2)
            if row and self.rows[row - 1].startswith(f"{verb} from "):
                old = self.rows[row - 1].split(" ", 2)[2]
                copied = verb == "copy"
                self._open_section(
                    Section(row - 1, paths.unquote(old), paths.unquote(new), copied=copied)
                )
        elif self.git_line and text.startswith(("new file ", "deleted file ")):
            old, new = paths.git_line_paths(self.git_line)
            sides = (paths.DEV_NULL, new) if text.startswith("new") else (old, paths.DEV_NULL)
            self._open_section(self._section_for(row, *sides))
            self.git_line = ""
