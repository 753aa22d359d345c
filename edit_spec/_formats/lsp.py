"""Frame the messages of the Language Server Protocol, for our client and our recorder alike."""

import contextlib
import json
import re
from typing import IO, Any

from .._errors import ParseError
from .._limits import MAX_REPLY_SIZE
from .._text.display import quote

Message = dict[str, Any]


def framed(message: Message) -> bytes:
    body = json.dumps({"jsonrpc": "2.0"} | message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def read_message(stream: IO[bytes]) -> Message | None:
    """Read one message, or return None at the end of the stream.

    Raise `ParseError` for an invalid one. The next call goes on with the message after it.
    """
    size = 0
    while (line := stream.readline(MAX_REPLY_SIZE)) not in (b"\r\n", b"\n"):
        if not line:
            return None
        # After a wrong length, the rest of a body comes before the next header on its line.
        if length := re.search(rb"(?i)content-length: *([0-9]{1,12})\s*\Z", line[-100:]):
            size = int(length[1])
        elif not line.lower().startswith(b"content-type:"):
            raise ParseError(quote(line.decode(errors="replace").strip()))
    if size > MAX_REPLY_SIZE:
        raise ParseError(f"it is larger than {MAX_REPLY_SIZE // 2**20} MiB")
    body = stream.read(size)
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(body), dict):
            return message
    raise ParseError(quote(body.decode(errors="replace")))
