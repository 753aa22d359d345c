"""A server with the OpenAI API on loopback, whose every reply the test chooses."""

import contextlib
import json
import socket
import struct
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from edit_spec.evaluation._asking.timing import WARM_UP_PROMPT

RESET = object()
OUTPUT = "<|marker_1|>b\n<|marker_2|>"


class Drip(NamedTuple):
    """The start of a reply, and then a little more twenty times a second, for half a minute."""

    start: bytes
    drop: bytes = b" "


def completion(text=OUTPUT, finish_reason="stop"):
    choice = {"text": text, "message": {"content": text}, "finish_reason": finish_reason}
    return 200, {"choices": [choice]}, {}


def prompt_of(request):
    return request["messages"][-1]["content"] if "messages" in request else request.get("prompt")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request |= {"path": self.path, "authorization": self.headers["Authorization"]}
        if self.server.keeps_asides_apart and prompt_of(request) == WARM_UP_PROMPT:
            self.server.asides.append(request)
            reply = completion()
        else:
            self.server.requests.append(request)
            reply = self.server.respond(request)
        self.send(reply)

    def do_GET(self):
        self.send((200, {"version": self.server.ollama_version}, {}))

    def send(self, reply):
        if reply is RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            return
        if isinstance(reply, Drip):
            self.wfile.write(reply.start)
            for _ in range(600):
                self.wfile.write(reply.drop)
                time.sleep(0.05)
            self.close_connection = True
            return
        status, body, headers = reply
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        """A client that goes away is what several tests are about."""


@contextlib.contextmanager
def serving(respond=lambda _: completion(), *, keeps_asides_apart=True):
    """Unless told otherwise, the request that warms the server up doesn't reach `respond`."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.respond, server.requests, server.asides = respond, [], []
        server.keeps_asides_apart, server.ollama_version = keeps_asides_apart, "0.24.0"
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.options = ["--url", server.url, "--model", "m"]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
