"""A server's settings, and what it is sent."""

import math
import numbers
import re
import urllib.parse
from typing import Any

from ..._errors import EditSpecError
from .._providers.provider import Provider

KEY_VARIABLE = "EDIT_SPEC_API_KEY"
# Sockets and threads refuse to wait much longer.
_LONGEST_TIMEOUT = 10**6


class ServerError(EditSpecError):
    """A fault that is not the model's. If it is `final`, no other request would fare better."""

    final = False


class Server:
    """`url` is the base that OpenAI clients take. The key is read from EDIT_SPEC_API_KEY."""

    def __init__(
        self,
        url: str,
        model: str,
        *,
        temperature: float = 0,
        max_tokens: int | None = None,
        timeout: float = 120,
    ) -> None:
        if not _is_plain_url(url):
            raise EditSpecError(
                f"the URL must be like http://HOST:PORT/v1, with any key in {KEY_VARIABLE}"
            )
        if not isinstance(model, str):
            raise EditSpecError("the model's name must be a string")
        if not (_is_number(temperature) and 0 <= temperature < math.inf):
            raise EditSpecError(f"temperature must be a number from 0, not {temperature!r}")
        if not (_is_number(timeout) and 0 < timeout < _LONGEST_TIMEOUT):
            raise EditSpecError(f"timeout must be above 0 and below a million, not {timeout!r}")
        if max_tokens is not None:
            require_count("max_tokens", max_tokens)
        self.url, self.model = url, model
        self.temperature, self.max_tokens, self.timeout = temperature, max_tokens, timeout


def require_count(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 1:
        raise EditSpecError(f"{name} must be a whole number of at least 1, not {value!r}")


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _is_plain_url(url: object) -> bool:
    if not isinstance(url, str):
        return False
    try:
        parts = urllib.parse.urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and has_host and "@" not in parts.netloc


def address_for(server: Server, provider: Provider) -> str:
    """The URL may be a base, or the full address that an editor's settings have."""
    parts = urllib.parse.urlsplit(server.url)
    base = re.sub(r"(?:/chat)?/completions\Z", "", parts.path.rstrip("/"))
    path = "/chat/completions" if provider.is_chat else "/completions"
    return parts._replace(path=base + path).geturl()


def request_body(server: Server, provider: Provider, prompt: str) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": server.model,
        "temperature": _plain(server.temperature),
        "max_tokens": int(server.max_tokens or provider.max_tokens),
    }
    if provider.is_chat:
        return body | {"messages": [{"role": "user", "content": prompt}]}
    return body | {"prompt": prompt} | ({"stop": list(provider.stop)} if provider.stop else {})


def _plain(number: float) -> float:
    """One spelling for 0 and 0.0, so that both know the same stored answers."""
    return int(number) if float(number).is_integer() else float(number)
