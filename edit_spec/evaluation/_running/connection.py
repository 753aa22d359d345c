"""Ask a server with the OpenAI API. No other module of this package uses the network."""

import contextlib
import json
import os
import re
import threading
import time
import urllib.parse
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._limits import MAX_REPLY_SIZE
from ..._text.display import printable
from .._providers.provider import Provider
from .server import KEY_VARIABLE, Server, ServerError, request_body

if TYPE_CHECKING:
    import requests

_RETRIES = 5
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 60.0
# A shorter key is a placeholder, such as EMPTY, and may well be a word of the code.
_SHORTEST_SECRET = 8
_ADVICE = {
    401: f"set {KEY_VARIABLE}",
    403: f"check {KEY_VARIABLE}",
    404: "check the URL and the model",
}


class Answer(NamedTuple):
    text: str
    hit_limit: bool = False


class _Fault(Exception):
    def __init__(
        self, message: str, *, may_retry: bool = False, is_setup: bool = False, wait: float = 0
    ) -> None:
        self.message, self.may_retry, self.is_setup, self.wait = message, may_retry, is_setup, wait


class Connection:
    """One thread's way to a server. Once `stopped` is set, it tries nothing again."""

    def __init__(self, server: Server, stopped: threading.Event, down: threading.Event) -> None:
        import requests  # It takes longer to import than a baseline takes to score.

        self.server = server
        self.stopped, self.down = stopped, down
        self.key = os.environ.get(KEY_VARIABLE, "").strip()
        self.session = requests.Session()
        if self.key:
            self.session.headers["Authorization"] = f"Bearer {self.key}"
        self._settings: dict[str, Any] = {}

    def close(self) -> None:
        self.session.close()

    def ask(self, provider: Provider, prompt: str, *, is_first: bool) -> Answer:
        attempt = 0
        while True:
            try:
                text, hit_limit = self._post(provider, prompt)
                self.down.clear()
                is_secret = len(self.key) >= _SHORTEST_SECRET and self.key not in prompt
                return Answer(self._redacted(text) if is_secret else text, hit_limit)
            except _Fault as fault:
                is_final = is_first and fault.is_setup
                # Once one request has waited in vain for a dead server, the others need not.
                is_hopeless = attempt == _RETRIES or (fault.is_setup and self.down.is_set())
                wait = min(max(fault.wait, _FIRST_WAIT * 2**attempt), _LONGEST_WAIT)
                if is_final or is_hopeless or not fault.may_retry or self.stopped.wait(wait):
                    if is_hopeless and fault.is_setup:
                        self.down.set()
                    error = ServerError(printable(self._redacted(fault.message))[:600])
                    error.final = is_final
                    raise error from None
            attempt += 1

    def _redacted(self, text: str) -> str:
        return text.replace(self.key, "[key]") if self.key else text

    def _post(self, provider: Provider, prompt: str) -> Answer:
        import requests
        import urllib3

        if not (self.key.isascii() and self.key.isprintable()):
            raise _Fault(f"{KEY_VARIABLE} has a character that no key has", is_setup=True)
        server, session = self.server, self.session
        base = urllib.parse.urlsplit(server.url)
        path = base.path.rstrip("/") + ("/chat/completions" if provider.is_chat else "/completions")
        url, deadline = base._replace(path=path).geturl(), time.monotonic() + server.timeout
        body = request_body(server, provider, prompt)
        try:
            if not self._settings:  # Looking for proxies and certificates is a quarter of the work.
                self._settings = {**session.merge_environment_settings(url, {}, True, None, None)}
                session.trust_env = False  # Nor is what ~/.netrc has sent.
            with session.post(
                url, json=body, timeout=server.timeout, allow_redirects=False, **self._settings
            ) as response:
                return _answer(response, _read(response, deadline), provider)
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            cause: BaseException = error
            while inner := cause.__cause__ or cause.__context__:
                cause = inner
            said = getattr(cause, "strerror", None) or str(cause)
            never_connected = any(
                isinstance(each, urllib3.exceptions.MaxRetryError) for each in error.args
            )
            if never_connected or isinstance(error, requests.exceptions.InvalidURL):
                message = f"can't connect to {base.netloc}: {said}"
                raise _Fault(message, may_retry=True, is_setup=True) from None
            if isinstance(cause, TimeoutError):
                raise _Fault(
                    f"the server timed out, with no answer in {server.timeout:g} s"
                ) from None
            raise _Fault(f"the connection to the server broke: {said}", may_retry=True) from None


def _read(response: "requests.Response", deadline: float) -> str:
    data = bytearray()
    # Piece by piece, since the socket's time-out does not end a reply that trickles.
    while piece := response.raw.read1(2**16, decode_content=True):
        data += piece
        if len(data) > MAX_REPLY_SIZE:
            raise _Fault(f"the server's reply is larger than {MAX_REPLY_SIZE // 2**20} MiB")
        if time.monotonic() > deadline:
            raise TimeoutError
    return data.decode(errors="replace")


def _answer(response: "requests.Response", text: str, provider: Provider) -> Answer:
    status, reply = response.status_code, None
    with contextlib.suppress(ValueError, RecursionError):
        reply = json.loads(text)
    choice = _dig(reply, "choices", 0)
    content = _dig(choice, "message", "content") if provider.is_chat else _dig(choice, "text")
    if 200 <= status < 300 and isinstance(content, str):
        return Answer(content, _dig(choice, "finish_reason") == "length")

    places = (("error", "message"), ("error",), ("message",), ("detail",))
    said = next((found for keys in places if isinstance(found := _dig(reply, *keys), str)), text)
    said = re.sub(r"\s+", " ", said[:10_000]).strip()
    if status < 300:
        lack = "is not JSON" if reply is None else "has no text in a first choice"
        raise _Fault(f"the server's reply {lack}: {said}")
    if status < 400:
        said = f"a redirect to {response.headers.get('Location')}, which is not followed"
    advice = f" ({_ADVICE[status]})" if status in _ADVICE else ""
    raise _Fault(
        f"the server answered {status}{advice}: {said or response.reason}",
        may_retry=status == 429 or status >= 500,
        is_setup=status in _ADVICE,
        wait=_seconds(response.headers.get("Retry-After", "")),
    )


def _dig(value: Any, *keys: str | int) -> Any:
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def _seconds(retry_after: str) -> float:
    from email.utils import parsedate_to_datetime

    try:
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except ValueError:
        return 0
