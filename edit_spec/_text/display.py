"""Make users' text safe to print, and measure its width on a terminal."""

import unicodedata

from .align import common_prefix
from .private import masked

_QUOTE_LENGTH = 100
# Joiners and tag characters are invisible too, but scripts and emoji are spelt with them.
_JOINERS = frozenset(["\u200c", "\u200d", *map(chr, range(0xE0020, 0xE0080))])


def printable(text: str, keep: str = "") -> str:
    """Escape the characters that could move the cursor, reorder text or hide, except `keep`."""
    if text.isprintable():
        return text
    controls = (char for char in set(text).difference(keep) if _is_control(char))
    escapes = {ord(char): ascii(char)[1:-1] for char in controls}
    return text.translate(escapes) if escapes else text


def _is_control(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") and char not in _JOINERS


def quote(text: str) -> str:
    """Put text in backticks for a one-line message. It is shortened, and its keys are hidden."""
    more = "..." if len(text) > _QUOTE_LENGTH else ""
    return f"`{printable(masked(text[: 3 * _QUOTE_LENGTH])[:_QUOTE_LENGTH])}{more}`"


def quote_pair(first: str, second: str) -> tuple[str, str]:
    """Quote two texts. Long ones are shown from just before they start to differ."""
    same = common_prefix(first, second)
    first, second = masked(first), masked(second)
    if same > _QUOTE_LENGTH - 20:
        first, second = f"...{first[same - 20 :]}", f"...{second[same - 20 :]}"
    return quote(first), quote(second)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def width(text: str) -> int:
    """Return how many terminal cells a text takes, counting a tab as one."""
    if text.isascii():
        return len(text)
    import regex  # Slow to import, and most runs never get here.

    try:
        return sum(map(_cluster_width, regex.findall(r"\X", text, timeout=1)))
    except TimeoutError:
        return len(text)


def _cluster_width(cluster: str) -> int:
    first = cluster[0]
    if unicodedata.category(first) in ("Mn", "Me", "Cf"):
        return 0
    is_emoji = "\ufe0f" in cluster or "\U0001f1e6" <= first <= "\U0001f1ff"
    return 2 if is_emoji or unicodedata.east_asian_width(first) in "WF" else 1
