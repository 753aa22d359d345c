"""Write the edits that an editor reports as a recording, one log for each repository."""

import contextlib
import functools
import json
import os
import time
import urllib.parse
import uuid
from collections.abc import Callable
from typing import Any

import attrs

from ..._files.atomic import Transaction
from ..._git import process
from ..._paths import file_of, relative_path
from ..._text.display import printable
from ..._text.private import find_keys, is_private_path
from .._sources import is_source_path, is_source_text
from .buffer import Buffer, is_change, is_position
from .log_file import SUFFIX
from .steps import NEAR_ROWS

_WITHOUT_TEXT = ("documentEncountered", "private")


def recordings_folder(folder: str) -> str:
    """Return where the logs of the repository around a folder are. Raise if there is none."""
    git_folder = process.run(folder, "rev-parse", "--git-common-dir").removesuffix("\n")
    return os.path.normpath(os.path.join(folder, git_folder, "edit-spec", "recordings"))


def recordings_folders(folder: str) -> list[str]:
    """Return the folders of logs that exist, of the repository and of its submodules."""
    listing = "submodule", "--quiet", "foreach", "--recursive", "git rev-parse --show-toplevel"
    roots = [folder]
    with contextlib.suppress(process.GitError):  # A bare repository has no submodules.
        roots += filter(None, process.run(folder, *listing).split("\n"))
    return list(filter(os.path.isdir, map(recordings_folder, roots)))


class _Log:
    """A new file that only its owner can read. Each entry is written at once."""

    def __init__(self, folder: str) -> None:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        name = str(uuid.uuid4())
        self._path = os.path.join(folder, name + SUFFIX)
        self._stream = open(self._path, "xb", opener=functools.partial(os.open, mode=0o600))  # noqa: SIM115
        self.ids: dict[str, int] = {}
        self.private: set[str] = set()
        self.closed_with: dict[str, str] = {}  # The hash of each closed document's last text.
        self.write("header", documentType="workspaceRecording@1.0", uuid=name)

    def write(self, kind: str, **fields: object) -> None:
        entry = {"kind": kind, **fields, "time": time.time_ns() // 10**6}
        self._stream.write(json.dumps(entry).encode() + b"\n")
        self._stream.flush()

    def remove_text(self, document_id: int) -> None:
        """Write the log again without a document's text, whole or not at all."""
        self._stream.close()  # Windows can't replace a file that is open.
        with (
            Transaction(replace=True) as transaction,
            transaction.open(self._path) as target,
            open(self._path, "rb") as source,
        ):
            for line in source:
                entry = json.loads(line)
                if entry.get("id") != document_id or entry["kind"] in _WITHOUT_TEXT:
                    target.write(line)
        self._stream = open(self._path, "ab")  # noqa: SIM115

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

    `folder` replaces each repository's own folder of logs. `warn` is told once of each thing that
    the user should know. A malformed notification is ignored.
    """

    def __init__(
        self, folder: str | None, warn: Callable[[str], object], *, allow_secrets: bool
    ) -> None:
        self._folder, self._allow_secrets = folder, allow_secrets
        self._warn = functools.cache(warn)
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
                self._change(uri, changes, is_undo=params.get("reason") in ("undo", "redo"))
        elif method == "textDocument/didSave":
            document.write("saved")
            # After it deletes a whole buffer, Neovim's changes no longer add up to its text.
            if isinstance(text := params.get("text"), str):
                self._set(uri, text, document.buffer.digest)
        elif method == "textDocument/didClose":
            self._forget(uri)
            document.write("closed")
        elif method == "editSpec/cursor":
            # Only our extension for VS Code knows of selections, each an anchor and a cursor.
            pairs = params.get("selections") or [[params.get("position")] * 2]
            if isinstance(pairs, list) and all(map(_is_selection, pairs)):
                offsets = [list(map(document.buffer.offset, pair)) for pair in pairs]
                document.write("selectionChanged", selection=offsets)

    def close(self) -> None:
        for log in self._logs.values():
            log.close()

    def _open(self, uri: str, text: str) -> None:
        self._forget(uri)
        if not (is_source_text(text) and (place := self._place_of(uri))):
            return
        root, path = place
        if root not in self._logs:
            self._logs[root] = _Log(self._folder or recordings_folder(root))
        if path not in (log := self._logs[root]).private:
            log.ids.setdefault(path, len(log.ids))
            self._documents[uri] = document = _Document(log, path, Buffer(""))
            document.write("documentEncountered", relativePath=urllib.parse.quote(path))
            self._set(uri, text, log.closed_with.pop(path, None))

    def _forget(self, uri: str) -> None:
        if document := self._documents.pop(uri, None):
            document.log.closed_with[document.path] = document.buffer.digest

    def _place_of(self, uri: str) -> tuple[str, str] | None:
        """Return the root of a document's work tree and its path there, if it is to be recorded."""
        # A URI may have anything, even a NUL, and git refuses a folder that is in no work tree.
        with contextlib.suppress(ValueError):
            if not (given := file_of(uri)):
                return None
            folder = os.path.dirname(file := os.path.realpath(given))
            while not os.path.isdir(folder) and folder != os.path.dirname(folder):
                folder = os.path.dirname(folder)  # The file may not be saved yet.
            try:
                root = process.run(folder, "rev-parse", "--show-toplevel").removesuffix("\n")
            except process.GitError as error:
                if "safe.directory" in error.message:  # It belongs to another user.
                    self._warn(f"edit-spec records nothing here: {error.message}")
                return None
            path = relative_path(file, os.path.realpath(root))
            is_private = not self._allow_secrets and any(map(is_private_path, (given, path)))
            if is_source_path(path) and not is_private and not _is_ignored(root, path):
                return root, path
        return None

    def _set(self, uri: str, text: str, logged: str | None) -> None:
        """Give a document a text. `logged` is the hash of the one that its log ends with."""
        if not self._gives_up_for_key(uri, text):
            document = self._documents[uri]
            document.buffer = Buffer(text)
            if document.buffer.digest != logged:
                document.write("setContent", content=text)

    def _change(self, uri: str, changes: list[Any], *, is_undo: bool) -> None:
        document = self._documents[uri]
        made = list(filter(None, map(document.buffer.apply, changes)))
        if not made or any(self._gives_up_for_key(uri, each.surroundings) for each in made):
            return
        # The protocol doesn't say who made a change, but a person works in one place at a time.
        gap = max(each.rows[0] for each in made) - min(each.rows[1] for each in made)
        is_tools = is_undo or gap > NEAR_ROWS or any(each.is_scattered for each in made)
        about = {"metadata": {"source": "tool"}} if is_tools else {}
        for each in made:
            document.write("changed", edit=[[each.start, each.stop, each.text]], **about)

    def _gives_up_for_key(self, uri: str, text: str) -> bool:
        document = self._documents[uri]
        if self._allow_secrets or not (keys := find_keys(text, document.path, is_typed=True)):
            return False
        log, path = document.log, document.path
        log.private.add(path)
        # Two addresses may lead to one file.
        self._documents = {
            key: each
            for key, each in self._documents.items()
            if (each.log, each.path) != (log, path)
        }
        document.write("private")  # First, so that even a log that keeps the text isn't used.
        log.remove_text(log.ids[path])
        cause = f"{printable(path)} has what looks like {keys[0].kind}"
        self._warn(f"edit-spec: {cause}, so it is not recorded")
        return True


def _is_selection(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(map(is_position, value))


def _is_ignored(root: str, path: str) -> bool:
    # This prints a record for every path, in which the pattern is empty if none matches.
    command = "check-ignore", "--verbose", "--non-matching", "-z", "--stdin"
    listing = process.run(root, *command, data=os.fsencode(f"./{path}\0"), also_succeeds=1)
    pattern = listing.split("\0")[2]
    return bool(pattern) and not pattern.startswith("!")
