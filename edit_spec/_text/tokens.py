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
# A word, and a word's part. ASCII has no letter without case, which makes its part simpler.
_ASCII = ("[A-Za-z0-9_]+", "[a-z0-9]+|_+|[A-Z](?:[A-Z](?![a-z]))*[a-z0-9]*")
_LETTER, _SMALL, _CAPITAL = r"\p{Alphabetic}\p{N}", r"\p{Lowercase}", r"\p{Uppercase}"
_HUMP = rf"(?<=[{_SMALL}\p{{N}}]){_CAPITAL}|(?<={_CAPITAL}){_CAPITAL}{_SMALL}"
_UNICODE = (f"[{_LETTER}_]+", f"_+|[{_LETTER}](?:{_SMALL}+|(?!{_HUMP})[{_LETTER}])*+")


def tokens(text: str) -> list[str]:
    return _finder(text.isascii(), False)(text)


def fine_tokens(text: str) -> list[str]:
    """Return the tokens, with words split at `_` and at camel-case humps."""
    return _finder(text.isascii(), True)(text)


def visible_tokens(text: str) -> list[str]:
    """Return the fine tokens that aren't white space."""
    return _finder(text.isascii(), True, False)(text.rstrip(WHITESPACE))


@functools.cache
def _finder(
    is_ascii: bool, splits_words: bool, has_blanks: bool = True
) -> Callable[[str], list[str]]:
    word = (_ASCII if is_ascii else _UNICODE)[splits_words]
    operators = "|".join(map(re.escape, _OPERATORS.split()))
    # The look ahead spares most punctuation the list of operators.
    visible = f"{word}|(?=[-+*/%&|^<>=!?.:]{{2}})(?:{operators})|[^{WHITESPACE}]"
    pattern = rf"[{SPACES}]+|[\r\n]+|{visible}" if has_blanks else f"[{WHITESPACE}]*+({visible})"
    if is_ascii:  # `re` is twice as fast, but does not know Unicode's properties.
        return re.compile(pattern).findall
    import regex

    return regex.compile(pattern).findall
