"""Say why a stored score must not be shown."""

from collections.abc import Mapping
from typing import Any

from ..._spec import ExampleSpec
from .._freshness import has_stale_score, is_outdated


def why_stale(spec: ExampleSpec, prediction: Mapping[str, Any]) -> str | None:
    if has_stale_score(spec):
        return "its score is stale, since the example has changed; `eval` scores it again"
    return "its score is stale, since a later run set it aside" if is_outdated(prediction) else None
