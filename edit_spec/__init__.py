"""Read, write, convert and check Zed's edit-prediction examples.

Everything public is named here. Every other module is private.
"""

from ._checks.model import Finding
from ._checks.run import check_markdown, check_spec, fix_markdown
from ._errors import CursorError, EditSpecError, ParseError, PatchError
from ._files.read import read_examples
from ._files.write import write_examples
from ._patch.apply import apply_patch
from ._patch.cursor import encode_cursor_in_patch, extract_cursor_from_patch
from ._patch.events import EditEvent
from ._replay.replay import load_example
from ._spec import ExampleSpec, HumanFeedback, RecentFile
from ._text.offsets import (
    CURSOR_POSITION_MARKER,
    INLINE_CURSOR_MARKER,
    CursorText,
    byte_offset,
    char_index,
)

__all__ = [
    "CURSOR_POSITION_MARKER",
    "INLINE_CURSOR_MARKER",
    "CursorError",
    "CursorText",
    "EditEvent",
    "EditSpecError",
    "ExampleSpec",
    "Finding",
    "HumanFeedback",
    "ParseError",
    "PatchError",
    "RecentFile",
    "apply_patch",
    "byte_offset",
    "char_index",
    "check_markdown",
    "check_spec",
    "encode_cursor_in_patch",
    "extract_cursor_from_patch",
    "fix_markdown",
    "load_example",
    "read_examples",
    "write_examples",
]

# Pickles and tracebacks then name the public module, and private ones are free to move.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
