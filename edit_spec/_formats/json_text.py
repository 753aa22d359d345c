"""Convert between JSON text and plain values, raising only our own errors."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._errors import EditSpecError, ParseError
from .._limits import MAX_RECORD_SIZE, TOO_DEEP, TOO_LARGE
from .._text.display import quote
from .._text.offsets import BOM
from .record import Record, refuse_non_json

_COMPACT = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":")
)
_INDENTED = json.JSONEncoder(ensure_ascii=False, allow_nan=False, indent=2)
DECODER = json.JSONDecoder()
TRAILING_COMMA = "there is a trailing comma after the last item"


def load(text: str) -> Any:
    if len(text) > MAX_RECORD_SIZE:
        raise ParseError(TOO_LARGE, line=1)
    try:
        return DECODER.decode(text.removeprefix(BOM))
    except (ValueError, RecursionError) as error:
        raise explain(error) from None


def explain(error: ValueError | RecursionError) -> ParseError:
    """Turn an exception of the standard decoder into a `ParseError`."""
    if isinstance(error, json.JSONDecodeError):
        # A text that ends too early is at fault on its last line, not on the one after.
        at = json.JSONDecodeError("", error.doc, min(error.pos, len(error.doc.rstrip("\r\n"))))
        cause = _likely_cause(error) or error.msg.removesuffix(" at").removesuffix(" starting")
        return ParseError(f"invalid JSON: {cause}", line=at.lineno, column=at.colno)
    if isinstance(error, RecursionError):
        return ParseError(f"the JSON {TOO_DEEP}", line=1)
    return ParseError("a number in the JSON has too many digits", line=1)


def _likely_cause(error: json.JSONDecodeError) -> str | None:
    """Guess the mistake behind a JSON error, since the decoder only says what it expected."""
    if not error.msg.startswith(("Expecting", "Extra data")):
        return None
    before, rest = error.doc[: error.pos], error.doc[error.pos : error.pos + 3]
    if not rest:
        if "\n" in before.rstrip("\r\n"):
            return "it ends too early"
        return "it ends too early; in JSON Lines, each line is a whole record"
    if error.msg == "Extra data" and before.endswith("\r"):
        return "lines end in a lone CR; save the file with LF"
    if rest[0] in "]}" and before.rstrip().endswith(","):
        return TRAILING_COMMA
    habits = {
        ("//", "/*", "#"): "JSON has no comments",
        ("<<<", "===", ">>>", "|||"): "there is a merge conflict here; resolve it",
        ("```",): "a Markdown fence is not part of it",
        ("'", "\u201c"): 'strings need straight double quotes (")',
    }
    return next((cause for starts, cause in habits.items() if rest.startswith(starts)), None)


def refuse_lossy_rewrite(text: str, *, takes_repeats: bool = False) -> None:
    """Raise, naming the key, if reading valid JSON and writing it again would change a value."""
    from decimal import Decimal

    def is_changed(value: Any) -> bool:
        if isinstance(value, list):
            return any(map(is_changed, value))
        if not isinstance(value, Decimal) or value == Decimal(repr(float(value))):
            return False
        # A float that was printed with 17 digits is still that float.
        return value != Decimal(f"{float(value):.17g}")

    def check(pairs: list[tuple[str, Any]]) -> None:
        seen = set()
        for key, value in pairs:
            is_repeat = key in seen and not takes_repeats
            if is_repeat or is_changed(value):
                cause = (
                    "is given twice" if is_repeat else "has a number that a float can't represent"
                )
                raise EditSpecError(f"{quote(key)} {cause}, so the record is not rewritten")
            seen.add(key)

    try:
        json.loads(text.removeprefix(BOM), parse_float=Decimal, object_pairs_hook=check)
    except (ArithmeticError, RecursionError):
        raise EditSpecError("a value is too large or too deep to be written again") from None


def dump(record: Record, *, indented: bool = False) -> bytes:
    try:
        data = (_INDENTED if indented else _COMPACT).encode(record).encode()
    except (ValueError, TypeError, RecursionError) as error:
        refuse_non_json(record)  # Slow, but it names the field.
        cause = TOO_DEEP if isinstance(error, RecursionError) else f"is not JSON: {error}"
        raise EditSpecError(f"the record {cause}") from None
    # Leave room for the line's end, and for the indentation inside an array.
    if len(data) + (2 * data.count(b"\n") if indented else 0) >= MAX_RECORD_SIZE:
        raise EditSpecError(TOO_LARGE)
    return data


class _Member(NamedTuple):
    key: str
    value: Any
    gap: str  # The white space before its key.
    key_start: int
    start: int  # Of its value.
    end: int


def _members(text: str) -> Iterator[_Member]:
    blank = re.compile(r"[\s\ufeff]*+[{,:]?\s*").match
    end = 0
    while (between := blank(text, end)) and text[between.end()] == '"':
        gap = between[0].lstrip("\ufeff").rpartition("{" if not end else ",")[2]
        key, at = DECODER.raw_decode(text, between.end())
        start = colon.end() if (colon := blank(text, at)) else at
        value, end = DECODER.raw_decode(text, start)
        yield _Member(key, value, gap, between.end(), start, end)


def without_member(text: str, key: str) -> str:
    """Return a JSON object's text less one of its several keys, and otherwise as it was."""
    members = list(_members(text))
    for index, member in enumerate(members):
        if member.key == key and index:
            return text[: members[index - 1].end] + text[member.end :]
        if member.key == key:
            return text[: member.key_start] + text[members[1].key_start :]
    return text


def with_member(text: str, key: str, value: Any) -> str:
    """Return a JSON object's text with one key set, and every other character as it was.

    If the new value is a list that starts with the old one, only the new items are written.
    """
    members = list(_members(text))
    if (found := {member.key: member for member in members}.get(key)) is None:
        end, gap = members[-1].end, members[-1].gap
        return f"{text[:end]},{gap}{json.dumps(key)}: {_one_line(value)}{text[end:]}"
    old, start, end = found.value, found.start, found.end
    are_lists = isinstance(old, list) and isinstance(value, list)
    if old and are_lists and is_same(value[: len(old)], old):
        inside = text[start + 1 : end - 1]
        indent = inside[: len(inside) - len(inside.lstrip())]
        last = start + 1 + len(inside.rstrip())
        added = "".join(f",{indent}{_one_line(item)}" for item in value[len(old) :])
        return text[:last] + added + text[last:]
    return text[:start] + _one_line(value) + text[end:]


def _one_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def is_same(first: object, second: object) -> bool:
    """Return whether two values are the same JSON. To Python, 1, 1.0 and True are equal."""
    return json.dumps(first, sort_keys=True) == json.dumps(second, sort_keys=True)
