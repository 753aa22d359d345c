"""Ask a server, and try again where that may help. No other module here uses the network."""

import contextlib
import datetime
import functools
import os
import queue
import re
import threading
import time
import urllib.parse
from typing import TYPE_CHECKING, Any

from ..._formats.record import texts_of
from ..._limits import MAX_REPLY_SIZE
from ..._text.display import printable
from ..._text.private import masked
from .question import Request
from .replies import Answer, Fault, Reply, read_reply, refused_keys
from .server import Server, ServerError, address_for, merged, origin_of

if TYPE_CHECKING:
    import requests

# A signal that lands on another thread, or just before a wait, does not end that wait.
SECONDS_BETWEEN_WAKINGS = 0.1
_RETRIES = 5
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 60.0
# With this and the retries, giving up on a host that no longer answers takes under a minute.
_SECONDS_TO_CONNECT = 3
_OLDEST_OLLAMA = (0, 12, 6)  # Older ones ignore `"truncate": false`.
_LONGEST_MESSAGE = 800
# A shorter key is a placeholder, such as EMPTY, and may well be a word of the code.
_SHORTEST_SECRET = 8


class Connection:
    """One thread's connection to a server.

    All threads share two events. Once `stopped` is set nothing is tried again, and `down` is set
    while the server seems dead. They also share `refused_hints`, the keys that are no longer sent.
    """

    def __init__(
        self,
        server: Server,
        stopped: threading.Event,
        down: threading.Event,
        refused_hints: set[str],
    ) -> None:
        self.refused_hints = refused_hints
        self.server = server
        self.stopped, self.down = stopped, down
        self.key = os.environ.get(server._key_variable or "", "").strip()
        self._session: requests.Session | None = None
        self._settings: dict[str, Any] = {}
        self._knows_version = False

    def close(self) -> None:
        if self._session:
            self._session.close()

    def ask(self, request: Request, *, is_first: bool) -> Answer:
        attempt = 0
        while True:
            hints = {k: v for k, v in (request.hints or {}).items() if k not in self.refused_hints}
            try:
                reply, is_chat = self._exchange(request, hints), request.provider.is_chat
                if refused := refused_keys(reply, hints.keys() - request.body.keys()):
                    self.refused_hints.update(refused)
                    continue
                answer = read_reply(reply, self.server, request.body, is_chat=is_chat)
            except Fault as fault:
                is_final = fault.is_final or (is_first and fault.is_setup)
                # Once one request has waited in vain for a dead server, the others need not.
                is_hopeless = attempt >= (1 if self.down.is_set() else _RETRIES)
                is_hopeless |= fault.is_setup and self.down.is_set()
                wait = min(max(fault.wait, _FIRST_WAIT * 2**attempt), _LONGEST_WAIT)
                if is_final or is_hopeless or not fault.may_retry or self.stopped.wait(wait):
                    if is_hopeless and fault.may_retry and not fault.is_busy:
                        self.down.set()
                    error = ServerError(printable(self._safe(fault.message)[:_LONGEST_MESSAGE]))
                    error.final, error.is_too_long = is_final, fault.is_too_long
                    error.advice = _advice_on(self.server)
                    raise error from None
                attempt += 1
                continue
            self.down.clear()
            now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
            answer = answer._replace(
                latency_ms=round(1000 * reply.seconds),
                asked_at=now,
                server=origin_of(self.server),
                tries=attempt + 1 if attempt else None,
            )
            if len(self.key) >= _SHORTEST_SECRET and self.key not in request.prompt:
                answer = answer._replace(text=self._redacted(answer.text))
            name = answer.served_as and self._redacted(answer.served_as)
            return answer._replace(error=answer.error and self._safe(answer.error), served_as=name)

    def _safe(self, message: str) -> str:
        """Hide whatever a server repeats of the key, or of the values in `extra_body`."""
        values = [text for _, text in texts_of(self.server.extra_body or {})]
        for value in sorted(values, key=len, reverse=True):
            if len(value) >= _SHORTEST_SECRET:
                message = _spellings(value[:_LONGEST_MESSAGE]).sub("[hidden]", message)
            elif value:
                message = re.sub(rf"(?<![\w-]){re.escape(value)}(?![\w-])", "[hidden]", message)
        return masked(self._redacted(message))

    def _redacted(self, text: str) -> str:
        return _spellings(self.key).sub("[key]", text) if self.key else text

    def _exchange(self, request: Request, hints: dict[str, Any]) -> Reply:
        """Send a request and return the reply, within the time-out.

        Another thread reads the reply, because a socket's time-out doesn't end one that trickles
        in.
        """
        if not (self.key.isascii() and self.key.isprintable()):
            raise Fault(
                f"{self.server._key_variable} has a character that can't be in an API key",
                is_setup=True,
            )
        url = address_for(self.server, request.provider)
        session = self._session or self._open_session(url)
        if self.server.api == "ollama" and not self._knows_version:
            self._refuse_old_ollama(session, url)
        # The body has the user's keys, and `null` among them removes a hint too.
        body = merged(merged(hints, self.server.extra_body), request.body)
        outcome: queue.SimpleQueue[Reply | BaseException] = queue.SimpleQueue()

        def post() -> None:
            try:
                outcome.put(self._post(session, url, body))
            except BaseException as error:
                outcome.put(error)

        threading.Thread(target=post, daemon=True).start()
        # A moment longer than the socket's, which knows whether it ever connected.
        deadline = time.monotonic() + self.server.timeout + 0.1
        while time.monotonic() < deadline:
            with contextlib.suppress(queue.Empty):
                reply = outcome.get(timeout=SECONDS_BETWEEN_WAKINGS)
                if isinstance(reply, BaseException):
                    raise reply
                return reply
        self._session = None
        raise self._timed_out()

    def _refuse_old_ollama(self, session: "requests.Session", url: str) -> None:
        import urllib3

        address = re.sub(r"/api/(?:generate|chat)(?=\?|\Z)", "/api/version", url)
        options = {"timeout": _SECONDS_TO_CONNECT, "allow_redirects": False, **self._settings}
        try:
            with session.get(address, **options) as response:
                text = _read(response, time.monotonic() + _SECONDS_TO_CONNECT)
        except (OSError, ValueError, urllib3.exceptions.HTTPError):
            return  # The request itself will say what is wrong.
        self._knows_version = True
        found = re.search(r'"version" *: *"(\d{1,9})\.(\d{1,9})\.(\d{1,9})', text)
        # One that was built from source calls itself 0.0.0.
        if found and (0, 0, 0) < (version := tuple(map(int, found.groups()))) < _OLDEST_OLLAMA:
            old, needed = (".".join(map(str, each)) for each in (version, _OLDEST_OLLAMA))
            message = f"Ollama {old} silently cuts a long prompt: upgrade to {needed} or later"
            raise Fault(message, is_final=True)

    def _open_session(self, url: str) -> "requests.Session":
        import requests  # It takes longer to import than a baseline takes to score.

        self._session = session = requests.Session()
        if self.key:
            session.headers["Authorization"] = f"Bearer {self.key}"
        # Looking for proxies and certificates is a quarter of a request's work, so it is done once.
        self._settings = {**session.merge_environment_settings(url, {}, True, None, None)}
        session.trust_env = False  # Nor is what ~/.netrc has sent.
        return session

    def _post(self, session: "requests.Session", url: str, body: dict[str, Any]) -> Reply:
        import requests
        import urllib3

        timeout, parts = self.server.timeout, urllib.parse.urlsplit(url)
        limits = min(timeout, _SECONDS_TO_CONNECT), timeout
        start = time.monotonic()
        try:
            with session.post(
                url, json=body, timeout=limits, allow_redirects=False, **self._settings
            ) as response:
                address = parts._replace(query="", fragment="").geturl()  # A query may be secret.
                text = _read(response, start + timeout)
                status, seconds = response.status_code, time.monotonic() - start
                return Reply(address, status, response.reason, response.headers, text, seconds)
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            cause: BaseException = error
            while inner := cause.__cause__ or cause.__context__:
                cause = inner
            said = getattr(cause, "strerror", None) or str(cause)
            never_connected = any(
                isinstance(each, urllib3.exceptions.MaxRetryError) for each in error.args
            )
            if never_connected or isinstance(error, requests.exceptions.InvalidURL):
                message = f"can't connect to {parts.netloc}: {said}"
                raise Fault(message, may_retry=True, is_setup=True) from None
            if isinstance(cause, TimeoutError):
                raise self._timed_out() from None
            raise Fault(f"the connection to the server broke: {said}", may_retry=True) from None

    def _timed_out(self) -> Fault:
        return Fault(f"the server timed out, with no answer in {self.server.timeout:g} s")


def _advice_on(server: Server) -> str:
    has_no_path = not urllib.parse.urlsplit(server.url).path.strip("/")
    return "try adding /v1 to the URL" if has_no_path and server.api == "openai" else ""


def _read(response: "requests.Response", deadline: float) -> str:
    data = bytearray()
    while piece := response.raw.read1(2**16, decode_content=True):
        data += piece
        if len(data) > MAX_REPLY_SIZE:
            raise Fault(f"the server's reply is larger than {MAX_REPLY_SIZE // 2**20} MiB")
        if time.monotonic() > deadline:  # Hang up, so that the server stops too.
            raise TimeoutError
    return data.decode(errors="replace")


@functools.lru_cache(1)
def _spellings(key: str) -> re.Pattern[str]:
    """Return a pattern for the key, with any of its characters escaped for JSON, a URL or HTML."""

    def either(character: str) -> str:
        code = ord(character)
        escapes = rf"\\{{1,4}}u{code:04x}|%{code:02x}|&#x0*{code:x};|&#0*{code};"
        return rf"(?:\\{{0,4}}{re.escape(character)}|(?i:{escapes}))"

    return re.compile("".join(map(either, key)))
