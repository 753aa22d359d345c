"""Decode and write backslash escapes and entities, in a name or an info string.

Text is escaped only where Markdown could change it, so the rest stays as Zed writes it.
"""

import re

from ..._text.offsets import WHITESPACE

_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z0-9]{2,31});")


def decode(text: str) -> str:
    return _ESCAPE.sub(_decode_one, text) if "\\" in text or "&" in text else text


def _decode_one(match: re.Match[str]) -> str:
    if match[1]:
        return match[1]
    entity = match[2]
    if entity[0] != "#":
        from html.entities import html5

        return html5.get(entity + ";", match[0])
    # html.unescape follows HTML, which drops some controls and reads others as Windows-1252.
    code = int(entity[2:], 16) if entity[1] in "xX" else int(entity[1:])
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"


def escape_info(path: str) -> str:
    if decode(path) != path or ("`" in path and path[0] == "~"):
        return re.sub(r"[\\&~]", r"\\\g<0>", path)
    return path


def escape_name(name: str, *, links_defined: bool) -> str:
    """Return the text of an H1 that every CommonMark reader takes as `name`."""
    if not (
        may_be_markup(name, links_defined=links_defined)
        or decode(name) != name
        or name != name.strip(WHITESPACE)
        or re.search(r"[\r\n]|(?:^|[ \t])#+\Z", name)
    ):
        return name
    escaped = re.sub(r"[\\&*_`<\[#]", r"\\\g<0>", name)
    return re.sub(r"[\r\n]|^\s|\s\Z", lambda match: f"&#{ord(match[0])};", escaped)


def may_be_markup(text: str, *, links_defined: bool) -> bool:
    """Return whether the text may contain emphasis, code, HTML or a link. If unsure, say yes."""
    stars = re.findall(r"(?<![ *])\*+|(?<!\*)\*+(?![ *])", text) if "*" in text else []
    underscores = re.findall(r"(?<!\w)_+|(?<!_)_+(?!\w)", text) if "_" in text else []
    return (
        len(stars) > 1
        or len(underscores) > 1
        or text.count("`") > 1
        or 0 <= text.find("<") < text.rfind(">")
        or ("[" in text and ("](" in text or links_defined))
    )


def fence_for(text: str, char: str) -> str:
    """Return a fence that no line of the text would close."""
    if char * 3 not in text:
        return char * 3
    runs = re.findall(rf"(?:^|[\r\n]) {{0,3}}({char}{{3,}})", text)
    return char * (max(map(len, runs), default=2) + 1)
