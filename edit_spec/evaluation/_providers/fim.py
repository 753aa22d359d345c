"""Base models that fill in the middle, as Zed prompts them. The families are data."""

import importlib.resources
import tomllib

import attrs

from .provider import Provider
from .template import from_settings

_SHARED = {
    "answer": "insertion",
    "region": {"tokens": 512},
    "context": {"above": 0, "below": 0},
    "cursor": "",
    "max_tokens": 64,
}


def _families() -> list[Provider]:
    text = (importlib.resources.files(__package__) / "fim.toml").read_text(encoding="utf-8")
    providers = []
    for family, settings in tomllib.loads(text).items():
        provider = from_settings(f"fim:{family}", _SHARED | settings)
        providers.append(attrs.evolve(provider, models=settings["models"]))
    return providers


FAMILIES = _families()
