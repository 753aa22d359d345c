"""Write the edits that an editor reports as a recording, one log for each repository."""

import contextlib
import functools
import json
import os
import time
import urllib.parse
import uuid
from typing import Any

import attrs

from ..._git import process
from ..._paths import file_of, relative_path
from ..._text.private import find_keys, is_private_path
from .._sources import is_source_path, is_source_text
from .buffer import Buffer, is_change, is_position
from .log_file import SUFFIX
from .steps import NEAR_ROWS


def recordings_folder(folder: str) -> str:
    """Return where the logs of the repository around a folder are. Raise if there is none."""
    git_folder = process.run(folder, "rev-parse", "--git-common-dir").removesuffix("\n")
    return os.path.normpath(os.path.join(folder, git_folder, "edit-spec", "recordings"))


class _Log:
    """A new file that only its owner can read. Each entry is written at once."""

    def __init__(self, folder: str) -> None:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        name = str(uuid.uuid4())
        path = os.path.join(folder, name + SUFFIX)
        self._stream = open(path, "xb", opener=functools.partial(os.open, mode=0o600))  # noqa: SIM115
        self.ids: dict[str, int] = {}
        self.private: set[str] = set()
        self.write("header", documentType="workspaceRecording@1.0", uuid=name)

    def write(self, kind: str, **fields: object) -> None:
        entry = {"kind": kind, **fields, "time": time.time_ns() // 10**6}
        self._stream.write(json.dumps(entry).encode() + b"\n")
        self._stream.flush()

    def close(self) -> None:
        with contextlib.suppress(OSError):  # The disk may be full.
            self._stream.close()


@attrs.define
class _Document:
    log: _Log
    path: str
    buffer: Buffer

    def write(self, kind: str, **fields: object) -> None:
        self.log.write(kind, id=self.log.ids[self.path], **fields)


class Recorder:
    """Records the documents that are source code, in a git work tree, not ignored and not private.

    `folder` replaces each repository's own folder of logs. A malformed notification is ignored.
    """

    def __init__(self, folder: str | None, *, allow_secrets: bool) -> None:
        self._folder, self._allow_secrets = folder, allow_secrets
        self._logs: dict[str, _Log] = {}  # By the root of their work tree.
        self._documents: dict[str, _Document] = {}  # By their URI.

    def take(self, method: object, params: Any) -> None:
        about = params.get("textDocument") if isinstance(params, dict) else None
        if not (isinstance(about, dict) and isinstance(uri := about.get("uri"), str)):
            return
        if method == "textDocument/didOpen" and isinstance(about.get("text"), str):
            self._open(uri, about["text"])
        elif (document := self._documents.get(uri)) is None:
            return
        elif method == "textDocument/didChange":
            changes = params.get("contentChanges")
            if isinstance(changes, list) and all(map(is_change, changes)):
                self._change(uri, changes)
        elif method == "textDocument/didSave" and isinstance(text := params.get("text"), str):
            # After it deletes a whole buffer, Neovim's changes no longer add up to its text.
            if not document.buffer.equals(text):
                self._set(uri, text)
        elif method == "textDocument/didClose":
            self._documents.pop(uri).write("closed")
        elif method == "editSpec/cursor" and is_position(params.get("position")):
            offset = document.buffer.offset(params["position"])
            document.write("selectionChanged", selection=[[offset, offset]])

    def close(self) -> None:
        for log in self._logs.values():
            log.close()

    def _open(self, uri: str, text: str) -> None:
        self._documents.pop(uri, None)
        if not (is_source_text(text) and (place := self._place_of(uri))):
            return
        root, path = place
        if root not in self._logs:
            self._logs[root] = _Log(self._folder or recordings_folder(root))
        if path not in (log := self._logs[root]).private:
            log.ids.setdefault(path, len(log.ids))
            self._documents[uri] = document = _Document(log, path, Buffer(""))
            document.write("documentEncountered", relativePath=urllib.parse.quote(path))
            self._set(uri, text)

    def _place_of(self, uri: str) -> tuple[str, str] | None:
        """Return the root of a document's work tree and its path there, if it is to be recorded."""
        # A URI may have anything, even a NUL, and git refuses a folder that is in no work tree.
        with contextlib.suppress(ValueError):
            if not (given := file_of(uri)):
                return None
            folder = os.path.dirname(file := os.path.realpath(given))
            while not os.path.isdir(folder) and folder != os.path.dirname(folder):
                folder = os.path.dirname(folder)  # The file may not be saved yet.
            root = process.run(folder, "rev-parse", "--show-toplevel").removesuffix("\n")
            path = relative_path(file, os.path.realpath(root))
            is_private = not self._allow_secrets and any(map(is_private_path, (given, path)))
            if is_source_path(path) and not is_private and not _is_ignored(root, path):
                return root, path
        return None

    def _set(self, uri: str, text: str) -> None:
        if not self._gives_up_for_key(uri, text):
            self._documents[uri].buffer = Buffer(text)
            self._documents[uri].write("setContent", content=text)

    def _change(self, uri: str, changes: list[Any]) -> None:
        document = self._documents[uri]
        made = list(filter(None, map(document.buffer.apply, changes)))
        if not made or any(self._gives_up_for_key(uri, each.surroundings) for each in made):
            return
        # The protocol doesn't say who made a change, but a person works in one place at a time.
        gap = max(each.rows[0] for each in made) - min(each.rows[1] for each in made)
        is_tools = gap > NEAR_ROWS or any(each.is_scattered for each in made)
        about = {"metadata": {"source": "tool"}} if is_tools else {}
        for each in made:
            document.write("changed", edit=[[each.start, each.stop, each.text]], **about)

    def _gives_up_for_key(self, uri: str, text: str) -> bool:
        if self._allow_secrets or not find_keys(text):
            return False
        document = self._documents.pop(uri)
        document.log.private.add(document.path)
        document.write("private")
        return True


def _is_ignored(root: str, path: str) -> bool:
    # This prints a record for every path, in which the pattern is empty if none matches.
    command = "check-ignore", "--verbose", "--non-matching", "-z", "--stdin"
    listing = process.run(root, *command, data=os.fsencode(f"./{path}\0"), also_succeeds=1)
    pattern = listing.split("\0")[2]
    return bool(pattern) and not pattern.startswith("!")
