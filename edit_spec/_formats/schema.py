"""The record's JSON Schema, made from the table of fields."""

import copy
from typing import Any

from . import record

Schema = dict[str, Any]


def _closed_object(needed: str, **optional: Schema) -> Schema:
    properties = {needed: {"type": "string"}, **optional}
    return {
        "type": "object",
        "properties": properties,
        "required": [needed],
        "additionalProperties": False,
    }


_TYPES: dict[str, Schema] = {
    "string": {"type": "string"},
    "boolean": {"type": "boolean"},
    "object": {"type": "object"},
    "rating": {"type": "string", "enum": list(record.RATINGS)},
    "strings": {"type": "array", "items": {"type": "string"}},
    "recent files": {
        "type": "array",
        "items": _closed_object("path", cursor_position={"type": "integer", "minimum": 0}),
    },
    "feedback": {"type": "array", "items": _closed_object("message")},
}
_TYPES["patches"] = _TYPES["strings"]


def json_schema() -> Schema:
    """Return the JSON Schema (2020-12) of a record as we write it. Other keys are allowed."""
    properties = {key: copy.deepcopy(_TYPES[kind]) for key, (kind, _) in record.FIELDS.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Edit-prediction example",
        "type": "object",
        "properties": properties | {"zed_version": {"type": ["string", "null"]}},
        "required": [key for key, (_, rule) in record.FIELDS.items() if rule is record.NEEDED],
    }
