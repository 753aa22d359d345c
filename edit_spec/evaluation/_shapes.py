"""Check the stored results of steps. They are data from anywhere, so each error names its key."""

from collections.abc import Mapping
from typing import Any

from .._errors import ParseError
from .._formats.record import wrong_type

# A shape is a type, a list of one shape, or a dict of shapes. A key that ends in `?` is optional.
_NAMES = {str: "a string", int: "an integer", bool: "a boolean", float: "a number"}
RANGE = {"start": int, "end": int}
_EXCERPT = {"row_range": RANGE, "text": str, "order?": int}
PROMPT_INPUTS = {
    "cursor_path": str,
    "cursor_excerpt": str,
    "cursor_offset_in_excerpt": int,
    "excerpt_start_row?": int,
    "events": [{"path": str, "old_path": str, "diff": str, "predicted?": bool}],
    "related_files?": [{"path": str, "max_row": int, "excerpts": [_EXCERPT]}],
    "excerpt_ranges": {"editable_350": RANGE, "editable_350_context_150": RANGE},
    "syntax_ranges?": [RANGE],
}
PROMPT = {"input": str, "provider?": str}
PREDICTION = {
    "actual_patch?": str,
    "actual_output?": str,
    "actual_cursor?": {"path?": str, "offset": int},
    "error?": str,
    "provider?": str,
    "model?": str,
    "cumulative_logprob?": float,
    "avg_logprob?": float,
}


def require(value: Any, shape: Any, path: str) -> Any:
    """Gives the value, or a copy with 120 for 120.0: a table makes floats of numbers with gaps."""
    if isinstance(shape, dict):
        if type(value) is not dict and not isinstance(value, Mapping):
            wrong_type(path, "an object", value)
        for key, inner in shape.items():
            name = key.removesuffix("?")
            found = value.get(name)
            if found is None:
                if name == key:
                    raise ParseError(f"{path}.{name} is missing or null")
            elif type(found) is not inner or (inner is int and found < 0):
                checked = require(found, inner, f"{path}.{name}")
                value = value if checked is found else {**value, name: checked}
    elif isinstance(shape, list):
        if not isinstance(value, list):
            wrong_type(path, "a list", value)
        return [require(item, shape[0], f"{path}[{index}]") for index, item in enumerate(value)]
    elif shape is int and type(value) is float and value.is_integer():
        return require(int(value), int, path)
    elif type(value) is not shape and not (shape is float and type(value) is int):
        wrong_type(path, _NAMES[shape], value)
    elif shape is int and value < 0:
        raise ParseError(f"{path} must not be negative")
    return value
