"""Find the fields of a JSON record, and what Zed's stricter reader would refuse in it."""

import collections
import json
from collections.abc import Iterable, Iterator
from typing import Any

from .._errors import EditSpecError, ParseError
from .._formats.layouts import in_our_layout
from .._formats.names import RECORDING_TAG
from .._formats.record import (
    KEYS,
    OFFSET_LIMIT,
    RECENT_FILE_KEYS,
    Record,
    normalize,
    refuse_non_json,
    texts_of,
)
from .._formats.zeta_dataset import is_zeta_record
from .._limits import MAX_LINES, TOO_MANY_LINES
from .._text.display import quote
from .._text.offsets import BOM
from .model import Fault, Field, Place, Subject

_ZED_DEPTH = 128
_PAIRS = json.JSONDecoder(object_pairs_hook=tuple)
_FLAG = "uncommitted_diff_contains_edit_history"
_NEVER_NULL = ("name", "tags", "uncommitted_diff", *RECENT_FILE_KEYS, _FLAG, "human_feedback")
_TELEMETRY = {
    "request_id": str,
    "device_id": str,
    "time": str,
    "rejection_reason": str,
    "was_shown": bool,
}
_REWRITE = "`edit-spec convert --in-place` writes it as Zed expects"


def record_subject(value: Any, repeated: Iterable[str] = ()) -> Subject:
    """Prepare a JSON value for checking. `repeated` lists the keys that it gave twice."""
    errors: list[ParseError] = []
    record: Record = {}
    try:
        typed, value = value, in_our_layout(value)
        record = normalize(value, errors)
    except EditSpecError as error:
        errors.append(ParseError(error.message))
    messages = [error.message for error in errors]
    if record.get("cursor_path") == "":
        messages.append("cursor_path is empty")
    texts = [*record.values(), *record.get("expected_patches", ())]
    if sum(text.count("\n") for text in texts if isinstance(text, str)) > MAX_LINES:
        messages.append(TOO_MANY_LINES)
        record = {}
    unreadable = [Fault(Place(), message) for message in messages]
    if not record:
        return Subject(unreadable=unreadable)
    hint = "keep one; we read the last"
    foreign = ("Zed does not read a record in this layout", _REWRITE)
    refusals = [(f"the key {quote(key)} is given twice", hint) for key in repeated]
    causes = _refusals(value, record) if value is typed else [foreign]

    def field(key: str) -> Field | None:
        return Field(key, record[key]) if key in record else None

    patches = record.get("expected_patches")
    return Subject(
        record=record,
        name=record.get("name", ""),
        is_read=True,
        has_predictions=bool(record.get("predictions")),
        is_recorded=RECORDING_TAG in record.get("tags", ()) or is_zeta_record(typed),
        unreadable=unreadable,
        refused_by_zed=[Fault(Place(), *cause) for cause in (*causes, *refusals)],
        repository_url=field("repository_url"),
        revision=field("revision"),
        cursor_path=field("cursor_path") if record.get("cursor_path") else None,
        cursor_position=field("cursor_position"),
        recent_paths=[
            Field(f"{key}[{index}].path", item["path"])
            for key in RECENT_FILE_KEYS
            for index, item in enumerate(record.get(key, ()))
        ],
        uncommitted=field("uncommitted_diff"),
        history=field("edit_history"),
        history_is_uncommitted=_FLAG in record,
        expected=[Field(f"expected_patches[{n}]", text) for n, text in enumerate(patches or ())],
        no_patches_at=Place(None, 1, "expected_patches") if patches == [] else None,
        rejected=field("rejected_patch"),
        texts=[Field(name, text) for name, text in texts_of(record)],
    )


def _refusals(typed: Record, record: Record) -> Iterator[tuple[str, str | None]]:
    for key in _NEVER_NULL:
        if key in typed and typed[key] is None:
            yield f"{key} is null, which Zed refuses", _REWRITE
    for key in ("predictions", "score"):
        if key in typed and typed[key] is None:
            yield f"{key} is null, which Zed refuses", "remove the key, or write []"
    if typed.get(_FLAG) in (0, 1) and isinstance(typed[_FLAG], float):
        yield f"{_FLAG} is a number, and Zed needs true or false", _REWRITE
    if "expected_patches" in record and not isinstance(typed.get("expected_patches"), list):
        yield "Zed no longer reads expected_patch, and needs expected_patches", _REWRITE
    for key in RECENT_FILE_KEYS:
        for index, item in enumerate(typed[key] if key in record else ()):
            offset, path = item.get("cursor_position"), f"{key}[{index}].cursor_position"
            if isinstance(offset, float) and offset.is_integer():
                yield f"{path} is a decimal number, and Zed needs an integer", _REWRITE
            elif offset is not None and offset >= OFFSET_LIMIT:
                yield f"{path} is 2^64 or more, which Zed refuses", None
    if "telemetry" in record:
        wrong = [
            key
            for key, kind in _TELEMETRY.items()
            if type(record["telemetry"].get(key)) is not kind
        ]
        if wrong:
            hint = "was_shown is a boolean, and the other four keys are strings"
            yield f"telemetry lacks {', '.join(wrong)} of the type that Zed needs", hint
    try:
        refuse_non_json(typed, _ZED_DEPTH)
    except EditSpecError as error:
        yield error.message, None


def repeated_keys(text: str) -> list[str]:
    """Return the keys that appear twice in the record, or in an object directly inside it."""
    try:
        pairs = _PAIRS.decode(text.removeprefix(BOM))
    except (ValueError, RecursionError):  # The reader says why.
        return []
    if not isinstance(pairs, tuple):
        return []
    inner = [value if isinstance(value, list) else [value] for key, value in pairs if key in KEYS]
    objects = [pairs, *(item for items in inner for item in items if isinstance(item, tuple))]
    counts = (collections.Counter(key for key, _ in each) for each in objects)
    return [key for count in counts for key in count if count[key] > 1]
