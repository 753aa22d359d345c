"""Ask so that the latency is what an editor would see, whatever the server was asked before."""

import contextlib
import os

from .connection import Connection
from .question import Request
from .replies import Answer
from .server import ServerError

WARM_UP_PROMPT = "# Warm up."


def warm_up(connection: Connection, request: Request) -> None:
    """Send a short request like this one, since the server may have to load the model."""
    _ask_aside(connection, _uncached(connection, request).for_one_token(WARM_UP_PROMPT))


def ask_timed(
    connection: Connection, request: Request, *, is_first: bool, is_alone: bool
) -> Answer:
    """Ask with nothing cached, or while someone types, with only the previous keystroke's prompt.

    `is_alone` says that no other request of ours can come between two of these.
    """
    request, is_ollama = _uncached(connection, request), connection.server.api == "ollama"
    if is_ollama and is_alone:  # It has no key for this, but keeps only its last prompt.
        warm_up(connection, request)
    if not (is_alone and request.previous_prompt):
        return connection.ask(request, is_first=is_first)
    in_slot = request if is_ollama else request.with_hints(id_slot=0)
    # After a failure, the slot still has some other prompt.
    if _ask_aside(connection, in_slot.for_one_token(request.previous_prompt)):
        request = in_slot if is_ollama else in_slot.with_hints(cache_prompt=True)
        return connection.ask(request, is_first=is_first)._replace(was_cached=None)
    return connection.ask(request, is_first=is_first)


def _uncached(connection: Connection, request: Request) -> Request:
    if connection.server.api == "ollama":
        return request
    # The first key is llama.cpp's and the second is vLLM's.
    return request.with_hints(cache_prompt=False, cache_salt=os.urandom(16).hex())


def _ask_aside(connection: Connection, request: Request) -> bool:
    """Send a request whose answer is of no use. If it fails, the one that follows will say why."""
    with contextlib.suppress(ServerError):
        connection.ask(request, is_first=True)
        return True
    return False
