"""Read records that come in another layout than ours."""

from typing import Any

from . import json_text
from .record import Record, normalize
from .rows import from_row, is_surely_a_row
from .zeta_dataset import from_zeta_record, is_zeta_record


def read_json(text: str) -> Record:
    """Parse one JSON record, in any of the layouts."""
    return normalize(in_our_layout(json_text.load(text)))


def in_our_layout(value: Any) -> Any:
    """Convert a table's row or a record of Zeta's first dataset. Return other values unchanged."""
    if isinstance(value, dict):
        if "input" in value and is_zeta_record(value):
            return from_zeta_record(value)
        if ("extra_json" in value or "telemetry_json" in value) and is_surely_a_row(value):
            return from_row(value)
    return value
