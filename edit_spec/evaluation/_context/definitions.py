"""Ask a language server where the names near the cursor are defined."""

import collections
import itertools
import os
import pathlib
from collections.abc import Iterator
from typing import Any

from ..._errors import EditSpecError
from ..._git.changes import as_text
from ..._paths import file_of
from ..._text.languages import language_of
from ..._text.offsets import CursorText, utf8_length
from .folder import WorkFolder
from .lsp import LanguageServer
from .outline import Definition, Outline, OutlineItem, Position, TextSpan
from .parser import Parser

_NEAR_ROWS = 3
_LONGEST_TARGET = 128
# For each encoding of positions, its codec and the bytes of a unit. Servers take the first that
# they know, and jedi-language-server miscounts UTF-8.
_ENCODINGS = {"utf-32": ("utf-32-le", 4), "utf-16": ("utf-16-le", 2), "utf-8": ("utf-8", 1)}
_LANGUAGE_IDS = {"tsx": "typescriptreact", "bash": "shellscript"}
# Until the project is loaded, a syntax-only server would answer and miss imports. Acquiring types
# would run npm.
_TYPESCRIPT_OPTIONS = {
    "tsserver": {"useSyntaxServer": "never"},
    "disableAutomaticTypingAcquisition": True,
}
_FUNCTIONS, _VARIABLE = (6, 9, 12), 13  # Kinds of symbol.
_CAPABILITIES = {
    "general": {"positionEncodings": list(_ENCODINGS)},
    "experimental": {"serverStatusNotification": True},
    "textDocument": {
        "definition": {"linkSupport": True},
        "typeDefinition": {"linkSupport": True},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    },
}


def find_definitions(
    server: LanguageServer,
    folder: WorkFolder,
    path: str,
    cursor: CursorText[int],
    parser: Parser,
) -> dict[str, tuple[Outline, list[Definition]]]:
    """Return the definitions of the names near the cursor, by file, with each file's outline."""
    try:
        return _Conversation(server, folder, language_of(path)).definitions(path, cursor, parser)
    except (LookupError, TypeError, AttributeError, RecursionError, ValueError) as error:
        if isinstance(error, EditSpecError):
            raise
        raise server.failure(f"gave an answer of the wrong shape ({error!r:.80})") from None


class _Conversation:
    def __init__(self, server: LanguageServer, folder: WorkFolder, language: str) -> None:
        self._server, self._folder = server, folder
        self._outlines: dict[str, Outline | None] = {}
        root = self._uri("")
        settings = {
            "processId": os.getpid(),
            "rootUri": root,
            "workspaceFolders": [{"uri": root, "name": "project"}],
            "capabilities": _CAPABILITIES,
        }
        if language in ("typescript", "tsx", "javascript"):
            settings["initializationOptions"] = _TYPESCRIPT_OPTIONS
        (result,) = server.ask_all([("initialize", settings)])
        if result is None:
            raise server.failure("refused to start")
        self._offers = result["capabilities"]
        self._codec, self._unit = _ENCODINGS[self._offers.get("positionEncoding") or "utf-16"]
        server.notify("initialized", {})
        # It finds nothing until it has loaded the project, and no other server says when it has.
        if (result.get("serverInfo") or {}).get("name") == "rust-analyzer":
            server.wait_until_ready()

    def definitions(
        self, path: str, cursor: CursorText[int], parser: Parser
    ) -> dict[str, tuple[Outline, list[Definition]]]:
        if (outline := self._outline(path)) is None:
            return {}
        data = cursor.text.encode()
        places = self._places_to_look(outline, data, cursor)
        names = parser.nearest_names(data, language_of(path), cursor.offset, places)
        methods = [each for each in ("definition", "typeDefinition") if self._has(each)]
        questions = list(itertools.product(names, methods))
        requests = []
        for (start, _), method in questions:
            line, character = self._position(data, start)
            place = {"line": line, "character": character}
            params = {"textDocument": {"uri": self._uri(path)}, "position": place}
            requests.append((f"textDocument/{method}", params))
        targets = collections.defaultdict(list)
        for ((_, rank), _), result in zip(questions, self._server.ask_all(requests), strict=True):
            for file, span in self._locations(result):
                targets[file].append(Definition(span, rank))
        found = {}
        for file in sorted(targets):
            if theirs := self._outline(file):
                found[file] = (
                    theirs,
                    [each for each in targets[file] if self._is_short(theirs, each.span)],
                )
        return {file: each for file, each in found.items() if each[1]}

    def _has(self, method: str) -> bool:
        return self._offers.get(f"{method}Provider") not in (None, False)

    def _places_to_look(
        self, outline: Outline, data: bytes, cursor: CursorText[int]
    ) -> list[tuple[int, int]]:
        """Return where to look for names: near the cursor, and in enclosing items' heads."""
        starts = [0, *itertools.accumulate(len(line) + 1 for line in data.split(b"\n"))]
        at = self._position(data, cursor.offset)
        rows = [(max(at[0] - _NEAR_ROWS, 0), min(at[0] + _NEAR_ROWS + 1, len(starts) - 1))]
        for item in outline.items:
            if item.span.contains(TextSpan(at, at)) and (body := outline.body(item)):
                rows.append((item.span.start[0], body[0]))
        return [(starts[first], starts[stop]) for first, stop in rows]

    def _outline(self, path: str) -> Outline | None:
        """Return a file's outline, or None if it isn't a text file."""
        if path not in self._outlines:
            file = pathlib.Path(self._folder.root, path)
            text = as_text(file.read_bytes(), path) if os.path.isfile(file) else None
            self._outlines[path] = None if text is None else self._open(path, text)
        return self._outlines[path]

    def _open(self, path: str, text: str) -> Outline:
        language, document = language_of(path), {"uri": self._uri(path)}
        content = {"languageId": _LANGUAGE_IDS.get(language, language), "version": 1, "text": text}
        self._server.notify("textDocument/didOpen", {"textDocument": document | content})
        symbols = None
        if self._has("documentSymbol"):
            request = "textDocument/documentSymbol", {"textDocument": document}
            (symbols,) = self._server.ask_all([request])
        return Outline(text.split("\n"), _items(symbols or []))

    def _locations(self, result: Any) -> Iterator[tuple[str, TextSpan]]:
        """Yield the locations of a reply that are inside the project."""
        for each in [result] if isinstance(result, dict) else result or ():
            uri = each.get("targetUri") or each["uri"]
            span = _span(each.get("targetSelectionRange") or each["range"])
            if (file := file_of(uri)) and (path := self._folder.path_of(file)):
                yield path, span

    def _is_short(self, outline: Outline, span: TextSpan) -> bool:
        (first, start), (last, end) = span
        if not first <= span.rows[1] <= last < len(outline.lines):
            return False
        lines = outline.lines[first : last + 1]
        lines[-1] = self._prefix(lines[-1], end)
        return (
            utf8_length("\n".join(lines)) - utf8_length(self._prefix(lines[0], start))
            <= _LONGEST_TARGET
        )

    def _position(self, data: bytes, offset: int) -> Position:
        before = data[data.rfind(b"\n", 0, offset) + 1 : offset].decode()
        return data.count(b"\n", 0, offset), len(before.encode(self._codec)) // self._unit

    def _prefix(self, line: str, column: int) -> str:
        return line.encode(self._codec)[: column * self._unit].decode(self._codec, "ignore")

    def _uri(self, path: str) -> str:
        return pathlib.Path(self._folder.root, path).as_uri()


def _items(symbols: Any, is_local: bool = False) -> Iterator[OutlineItem]:
    for symbol in symbols:
        if not (is_local and symbol.get("kind") == _VARIABLE):
            span = _span(symbol.get("range") or symbol["location"]["range"])
            # A flat list does not say where the name is, but it is nearly always in the first row.
            first_row = TextSpan(span.start, (span.start[0] + 1, 0))
            yield OutlineItem(
                span, _span(symbol["selectionRange"]) if "selectionRange" in symbol else first_row
            )
        yield from _items(symbol.get("children") or (), symbol.get("kind") in _FUNCTIONS)


def _span(found: Any) -> TextSpan:
    start, end = ((found[key]["line"], found[key]["character"]) for key in ("start", "end"))
    if not all(type(number) is int and number >= 0 for number in (*start, *end)) or start > end:
        raise TypeError("a range is not two positions in order")
    return TextSpan(start, end)
