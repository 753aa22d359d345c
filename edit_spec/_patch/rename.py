"""Change the paths in a diff's headers, and nothing else."""

import re
from collections.abc import Callable

from . import headers
from .diff import Diff

_SPELLING = r'"(?:[^"\\]|\\.)*"|[^\t\r]*[^ \t\r]'
_ONE_PATH = rf"((?:---|\+\+\+|(?:rename|copy) (?:from|to))[ \t]+)({_SPELLING})(.*)"


def with_paths(patch: str, renamed: Callable[[str], str]) -> str:
    """Return the patch with each path replaced by what `renamed` returns for it."""
    diff, rows = Diff(patch), patch.split("\n")
    changes = {path: new for path in diff.paths() if (new := renamed(path)) != path}

    def respelt(spelling: str, *, has_prefix: bool = True, mnemonic: bool = False) -> str:
        full = headers.unquote(spelling)
        path = headers.without_prefix(full, mnemonic=mnemonic) if has_prefix else full
        if path not in changes:
            return spelling
        return headers.spell(full.removesuffix(path) + changes[path])

    pairs = {
        row: file.mnemonic
        for file in diff.files
        if file.has_header_pair
        for row in (file.row, file.row + 1)
    }
    for row, text in enumerate(rows if changes else ()):
        is_announcement = text.startswith(("rename ", "copy "))
        if (row in pairs or is_announcement) and (found := re.fullmatch(_ONE_PATH, text)):
            new = respelt(found[2], has_prefix=row in pairs, mnemonic=pairs.get(row, False))
            rows[row] = found[1] + new + found[3]
        elif found := re.fullmatch(r'diff --git ("?[acio]/.*?) ("?[biw]/.*?)(\r?)', text):
            old, new = (
                respelt(each, mnemonic=each.lstrip('"')[0] not in "ab")
                for each in found.groups()[:2]
            )
            rows[row] = f"diff --git {old} {new}{found[3]}"
    return "\n".join(rows)
