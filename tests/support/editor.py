"""What an editor sends to `edit-spec record`, and the texts that a log of it gives."""

import io
import json
import subprocess
import urllib.parse
from pathlib import Path

from edit_spec._formats.lsp import framed, read_message

from .data import COMMAND

INITIALIZE = {"id": 1, "method": "initialize", "params": {}}


def about(path, method, document=None, **params):
    named = {"uri": Path(path).absolute().as_uri(), **(document or {})}
    return {"method": method, "params": {"textDocument": named, **params}}


def opened(path, text):
    return about(path, "textDocument/didOpen", {"text": text})


def changed(path, *changes):
    return about(path, "textDocument/didChange", contentChanges=list(changes))


def replacing(start, end, text):
    ends = [{"line": row, "character": column} for row, column in (start, end)]
    return {"range": {"start": ends[0], "end": ends[1]}, "text": text}


def serve(*messages, options=()):
    """Send messages, or bytes, to the server in a process of its own. Return what it sends back."""
    sent = b"".join(each if isinstance(each, bytes) else framed(each) for each in messages)
    done = subprocess.run([*COMMAND, "record", *options], input=sent, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    output = io.BytesIO(done.stdout)
    return list(iter(lambda: read_message(output), None))


def logs_in(folder):
    return sorted(Path(folder).rglob("*.workspaceRecording.jsonl"))


def entries_in(folder):
    return [json.loads(line) for log in logs_in(folder) for line in log.read_bytes().splitlines()]


def replayed(entries):
    """Return each document's last text. This shares no code with the product's reader."""
    paths, texts = {}, {}
    for entry in entries:
        if entry["kind"] == "documentEncountered":
            paths[entry["id"]] = urllib.parse.unquote(entry["relativePath"])
        elif entry["kind"] == "setContent":
            texts[paths[entry["id"]]] = entry["content"].encode("utf-16-le")
        elif entry["kind"] == "changed":
            ((start, stop, text),), old = entry["edit"], texts[path := paths[entry["id"]]]
            texts[path] = old[: 2 * start] + text.encode("utf-16-le") + old[2 * stop :]
    return {path: units.decode("utf-16-le") for path, units in texts.items()}
