"""Read and check a user's provider file."""

import functools
import os
import re
import tomllib
from collections.abc import Callable
from typing import Any

import attrs

from ..._errors import EditSpecError
from ..._text.display import quote
from .prompts import sample_prompt
from .provider import Provider
from .table import find_provider, provider_named
from .template import from_settings


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value != ""


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _is_size(value: object) -> bool:
    if not isinstance(value, dict) or any(type(n) is not int or n < 0 for n in value.values()):
        return False
    return value.keys() == {"tokens"} or set() < value.keys() <= {"above", "below"}


_TEXT = _is_text, "a string that is not empty"
_STRING = (lambda value: isinstance(value, str)), "a string"
_SIZE = _is_size, "like { tokens = 350 } or { above = 5, below = 5 }"
_KEYS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "name": _TEXT,
    "base": _TEXT,
    "chat": (lambda value: isinstance(value, bool), "true or false"),
    "instruction": _STRING,
    "region": _SIZE,
    "context": _SIZE,
    "answer": (
        lambda value: value in ("region", "insertion", "patch"),
        "region, insertion or patch",
    ),
    "between": (lambda value: _are_texts(value) and len(value) == 2, "a list of two strings"),
    "cursor": _STRING,
    "no_edit": _TEXT,
    "stop": (_are_texts, "a list of strings that are not empty"),
    "max_tokens": (lambda value: type(value) is int and value > 0, "a whole number from 1"),
    "prompt": _TEXT,
}
_WITH_BASE = ("base", "instruction", "stop", "max_tokens")


def given_provider(name: str | os.PathLike[str]) -> Provider:
    """Return the built-in provider or the provider file that the user names.

    Never pass it a name from a record, because a record must not make us open a file.
    """
    path = os.fspath(name)
    if not path.lower().endswith(".toml"):
        return provider_named(path)
    try:
        with open(path, encoding="utf-8-sig") as stream:
            return _from_text(stream.read(), os.path.basename(path)[: -len(".toml")])
    except OSError as error:
        raise EditSpecError(error.strerror or str(error), path=path) from None
    except (ValueError, RecursionError) as error:
        raise EditSpecError(str(error), path=path) from None


@functools.lru_cache(16)
def _from_text(text: str, stem: str) -> Provider:
    settings = tomllib.loads(text)
    for key, value in settings.items():
        if key not in _KEYS:
            raise EditSpecError(f"there is no key {quote(key)}; there are {', '.join(_KEYS)}")
        is_right, wanted = _KEYS[key]
        if not is_right(value):
            raise EditSpecError(f"`{key}` must be {wanted}")
        if "base" in settings and key not in _WITH_BASE:
            raise EditSpecError(
                f"with `base`, `{key}` can't be set: only {', '.join(_WITH_BASE[1:])}"
            )
    provider = (
        _variant(settings) if "base" in settings else _own(settings.get("name", stem), settings)
    )
    return attrs.evolve(provider, source=text)


def _variant(settings: dict[str, Any]) -> Provider:
    try:
        base = provider_named(settings["base"])
    except EditSpecError as error:
        raise EditSpecError(f"`base`: {error.message}") from None
    return attrs.evolve(
        base,
        instruction=settings.get("instruction", base.instruction),
        stop=tuple(settings.get("stop", base.stop)),
        other_stops=(*base.other_stops, *map(re.escape, base.stop)),
        max_tokens=settings.get("max_tokens", base.max_tokens),
    )


def _own(name: str, settings: dict[str, Any]) -> Provider:
    if find_provider(name):
        raise EditSpecError(f"{quote(name)} is a built-in provider: set another `name`, or `base`")
    if "prompt" not in settings:
        raise EditSpecError("it needs a `prompt`, or a `base`")
    provider = from_settings(name, settings)
    sample_prompt(provider)  # A fault of the template shows here, before any request.
    return provider
