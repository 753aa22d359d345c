"""Read a server's reply as an answer, or say whose fault it is that there is none."""

import contextlib
import json
import re
import shlex
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._providers.answers import CUT_OFF
from .server import KEY_VARIABLE, Server

REFUSED = "the model refused"
_ADVICE = {
    401: f"set {KEY_VARIABLE}",
    403: f"check {KEY_VARIABLE}",
    404: "check the URL and the model",
}
_RETRIED_STATUSES = (408, 409, 429)
_MOST_TOKENS = 10**9
_USE_OLLAMA = (
    "this is Ollama, whose /v1 wraps a prompt in a chat template and cuts a long one in silence: "
    "add --api ollama"
)


class Answer(NamedTuple):
    text: str
    hit_limit: bool = False
    error: str | None = None  # Set if the model failed, whatever the text is.
    latency_ms: int | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    requests_at_once: int | None = None  # A server's queue counts towards the latency.

    def costs(self) -> dict[str, int]:
        """Those of the figures above that are known."""
        figures = list(self._asdict().items())[self._fields.index("latency_ms") :]
        return {key: value for key, value in figures if value is not None}


class Reply(NamedTuple):
    address: str
    status: int
    reason: str
    headers: Mapping[str, str]
    text: str
    seconds: float


class Fault(Exception):
    """One of the setup stops the run if it is the first request's, and a final one always does."""

    def __init__(
        self,
        message: str,
        *,
        may_retry: bool = False,
        is_setup: bool = False,
        is_final: bool = False,
        wait: float = 0,
    ) -> None:
        self.message, self.wait = message, wait
        self.may_retry, self.is_setup, self.is_final = may_retry, is_setup, is_final


def read_reply(reply: Reply, server: Server, sent: Mapping[str, Any], *, is_chat: bool) -> Answer:
    body = None
    with contextlib.suppress(ValueError, RecursionError):
        body = json.loads(reply.text)
    choice = _dig(body, "choices", 0)
    error = _dig(body, "error") or _dig(choice, "error")
    if error or not 200 <= reply.status < 300:
        raise _fault(reply, body, error, server, sent)
    if not is_chat and _dig(body, "system_fingerprint") == "fp_ollama":
        raise Fault(_USE_OLLAMA, is_final=True)
    usage = [_dig(body, "usage", key) for key in ("prompt_tokens", "completion_tokens")]
    if server.api == "ollama" and isinstance(body, dict):
        finish = "abort" if body.get("done") is False else body.get("done_reason")
        choice = {
            "text": body.get("response"),
            "message": body.get("message"),
            "finish_reason": finish,
        }
        usage = [body.get("prompt_eval_count"), body.get("eval_count")]
    if (answer := _answer(choice, is_chat)) is None:
        lack = "is not JSON" if body is None else "has no text in a first choice"
        raise Fault(f"the reply from {reply.address} {lack}: {_said(reply, body, None)}")
    return answer._replace(prompt_tokens=_count(usage[0]), completion_tokens=_count(usage[1]))


def _count(value: object) -> int | None:
    if not isinstance(value, int | float) or isinstance(value, bool):
        return None
    return int(value) if 0 <= value < _MOST_TOKENS and value % 1 == 0 else None


def _answer(choice: object, is_chat: bool) -> Answer | None:
    finish = _dig(choice, "finish_reason")
    if finish in ("error", "abort"):
        raise Fault(f"the server gave up on the answer (`{finish}`)", may_retry=True)
    message = _dig(choice, "message")
    text = _joined(_dig(message, "content") if is_chat else _dig(choice, "text"))
    if refusal := _dig(message, "refusal") or finish == "content_filter":
        cause = refusal[:500] if isinstance(refusal, str) else "a content filter stopped it"
        return Answer(text or "", error=f"{REFUSED}: {cause}")
    if text is not None:
        return Answer(text, finish == "length")
    if finish == "length":
        return Answer("", True, CUT_OFF)
    if is_chat and any(
        _dig(message, key) for key in ("reasoning", "reasoning_content", "tool_calls")
    ):
        return Answer("")  # The model wrote something, but no answer.
    return None


def _joined(content: object) -> str | None:
    if isinstance(content, list):
        texts = [_dig(part, "text") for part in content if _dig(part, "type") == "text"]
        return "".join(texts) if all(isinstance(text, str) for text in texts) else None
    return content if isinstance(content, str) else None


def _fault(
    reply: Reply, body: object, error: object, server: Server, sent: Mapping[str, Any]
) -> Fault:
    status, said = reply.status, _said(reply, body, error)
    if 300 <= status < 400:
        said = f"a redirect to {reply.headers.get('Location')}, which is not followed"
    where = f" at {reply.address}" if status == 404 else ""
    advice = f" ({_ADVICE[status]})" if status in _ADVICE else ""
    message = f"the server answered {status}{where}{advice}: {said or reply.reason}"
    codes = [status, _dig(error, "code"), _dig(error, "type")]
    if 402 in codes or "insufficient_quota" in codes:
        return Fault(message, is_final=True)
    if status == 400 and _dig(error, "code") in ("unsupported_parameter", "unsupported_value"):
        return Fault(message[:400] + _mend(_dig(error, "param"), server, sent), is_final=True)
    may_retry = status in _RETRIED_STATUSES or not 300 <= status < 500
    return Fault(
        message, may_retry=may_retry, is_setup=status in _ADVICE, wait=_wait(reply.headers)
    )


def _mend(parameter: object, server: Server, sent: Mapping[str, Any]) -> str:
    """How to leave out what the server refuses."""
    changes: dict[str, Any] = {parameter: None} if isinstance(parameter, str) else {}
    # A reasoning model refuses both of these, but tells of one at a time.
    if "messages" in sent and parameter in ("max_tokens", "temperature", None):
        changes["temperature"] = None
        if "max_tokens" in sent:
            changes |= {"max_tokens": None, "max_completion_tokens": sent["max_tokens"]}
    if not changes:
        return "; --extra-body can take a key out of the request"
    extra_body = json.dumps((server.extra_body or {}) | changes)
    return f"; to mend that, give --extra-body {shlex.quote(extra_body)}"


def _said(reply: Reply, body: object, error: object) -> str:
    """The server's own words, on one line."""
    places = (_dig(error, "message"), error, _dig(body, "message"), _dig(body, "detail"))
    said = next((found for found in places if isinstance(found, str)), reply.text)
    return re.sub(r"\s+", " ", said).strip()


def _dig(value: Any, *keys: str | int) -> Any:
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def _wait(headers: Mapping[str, str]) -> float:
    """The seconds that the server asks for."""
    from email.utils import parsedate_to_datetime

    for name, per_second in (("retry-after-ms", 1000), ("Retry-After", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value := headers.get(name, "").strip()):
            return float(value) / per_second
    try:
        return parsedate_to_datetime(headers.get("Retry-After", "")).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
