"""Read, write, convert and check Zed's edit-prediction examples.

Everything public is named here. Every other module is private.
"""

import importlib
from typing import TYPE_CHECKING

__all__ = [
    "CURSOR_POSITION_MARKER",
    "INLINE_CURSOR_MARKER",
    "Clones",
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
    "__version__",
    "apply_patch",
    "byte_offset",
    "char_index",
    "check_markdown",
    "check_paths",
    "check_spec",
    "edit_examples",
    "encode_cursor_in_patch",
    "extract_cursor_from_patch",
    "fix_markdown",
    "fix_spec",
    "load_example",
    "make_patch",
    "read_examples",
    "rebase",
    "update_markdown",
    "write_examples",
]

# A name is imported when it is first used, so that parsing a file loads neither checks nor git.
_HOMES = {
    "_checks.files": ["check_paths"],
    "_checks.fix": ["fix_markdown", "fix_spec"],
    "_checks.model": ["Finding"],
    "_checks.run": ["check_markdown", "check_spec"],
    "_errors": ["CursorError", "EditSpecError", "ParseError", "PatchError"],
    "_files.edit": ["edit_examples"],
    "_files.read": ["read_examples"],
    "_files.write": ["write_examples"],
    "_git.clones": ["Clones"],
    "_patch.apply": ["apply_patch"],
    "_patch.cursor": ["encode_cursor_in_patch", "extract_cursor_from_patch"],
    "_patch.events": ["EditEvent"],
    "_patch.write": ["make_patch"],
    "_rebase.move": ["rebase"],
    "_replay.replay": ["load_example"],
    "_spec": ["ExampleSpec", "HumanFeedback", "RecentFile", "update_markdown"],
    "_text.offsets": [
        "CURSOR_POSITION_MARKER",
        "INLINE_CURSOR_MARKER",
        "CursorText",
        "byte_offset",
        "char_index",
    ],
    "_version": ["__version__"],
}

if TYPE_CHECKING:
    from ._checks.files import check_paths
    from ._checks.fix import fix_markdown, fix_spec
    from ._checks.model import Finding
    from ._checks.run import check_markdown, check_spec
    from ._errors import CursorError, EditSpecError, ParseError, PatchError
    from ._files.edit import edit_examples
    from ._files.read import read_examples
    from ._files.write import write_examples
    from ._git.clones import Clones
    from ._patch.apply import apply_patch
    from ._patch.cursor import encode_cursor_in_patch, extract_cursor_from_patch
    from ._patch.events import EditEvent
    from ._patch.write import make_patch
    from ._rebase.move import rebase
    from ._replay.replay import load_example
    from ._spec import ExampleSpec, HumanFeedback, RecentFile, update_markdown
    from ._text.offsets import (
        CURSOR_POSITION_MARKER,
        INLINE_CURSOR_MARKER,
        CursorText,
        byte_offset,
        char_index,
    )
    from ._version import __version__
else:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(f".{module}", __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
