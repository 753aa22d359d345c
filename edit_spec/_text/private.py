"""Decide what is private: files by their names, and keys by their shapes.

Examples are committed, shared and sent to hosted models, so everything that makes, loads or checks
one asks here. The patterns catch the common shapes of a credential, and no more.
"""

import fnmatch
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .offsets import INLINE_CURSOR_MARKER

_PRIVATE_NAME = (
    r"(?is)\.env.*|id_(?:rsa|ecdsa|ed25519).*|.*\.(?:env|pem|key|cert|crt|p12|pfx|tfvars|tfstate)"
    r"|\.dev\.vars|secrets\.ya?ml|\.netrc|\.npmrc|\.pypirc|credentials(?:\.json)?"
)

# Each kind of token, with a text that it always has and the pattern of what follows that text.
# Looking for the text first is ten times as fast as one pattern for them all.
_TOKENS = [
    ("an AWS access key", "AKIA", r"[A-Z0-9]{16}\b"),
    ("an AWS access key", "ASIA", r"[A-Z0-9]{16}\b"),
    ("a GitHub token", "gh", r"[pousr]_[A-Za-z0-9]{36,}"),
    ("a GitHub token", "github_pat_", r"\w{50,}"),
    ("a GitLab token", "gl", r"(?:pat|dt|rt|ptt)-[\w-]{20,}"),
    ("a Google API key", "AIza", r"[\w-]{35,}"),
    ("a Google client secret", "GOCSPX-", r"[\w-]{28,}"),
    (
        "an OpenAI or Anthropic key",
        "sk-",
        r"(?:(?:proj|svcacct|admin|ant|or)-[\w-]{32,}|[A-Za-z0-9]{32,})",
    ),
    ("a Hugging Face token", "hf_", r"[A-Za-z0-9]{34,}"),
    ("a Slack token", "xox", r"[abeprs]-[0-9][A-Za-z0-9-]{20,}"),
    ("a Slack token", "xapp-", r"[0-9][A-Za-z0-9-]{20,}"),
    ("a Slack webhook", "hooks.slack.com/services/", r"T\w{8,12}/B\w{8,12}/\w{24,}"),
    ("a Stripe key", "sk_", r"(?:live|test)_[A-Za-z0-9]{24,}"),
    ("a Stripe key", "rk_", r"(?:live|test)_[A-Za-z0-9]{24,}"),
    ("an npm token", "npm_", r"[A-Za-z0-9]{36,}"),
    ("a PyPI token", "pypi-Ag", r"[\w-]{48,}"),
]

_PEM_MARKER = r"PRIVATE KEY(?: BLOCK)?-----"
# The body may be quoted, indented or part of a diff, so only its runs of Base64 are looked at.
_PEM_RUN = r"[A-Za-z0-9/][A-Za-z0-9+/]{31,}=*"
_PEM_REACH, _LONGEST_PEM = 200, 2**14

# The word at which each kind of name is found, and what must come just before that word.
_NAMES = {
    "key": r"(?:api|access|secret|private|auth|signing|encryption|account|master)[_.-]?",
    "secret": "",
    "token": "",
    "passw": "",
}
# The rest of the name, an optional type, the sign, and then a value with or without quotes.
_ASSIGNMENT = (
    r"(?:or)?d?(?P<ending>(?:[_0-9][\w]{0,24})?)[\"'`\]]{0,2}[ \t]{0,40}"
    r"(?::[ \t]?&?(?:'static )?\w{1,12}[ \t]?(?==))?(?::=|=>|[:=])\s{0,40}(?:\(\s{0,40})?"
    r"(?:[bru]?[\"'`](?P<quoted>[^\s\"'`]{16,4096})[\"'`\r\n]"
    r"|(?P<bare>[\w+/=-]{16,4096})(?![^\s,;&\"']))"
)
_NOT_A_CREDENTIAL = r"hash|sha|md5|digest|sum|commit|rev|id|ur[il]|name|path|file|type|re$|pattern"
_URL_PASSWORD = r"://[^\s:/@\"']{0,100}:([^\s/@\"']{8,200})@"
_PLACEHOLDER = (
    r"xxxx|XXXX|\*\*\*|\.\.\.|…|\$\{|\{\{|^\$[A-Z_]+$|^[<{%].*[>}%s]$|^https?:"
    r"|(?i:example|your[_-]|placeholder|change[_-]?me|redacted)"
)
# What is hidden of a key. A cursor marker stays, and so does the sign of a diff's next line.
_HIDDEN = rf"({re.escape(INLINE_CURSOR_MARKER)}|\n[-+])|[!-~]"
_LONGEST_KEY = 4200  # With its name.
_FEWEST_DISTINCT = 4
# Names are made of words. In random text, a word or a number is about two characters long.
_PIECES = r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+"
_FEWEST_PIECES, _LONGEST_MEAN_PIECE = 5, 3.5


# Whether keys are let through: everywhere, nowhere, or in the files that some patterns match.
Allowance = bool | Sequence[str]


class Key(NamedTuple):
    """Where a text has a credential. `kind` says what it looks like, for a message."""

    start: int
    stop: int
    kind: str


def is_private_path(path: str) -> bool:
    """Return whether a file's name says that it holds credentials."""
    return re.fullmatch(_PRIVATE_NAME, path.replace("\\", "/").rpartition("/")[2]) is not None


def is_allowed(path: str, allowance: Allowance) -> bool:
    """Return whether the user has said that a file's keys are test data."""
    if isinstance(allowance, bool):
        return allowance
    patterns = [allowance] if isinstance(allowance, str) else allowance
    return any(fnmatch.fnmatchcase(path, pattern) for pattern in patterns)


def is_withheld(path: str, allowance: Allowance) -> bool:
    """Return whether a file is private, and the user has not allowed it."""
    return is_private_path(path) and not is_allowed(path, allowance)


def find_keys(text: str) -> list[Key]:
    """Return the keys of a text, in order. A cursor marker inside a key doesn't hide it."""
    before, marker, after = text.partition(INLINE_CURSOR_MARKER)
    plain = before + after
    keys: list[Key] = []
    for key in sorted([*_tokens(plain), *_pem_bodies(plain), *_assigned(plain), *_in_urls(plain)]):
        start = key.start + len(marker) * (key.start >= len(before))
        stop = key.stop + len(marker) * (key.stop > len(before))
        if keys and start < keys[-1].stop:
            keys[-1] = keys[-1]._replace(stop=max(stop, keys[-1].stop))
        else:
            keys.append(Key(start, stop, key.kind))
    return keys


def has_key_near(text: str, start: int, stop: int) -> bool:
    """Return whether a change to `text[start:stop]` made a key, without searching all the text."""
    top = text.rfind("\n", max(start - _LONGEST_KEY, 0), max(start - _PEM_REACH, 0))
    bottom = text.find("\n", stop + _PEM_REACH, stop + _LONGEST_KEY)
    top = top if top >= 0 else max(start - _LONGEST_KEY, 0)
    return bool(find_keys(text[top : bottom if bottom >= 0 else stop + _LONGEST_KEY]))


def masked(text: str) -> str:
    """Return the text with its keys starred out. Every position, in bytes too, stays the same."""
    parts: list[str] = []
    at = 0
    for start, stop, _ in find_keys(text):
        parts += text[at:start], re.sub(_HIDDEN, _hide, text[start:stop])
        at = stop
    return "".join([*parts, text[at:]])


def _hide(found: re.Match[str]) -> str:
    return found[1] or "*"


def _tokens(text: str) -> Iterator[Key]:
    for kind, prefix, rest in _TOKENS:
        for found in re.finditer(f"{prefix}({rest})", text, re.ASCII) if prefix in text else ():
            # In JSON or a string, a token may follow an escape such as `\n`.
            is_in_word = re.search(
                r"(?<!\\)[A-Za-z0-9]\Z", text[max(found.start() - 2, 0) : found.start()]
            )
            if not (is_in_word or _is_placeholder(found[1])):
                yield Key(*found.span(), kind)


def _pem_bodies(text: str) -> Iterator[Key]:
    """Find the body after each opening marker and before each closing one. One may be cut off."""
    edges = [found.span() for found in re.finditer(_PEM_MARKER, text)]
    for start, stop in edges:
        is_opening = "BEGIN" in text[max(start - 20, 0) : start]
        if is_opening:
            end = text.find("-----", stop, stop + _LONGEST_PEM)
            first, last = stop, end if end >= 0 else stop + _LONGEST_PEM
        else:
            last = max(text.rfind("-----", max(start - 30, 0), start), 0)
            top = max(last - _LONGEST_PEM, 0)
            first = max(text.rfind("-----", top, last), top)
        runs = list(re.compile(_PEM_RUN).finditer(text, first, last))
        gap = runs and (runs[0].start() - first if is_opening else last - runs[-1].end())
        if runs and int(gap or 0) < _PEM_REACH and not _is_placeholder(runs[0][0]):
            is_closed = text.startswith("-----", last)
            yield Key(runs[0].start(), last if is_closed else runs[-1].end(), "a private key")


def _assigned(text: str) -> Iterator[Key]:
    # This is the one letter whose lower case is longer, which would shift the positions.
    lower = text.replace("İ", "I").lower()
    for word, before in _NAMES.items():
        for found in re.finditer(word + _ASSIGNMENT, lower) if word in lower else ():
            start, stop = found.span("quoted" if found["quoted"] else "bare")
            if (
                re.search(before + r"\Z", lower[max(found.start() - 12, 0) : found.start()])
                and not re.search(_NOT_A_CREDENTIAL, found["ending"])
                and _looks_random(text[start:stop])
            ):
                yield Key(start, stop, "a password or key")


def _in_urls(text: str) -> Iterator[Key]:
    for found in re.finditer(_URL_PASSWORD, text):
        if _looks_random(found[1]):
            yield Key(*found.span(1), "a password in a URL")


def _is_placeholder(value: str) -> bool:
    return len(set(value)) < _FEWEST_DISTINCT or re.search(_PLACEHOLDER, value) is not None


def _looks_random(value: str) -> bool:
    pieces = re.findall(_PIECES, value)
    is_name = re.fullmatch(r"[a-z][a-z0-9]{0,7}(?:[_./-][a-z0-9]{1,7}){2,}", value, re.IGNORECASE)
    has_mix = re.search(r"[0-9]|[a-z][A-Z]", value) and re.search("[A-Za-z]", value)
    is_choppy = _FEWEST_PIECES <= len(pieces) >= len("".join(pieces)) / _LONGEST_MEAN_PIECE
    return bool(has_mix and is_choppy and not is_name and not _is_placeholder(value))
