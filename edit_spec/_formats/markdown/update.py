"""Rewrite the fields of a Markdown file that differ from a record, and nothing else.

New parts are cut from the writer's Markdown for the record, so both spell a field alike.
"""

import itertools
import re

from ..._errors import EditSpecError
from ..._patch.diff import Diff
from ..._text.align import changes
from ..._text.offsets import ACCEPTED_MARKER, BOM, lines_with_ends
from ..json_text import is_same
from ..record import Record
from . import sections
from .document import Document
from .escapes import escape_name, fence_for
from .front_edit import with_keys
from .front_matter import ROLLBACK_KEY
from .labels import block_starts
from .nodes import Fence, Heading, Node, Prose
from .writer import extra_block, extra_fields, write_markdown

_ORDER = (sections.REASONING, *sections.WITH_BLOCKS)
_FRONT_KEYS = {
    "repository_url": "repository_url",
    "revision": "revision",
    "tags": "tags",
    "uncommitted_diff_contains_edit_history": ROLLBACK_KEY,
}
_BLOCK_KEYS = {
    sections.UNCOMMITTED: ["uncommitted_diff"],
    **{section: [key] for section, key in sections.RECENT_FILES.items()},
    sections.HISTORY: ["edit_history"],
    sections.CURSOR: ["cursor_path", "cursor_position"],
    sections.EXPECTED: ["expected_patches"],
    sections.REJECTED: ["rejected_patch"],
}


def update(text: str, record: Record) -> str:
    old = Document(text)
    if is_same(old.record(), record):
        return text
    old = _closed(old)
    fresh = Document(write_markdown(record))
    updated = _Update(old, fresh).source()
    if not (old.keeps_crlf or fresh.keeps_crlf):
        updated = _with_line_ends(old, updated)
    if text.startswith(BOM):
        updated = BOM + updated
    result = Document(updated)
    if result.problems or not is_same(result.fields, record):
        raise EditSpecError("the file's layout can't take this change: write it with to_markdown()")
    return updated


def _closed(document: Document) -> Document:
    """Close a last block that was left open, since it would swallow whatever is added."""
    last = document.nodes[-1]
    if not isinstance(last, Fence) or last.closed or last.nested:
        return document
    end = "\r\n" if "\r\n" in document.text and not document.keeps_crlf else "\n"
    fence = _opening_fence(document.source[last.at :])
    return Document(document.text + end * (not document.text.endswith("\n")) + fence + end)


def _opening_fence(block: str) -> str:
    return "".join(re.findall(r"^ *(`+|~+)", block))


class _Update:
    def __init__(self, old: Document, fresh: Document) -> None:
        self.old, self.fresh = old, fresh
        self.text = old.source if old.source.endswith("\n") else old.source + "\n"
        self.edits: list[tuple[int, int, str]] = []

    def source(self) -> str:
        old, new = self.old.fields, self.fresh.fields
        changed = {key for key in {*old, *new} if not is_same(old.get(key), new.get(key))}
        changed |= old.keys() ^ new.keys()
        changed_sections = [name for name, keys in _BLOCK_KEYS.items() if changed & set(keys)]
        self._front_matter(changed, bool(changed_sections))
        if "name" in changed:
            self._title(new["name"])
        if "reasoning" in changed:
            self._reasoning()
        for section in changed_sections:
            blocks = self.fresh.outline.blocks.get(section, [])
            self._blocks(section, [block.text for block in blocks])
        has_prose = (self.fresh if "reasoning" in changed else self.old).outline.reasoning
        extra = extra_fields(new, with_reasoning=not has_prose)
        if not is_same(extra, extra_fields(old, with_reasoning=not self.old.outline.reasoning)):
            self._blocks(sections.EXTRA, [extra_block(extra)] if extra else [])
        return self._edited()

    def _edited(self) -> str:
        parts, at, tail = [], 0, "\n\n"
        # Where both are added at one place, a block belongs to the section above the new one.
        for start, stop, text in sorted(self.edits, key=lambda e: (*e[:2], e[2].startswith("## "))):
            kept, at = self.text[at:start], max(at, stop)
            tail = (tail + kept)[-2:]
            if start == stop:  # It gets a blank line on each side.
                if tail != "\n\n":
                    text = "\n" + text
                if self.text[stop : stop + 1] not in ("", "\n"):
                    text += "\n"
            parts += [kept, text]
            tail = (tail + text)[-2:]
        edited = "".join(parts) + self.text[at:]
        return edited if self.old.source.endswith("\n") else edited.removesuffix("\n")

    def _front_matter(self, changed: set[str], has_new_blocks: bool) -> None:
        front, wanted = self.old.front, self.fresh.front.values
        keys = [name for key, name in _FRONT_KEYS.items() if key in changed]
        if has_new_blocks:
            keys.append("no_final_newline")
        if self.fresh.keeps_crlf:
            keys.append("keep_crlf")
        values = {key: wanted.get(key) for key in keys if wanted.get(key) != front.values.get(key)}
        if values and front.body:
            closing = front.start + len(front.toml)
            toml = with_keys(front, values) + self.text[closing : front.body]
            self.edits.append((front.start, front.body, toml))
        elif values:
            self._insert(0, self.fresh.source[: self.fresh.front.body])

    def _title(self, name: str) -> None:
        has_links = "]:" in self.text or "]:" in self.fresh.fields.get("reasoning", "")
        line = f"# {escape_name(name, links_defined=has_links)}\n"
        if title := self.old.outline.title:
            start, stop = self._span(title)  # It includes the blank lines below.
            self.edits.append((start, start + len(self.text[start:stop].rstrip("\n")) + 1, line))
        else:
            self._insert(self.old.front.body, line)

    def _reasoning(self) -> None:
        prose = self.fresh.fields["reasoning"] if self.fresh.outline.reasoning else None
        nodes = self.old.nodes
        headings = [n for n in nodes if isinstance(n, Heading) and n.section == sections.REASONING]
        for heading, (start, stop) in zip(headings, self.old.outline.reasoning, strict=True):
            if prose is None:
                self.edits.append((self._span(heading)[0], stop, ""))
            else:
                self.edits.append((self._span(heading)[1], max(start, stop), f"\n{prose}\n\n"))
                prose = None
        if prose is not None:
            self._add_section(sections.REASONING, f"{prose}\n")

    def _blocks(self, section: str, texts: list[str]) -> None:
        blocks = self.old.outline.blocks.get(section, [])
        old_texts = [f"{ACCEPTED_MARKER}\n{b.text}" if b.marker else b.text for b in blocks]
        if section == sections.HISTORY:
            texts = _split_like("".join(texts), old_texts)
        if not blocks:
            self._fill(section, "\n".join(self._block(section, text) for text in texts))
        elif section == sections.CURSOR:  # Perhaps only the path has changed.
            self._replace(section, blocks[0], texts[0])
        elif section in (sections.EXPECTED, sections.REJECTED):
            self._patches(section, blocks, texts)
        else:
            for start, stop, new_start, new_stop in changes(old_texts, texts):
                for block, text in itertools.zip_longest(
                    blocks[start:stop], texts[new_start:new_stop]
                ):
                    if block:
                        self._replace(section, block, text)
                    elif stop:
                        self._insert(self._span(blocks[stop - 1])[1], self._block(section, text))
                    else:
                        first = blocks[0].marker or blocks[0]
                        self._insert(self._span(first)[0], self._block(section, text))
        if blocks and not texts:
            self._leave_empty(section, blocks)

    def _patches(self, section: str, blocks: list[Fence], texts: list[str]) -> None:
        """Put patches into a section's blocks. A block's label moves or goes with it."""
        starts = [self._span(node)[0] for node in block_starts(self.old.nodes, blocks)]
        sources = _sources([block.text for block in blocks], texts)
        kept = {source for source in sources if source is not None}
        for index in set(range(len(blocks))) - kept:
            self._remove(starts[index], self._span(blocks[index])[1])
        places = iter(sorted(kept))
        after = starts[min(kept, default=0)]
        for source, text in zip(sources, texts, strict=True):
            if source is None:
                self._insert(after, self._block(section, text))
                continue
            block, place = blocks[source], next(places)
            label = self.text[starts[source] : self._span(block)[0]]
            if label and source != place and not self.text.endswith("\n\n", 0, starts[place]):
                label = "\n" + label  # Or it would join the paragraph above.
            after = self._span(blocks[place])[1]
            self.edits.append((starts[place], after, label + self._with_text(block, text)))

    def _fill(self, section: str, body: str) -> None:
        """Give a section its first blocks."""
        heading = self.old.outline.headings.get(section)
        if heading is None:
            self._add_section(section, body)
            return
        later = [node for node in self.old.nodes if node.at > heading.at]
        for node in later[:1]:
            if isinstance(node, Prose) and node.text.strip() == sections.NO_HISTORY:
                self.edits.append((*self._span(node), body))
                return
        ends = (self._span(n)[0] for n in later if isinstance(n, Heading) and not n.nested)
        self._insert(next(ends, len(self.text)), body)

    def _leave_empty(self, section: str, blocks: list[Fence]) -> None:
        start, stop = self._span(self.old.outline.headings[section])
        first, last = self._span(blocks[0])[0], self._span(blocks[-1])[1]
        is_bare = not self.text[stop:first].strip() and re.match(r"\s*(## |\Z)", self.text[last:])
        if section == sections.HISTORY:
            self._insert(first, f"{sections.NO_HISTORY}\n")
        elif section != sections.EXPECTED and is_bare:
            self.edits.append((start, first, ""))

    def _add_section(self, section: str, body: str) -> None:
        headings = self.old.outline.headings
        later = [headings[name] for name in _ORDER[_ORDER.index(section) :] if name in headings]
        at = self._span(later[0])[0] if later else len(self.text)
        self._insert(at, f"## {section}\n\n{body}")

    def _block(self, section: str, text: str) -> str:
        info = "json" if section == sections.EXTRA else ""
        if section in sections.WITH_DIFFS:
            info = "diff"
        fence = fence_for(text, "`")
        return f"{fence}{info}\n{text}{fence}\n"

    def _replace(self, section: str, block: Fence, text: str | None) -> None:
        start, stop = self._span(block)
        if block.marker and text and text.startswith(f"{ACCEPTED_MARKER}\n"):
            text = text.removeprefix(f"{ACCEPTED_MARKER}\n")
        elif block.marker:
            self.edits.append((self._span(block.marker)[0], start, ""))
        if text is None:
            self._remove(start, stop)
        elif section == sections.CURSOR and block.info != self.fresh.fields["cursor_path"]:
            model = self.fresh.outline.blocks[section][0]
            self.edits.append((start, stop, self.fresh.source[model.at : model.end]))
        else:
            self.edits.append((start, stop, self._with_text(block, text)))

    def _with_text(self, block: Fence, text: str) -> str:
        """Return a block's lines, with its own fences around `text`."""
        typed = self.text[slice(*self._span(block))]
        if text == block.text:
            return typed
        opening, *_, closing = re.findall(r".*\n", typed)
        fence = _opening_fence(opening)
        if len(longer := fence_for(text, fence[0])) > len(fence):
            opening, closing = opening.replace(fence, longer, 1), f"{longer}\n"
        return "".join([opening, re.sub(r"(?m)^(?=.)", " " * block.indent, text), closing])

    def _remove(self, start: int, stop: int) -> None:
        has_gaps = self.text.startswith("\n", stop) and self.text.endswith("\n\n", 0, start)
        self.edits.append((start, stop + has_gaps, ""))

    def _insert(self, at: int, part: str) -> None:
        self.edits.append((at, at, part))

    def _span(self, node: Node) -> tuple[int, int]:
        """Return the start and end of the whole lines that a node is on."""
        return self.text.rfind("\n", 0, node.at) + 1, self.text.index("\n", node.end - 1) + 1


def _sources(old: list[str], new: list[str]) -> list[int | None]:
    """Return the index of each new patch's old block. Equal ones pair first, the rest in order."""
    equal: dict[str, list[int]] = {}
    for index in reversed(range(len(old))):
        equal.setdefault(old[index], []).append(index)
    found = [equal[text].pop() if equal.get(text) else None for text in new]
    unused = iter(sorted(index for indexes in equal.values() for index in indexes))
    return [next(unused, None) if index is None else index for index in found]


def _split_like(history: str, blocks: list[str]) -> list[str]:
    """Split a history into blocks, keeping the old blocks that it still starts and ends with."""
    first: list[str] = []
    last: list[str] = []
    for block in blocks:
        if not history.startswith(block):
            break
        first.append(block)
        history = history[len(block) :]
    for block in reversed(blocks[len(first) :]):
        if not f"\n{history}".endswith(f"\n{block}"):
            break
        last.insert(0, block)
        history = history[: len(history) - len(block)]
    return [*first, *_cut_like(history, blocks[len(first) : len(blocks) - len(last)]), *last]


def _cut_like(history: str, blocks: list[str]) -> list[str]:
    """Cut changed edits into blocks like the old ones, if there are as many edits as before."""
    old, files = [Diff(block).files for block in blocks], Diff(history).files
    if len(blocks) < 2 or sum(map(len, old)) != len(files):
        return [history] if history else []
    firsts = itertools.accumulate(map(len, old[:-1]))
    # A block may have lines above its first header, such as the mark of an accepted prediction.
    cuts = [0, *(files[n].row - own[0].row for n, own in zip(firsts, old[1:], strict=True))]
    rows = lines_with_ends(history)
    if any(start >= stop for start, stop in itertools.pairwise(cuts)):
        return [history]
    return ["".join(rows[start:stop]) for start, stop in itertools.pairwise([*cuts, len(rows)])]


def _with_line_ends(old: Document, updated: str) -> str:
    """Restore the line ends of unchanged lines. New lines end like the file's first."""
    typed, lines = old.text.removeprefix(BOM).split("\n"), updated.split("\n")
    cr = "\r" if typed[0].endswith("\r") else ""
    result: list[str] = []
    at = 0
    for start, stop, new_start, new_stop in changes(old.source.split("\n")[:-1], lines[:-1]):
        result += typed[at:start] + [line + cr for line in lines[new_start:new_stop]]
        at = stop
    return "\n".join(result + typed[at:-1] + lines[-1:])
