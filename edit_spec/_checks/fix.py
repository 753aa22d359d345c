"""Make the repairs that rules offer, and change nothing else."""

import json
from collections.abc import Callable, Collection, Iterator
from typing import IO, Any, TypeVar

from .._errors import EditSpecError, ParseError
from .._files.entries import BrokenEntry, Entry, MarkdownEntry
from .._files.find import split_name
from .._files.parquet import refuse_other_columns, write_parquet
from .._files.read import GZIP_ERRORS, Opener, entries_of
from .._files.splice import splice
from .._formats.json_text import refuse_lossy_rewrite
from .._formats.layouts import in_our_layout
from .._formats.markdown.document import Document
from .._formats.record import Record, normalize, to_plain
from .._git.clones import Clones
from .._limits import MAX_RECORD_SIZE
from .._spec import ExampleSpec
from .._text.offsets import ending_like
from .markdown_fields import markdown_subject
from .model import Edits, Subject
from .record_fields import record_subject
from .registry import RULES
from .run import FindRevision, check, finder

# One repair can reveal another, as a stray line hides wrong counts. Chains are short.
_MOST_PASSES = 10
_Source = TypeVar("_Source")


def fix_markdown(text: str, *, clones: Clones | None = None) -> str:
    """Return the Markdown with every fixable finding repaired, and nothing else changed.

    Findings that have no safe repair are left for `check_markdown` to report. Some repairs need
    the example's clone, so give the same `clones` as to that function.
    """
    return _repair_text(text, RULES, finder(clones))[0]


def fix_spec(spec: ExampleSpec, *, clones: Clones | None = None) -> ExampleSpec:
    """Return a copy of the example with every fixable finding repaired."""
    record, _ = _repair(
        to_plain(spec.to_dict()), record_subject, _edit_record, RULES, finder(clones)
    )
    return ExampleSpec._from_record(normalize(record))


def fix_file(
    path: str,
    opener: Opener,
    rules: Collection[str],
    target: IO[bytes],
    *,
    only_examples: bool,
    on_refusal: Callable[[str], None],
    find: FindRevision | None = None,
) -> int:
    """Repair a file's examples, and return the number of repairs.

    If there were any, `target` contains the repaired file.
    """
    repaired = 0

    def changes() -> Iterator[tuple[bytes, bytes]]:
        nonlocal repaired
        for entry in entries_of(path, only_examples=only_examples, opener=opener):
            if isinstance(entry, BrokenEntry) or len(entry.data) > MAX_RECORD_SIZE:
                raise ParseError("a file that can't be read to its end is not rewritten")
            try:
                data, count = _fix_entry(entry, rules, find)
            except EditSpecError as error:
                on_refusal(str(entry.place(error)))
                data, count = entry.data, 0
            repaired += count
            yield entry.data, data

    try:
        if split_name(path)[1] == "parquet":
            write_parquet((new for _, new in changes()), target)
            if repaired:
                with opener(path) as source:
                    refuse_other_columns(path, source)
        else:
            with opener(path) as source:
                splice(source, changes(), target)
    except (ParseError, *GZIP_ERRORS):  # The check that follows reports it.
        return 0
    except EditSpecError as error:
        on_refusal(str(error))
        return 0
    return repaired


def _fix_entry(
    entry: Entry, rules: Collection[str], find: FindRevision | None
) -> tuple[bytes, int]:
    """Return an entry's repaired bytes and the number of repairs.

    Raise `EditSpecError` if writing the record again would change another value.
    """
    try:
        text = entry.text()
        if isinstance(entry, MarkdownEntry):
            text, count = _repair_text(text, rules, find)
            return text.encode(), count
        value, count = _repair(
            in_our_layout(entry.value()), record_subject, _edit_record, rules, find
        )
    except EditSpecError:
        count = 0
    if not count:
        return entry.data, 0
    refuse_lossy_rewrite(text)
    return _laid_out_like(text, value).encode(errors="backslashreplace"), count


def _laid_out_like(text: str, value: Any) -> str:
    body = text.strip(" \t\r\n")
    if "\n" in body:
        line_end = "\r\n" if "\r\n" in body else "\n"
        last_line = body.rpartition("\n")[2]
        margin = last_line[: len(last_line) - len(last_line.lstrip(" \t"))]
        written = json.dumps(value, ensure_ascii=False, indent=2).replace("\n", line_end + margin)
    else:
        written = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.replace(body, written, 1)


def _repair_text(
    text: str, rules: Collection[str], find: FindRevision | None = None
) -> tuple[str, int]:
    return _repair(text, lambda text: markdown_subject(Document(text)), _edit_text, rules, find)


def _repair(
    source: _Source,
    read: Callable[[_Source], Subject],
    edit: Callable[[_Source, Edits], _Source],
    rules: Collection[str],
    find: FindRevision | None = None,
) -> tuple[_Source, int]:
    fixable = [name for name in rules if RULES[name].fixable]
    repaired = 0
    for _ in range(_MOST_PASSES):
        edits: Edits = {}
        taken: dict[int, bool] = {}  # By identity: several faults may share one repair.
        for _, fault in check(read(source), fixable, find).faults:
            if fault.edits is not None:
                if id(fault.edits) not in taken:  # One that shares a line waits for the next pass.
                    taken[id(fault.edits)] = edits.keys().isdisjoint(fault.edits)
                    edits |= fault.edits if taken[id(fault.edits)] else {}
                repaired += taken[id(fault.edits)]
        if not edits:
            break
        source = edit(source, edits)
    return source, repaired


def _edit_text(text: str, edits: Edits, field: str = "") -> str:
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if (new := edits.get((field, number), line)) is not None:
            # A field's rules see LF, so its own line ends are put back.
            lines.append(ending_like(new, line) if field else new)
    return "\n".join(lines)


def _edit_record(record: Record, edits: Edits) -> Record:
    record = record.copy()
    if isinstance(record.get("expected_patches"), list):
        record["expected_patches"] = record["expected_patches"].copy()
    for field in {field for field, line in edits if line}:
        key, _, index = field.rstrip("]").partition("[")
        holder: Any = record
        slot: str | int = key
        if index and isinstance(record.get(key), list):
            holder, slot = record[key], int(index)
        elif index:
            slot = "expected_patch"
        holder[slot] = _edit_text(holder[slot], edits, field)
    keys = {key: edits.get((key, 0), key) for key in record}
    return {new: record[key] for key, new in keys.items() if new is not None}
