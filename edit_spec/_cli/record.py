"""The `record` command: a language server that offers nothing, and records the edits it is told of.

It must never get in the editor's way, so no fault stops it from answering.
"""

import argparse
import contextlib
import os
import sys
from typing import TYPE_CHECKING

from .._errors import EditSpecError, ParseError
from .._formats.lsp import Message, framed, read_message
from .terminal import add_allow_secrets, describe

if TYPE_CHECKING:
    from ..datasets._recordings.recorder import Recorder

_INCREMENTAL, _WARNING, _METHOD_NOT_FOUND = 2, 2, -32601
_GREETING = {
    "capabilities": {
        "textDocumentSync": {
            "openClose": True,
            "change": _INCREMENTAL,
            "save": {"includeText": True},
        }
    },
    "serverInfo": {"name": "edit-spec"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "write the logs here (default: edit-spec/recordings in the repository's git directory)"
    parser.add_argument("--dir", metavar="DIR", help=about)
    add_allow_secrets(parser)


def run(options: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        _explain(options.dir)
        return 0
    recorder: Recorder | None = None
    has_stopped = False
    while (message := _next_message()) is not None and message.get("method") != "exit":
        method = message.get("method")
        if "id" in message and method is not None:
            _send({"id": message["id"], **_reply_to(method)})
        elif not has_stopped:
            try:
                recorder = recorder or _new_recorder(options)
                recorder.take(method, message.get("params"))
            except Exception as error:  # Whatever it is, the editor must be able to go on.
                has_stopped = True
                cause = describe(error) if isinstance(error, OSError) else repr(error)[:200]
                said = {"type": _WARNING, "message": f"edit-spec has stopped recording: {cause}"}
                _send({"method": "window/showMessage", "params": said})
    if recorder:
        recorder.close()
    return 0


def _next_message() -> Message | None:
    while True:
        with contextlib.suppress(ParseError):
            return read_message(sys.stdin.buffer)


def _reply_to(method: object) -> Message:
    if method in ("initialize", "shutdown"):
        return {"result": _GREETING if method == "initialize" else None}
    return {"error": {"code": _METHOD_NOT_FOUND, "message": "edit-spec only records"}}


def _send(message: Message) -> None:
    sys.stdout.buffer.write(framed(message))
    sys.stdout.buffer.flush()


def _new_recorder(options: argparse.Namespace) -> "Recorder":
    from ..datasets._recordings.recorder import Recorder  # `initialize` doesn't wait for this.

    folder = options.dir and os.path.expanduser(options.dir)
    return Recorder(folder, allow_secrets=options.allow_secrets)


def _explain(folder: str | None) -> None:
    import importlib.resources

    from ..datasets._recordings.recorder import recordings_folder

    print((importlib.resources.files(__package__) / "editors.txt").read_text(encoding="utf-8"))
    with contextlib.suppress(EditSpecError, OSError):
        folder = folder or recordings_folder(os.getcwd())
    default = "edit-spec/recordings, inside each repository's git directory"
    print(f"The logs go to {folder or default}.")
    print("To make examples from them, run: edit-spec from-recording -o mine.jsonl")
