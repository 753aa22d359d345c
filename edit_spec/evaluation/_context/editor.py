"""Add to an example's inputs what the editor would know: syntax ranges and related files."""

import contextlib
import os
import shutil
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs

from ..._errors import EditSpecError, require_extra
from ..._git.clone import Revision
from ..._text.display import quote
from ..._text.languages import LANGUAGES, language_of
from ..._text.offsets import CursorText
from ..._text.private import Allowance, is_allowed, is_private_path, masked
from ..._text.ranges import Range
from .._records import RelatedExcerpt, RelatedFile
from .folder import WorkFolder
from .inputs import Inputs
from .lsp import LanguageServer
from .scene import Scene

require_extra("context", "context", "tree_sitter")

from .definitions import find_definitions  # noqa: E402
from .parser import Parser  # noqa: E402
from .syntax import GRAMMARS  # noqa: E402

# Whose server a language takes if it has none of its own.
_SHARES_SERVER_WITH = {"tsx": "typescript", "javascript": "typescript", "cpp": "c"}


class Added(NamedTuple):
    inputs: Inputs
    has_related_files: bool  # Whether they are this step's.
    lack: str | None  # "grammar", "server" or "definitions".
    error_count: int = 0  # The requests that the language server answered with an error.
    secret_count: int = 0  # The related excerpts that were left out as private.


class Editor:
    """Adds context to examples.

    Each example gets a new language server, so that no result depends on the examples before it.
    """

    def __init__(self, language_servers: Mapping[str, Sequence[str]], timeout: float) -> None:
        self._commands = dict(_command(*each) for each in language_servers.items())
        self._timeout = timeout
        self._folder: WorkFolder | None = None
        self._parser = Parser()

    def close(self) -> None:
        self._parser.close()
        if self._folder:
            self._folder.close()
            self._folder = None

    def add(
        self, scene: Scene, revision: Revision, *, refresh: bool, allow_secrets: Allowance
    ) -> Added:
        files, inputs = scene.files, scene.inputs
        data, language = files.text.encode(errors="surrogateescape"), language_of(files.key)
        if not data.startswith(inputs.data, files.excerpt_start):
            raise EditSpecError(
                "its cursor_excerpt is not the file's text; --refresh loads it again"
            )
        if language not in GRAMMARS:
            return Added(attrs.evolve(inputs, syntax_ranges=[]), False, "grammar")
        cursor = files.excerpt_start + inputs.cursor

        def in_excerpt(offset: int) -> int:
            return min(max(offset - files.excerpt_start, 0), len(inputs.data))

        ranges: list[Range] = [
            {"start": in_excerpt(start), "end": in_excerpt(end)}
            for start, end in self._parser.enclosing_nodes(data, language, cursor)
        ]
        inputs = attrs.evolve(inputs, syntax_ranges=ranges)
        if inputs.related_files and not refresh:
            return Added(inputs, False, None)
        command = self._commands.get(language) or self._commands.get(
            _SHARES_SERVER_WITH.get(language, "")
        )
        if command is None:
            return Added(inputs, False, "server")

        self._folder = folder = self._folder or WorkFolder()
        edited = {key: each and each.text() for key, each in files.workspace.edited.items()}
        folder.lay_out(revision, edited | {files.key: files.text})
        server = LanguageServer(command, folder.root, folder.scratch, self._timeout)
        with contextlib.closing(server):
            found = find_definitions(
                server, folder, files.key, CursorText(files.text, cursor), self._parser
            )
        if server.errors and inputs.related_files and not found:
            raise server.failure(
                f"gave only errors, so the related files stay as they were: {server.errors[0]}"
            )
        related: list[RelatedFile] = []
        secret_count = 0
        for path, (outline, targets) in found.items():
            excerpts = outline.excerpts(targets)
            if path == files.key:
                excerpts = [each for each in excerpts if not _is_shown(each, inputs)]
            if not is_allowed(path, allow_secrets):
                public = (
                    [] if is_private_path(path) else _without_keys(excerpts, outline.lines, path)
                )
                secret_count, excerpts = secret_count + len(excerpts) - len(public), public
            if excerpts:
                name = f"{files.workspace.paths.repository}/{path}"
                related.append(
                    {"path": name, "max_row": len(outline.lines) - 1, "excerpts": excerpts}
                )
        related.sort(
            key=lambda file: (min(each["order"] for each in file["excerpts"]), file["path"])
        )
        lack = None if found else "definitions"
        inputs = attrs.evolve(inputs, related_files=related)
        return Added(inputs, True, lack, len(server.errors), secret_count)


def _without_keys(
    excerpts: list[RelatedExcerpt], lines: list[str], path: str
) -> list[RelatedExcerpt]:
    """Return the excerpts that have no part of a key. A part is only seen in the whole file."""
    public = masked("\n".join(lines), path)
    return [each for each in excerpts if each["text"].strip("\n") in public]


def _command(language: str, command: Sequence[str]) -> tuple[str, list[str]]:
    if str(language).lower() not in LANGUAGES:
        raise EditSpecError(
            f"there is no language {quote(str(language))}; there are {', '.join(LANGUAGES)}"
        )
    if isinstance(command, str) or not command:
        raise EditSpecError(
            f"the language server for {language} must be a command, as a list of words"
        )
    program, *arguments = map(os.fspath, command)
    # It is found now, since the server starts among a repository's files, which must not be run.
    if (found := shutil.which(os.path.expanduser(program))) is None:
        raise EditSpecError(
            f"the language server {quote(program)} is not installed, or not on PATH"
        )
    return language.lower(), [os.path.abspath(found), *arguments]


def _is_shown(excerpt: RelatedExcerpt, inputs: Inputs) -> bool:
    """Return whether the prompt shows an excerpt anyway, by the editor's rule."""
    context, rows, top = inputs.ranges()[1], excerpt["row_range"], inputs.start_row or 0
    first, last = (top + inputs.row_of(context[end]) for end in ("start", "end"))
    return first <= rows["start"] and rows["end"] <= last
