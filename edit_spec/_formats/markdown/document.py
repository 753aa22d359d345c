"""Parse an example's Markdown into its parts, its problems and its record.

Parsing never raises. `record()` raises the first problem, and the checks report them all.
"""

import bisect
import functools
import re
from collections.abc import Iterator

from ..._errors import ParseError
from ..._limits import MAX_RECORD_SIZE, TOO_LARGE, TOO_MANY_LINES, has_too_many_lines
from ..._text.display import quote
from ..._text.offsets import ACCEPTED_MARKER, BOM, WHITESPACE, to_lf
from .. import json_text
from ..record import KEYS, OFFSET_LIMIT, Record, normalize
from . import sections
from .conflicts import MERGE_CONFLICT, RESOLVE_IT, conflicts_in
from .escapes import decode
from .front_matter import ROLLBACK_KEY, FrontMatter
from .nodes import Fence, Heading, Problem
from .outline import Outline

_MISSING_CURSOR = "Missing cursor position codeblock"
_START_SIZE = 2**16
SETS_URL = r"""(?m)^[ \t+]*["']?repository_url["']?[ \t]*[=:]"""


class Document:
    """A parsed Markdown example that knows the position of each part."""

    def __init__(self, text: str) -> None:
        self.text = text
        too_large = len(text) > MAX_RECORD_SIZE
        is_refused = too_large or has_too_many_lines(text)
        # The start is enough to tell whether the refused text is an example.
        self.source = to_lf((text[:_START_SIZE] if is_refused else text).removeprefix(BOM))
        self.front = FrontMatter(self.source)
        self.keeps_crlf = False
        if "keep_crlf" in self.front.values and "\r" in text and not is_refused:
            self._keep_crlf_if_asked()

        from .blocks import scan_blocks  # mistune would add a third to the start-up of JSON work.

        scan = scan_blocks(self.source, self.front.body)
        self.nodes = scan.nodes
        self.links = scan.links
        self.complete = scan.complete and not is_refused
        self.problems = self.front.problems + scan.problems
        self.outline = Outline(self.nodes, self.problems, len(self.source))
        self.has_misplaced_url = "repository_url" not in self.front.values and self._find_url()
        self.recent_paths: list[tuple[str, int]] = []  # Each with its index in the source.
        self.fields = self._read_fields()
        self.problems.sort(key=_position)
        self.conflicts = list(conflicts_in(self.source))
        if is_refused:
            self.problems = [Problem(0, TOO_LARGE if too_large else TOO_MANY_LINES)]
        elif "\n" not in self.source and "\r" in self.source:
            message = f"{_MISSING_CURSOR}, because the file's lines end in a lone CR"
            self.problems = [Problem(0, message, "save it with LF")]
            self.complete = False
        elif broken := [at for at, last in self.conflicts if at < last and not self.block_at(at)]:
            # Its middle line makes a title of the text above, so nothing else can be trusted.
            self.problems = [Problem(broken[0], MERGE_CONFLICT, RESOLVE_IT)]
        elif self.complete and not (self.fields["cursor_path"] and self.fields["cursor_position"]):
            self._report_missing_cursor()

    def record(self) -> Record:
        """Return the normal record, or raise `ParseError` for the first problem."""
        if self.problems:
            at, message, hint = self.problems[0]
            line, column = self.locate(at)
            raise ParseError(f"{message}; {hint}" if hint else message, line=line, column=column)
        return self.fields

    def locate(self, at: int) -> tuple[int, int]:
        """Return the line and the column, both from 1, of an index into the source."""
        line = bisect.bisect_right(self._line_starts, at)
        return line, at - self._line_starts[line - 1] + 1

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        return [0, *map(re.Match.end, re.finditer("\n", self.source))]

    @functools.cached_property
    def lines(self) -> list[str]:
        """The lines as they were typed, with any BOM and CR."""
        return self.text.split("\n")

    def block(self, section: str) -> Fence | None:
        blocks = self.outline.blocks.get(section)
        return blocks[0] if blocks else None

    def block_at(self, at: int) -> Fence | None:
        """Return the code block that an index into the source lies in, if any."""
        found = bisect.bisect_right(self.nodes, at, key=lambda node: node.at)
        node = self.nodes[found - 1] if found else None
        return node if isinstance(node, Fence) and at < node.end else None

    def _keep_crlf_if_asked(self) -> None:
        source = self.text.removeprefix(BOM)
        front = FrontMatter(source)
        # A CRLF on the first line means that something converted the whole file.
        if front.values.get("keep_crlf") and not source.endswith("\r\n", 0, front.start):
            self.source, self.front, self.keeps_crlf = source, front, True

    def _find_url(self) -> bool:
        if self.front.problems:
            return False
        for node in self.nodes:
            if node.section:
                break
            is_text = node.setext if isinstance(node, Heading) else not isinstance(node, Fence)
            if is_text and not getattr(node, "html", False) and re.search(SETS_URL, node.text):
                at = max(self.source.find("repository_url", node.at), node.at)
                message = "`repository_url` is set outside the front matter, where it is not read"
                hint = "start the file with a `+++` line, the keys as TOML, and another `+++` line"
                self.problems.append(Problem(at, message, hint))
                return True
        return False

    def _report_missing_cursor(self) -> None:
        if block := self.block(sections.CURSOR):
            if block.broken:
                return
            lack = "text" if block.info else "path"
            hint = "the fence names the file, as in ```src/main.rs, and the block has its excerpt"
            problem = Problem(block.at, f"{_MISSING_CURSOR}: the block has no {lack}", hint)
        else:
            heading = self.outline.headings.get(sections.CURSOR)
            hint = "add a block with the excerpt under `## Cursor Position`"
            problem = Problem(heading.at if heading else 0, _MISSING_CURSOR, hint)
        # Last, because any other problem may be its cause.
        self.problems.append(problem)

    def _read_fields(self) -> Record:
        front = self.front.values
        blocks = self.outline.blocks
        title = self.outline.title
        cursor = self.block(sections.CURSOR)
        uncommitted = self.block(sections.UNCOMMITTED)

        record: Record = {
            "name": decode(title.text) if title else "",
            "repository_url": front.get("repository_url", ""),
            "revision": front.get("revision", ""),
        }
        if front.get("tags"):
            record["tags"] = front["tags"]
        if self.outline.reasoning:
            record["reasoning"] = self._reasoning()
        record["uncommitted_diff"] = uncommitted.text if uncommitted else ""
        for section, key in sections.RECENT_FILES.items():
            if section in blocks and (files := list(self._recent_files(blocks[section][0]))):
                record[key] = files
        if front.get(ROLLBACK_KEY):
            record["uncommitted_diff_contains_edit_history"] = True
        record["cursor_path"] = cursor.info if cursor else ""
        record["cursor_position"] = cursor.text if cursor else ""
        history = [
            f"{ACCEPTED_MARKER}\n{block.text}" if block.marker else block.text
            for block in blocks.get(sections.HISTORY, ())
        ]
        record["edit_history"] = "".join(history)
        record["expected_patches"] = [block.text for block in blocks.get(sections.EXPECTED, ())]
        if sections.REJECTED in blocks:
            record["rejected_patch"] = blocks[sections.REJECTED][0].text
        record["zed_version"] = None

        if "no_final_newline" in front:
            _remove_final_newlines(record, set(front["no_final_newline"]))
        if sections.EXTRA in blocks:
            return self._with_extra_fields(record, blocks[sections.EXTRA][0])
        return record

    def _reasoning(self) -> str:
        texts = (
            _trim_blank_lines(self.source[start:stop]) for start, stop in self.outline.reasoning
        )
        return "\n\n".join(filter(None, texts))

    def _in_block(self, block: Fence, row: int) -> int:
        """Return the index in the source at which a row of a block starts."""
        line, _ = self.locate(block.at)
        return self._line_starts[min(line + row, len(self._line_starts) - 1)]

    def _recent_files(self, block: Fence) -> Iterator[Record]:
        for row, line in enumerate(block.text.split("\n")):
            path, tab, offset = line.strip(WHITESPACE).partition("\t")
            path, offset = path.rstrip(WHITESPACE), offset.lstrip(WHITESPACE)
            if path and not block.broken:
                self.recent_paths.append((path, self._in_block(block, row)))
            if not tab:
                if path:
                    yield {"path": path}
            elif re.fullmatch(r"\+?[0-9]{1,100}", offset) and int(offset) < OFFSET_LIMIT:
                yield {"path": path, "cursor_position": int(offset)}
            elif not block.broken:
                message = f"the offset {quote(offset)} of {quote(path)} is not a number below 2^64"
                hint = "a line is a path, or a path, a tab and a byte offset"
                self.problems.append(Problem(self._in_block(block, row), message, hint))

    def _with_extra_fields(self, record: Record, block: Fence) -> Record:
        try:
            extra = json_text.load(block.text)
            if not isinstance(extra, dict):
                raise ParseError("the block must contain a JSON object")
            for key in extra:
                if key in KEYS and key not in sections.EXTRA_KEYS:
                    raise ParseError(
                        f"`{key}` has its own place in the file, and can't be set here"
                    )
            if "reasoning" in record and "reasoning" in extra:
                raise ParseError("`reasoning` is set here and by the Reasoning section")
            return normalize(record | extra)
        except ParseError as error:
            at = self._in_block(block, error.line - 1) if error.line else block.at
            if not block.broken:
                self.problems.append(Problem(at, f"{sections.EXTRA}: {error.message}"))
            return record


def _position(problem: Problem) -> int:
    return problem.at


def _trim_blank_lines(text: str) -> str:
    text = to_lf(text)
    blank = " \t\v\f\r\n"
    first, last = len(text) - len(text.lstrip(blank)), len(text.rstrip(blank))
    if not last:
        return ""
    end = text.find("\n", last)
    return text[text.rfind("\n", 0, first) + 1 : end if end >= 0 else None]


def _remove_final_newlines(record: Record, names: set[str]) -> None:
    for key in ("uncommitted_diff", "cursor_position", "edit_history", "rejected_patch"):
        if key in names and key in record:
            record[key] = record[key].removesuffix("\n")
    record["expected_patches"] = [
        patch.removesuffix("\n") if f"expected_patches[{index}]" in names else patch
        for index, patch in enumerate(record["expected_patches"])
    ]
