"""Recognise a misspelling."""

from collections.abc import Iterable


def most_alike(text: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    import difflib  # See docs/performance.md on start-up.

    return next(iter(difflib.get_close_matches(text, choices, 1, cutoff)), None)


def typos(text: str, phrase: str, most: int) -> int | None:
    """Return how many letters of `text` differ from `phrase`, or None if more than `most`."""
    if text == phrase:
        return 0
    # Ordinary prose fails these cheap bounds, which spares the import.
    if abs(len(text) - len(phrase)) > most or len(set(phrase) - set(text)) > most:
        return None
    import regex

    try:
        for count in range(1, most + 1):
            if regex.fullmatch(f"(?:{regex.escape(phrase)}){{e<={count}}}", text, timeout=1):
                return count
    except TimeoutError:
        pass
    return None
