"""A server's settings, and what it is sent."""

import contextlib
import json
import math
import numbers
import re
import urllib.parse
from collections.abc import Callable, Mapping
from typing import Any

from ..._errors import EditSpecError
from ..._text.offsets import utf8_length
from .._providers.provider import Provider

KEY_VARIABLE = "EDIT_SPEC_API_KEY"
APIS = ("openai", "ollama")
DEFAULT_TIMEOUT = 120  # Seconds, for a request to a model or for a language server's example.
Json = dict[str, Any]
_LEAST_OLLAMA_CONTEXT = 2**14  # Every Zeta prompt fits it.
# Sockets and threads refuse to wait much longer.
_LONGEST_TIMEOUT = 10**6


class ServerError(EditSpecError):
    """A request failed, and not through the model's fault. If `final`, every request would."""

    final = False
    is_too_long = False  # Whether the prompt did not fit the model.
    advice = ""  # What to try if every request fails in this way.

    @staticmethod
    def stopping(message: str) -> "ServerError":
        """Return an error that stops the run."""
        error = ServerError(message)
        error.final = True
        return error


class Server:
    """A model behind an HTTP server, to pass to `evaluate`.

    The API key, if one is needed, is read from the variable EDIT_SPEC_API_KEY.

    Args:
        url: The base that OpenAI clients take, such as "http://127.0.0.1:8080/v1".
        model: The name to ask the server for.
        max_tokens: The longest answer. The default is the provider's.
        timeout: The seconds that one request may take.
        api: "openai", or "ollama" for Ollama's own API.
        extra_body: Keys to merge into each request. None as a value removes a key.
        logprobs: Ask for each token's log probability, and store how sure the model was.

    Raises:
        EditSpecError: A setting is invalid.
    """

    # The variable that has the key, or None to send no key. Only a models file changes it.
    _key_variable: str | None = KEY_VARIABLE

    def __init__(
        self,
        url: str,
        model: str,
        *,
        temperature: float = 0,
        max_tokens: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        api: str = "openai",
        extra_body: Mapping[str, Any] | None = None,
        logprobs: bool = False,
    ) -> None:
        if not _is_plain_url(url):
            raise EditSpecError(
                f"the URL must be like http://HOST:PORT/v1, with any key in {KEY_VARIABLE}"
            )
        if not isinstance(model, str):
            raise EditSpecError("the model's name must be a string")
        if not (_is_number(temperature) and 0 <= temperature < math.inf):
            raise EditSpecError(f"temperature must be a number from 0, not {temperature!r}")
        require_timeout(timeout)
        if max_tokens is not None:
            require_count("max_tokens", max_tokens)
        if api not in APIS:
            raise EditSpecError(f"api must be one of {', '.join(APIS)}, not {api!r}")
        if not isinstance(logprobs, bool):
            raise EditSpecError(f"logprobs must be true or false, not {logprobs!r}")
        self.url, self.model, self.api, self.logprobs = url, model, api, logprobs
        self.extra_body = None if extra_body is None else _json_object(extra_body)
        self.temperature, self.max_tokens, self.timeout = temperature, max_tokens, timeout


Model = Server | Callable[[str], str]


def require_timeout(timeout: float) -> None:
    if not (_is_number(timeout) and 0 < timeout < _LONGEST_TIMEOUT):
        raise EditSpecError(f"timeout must be above 0 and below a million, not {timeout!r}")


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


def origin_of(server: Server) -> str:
    """Return the server's scheme, host and port. The rest of its URL may be secret."""
    parts = urllib.parse.urlsplit(server.url)
    return f"{parts.scheme}://{parts.netloc.lower()}"


def address_for(server: Server, provider: Provider) -> str:
    """Return the address to post to. The server's URL may be a base or a full address."""
    parts = urllib.parse.urlsplit(server.url)
    base = re.sub(r"(?:/chat|/edit)?/completions\Z", "", parts.path.rstrip("/"))
    if server.api == "ollama":
        base = re.sub(r"(?:/v1|/api(?:/generate|/chat)?)\Z", "", base)
        path = "/api/chat" if provider.is_chat else "/api/generate"
    else:
        path = provider.endpoint or ("/chat/completions" if provider.is_chat else "/completions")
    return parts._replace(path=base + path).geturl()


def request_body(
    server: Server, provider: Provider, prompt: Mapping[str, Any], stop: list[str]
) -> Json:
    """Build the JSON that is sent to the server.

    The order of its keys is part of an answer's key in `OUT.partial`, so it must not change.
    """
    question: Json = {"prompt": prompt["input"]}
    if provider.is_chat:
        texts = {"system": prompt.get("system") or None, "user": prompt["input"]}
        messages = [
            {"role": role, "content": text} for role, text in texts.items() if text is not None
        ]
        question = {"messages": messages}
    if server.logprobs:
        question |= logprob_keys(server, provider)
    temperature, limit = _plain(server.temperature), int(server.max_tokens or provider.max_tokens)
    stops = {"stop": stop} if stop else {}
    if server.api == "openai":
        body = {"model": server.model, "temperature": temperature, "max_tokens": limit}
        return merged(body | question | stops, server.extra_body)
    options = {
        "num_predict": limit,
        "temperature": temperature,
        "num_ctx": _ollama_context_size(prompt, limit),
    }
    # Left to itself, Ollama wraps a prompt in a chat template and silently cuts a long one.
    exact = {"stream": False, "truncate": False, "shift": False, "options": options | stops}
    if not provider.is_chat:
        exact["raw"] = True
    return merged({"model": server.model} | question | exact, server.extra_body)


def logprob_keys(server: Server, provider: Provider) -> Json:
    """Return the keys that ask for each token's log probability."""
    if server.api == "ollama":
        return {"logprobs": True}
    return {"logprobs": True, "top_logprobs": 1} if provider.is_chat else {"logprobs": 1}


def request_hints(server: Server, provider: Provider) -> Json:
    """Return the keys that some servers need to answer faithfully, and that others may refuse."""
    if server.api == "ollama":
        # Its default of 1.1 punishes copying, and an edit is mostly a copy of the region.
        return {"options": {"repeat_penalty": 1.0}}
    if not (provider.stop or provider.special_tokens):
        return {}
    # Servers strip special tokens from the answer, and then a stop string that is one never fires.
    # The first key is llama.cpp's and the second is vLLM's.
    tokens = [*provider.stop, *provider.special_tokens, *filter(None, [provider.cursor])]
    return {"preserved_tokens": tokens, "skip_special_tokens": False}


def _ollama_context_size(prompt: Mapping[str, Any], limit: int) -> int:
    """Return a context size that surely fits, given that no token is shorter than a byte.

    Sizes are powers of two, because Ollama reloads the model whenever the size changes.
    """
    size = _LEAST_OLLAMA_CONTEXT
    while size < utf8_length(prompt["input"] + (prompt.get("system") or "")) + limit:
        size *= 2
    return size


def merged(body: Mapping[str, Any], extra: Mapping[str, Any] | None) -> Json:
    """Merge `extra` into a body, at every depth. A value of None removes its key."""
    result = dict(body)
    for key, value in (extra or {}).items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = merged(result[key], value)
        else:
            result[key] = value
    return result


def _json_object(value: object) -> Json:
    """Return a deep copy of a mapping, or raise if it isn't JSON."""
    if isinstance(value, Mapping):
        with contextlib.suppress(TypeError, ValueError, RecursionError):
            return dict(json.loads(json.dumps(dict(value), allow_nan=False)))
    raise EditSpecError("extra_body must be a JSON object")


def _plain(number: float) -> float:
    """Turn a whole float into an integer, so that 0 and 0.0 match the same stored answers."""
    return int(number) if float(number).is_integer() else float(number)
