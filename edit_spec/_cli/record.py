"""The `record` command: a language server that offers nothing, and records the edits it is told of.

It must never get in the editor's way, so no fault stops it from answering.
"""

import argparse
import contextlib
import os
import sys
from typing import TYPE_CHECKING

from .._errors import EditSpecError, ParseError, UsageError
from .._formats.lsp import Message, framed, read_message
from .terminal import add_allow_secrets, describe, note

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
    about = "write an extension that records in VS Code, and exit"
    parser.add_argument("--vsix", metavar="FILE", help=about)
    add_allow_secrets(parser)


def run(options: argparse.Namespace) -> int:
    if options.vsix is not None:
        _write_extension(options)
        return 0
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
                _warn(f"edit-spec has stopped recording: {cause}")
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


def _warn(text: str) -> None:
    _send({"method": "window/showMessage", "params": {"type": _WARNING, "message": text}})


def _new_recorder(options: argparse.Namespace) -> "Recorder":
    from ..datasets._recordings.recorder import Recorder  # `initialize` doesn't wait for this.

    folder = options.dir and os.path.expanduser(options.dir)
    return Recorder(folder, _warn, allow_secrets=options.allow_secrets)


def _write_extension(options: argparse.Namespace) -> None:
    from .editors import write_extension

    if not options.vsix.lower().endswith(".vsix"):
        raise UsageError("--vsix needs a file name that ends in .vsix")
    folder = ["--dir", os.path.abspath(os.path.expanduser(options.dir))] if options.dir else []
    write_extension(options.vsix, ["record", *folder, *["--allow-secrets"] * options.allow_secrets])
    note(f"wrote {options.vsix}: install it with `code --install-extension {options.vsix}`")


def _explain(folder: str | None) -> None:
    from ..datasets._recordings.recorder import recordings_folder
    from .editors import recipes

    print(recipes())
    with contextlib.suppress(EditSpecError, OSError):
        folder = folder or recordings_folder(os.getcwd())
    default = "edit-spec/recordings, inside each repository's git directory"
    print(f"The logs go to {folder or default}.")
    print("To make examples from them, run: edit-spec from-recording -o mine.jsonl")
