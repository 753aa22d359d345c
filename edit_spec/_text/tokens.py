"""Code as tokens: line ends, other white space, words, operators and single characters."""

import functools
import re
from collections.abc import Callable

from .offsets import WHITESPACE

SPACES = WHITESPACE.replace("\n", "").replace("\r", "")
_OPERATORS = (
    ">>>= <<= >>= ... ..= ??= **= >>> :: -> => == != <= >= && || << >> .. "
    "+= -= *= /= %= &= |= ^= ++ -- ** ?? ?. := <- // /* */"
)
# Letters and digits, capitals, small letters, digits.
_ASCII = ("A-Za-z0-9", "A-Z", "a-z", "0-9")
_UNICODE = (r"\p{Alphabetic}\p{N}", r"\p{Uppercase}", r"\p{Lowercase}", r"\p{N}")


def tokens(text: str) -> list[str]:
    return _finder(text.isascii(), False)(text)


def fine_tokens(text: str) -> list[str]:
    """With words split at `_` and where camel case starts a new one."""
    return _finder(text.isascii(), True)(text)


def visible_tokens(text: str) -> list[str]:
    """The fine tokens that are not blank."""
    return _finder(text.isascii(), True, False)(text)


@functools.cache
def _finder(
    is_ascii: bool, splits_words: bool, has_blanks: bool = True
) -> Callable[[str], list[str]]:
    letter, capital, small, digit = _ASCII if is_ascii else _UNICODE
    word = f"[{letter}_]+"
    if splits_words:
        hump = f"(?<=[{small}{digit}])[{capital}]|(?<=[{capital}])[{capital}][{small}]"
        word = f"_+|[{letter}](?:[{small}]+|(?!{hump})[{letter}])*+"
    operators = "|".join(map(re.escape, _OPERATORS.split()))
    blanks = rf"[{SPACES}]+|[\r\n]+|" * has_blanks
    # The look ahead spares most punctuation the list of operators.
    pattern = f"{word}|{blanks}(?=[-+*/%&|^<>=!?.:]{{2}})(?:{operators})|[^{WHITESPACE}]"
    if is_ascii:  # `re` is twice as fast, but does not know Unicode's properties.
        return re.compile(pattern).findall
    import regex

    return regex.compile(pattern).findall
