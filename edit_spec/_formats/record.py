"""The record as plain values: one table of fields, and the checks on their types.

A *normal* record is a dict in the order and with the keys that are written. Both readers give
one and both writers take one.
"""

import functools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

from .._errors import EditSpecError, ParseError
from .._limits import MAX_BLOCKS, MAX_JSON_DEPTH, TOO_DEEP
from .._text.display import printable, quote
from .._text.fuzzy import most_alike

Record = dict[str, Any]
RATINGS = ("Positive", "Negative")

_JSON_TYPES = {
    type(None): "null",
    bool: "a boolean",
    int: "an integer",
    float: "a decimal number",
    str: "a string",
    list: "a list",
    dict: "an object",
}


def wrong_type(path: str, expected: str, value: object) -> NoReturn:
    found = _JSON_TYPES.get(type(value), type(value).__name__)
    raise ParseError(f"{path} must be {expected}, not {found}")


def is_absent(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _string(value: object, path: str) -> str:
    return value if isinstance(value, str) else wrong_type(path, "a string", value)


def _boolean(value: object, path: str) -> bool:
    # pandas turns a boolean column with gaps into floats.
    if isinstance(value, bool | float) and value in (0, 1):
        return bool(value)
    wrong_type(path, "a boolean", value)


def _object(value: object, path: str) -> Record:
    return value if isinstance(value, dict) else wrong_type(path, "an object", value)


def _rating(value: object, path: str) -> str:
    if (rating := _string(value, path)) not in RATINGS:
        raise ParseError(f'{path} must be "Positive" or "Negative", not {quote(rating)}')
    return rating


def _item(value: object, path: str, needed: str, *optional: str) -> Record:
    item = _object(value, path)
    for key in item:
        if key != needed and key not in optional:
            raise ParseError(f"{path}.{printable(str(key))} is not a known key")
    if needed not in item:
        raise ParseError(f"{path}.{needed} is missing")
    _string(item[needed], f"{path}.{needed}")
    return item


def _recent_file(value: object, path: str) -> Record:
    item = _item(value, path, "path", "cursor_position")
    offset = item.get("cursor_position")
    if is_absent(offset):
        return {"path": item["path"]}
    if isinstance(offset, float) and offset.is_integer():
        offset = int(offset)
    if type(offset) is not int:
        wrong_type(f"{path}.cursor_position", "an integer", offset)
    if offset < 0:
        raise ParseError(f"{path}.cursor_position must not be negative")
    return {"path": item["path"], "cursor_position": offset}


def _feedback(value: object, path: str) -> Record:
    return _item(value, path, "message")


def _list_of(read_item: Callable[[object, str], object]) -> Callable[[object, str], list[Any]]:
    def read(value: object, path: str) -> list[Any]:
        if not isinstance(value, list):
            wrong_type(path, "a list", value)
        return [read_item(item, f"{path}[{index}]") for index, item in enumerate(value)]

    return read


_strings = _list_of(_string)


def _patches(value: object, path: str) -> list[str]:
    # Each is parsed on its own, which costs far more than the three bytes that it may take.
    if isinstance(value, list) and len(value) > MAX_BLOCKS:
        raise ParseError(f"{path} has more patches than the limit of {MAX_BLOCKS:,}")
    return _strings(value, path)


NEEDED, ALWAYS, IF_SET, IF_NOT_EMPTY = "needed", "always", "if set", "if not empty"
# Each key in written order, with its kind and when it is written. `zed_version` follows the
# keys that we only carry, so it isn't in this table.
FIELDS: dict[str, tuple[str, str]] = {
    "name": ("string", ALWAYS),
    "repository_url": ("string", NEEDED),
    "revision": ("string", NEEDED),
    "tags": ("strings", IF_NOT_EMPTY),
    "reasoning": ("string", IF_SET),
    "uncommitted_diff": ("string", ALWAYS),
    "recently_opened_files": ("recent files", IF_NOT_EMPTY),
    "recently_viewed_files": ("recent files", IF_NOT_EMPTY),
    "uncommitted_diff_contains_edit_history": ("boolean", IF_NOT_EMPTY),
    "cursor_path": ("string", NEEDED),
    "cursor_position": ("string", NEEDED),
    "edit_history": ("string", NEEDED),
    "expected_patches": ("patches", NEEDED),
    "rejected_patch": ("string", IF_SET),
    "telemetry": ("object", IF_SET),
    "human_feedback": ("feedback", IF_NOT_EMPTY),
    "rating": ("rating", IF_SET),
}
_READERS: dict[str, Callable[[object, str], Any]] = {
    "string": _string,
    "strings": _strings,
    "boolean": _boolean,
    "object": _object,
    "patches": _patches,
    "rating": _rating,
    "recent files": _list_of(_recent_file),
    "feedback": _list_of(_feedback),
}
_STEPS = [(key, _READERS[kind], rule) for key, (kind, rule) in FIELDS.items()]
KEYS = frozenset([*FIELDS, "zed_version"])
MORE_REJECTED = "more_rejected_patches"  # Zed's record has room for only one.
STARTS_FILE = "excerpt_starts_file"  # For an example that has no repository to show it.
_KEYS_OF_TOOLS = (MORE_REJECTED, "next_steps", "prompt_inputs", "prompt", "predictions", "score")
RECENT_FILE_KEYS = ("recently_opened_files", "recently_viewed_files")
# Zed stores a recent file's offset in 64 bits.
OFFSET_LIMIT = 2**64


def normalize(value: object, errors: list[ParseError] | None = None) -> Record:
    """Check a record's types and put it in normal form.

    Given `errors`, a bad field is added to them and left out, so that all can be reported.
    """
    given = _object(value, "an example")
    rest = given.copy()
    record: Record = {}
    for key, read, rule in _STEPS:
        found = rest.pop(key, None)
        if read is _string and type(found) is str:  # Most fields, so they are spared the calls.
            record[key] = found
            continue
        try:
            if found is None or is_absent(found):
                if rule is ALWAYS:
                    record[key] = ""
                elif rule is NEEDED:
                    record[key] = _read_missing(key, rest)
            elif (found := read(found, key)) or rule is not IF_NOT_EMPTY:
                record[key] = found
        except ParseError as error:
            if KEYS.isdisjoint(given) and "expected_patch" not in given:
                raise ParseError(_not_an_example(given)) from None
            if errors is None:
                raise
            errors.append(error)

    version = rest.pop("zed_version", None)
    for key, found in rest.items():
        # JSON has null but no NaN, which can only be pandas' mark for a gap in a column.
        if not is_absent(found) or (found is None and key != "expected_patch"):
            record[key] = found
    record["zed_version"] = None if is_absent(version) else _string(version, "zed_version")
    return record


def _not_an_example(value: Record) -> str:
    keys = ", ".join(quote(str(key)) for key in list(value)[:3]) + ", ..." * (len(value) > 3)
    found = f"; its keys are {keys}" if value else ""
    ours = "`cursor_position` and `edit_history`"
    return f"this is not an example, which has keys such as {ours}{found}"


def _read_missing(key: str, rest: Record) -> list[str]:
    if key == "expected_patches" and not is_absent(rest.get("expected_patch")):
        return [_string(rest.pop("expected_patch"), "expected_patch")]
    raise ParseError(f"{key} is missing or null")


def to_plain(value: Any) -> Any:
    """Return a deep copy, with dicts for all mappings and lists for all sequences and arrays."""
    try:
        return _plain(value)
    except RecursionError:
        raise ParseError(f"the record {TOO_DEEP}") from None


def _plain(value: Any) -> Any:
    # With `map` a level costs one frame, so this goes as deep as the JSON reader does.
    if value is None or type(value) in (str, int, float, bool):
        return value
    if hasattr(value, "items"):  # A row of pandas is no Mapping.
        items = dict(value.items())
        return dict(zip(items, map(_plain, items.values()), strict=True))
    if isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray):
        return list(map(_plain, value))
    for method in ("tolist", "to_pylist"):  # NumPy's arrays and scalars; Arrow's arrays.
        if hasattr(value, method):
            return _plain(getattr(value, method)())
    return value


def refuse_non_json(record: Record, deepest: int = MAX_JSON_DEPTH) -> None:
    """Raise for the first value that would not come back from UTF-8 JSON as it is."""
    open_values: list[Iterator[tuple[object, object]]] = [iter(record.items())]
    keys: list[object] = [""]  # The way to the value in hand.
    in_list = [False]

    def path() -> str:
        steps = (
            f"[{key}]" if listed else f".{key}" for key, listed in zip(keys, in_list, strict=True)
        )
        return printable("".join(steps)[1:])

    while open_values:
        for key, value in open_values[-1]:
            keys[-1] = key
            if not in_list[-1]:
                if not isinstance(key, str):
                    raise EditSpecError(f"the key of {path()} is not a string, so it is not JSON")
                if flaw := _flaw(key):
                    raise EditSpecError(f"{path()} {flaw}")
            if len(keys) > deepest:
                raise EditSpecError(
                    f"{path()[:60]}... is nested deeper than the limit of {deepest}"
                )
            if not isinstance(value, (dict, list)):
                if flaw := _flaw(value):
                    raise EditSpecError(f"{path()} {flaw}")
            elif value:
                open_values.append(
                    enumerate(value) if isinstance(value, list) else iter(value.items())
                )
                keys.append("")
                in_list.append(isinstance(value, list))
                break
        else:
            del open_values[-1], keys[-1], in_list[-1]


def _flaw(value: object) -> str | None:
    if isinstance(value, str):
        is_text = value.isascii() or not re.search("[\ud800-\udfff]", value)
        return None if is_text else "has a lone surrogate, which is not text"
    if isinstance(value, float):
        return None if math.isfinite(value) else f"is {value}, which is not JSON"
    if isinstance(value, int):  # Python neither prints nor parses more than 4,300 digits.
        return "has too many digits" if value.bit_length() > 14_285 else None
    return None if value is None else f"is a {type(value).__name__}, which is not JSON"


def texts_of(record: Record) -> Iterator[tuple[str, str]]:
    """Yield each string of a record, at any depth, after the name of the field that it is in."""
    for key, value in record.items():
        if key == "expected_patches":
            yield from ((f"{key}[{index}]", patch) for index, patch in enumerate(value))
            continue
        waiting = [value]
        while waiting:
            if type(item := waiting.pop()) is str:
                yield key, item
            elif isinstance(item, dict | list):
                waiting += filter(None, item.values() if isinstance(item, dict) else item)


@functools.lru_cache(256)
def key_meant_by(key: str) -> str | None:
    """Return the key of the record that another one is probably a misspelling of."""
    if key in KEYS or key in _KEYS_OF_TOOLS:
        return None
    return most_alike(key.lower()[:100], KEYS, cutoff=0.8)
