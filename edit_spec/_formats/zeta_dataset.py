"""The layout of Zeta's first dataset: a marked text as `input`, and its rewrite as `output`."""

import re
from typing import NamedTuple

from .._errors import ParseError
from .._patch.headers import file_header
from .._patch.write import make_patch
from .._text.align import changes
from .._text.offsets import (
    INLINE_CURSOR_MARKER,
    WHITESPACE,
    lines_with_ends,
    to_lf,
    utf8_length,
    with_final_lf,
)
from .record import Record, is_absent, wrong_type

_START, _END = "<|editable_region_start|>", "<|editable_region_end|>"
_CURSOR, _FILE_START = "<|user_cursor_is_here|>", "<|start_of_file|>"
_ALONE = r"(?m)^((?:<\|(?:editable_region_(?:start|end)|start_of_file)\|>)+)\n"
_EVENT = (
    r'(?m)^User edited (?:file:?|(?:file: )?"?(.+?)"?:?)[ \t]*\n+(`{3,})diff\n((?:.*\n)*?)\2[ \t]*$'
)
_THEIR_KEYS = ("events", "input", "output", "rejected", "labels")


class _Parts(NamedTuple):
    before: str
    region: str
    after: str


def is_zeta_record(value: Record) -> bool:
    if not ("input" in value and "events" in value and is_absent(value.get("cursor_position"))):
        return False
    # Any JSON may have those two keys, so it takes one more sign.
    return "output" in value or "ground_truth" in value or "<|" in str(value["input"])


def from_zeta_record(value: Record) -> Record:
    events = _text(value, "events") or ""
    found = [(path, diff.rstrip("\n")) for path, _, diff in re.findall(_EVENT, events)]
    label, text = _unfenced(_text(value, "input") or "")
    path = label or next((name for name, _ in reversed(found) if name), "untitled")
    found = [(name or path, diff) for name, diff in found]
    if _CURSOR not in text:
        raise ParseError(f"input has no cursor, which is {_CURSOR}")
    if _END not in text.partition(_START)[2]:
        raise ParseError(f"input has no editable region, from {_START} to {_END}")
    marked = _parts(text)
    old = _Parts(*(part.replace(_CURSOR, "") for part in marked))
    answer_key = "output" if _text(value, "output") else "ground_truth"
    if not (output := _text(value, answer_key)):
        raise ParseError("output is missing or empty, and so is ground_truth: there is no answer")
    rejected = _text(value, "rejected")

    excerpt = "".join(marked).replace(_CURSOR, INLINE_CURSOR_MARKER, 1).replace(_CURSOR, "")
    taken = (*_THEIR_KEYS, answer_key)
    record = {key: each for key, each in value.items() if key not in taken} | {
        "repository_url": "",
        "revision": "",
        "cursor_path": path,
        "cursor_position": excerpt,
        "edit_history": "".join(
            file_header(name, name) + with_final_lf(diff) for name, diff in found
        ),
        "expected_patches": [_patch(old, output, path)],
        "rejected_patch": _patch(old, rejected, path) if rejected else None,
    }
    labels = value.get("labels")
    if isinstance(labels, str):
        labels = [tag for part in labels.split(",") if (tag := part.strip(WHITESPACE))]
    if not is_absent(labels):
        record["tags"] = labels
    if re.sub(_EVENT, "", events).strip(WHITESPACE):  # The history lacks some of it.
        record["events"] = value["events"]
    return record


def _text(value: Record, key: str) -> str | None:
    text = value.get(key)
    if is_absent(text):
        return None
    if key == "events" and isinstance(text, list) and all(isinstance(each, str) for each in text):
        text = "\n\n".join(text)
    return to_lf(text) if isinstance(text, str) else wrong_type(key, "a string", text)


def _unfenced(text: str) -> tuple[str, str]:
    """Return the label of the code fence around a text, and the text inside it."""
    fenced = re.fullmatch(r"\s*(`{3,})([^`\n]*)\n(?s:(.*))\1\s*", text)
    return (fenced[2].strip(WHITESPACE), fenced[3]) if fenced else ("", text)


def _parts(text: str) -> _Parts:
    """Split a text at its editable region. Without a marker, the region reaches the text's edge."""
    text = re.sub(_ALONE, r"\1", text).replace(_FILE_START, "")
    before, rest = text.split(_START, 1) if _START in text else ("", text)
    region, _, after = rest.partition(_END)
    return _Parts(*(part.replace(_START, "").replace(_END, "") for part in (before, region, after)))


def _patch(old: _Parts, output: str, path: str) -> str:
    # A region of Markdown may itself be a fenced block.
    is_bare = _START not in output and old.region.lstrip().startswith("```")
    region = _parts(output if is_bare else _unfenced(output)[1]).region
    if _START not in output and _END not in output and (old.before or old.after):
        whole = with_final_lf(region)
        if whole.startswith(old.before) and whole[len(old.before) :].endswith(
            with_final_lf(old.after)
        ):
            region = whole[len(old.before) : len(whole) - len(with_final_lf(old.after))]
    region = with_final_lf(region) if old.region.endswith("\n") else region.removesuffix("\n")
    head, marker, tail = (old.before + region + old.after).partition(_CURSOR)
    before, after = "".join(old), head + tail.replace(_CURSOR, "")
    runs = changes(lines_with_ends(before), lines_with_ends(after))
    is_added = marker and any(run.new_start <= head.count("\n") < run.new_stop for run in runs)
    return make_patch(before, after, path=path, cursor=utf8_length(head) if is_added else None)
