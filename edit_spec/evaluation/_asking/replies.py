"""Read a server's reply as an answer, or say whose fault it is that there is none."""

import contextlib
import json
import math
import re
import shlex
import time
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from .._providers.answers import CUT_OFF, storable
from .server import Server

_ADVICE = {
    401: "set {}",
    403: "check {}",
    404: "check the URL and the model",
}
_RETRIED_STATUSES = (408, 409, 429)
_MOST_TOKENS = 10**9
_LONGEST_NAME = 300
_NEARLY_ALL = 0.9
_USE_OLLAMA = (
    "this is Ollama, whose /v1 silently cuts a long prompt and wraps a raw one in a chat template: "
    "add --api ollama"
)
_LOWEST_LOGPROB = -100.0  # llama.cpp gives -3.4e38 for a probability of zero.
_BAD_REQUEST = (400, 422)
# How servers say that a prompt does not fit. Several name `max_tokens` as they do so.
_TOO_LONG = re.compile(
    r"(?i)context[ _-]?(?:length|size|window|limit)|maximum (?:context|model length)|n_ctx"
    r"|too long|too many tokens|exceeds? [^.]*context|tokens? \+ \W?max_"
    r"|max_tokens must be at least 1, got"
)
_UNKNOWN_KEY = re.compile(
    r"(?i)(?:unknown|unrecognized|extra|additional) (?:field|param|input|prop)"
)
_CONTENT_KEYS = ("model", "prompt", "messages", "options")


class Answer(NamedTuple):
    text: str
    hit_limit: bool = False
    error: str | None = None  # Set if the model failed, whatever the text is.
    latency_ms: int | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    requests_at_once: int | None = None  # A server's queue counts towards the latency.
    asked_at: str | None = None
    server: str | None = None  # Its scheme, host and port.
    served_as: str | None = None  # The model's name in the reply.
    cumulative_logprob: float | None = None
    avg_logprob: float | None = None
    was_speculated: bool | None = None  # If so, its log probabilities mean nothing.
    was_cached: bool | None = None  # Whether the server had nearly all of the prompt already.
    tries: int | None = None  # If it took more than one.

    def facts(self) -> dict[str, Any]:
        """Return what is known about the answer, as the keys that a prediction stores."""
        return {key: getattr(self, key) for key in FACTS if getattr(self, key) is not None}


FACTS = Answer._fields[Answer._fields.index("latency_ms") :]


class Reply(NamedTuple):
    address: str
    status: int
    reason: str
    headers: Mapping[str, str]
    text: str
    seconds: float


class Fault(Exception):
    """A request failed.

    `is_setup` stops the run if it was the first request, and `is_final` always does.
    """

    def __init__(
        self,
        message: str,
        *,
        may_retry: bool = False,
        is_setup: bool = False,
        is_final: bool = False,
        is_too_long: bool = False,
        is_busy: bool = False,
        wait: float = 0,
    ) -> None:
        self.is_too_long, self.is_busy = is_too_long, is_busy
        self.message, self.wait = message, wait
        self.may_retry, self.is_setup, self.is_final = may_retry, is_setup, is_final


def refused_keys(reply: Reply, optional: Collection[str]) -> list[str]:
    """Return those of a request's optional keys that the reply refuses."""
    if reply.status not in _BAD_REQUEST or _TOO_LONG.search(reply.text):
        return []
    named = [key for key in optional if key in reply.text]
    return named or (list(optional) if _UNKNOWN_KEY.search(reply.text) else [])


def read_reply(reply: Reply, server: Server, sent: Mapping[str, Any], *, is_chat: bool) -> Answer:
    body = None
    with contextlib.suppress(ValueError, RecursionError):
        body = json.loads(reply.text)
    choice = _look_up(body, "choices", 0)
    error = _look_up(body, "error") or _look_up(choice, "error")
    if error or not 200 <= reply.status < 300:
        raise _fault(reply, body, error, server, sent)
    if _look_up(body, "system_fingerprint") == "fp_ollama":
        raise Fault(_USE_OLLAMA, is_final=True)
    usage = [_look_up(body, "usage", key) for key in ("prompt_tokens", "completion_tokens")]
    if server.api == "ollama" and isinstance(body, dict):
        choice = {
            "text": body.get("response"),
            "message": body.get("message"),
            "finish_reason": body.get("done_reason"),
            "logprobs": {"content": body.get("logprobs")},
        }
        usage = [body.get("prompt_eval_count"), body.get("eval_count")]
    answer = _answer(choice, is_chat)
    if server.api == "ollama" and _look_up(body, "done") is False:
        error = "the model kept repeating itself, so Ollama stopped it"
        answer = Answer(answer.text if answer else "", error=error)
    if answer is None:
        lack = "is not JSON" if body is None else "has no text in a first choice"
        raise Fault(f"the reply from {reply.address} {lack}: {_message_of(reply, body, None)}")
    cached = _look_up(body, "usage", "prompt_tokens_details", "cached_tokens")
    cached, size = _count(cached or _look_up(body, "timings", "cache_n")), _count(usage[0])
    if cached and size and cached >= _NEARLY_ALL * size:
        answer = answer._replace(was_cached=True)
    if server.logprobs and server.api != "ollama" and _is_speculated(body, choice):
        answer = answer._replace(was_speculated=True)
    elif server.logprobs and (values := _logprobs(_look_up(choice, "logprobs"))):
        total = math.fsum(values)
        answer = answer._replace(cumulative_logprob=total, avg_logprob=total / len(values))
    name = _look_up(body, "model")
    return answer._replace(
        served_as=storable(name[:_LONGEST_NAME]) if name and isinstance(name, str) else None,
        prompt_tokens=_count(usage[0]),
        completion_tokens=_count(usage[1]),
    )


def _is_speculated(body: object, choice: object) -> bool:
    """Return whether llama.cpp took tokens from a draft. It gives those a 0 and no alternatives."""
    tokens = _look_up(choice, "logprobs", "content")
    return bool(_look_up(body, "timings", "draft_n_accepted")) or any(
        _look_up(token, "logprob") == 0 and not _look_up(token, "top_logprobs")
        for token in (tokens if isinstance(tokens, list) else ())
    )


def _logprobs(found: object) -> list[float] | None:
    """Return the log probability of each token, in whichever shape the server gave them."""
    values = _look_up(found, "token_logprobs")
    if isinstance(content := _look_up(found, "content"), list) and not values:
        values = [_look_up(token, "logprob") for token in content]
    numbers = (v for v in values if type(v) in (int, float)) if isinstance(values, list) else ()
    return [float(max(each, _LOWEST_LOGPROB)) for each in numbers if each <= 0] or None


def _count(value: object) -> int | None:
    if not isinstance(value, int | float) or isinstance(value, bool):
        return None
    return int(value) if 0 <= value < _MOST_TOKENS and value % 1 == 0 else None


def _answer(choice: object, is_chat: bool) -> Answer | None:
    finish = _look_up(choice, "finish_reason")
    if finish in ("error", "abort"):
        raise Fault(f"the server gave up on the answer (`{finish}`)", may_retry=True)
    message = _look_up(choice, "message")
    text = _joined(_look_up(message, "content") if is_chat else _look_up(choice, "text"))
    if refusal := _look_up(message, "refusal") or finish == "content_filter":
        cause = refusal[:500] if isinstance(refusal, str) else "a content filter stopped it"
        return Answer(text or "", error=f"the model refused: {cause}")
    if text is not None:
        return Answer(text, finish == "length")
    if finish == "length":
        return Answer("", True, CUT_OFF)
    if is_chat and any(
        _look_up(message, key) for key in ("reasoning", "reasoning_content", "tool_calls")
    ):
        return Answer("")  # The model wrote something, but no answer.
    return None


def _joined(content: object) -> str | None:
    if isinstance(content, list):
        texts = [_look_up(part, "text") for part in content if _look_up(part, "type") == "text"]
        return "".join(texts) if all(isinstance(text, str) for text in texts) else None
    return content if isinstance(content, str) else None


def _fault(
    reply: Reply, body: object, error: object, server: Server, sent: Mapping[str, Any]
) -> Fault:
    status, said = reply.status, _message_of(reply, body, error)
    if 300 <= status < 400:
        target = reply.headers.get("Location", "").partition("?")[0]  # A query may be secret.
        said = f"a redirect to {target}, which is not followed"
    where = f" at {reply.address}" if status == 404 else ""
    key = server._key_variable or "`api_key_env` in the models file"
    advice = f" ({_ADVICE[status].format(key)})" if status in _ADVICE else ""
    message = f"the server answered {status}{where}{advice}: {said or reply.reason}"
    codes = [status, _look_up(error, "code"), _look_up(error, "type")]
    if 402 in codes or "insufficient_quota" in codes:
        return Fault(message, is_final=True)
    is_too_long = status == 413 or bool(_TOO_LONG.search(f"{said} {_look_up(error, 'code')}"))
    if status in _BAD_REQUEST and not is_too_long:
        parameter = _refused_parameter(error, said, sent)
        if parameter or _look_up(error, "code") in ("unsupported_parameter", "unsupported_value"):
            return Fault(message[:400] + _fix_for(parameter, said, server, sent), is_final=True)
    may_retry = status in _RETRIED_STATUSES or not 300 <= status < 500
    return Fault(
        message,
        may_retry=may_retry,
        is_setup=status in _ADVICE,
        is_too_long=is_too_long,
        is_busy=status == 429,
        wait=_wait(reply.headers),
    )


def _refused_parameter(error: object, said: str, sent: Mapping[str, Any]) -> str | None:
    """Return the setting of the request that an error names, if it names one."""
    settings = [
        key for key in (*sent, *(_look_up(sent, "options") or ())) if key not in _CONTENT_KEYS
    ]
    if (parameter := _look_up(error, "param")) in settings:
        return str(parameter)
    prompt = str(sent.get("prompt") or _look_up(sent, "messages", -1, "content"))
    for key in settings:
        # `stop` and `seed` are ordinary words too, and an error may quote the prompt.
        is_plain_word = "_" not in key and (key != "temperature" or key in prompt)
        name = re.escape(key)
        pattern = rf"""['"`]{name}['"`]|(?:parameter|argument|field):? {name}\b"""
        if re.search(pattern if is_plain_word else rf"(?i)\b{name}\b", said):
            return key
    return None


def _fix_for(parameter: str | None, said: str, server: Server, sent: Mapping[str, Any]) -> str:
    """Return the end of a message, with the option that avoids what the server refuses."""
    is_about_size = re.search(r"(?i)too (?:large|high|big)|at most|less than|exceed|<=|range", said)
    if parameter in ("max_tokens", "num_predict") and is_about_size:
        return "; to fix that, give a lower --max-tokens"
    changes: dict[str, Any] = {}
    if parameter:
        changes = {parameter: None} if parameter in sent else {"options": {parameter: None}}
    # A reasoning model refuses both of these, but names one at a time.
    is_either = parameter in ("max_tokens", "temperature", None)
    if is_either and "messages" in sent and "max_tokens" in sent:
        changes |= {"temperature": None, "max_tokens": None}
        changes["max_completion_tokens"] = sent["max_tokens"]
    if not changes:
        return "; --extra-body can take a key out of the request"
    # What the option already has is never shown, since it may include a key.
    verb = "add these keys to" if server.extra_body else "give"
    return f"; to fix that, {verb} --extra-body {shlex.quote(json.dumps(changes))}"


def _message_of(reply: Reply, body: object, error: object) -> str:
    """Return the server's own message, on one line."""
    places = (
        _look_up(error, "message"),
        error,
        _look_up(body, "message"),
        _look_up(body, "detail"),
    )
    said = next((found for found in places if isinstance(found, str)), reply.text)
    return re.sub(r"\s+", " ", said).strip()


def _look_up(value: Any, *keys: str | int) -> Any:
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def _wait(headers: Mapping[str, str]) -> float:
    """Return how many seconds the server asks us to wait."""
    from email.utils import parsedate_to_datetime

    for name, per_second in (("retry-after-ms", 1000), ("Retry-After", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value := headers.get(name, "").strip()):
            return float(value) / per_second
    try:
        return parsedate_to_datetime(headers.get("Retry-After", "")).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
