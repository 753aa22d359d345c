"""Decide what is private: files by their names, and keys by their shapes.

Examples are committed, shared and sent to hosted models, so everything that makes, loads or checks
one asks here. The patterns catch the common shapes of a credential, and no more.
"""

import fnmatch
import re
from collections.abc import Sequence
from typing import NamedTuple

from . import key_shapes
from .languages import is_program, language_of
from .offsets import INLINE_CURSOR_MARKER

_PRIVATE_NAME = (
    r"(?is)\.env.*|id_(?:rsa|dsa|ecdsa|ed25519).*|\.dev\.vars|secrets\.(?:ya?ml|json|toml)"
    r"|.*\.(?:env|pem|key|cert|crt|p8|p12|pfx|ppk|tfvars(?:\.json)?|tfstate(?:\.backup)?)"
    r"|\.(?:netrc|npmrc|pypirc|git-credentials|pgpass)|credentials(?:\.json)?|kubeconfig"
)
_PUBLIC_ENDINGS = (".example", ".sample", ".template", ".pub")
# In these, a word needs no quotes to be a string.
_SHELLS = ("bash", "powershell")
# What is hidden of a key. A cursor marker stays, and so does the sign of a diff's next line.
_HIDDEN = rf"({re.escape(INLINE_CURSOR_MARKER)}|\n[-+])|[!-~]"
_NEAR, _LONGEST_KEY = 200, 4200  # With its name.

# Whether keys are let through: everywhere, nowhere, or in the files that some patterns match.
Allowance = bool | Sequence[str]


class Key(NamedTuple):
    """Where a text has a credential. `kind` says what it looks like, for a message."""

    start: int
    stop: int
    kind: str
    may_be_name: bool = False  # Whether it would be a type or a variable if the text were code.

    def counts_in(self, path: str) -> bool:
        return not (self.may_be_name and is_program(path) and language_of(path) not in _SHELLS)


def is_private_path(path: str) -> bool:
    """Return whether a file's name says that it contains credentials."""
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    is_exempt = name.endswith(_PUBLIC_ENDINGS) or (name.startswith("id_") and is_program(name))
    return not is_exempt and re.fullmatch(_PRIVATE_NAME, name) is not None


def is_allowed(path: str, allowance: Allowance) -> bool:
    """Return whether the user has said that a file's keys are test data."""
    if isinstance(allowance, bool):
        return allowance
    patterns = [allowance] if isinstance(allowance, str) else allowance
    return any(fnmatch.fnmatchcase(path, pattern) for pattern in patterns)


def is_withheld(path: str, allowance: Allowance) -> bool:
    """Return whether a file is private, and the user has not allowed it."""
    return is_private_path(path) and not is_allowed(path, allowance)


def find_keys(text: str, path: str = "", *, is_typed: bool = False) -> list[Key]:
    """Return the keys of a text, in order. A cursor marker inside a key doesn't hide it.

    `path` is the text's file, if that is known. With `is_typed`, half a token is a key already.
    """
    before, marker, after = text.partition(INLINE_CURSOR_MARKER)
    keys: list[Key] = []
    for start, stop, kind, may_be_name in sorted(key_shapes.find(before + after, is_typed)):
        start += len(marker) * (start >= len(before))
        stop += len(marker) * (stop > len(before))
        if keys and start < keys[-1].stop:
            last = keys.pop()
            start, stop, kind = (
                last.start,
                max(stop, last.stop),
                kind if last.kind == key_shapes.NAMED else last.kind,
            )
            may_be_name &= last.may_be_name
        keys.append(Key(start, stop, kind, may_be_name))
    return [key for key in keys if key.counts_in(path)]


def has_key_near(text: str, path: str, start: int, stop: int) -> bool:
    """Return whether typing `text[start:stop]` made a key, without searching all the text."""
    top = text.rfind("\n", max(start - _LONGEST_KEY, 0), max(start - _NEAR, 0))
    bottom = text.find("\n", stop + _NEAR, stop + _LONGEST_KEY)
    top = top if top >= 0 else max(start - _LONGEST_KEY, 0)
    return bool(
        find_keys(text[top : bottom if bottom >= 0 else stop + _LONGEST_KEY], path, is_typed=True)
    )


def masked(text: str, path: str = "") -> str:
    """Return the text with its keys starred out. Every position, in bytes too, stays the same."""
    parts: list[str] = []
    at = 0
    for start, stop, _, _ in find_keys(text, path):
        parts += text[at:start], re.sub(_HIDDEN, _hide, text[start:stop])
        at = stop
    return "".join([*parts, text[at:]])


def _hide(found: re.Match[str]) -> str:
    return found[1] or "*"
