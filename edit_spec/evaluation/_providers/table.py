"""Every built-in provider. Help, errors and the lookup by name all come from this table."""

from ..._errors import EditSpecError
from ..._text.display import quote
from .provider import Provider
from .teacher import TEACHER
from .zeta import ZETA_2
from .zeta_markers import ZETA_2_1

PROVIDERS = (ZETA_2_1, ZETA_2, TEACHER)
DEFAULT = ZETA_2_1
_BY_NAME = {name.lower(): each for each in PROVIDERS for name in (each.name, *each.aliases)}


def find_provider(name: str) -> Provider | None:
    if name.lower().startswith(f"{TEACHER.name}:"):
        return TEACHER
    return _BY_NAME.get(name.lower())


def provider_named(name: str) -> Provider:
    if provider := find_provider(name):
        return provider
    known = ", ".join(name for each in PROVIDERS for name in (*each.aliases, each.name))
    raise EditSpecError(f"there is no provider {quote(name)}; there are {known}, teacher:MODEL")


def model_in(name: str) -> str:
    """The model that `teacher:MODEL` names, or "" for any other name."""
    return name.partition(":")[2] if find_provider(name) is TEACHER else ""
