"""The table of built-in providers. Help, errors and the lookup by name all use it."""

import re

from ..._errors import EditSpecError
from ..._text.display import quote
from .fim import FAMILIES
from .mercury import MERCURY
from .provider import Provider
from .sweep import SWEEP, SWEEP_2
from .teacher import TEACHER
from .zeta import ZETA_2
from .zeta1 import ZETA_1
from .zeta_markers import ZETA_2_1

PROVIDERS = (ZETA_2_1, ZETA_2, ZETA_1, SWEEP, SWEEP_2, MERCURY, TEACHER, *FAMILIES)
DEFAULT = ZETA_2_1
# `ep` may end a teacher's name with one of its formats, which are named by a month and a day.
_FORMAT_OF_EP = r"(?i):V(?:0[1-9]|1[0-2])[0-3][0-9][A-Z0-9]*\Z"
_BY_NAME = {name.lower(): each for each in PROVIDERS for name in (each.name, *each.aliases)}


def find_provider(name: str) -> Provider | None:
    if name.lower().startswith(f"{TEACHER.name}:"):
        return TEACHER
    return _BY_NAME.get(name.lower())


def provider_named(name: str) -> Provider:
    if provider := find_provider(name):
        return provider
    known = ", ".join(
        name for each in PROVIDERS for name in dict.fromkeys([each.short_name, each.name])
    )
    raise EditSpecError(
        f"there is no provider {quote(name)}; there are {known}, teacher:MODEL, "
        "and any FILE.toml that --provider names"
    )


def model_in(name: str) -> str:
    """Return the model that `teacher:MODEL` names, or "" for any other name."""
    if find_provider(name) is not TEACHER:
        return ""
    return re.sub(_FORMAT_OF_EP, "", name).partition(":")[2]


def is_named(provider: Provider, name: str | None) -> bool:
    """Return whether a stored name means this provider, however it is spelt."""
    found = find_provider(name or "")
    return provider.name == (found.name if found else name)
