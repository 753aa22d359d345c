"""Set keys in front matter, and keep its comments and its layout."""

import re
from collections.abc import Mapping
from typing import Any

import tomli_w

from .front_matter import FrontMatter

_STRING_OR_COMMENT = (
    r'"{3}(?:[^\\]|\\[\s\S])*?"{3,5}|\'{3}[\s\S]*?\'{3,5}|"(?:[^"\\\n]|\\.)*"|\'[^\'\n]*\'|#.*'
)


def with_keys(front: FrontMatter, values: Mapping[str, Any]) -> str:
    """Return the front matter's TOML with these values set. A value of None removes its key."""
    statements, tables = _statements(front.toml)
    wanted = dict(values)
    parts = []
    for text, found in statements:
        key = next(iter(found), "")
        if key not in wanted:
            parts.append(text)
        elif (value := wanted.pop(key)) is not None:
            parts.append(_assign(text, found[key], value))
        else:
            parts += [f"{token[0]}\n" for token in _tokens(text) if token[0].startswith("#")]
    parts += [f"{key} = {_spell(value)}\n" for key, value in wanted.items() if value is not None]
    return "".join(parts) + tables


def has_comments(front: FrontMatter) -> bool:
    return any(token[0].startswith("#") for token in _tokens(front.toml))


def _statements(toml: str) -> tuple[list[tuple[str, dict[str, Any]]], str]:
    """Split TOML into top-level statements, each with what it sets, and the tables after them."""
    import tomllib  # See docs/performance.md on start-up.

    masked = re.sub(_STRING_OR_COMMENT, lambda match: "_" * len(match[0]), toml)
    statements = []
    start = depth = 0
    for mark in re.finditer(r"[\[\]\n]", masked):
        if mark[0] == "[" and not masked[start : mark.start()].strip():
            break
        depth += {"[": 1, "]": -1, "\n": 0}[mark[0]]
        if mark[0] == "\n" and not depth:
            text, start = toml[start : mark.end()], mark.end()
            statements.append((text, tomllib.loads(text)))
    return statements, toml[start:]


def _tokens(text: str) -> list[re.Match[str]]:
    return list(re.finditer(_STRING_OR_COMMENT, text))


def _spell(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_spell, value))}]"
    return tomli_w.dumps({"k": value}).removeprefix("k = ").removesuffix("\n")


def _assign(statement: str, old: Any, new: Any) -> str:
    key, _, rest = statement.partition("=")
    last = next(reversed(_tokens(rest)), None)
    has_comment = last and last[0].startswith("#") and last.end() == len(rest) - 1
    value = rest[: last.start() if last and has_comment else None].strip()
    is_multiline = isinstance(new, list) and "\n" in value
    written = _one_item_per_line(value, old, new) if is_multiline else _spell(new)
    return f"{key}={rest.replace(value, written, 1)}"


def _one_item_per_line(typed: str, old: list[str], new: list[str]) -> str:
    """Write a list with one item on each line, keeping each comment beside its item."""
    indent = "".join(re.findall(r"""\n([ \t]*)["']""", typed)[:1]) or "    "
    above: dict[str, str] = {}
    beside: dict[str, str] = {}
    items, item, loose, end = iter(old), None, "", 0
    for token in _tokens(typed):
        gap, end = typed[end : token.start()], token.end()
        if not token[0].startswith("#"):
            if (item := next(items)) in new and item not in above:
                above[item], loose = loose, ""
        elif item is not None and item in new and "\n" not in gap:
            beside[item] = beside.get(item, "") + gap.replace(",", "") + token[0]
        else:
            loose += f"{indent}{token[0]}\n"
    lines = (
        f"{above.pop(item, '')}{indent}{_spell(item)},{beside.pop(item, '')}\n" for item in new
    )
    return f"[\n{''.join(lines)}{loose}]"
