"""Read a workspace recording, as VS Code's Copilot extension and `record` write it, as steps.

The log counts UTF-16 units in texts that may have CRLF. Steps count characters in texts with LF.
"""

import collections
import math
import os
import urllib.parse
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import attrs

from ..._errors import EditSpecError, ParseError
from ..._files.find import STDIO
from ..._files.read import GZIP_ERRORS, open_input
from ..._formats.names import is_unsafe
from ..._text.align import common_ends
from ..._text.offsets import to_lf
from ..._text.private import find_keys, has_key_near, is_private_path
from .._sources import is_source_path, is_source_text
from .delays import Clock
from .log_file import NOT_A_RECORDING, TORN, entries_of
from .steps import Edit, Maker, Step

_SUGGESTIONS = (
    "inlineCompletionAccept",
    "inlineCompletionPartialAccept",
    "inlineSuggestion.accept",
    "inlineSuggestion.partialAccept",
)
_BY_HAND = (None, "cursor", "snippet", "suggest", "applyEdits", "unknown")
# With the source `unknown`, these names show that nobody typed the change.
_TOOLS = ("formatEditsCommand", "MainThreadTextEditor", "pushEditOperation", "editSessionUndoRedo")
_LONGEST_JITTER = 1000  # Entries may be this many milliseconds out of order.
_SAVE_DELAY = 100  # No key is pressed so few milliseconds before a save is done.
_CURSOR_DELAY = 100  # A selection at most so many milliseconds after an edit is that edit's.
_MOST_STEPS_LATE = 50  # How long a step waits for an entry that says who made it.

Entry = dict[str, Any]
OnMisfit = Callable[[EditSpecError], object]


class _MisfitError(Exception):
    """An entry that is well formed, but does not fit its document."""


@attrs.define
class _Document:
    path: str
    units: bytes | None = None  # As recorded, in UTF-16. None if unknown.
    text: str | None = None  # As the steps have it.
    is_source: bool = False
    has_steps: bool = False
    is_reported: bool = False

    def index_of(self, offset: int) -> int:
        """Turn an offset of the log into an index of `text`."""
        units, at = self.units or b"", 2 * offset
        if not 0 <= at <= len(units):
            raise _MisfitError(f"offset {offset} is outside the text")
        if len(units) == 2 * len(self.text or ""):
            return offset
        return len(_as_text(units[:at])) - (units[at - 2 : at + 2] == b"\r\0\n\0")


class Log:
    """One recording. `on_misfit` is told of the entries that don't fit their document.

    Once it is read, `private` has the paths that are private by name or ever had a key, and
    `marked_private` those that the recorder said so of.
    """

    def __init__(self, path: str, on_misfit: OnMisfit) -> None:
        self.private: set[str] = set()
        self.marked_private: set[str] = set()
        self._path, self._on_misfit = path, on_misfit
        self.clock = Clock()
        self._uuid = ""
        self._by_id: dict[int | str, _Document] = {}
        self._by_path: dict[str, _Document] = {}
        self._stored: dict[str, bytes] = {}
        self._departures: dict[str, float] = {}
        # The newest steps, which later entries may still change, each with its document's version.
        self._recent: collections.deque[tuple[Step, object]] = collections.deque()
        self._number, self._time = 0, -math.inf
        self._setback = 0.0  # How far the clock has been set back so far.

    def read(self) -> Iterator[Step]:
        path = self._path
        try:
            with open_input(path) as stream:
                yield from self._steps(entries_of(stream, path))
        except GZIP_ERRORS as error:
            raise ParseError(f"the gzip data is damaged: {error}", path=path) from None
        except ParseError as error:
            raise ParseError(error.message, path=path, line=error.line) from None
        self._by_id, self._by_path, self._stored = {}, {}, {}  # Many logs may be kept.

    def _steps(self, entries: Iterable[tuple[int | None, Any]]) -> Iterator[Step]:
        is_recording = False
        for line, entry in entries:
            if entry is TORN:
                self._skip_torn(line)
                continue
            self._number += 1
            place = "" if line else f"entry {self._number}: "
            try:
                is_recording |= self._read(entry)
            except ParseError as error:
                raise ParseError(place + error.message, line=line) from None
            except _MisfitError as misfit:
                if self._lose_track(entry["id"]):
                    message = f"{place}{misfit}, so the document is ignored until its text is set"
                    self._on_misfit(EditSpecError(message, path=self._path, line=line))
            while len(self._recent) > _MOST_STEPS_LATE + 1:
                yield self._recent.popleft()[0]
        if not self._number and self._path != STDIO:
            self._on_misfit(EditSpecError("the recording is empty", path=self._path))
        elif not is_recording:
            raise ParseError(f"{NOT_A_RECORDING}: it has no header and no document", line=1)
        yield from (step for step, _ in self._recent)

    def _skip_torn(self, line: int | None) -> None:
        message = "this line is torn, so each document is ignored until its text is set again"
        self._on_misfit(EditSpecError(message, path=self._path, line=line))
        self._depart(self._by_path, -math.inf)
        for document_id in list(self._by_id):
            self._lose_track(document_id)

    def _depart(self, paths: Iterable[str], time: float) -> None:
        """Note that the person left some files. It is at minus infinity if nobody knows when."""
        self._departures |= {path: min(time, self._departures.get(path, time)) for path in paths}

    def _read(self, entry: Any) -> bool:
        """Take in one entry. Return whether it is of a kind that we know."""
        if not (isinstance(entry, dict) and isinstance(entry.get("kind"), str)):
            raise ParseError(f"{NOT_A_RECORDING}'s entry, which is an object with a `kind`")
        if entry["kind"] == "header":
            self._uuid = self._uuid or _field(entry, "uuid", str, "")
            return True
        if entry["kind"] == "applicationStart":
            self._depart(self._by_path, -math.inf)
        handlers = {
            "closed": self._close,
            "documentEncountered": self._open,
            "setContent": self._set,
            "storeContent": self._store,
            "restoreContent": self._restore,
            "changed": self._change,
            "selectionChanged": self._select,
            "documentEvent": self._name_maker,
            "private": self._mark_private,
            "saved": self._save,
        }
        if handler := handlers.get(entry["kind"]):
            _field(entry, "id", (int, str))
            self._advance(entry)
            handler(entry)
        return handler is not None

    def _advance(self, entry: Entry) -> None:
        """Go to an entry's time, which never runs backwards."""
        if entry.get("time") is None:
            self._time = self._time if self._time > -math.inf else 0.0
            return
        if not abs(time := _field(entry, "time", (int, float))) < 2**63:
            raise ParseError("the entry's `time` is not a time")
        if (setback := self._time - time - self._setback) > _LONGEST_JITTER:
            self._setback += setback
            self._depart(self._by_path, -math.inf)  # Nobody knows how long this gap was.
        self._time = max(self._time, time + self._setback)

    def _document(self, entry: Entry) -> _Document:
        if entry["id"] not in self._by_id:
            raise _MisfitError("no document has this id")
        return self._by_id[entry["id"]]

    def _open(self, entry: Entry) -> None:
        path = urllib.parse.unquote(_field(entry, "relativePath", str, "")).replace("\\", "/")
        if entry["id"] in self._by_id:
            self._depart([self._by_id[entry["id"]].path], -math.inf)
        document = (
            self._by_path.setdefault(path, _Document(path)) if path else self._nameless(entry)
        )
        self._by_id[entry["id"]] = document

    def _close(self, entry: Entry) -> None:
        if entry["id"] in self._by_id:
            self._depart([self._by_id[entry["id"]].path], self._time)

    def _nameless(self, entry: Entry) -> _Document:
        return _Document(f"/{entry['id']}")  # An absolute path is never source code.

    def _set(self, entry: Entry) -> None:
        units = _as_units(_field(entry, "content", str))
        self._reload(self._document(entry), units)

    def _store(self, entry: Entry) -> None:
        key, units = str(_field(entry, "contentId", (int, str))), self._document(entry).units
        if units is not None:
            self._stored[key] = units

    def _restore(self, entry: Entry) -> None:
        if (key := str(_field(entry, "contentId", (int, str)))) not in self._stored:
            raise _MisfitError("no text was stored under this contentId")
        self._reload(self._document(entry), self._stored[key])

    def _reload(self, document: _Document, units: bytes) -> None:
        old, path = document.text, document.path
        document.units, document.text = units, (new := _as_text(units))
        is_relative = not is_unsafe(path) and ":" not in path and path.isprintable()
        document.is_source = is_relative and is_source_path(path) and is_source_text(new)
        document.is_reported = False
        if is_private_path(path) or (document.is_source and find_keys(new, path, is_typed=True)):
            self.private.add(path)
        if old is not None and old != new:
            edit = _edit_between(old, new, Maker.TOOL)
            edit.is_reload = True
            self._add(document, old, edit, edit.start + len(edit.text))

    def _change(self, entry: Entry) -> None:
        replacements = _rows_of(entry, "edit", (int, int, str))
        document = self._document(entry)
        units, old = document.units, document.text
        if units is None or old is None:
            raise _MisfitError("the document has no text")
        parts, at = [], 0
        for start, stop, text in replacements:
            if not at <= 2 * start <= 2 * stop <= len(units):
                raise _MisfitError(f"the range from {start} to {stop} does not fit the text")
            parts += [units[at : 2 * start], _as_units(text)]
            at = 2 * stop
        document.units = b"".join([*parts, units[at:]])
        document.text = new = _as_text(document.units)
        if new != old:
            first = document.index_of(len(parts[0]) // 2)
            cursor = document.index_of((len(parts[0]) + len(parts[1])) // 2)
            edit = _edit_between(old, new, _maker_of(entry.get("metadata")), (first, cursor))
            self._add(document, old, edit, cursor, entry.get("v"))
            if document.is_source and has_key_near(
                new, document.path, edit.start, edit.start + len(edit.text)
            ):
                self.private.add(document.path)

    def _save(self, entry: Entry) -> None:
        """Take the white space that an editor adds or trims on saving for a tool's edit."""
        path = self._document(entry).path
        for step, _ in reversed(self._recent):
            if step.path != path or self._time - step.time > _SAVE_DELAY:
                break
            if step.edit and not step.edit.text.strip():
                step.edit.maker = Maker.TOOL

    def _mark_private(self, entry: Entry) -> None:
        self.marked_private.add(self._document(entry).path)
        self._lose_track(entry["id"])

    def _select(self, entry: Entry) -> None:
        if not (selections := _rows_of(entry, "selection", (int, int))):
            return
        document = self._document(entry)
        if document.units is None or document.text is None:
            raise _MisfitError("the document has no text")
        start, cursor = map(document.index_of, selections[0])
        step = self._recent[-1][0] if self._recent else None
        follows_edit = step and step.edit and step.path == document.path
        if not (step and follows_edit and self._time - step.time <= _CURSOR_DELAY):
            step = self._add(document, document.text, None, cursor)
        step.cursor, step.has_plain_cursor = cursor, start == cursor and len(selections) == 1

    def _name_maker(self, entry: Entry) -> None:
        data = entry.get("data")
        if isinstance(data, dict) and data.get("sourceId") == "TextModel.setChangeReason":
            path = self._document(entry).path
            for step, version in reversed(self._recent):
                if (
                    step.edit
                    and step.path == path
                    and version is not None
                    and version == data.get("v")
                ):
                    step.edit.maker = _maker_of(data)
                    break

    def _lose_track(self, document_id: int | str) -> bool:
        """Ignore a document until its text is set again. Return whether that is news."""
        document = self._by_id.setdefault(document_id, self._nameless({"id": document_id}))
        if document.units is not None and document.text is not None:
            unknown = Edit(Maker.TOOL, 0, 0, "", (0, 0), is_reload=True, loses_track=True)
            self._add(document, document.text, unknown, 0)
        is_news, document.units, document.is_reported = not document.is_reported, None, True
        return is_news

    def _add(
        self, document: _Document, old: str, edit: Edit | None, cursor: int, version: object = None
    ) -> Step:
        prefix = self._uuid[:8] or os.path.basename(self._path).partition(".")[0]
        name = f"{prefix}-{self._number}"
        step = Step(name, self._time, document.path, document.is_source, cursor, True, edit)
        self.clock.note(self._time - self._setback)
        if self._departures:
            step.departures, self._departures = self._departures, {}
        if not document.has_steps:
            step.first_text, document.has_steps = old, True
        self._recent.append((step, version))
        return step


def _field(entry: Entry, key: str, types: Any, default: Any = None) -> Any:
    value = default if entry.get(key) is None else entry[key]
    if not isinstance(value, types) or isinstance(value, bool):
        raise ParseError(f"the `{entry['kind']}` entry's `{key}` is missing or of the wrong type")
    return value


def _rows_of(entry: Entry, key: str, types: tuple[type, ...]) -> list[Any]:
    rows: list[Any] = _field(entry, key, list)
    if not all(isinstance(row, list) and tuple(map(type, row)) == types for row in rows):
        shape = "[start, end, text]" if str in types else "[start, end]"
        raise ParseError(f"the `{entry['kind']}` entry's `{key}` must be a list of {shape}")
    return rows


def _maker_of(about: object) -> Maker:
    source, name = (
        (about.get("source"), about.get("name")) if isinstance(about, dict) else (None, None)
    )
    if source in _SUGGESTIONS:
        return Maker.SUGGESTION
    is_tool = source == "unknown" and name in _TOOLS
    return Maker.PERSON if source in _BY_HAND and not is_tool else Maker.TOOL


def _edit_between(old: str, new: str, maker: Maker, written: tuple[int, int] | None = None) -> Edit:
    """Return the edit between two texts. `written` is the span that was typed, if known."""
    head, tail = common_ends(old, new)
    first, last = written or (head, len(new) - tail)
    row = new.count("\n", 0, first)
    rows = row, row + new.count("\n", first, last)
    text, versions = new[head : len(new) - tail], (hash(old), hash(new))
    return Edit(maker, head, len(old) - tail, text, rows, versions=versions)


def _as_units(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


def _as_text(units: bytes) -> str:
    return to_lf(units.decode("utf-16-le", "replace"))
