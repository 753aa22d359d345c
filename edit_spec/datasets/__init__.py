"""Make, thin, split and export many examples. Near-duplicates and Arrow need the extra `data`."""

from .._formats.schema import json_schema
from ._arrow import to_arrow
from ._commits import from_commits
from ._duplicates import deduplicate
from ._recordings.api import from_recording
from ._splits import split

__all__ = ["deduplicate", "from_commits", "from_recording", "json_schema", "split", "to_arrow"]
