"""Convert between a record and a table's row, which has free-form values as JSON text."""

from .._errors import ParseError
from . import json_text
from .record import FIELDS, IF_NOT_EMPTY, IF_SET, KEYS, Record, is_absent, wrong_type

JSON_COLUMNS = ("telemetry_json", "extra_json")
_OPTIONAL = [key for key, (_, rule) in FIELDS.items() if rule in (IF_SET, IF_NOT_EMPTY)]
_OPTIONAL.remove("telemetry")


def to_row(record: Record) -> Record:
    """Turn a normal record into a row."""
    row = {key: record.get(key) for key in (*FIELDS, "zed_version")}
    extra = {key: value for key, value in record.items() if key not in KEYS}
    for column, value in zip(JSON_COLUMNS, (row.pop("telemetry"), extra or None), strict=True):
        row[column] = None if value is None else json_text.dump(value).decode()
    return row


def is_surely_a_row(value: Record) -> bool:
    """Return whether a value is a row, and not a record with extra keys of the same names.

    Only a row lists the keys that are absent.
    """
    if "telemetry" in value or not any(column in value for column in JSON_COLUMNS):
        return False
    present = [value[key] for key in _OPTIONAL if key in value]
    return len(present) == len(_OPTIONAL) or any(map(is_absent, present))


def from_row(row: Record) -> Record:
    record = {key: value for key, value in row.items() if key not in JSON_COLUMNS}
    telemetry, extra = (_object_in(row, column) for column in JSON_COLUMNS)
    if telemetry is not None:
        record["telemetry"] = telemetry
    if clashes := KEYS.intersection(extra or ()):
        raise ParseError(f"extra_json can't contain `{min(clashes)}`, a key of the record")
    # A column that was added to the table is newer than what the text has.
    return record | {k: v for k, v in (extra or {}).items() if is_absent(record.get(k))}


def _object_in(row: Record, column: str) -> Record | None:
    text = row.get(column)
    if is_absent(text):
        return None
    if not isinstance(text, str):
        wrong_type(column, "a string", text)
    try:
        value = json_text.load(text)
    except ParseError as error:
        raise ParseError(f"{column}: {error.message}") from None
    return (
        value
        if value is None or isinstance(value, dict)
        else wrong_type(column, "an object", value)
    )
