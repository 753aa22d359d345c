"""Read the front matter: the TOML between the two `+++` lines."""

import re
from typing import Any

from ..._limits import MAX_FRONT_MATTER_DOTS, MAX_FRONT_MATTER_SIZE
from .nodes import Problem

ROLLBACK_KEY = "uncommitted_diff_requires_edit_history_rollback"
KEY_TYPES = {
    "repository_url": str,
    "revision": str,
    "tags": list,
    ROLLBACK_KEY: bool,
    "no_final_newline": list,
    "keep_crlf": bool,
}
_TYPE_NAMES = {
    str: "a string in quotes",
    list: 'a list of strings, as in ["a"]',
    bool: "true or false",
}

# Nearly every example starts just so. With nothing to unescape, it needs no TOML parser, which
# would take a fifth or more of the time to read a file. The bounds keep it within the limits.
_TAG = r'\n? {0,4}"[\w :/+#-]{0,99}"'
_USUAL = re.compile(
    r'\+\+\+\n(repository_url = "([ !#-\[\]-~]{0,99})"\nrevision = "([\w./-]{0,64})"\n'
    rf"(?:tags = \[((?:{_TAG},){{0,99}}(?:{_TAG})?)\n?\]\n)?)\+\+\+\n"
)
_OPENING = re.compile(r"[ \t\r\n]*(?<![^\n])\+\+\+[ \t]*\r?\n")
_CLOSING = re.compile(r"\n\+\+\+[ \t]*\r?(?:\n|\Z)")


class FrontMatter:
    """The parsed front matter. Its indexes are into the whole text, and are 0 if there is none."""

    __slots__ = ("body", "problems", "start", "toml", "values")

    def __init__(self, text: str) -> None:
        self.start = 0  # Of the TOML.
        self.body = 0
        self.toml = ""
        self.values: dict[str, Any] = {}
        self.problems: list[Problem] = []
        if usual := _USUAL.match(text):
            self.start, self.body = usual.start(1), usual.end()
            self.toml, url, revision, tags = usual.groups()
            self.values = {"repository_url": url, "revision": revision}
            if tags is not None:
                self.values["tags"] = tags.split('"')[1::2]
            return
        opening = _OPENING.match(text)
        if not opening:
            return
        self.start = self.body = opening.end()
        closing = _CLOSING.search(text, self.start - 1)
        if not closing:
            self._refuse_whole("the front matter is not closed", "add a `+++` line after its keys")
            return
        self.toml = text[self.start : closing.start() + 1]
        self.body = closing.end()
        if excess := over_limit(self.toml):
            self._refuse_whole(excess)
        else:
            self._load()

    def _refuse_whole(self, message: str, hint: str | None = None) -> None:
        self.problems.append(Problem(max(self.start - len("+++\n"), 0), message, hint))

    def _load(self) -> None:
        import tomllib  # The usual front matter does without it.

        try:
            self.values = tomllib.loads(self.toml)
        except tomllib.TOMLDecodeError as error:
            self.problems.append(self._explain(error))
        except RecursionError:
            self._refuse_whole("the front matter is nested too deeply")
        except ValueError:
            self._refuse_whole("a number in the front matter has too many digits")
        for key, value in list(self.values.items()):
            kind = KEY_TYPES.get(key)
            if kind and not _has_type(value, kind):
                at = self.key_positions().get(key, self.start)
                self.problems.append(Problem(at, f"`{key}` must be {_TYPE_NAMES[kind]}"))
                del self.values[key]

    def _explain(self, error: ValueError) -> Problem:
        # Before Python 3.14 the position is only in the message.
        cause, _, place = str(error).rpartition(" (at ")
        at = len(self.toml) - 1
        if numbers := re.findall(r"\d+", place):
            line, column = map(int, numbers)
            at = sum(len(text) + 1 for text in self.toml.split("\n")[: line - 1]) + column - 1
        hint = 'a line is `key = "value"`, with the value in quotes'
        return Problem(self.start + at, f"the front matter is not TOML: {cause[:200]}", hint)

    def key_positions(self) -> dict[str, int]:
        """Return where each key or table is first set, judging by the starts of lines."""
        pattern = r"""(?m)^[ \t\[]*(?:"([^"\n]*)"|'([^'\n]*)'|([\w-]+))[ \t]*[=.\]]"""
        return {
            match[1] or match[2] or match[3] or "": self.start + match.start()
            for match in reversed(list(re.finditer(pattern, self.toml)))
        }


def _has_type(value: object, kind: type) -> bool:
    if isinstance(value, list) and not all(isinstance(item, str) for item in value):
        return False
    return isinstance(value, kind)


def over_limit(toml: str) -> str | None:
    if len(toml) > MAX_FRONT_MATTER_SIZE:
        return f"the front matter is larger than the limit of {MAX_FRONT_MATTER_SIZE // 1024} KiB"
    if toml.count(".") > MAX_FRONT_MATTER_DOTS and any(
        line.count(".") > MAX_FRONT_MATTER_DOTS for line in toml.split("\n")
    ):
        return f"a line of the front matter has more dots than the limit of {MAX_FRONT_MATTER_DOTS}"
    return None
