"""An example at the moment of prediction: its files, and what a patch makes of them."""

import functools
from typing import Any, NamedTuple

from ..._errors import CursorError, EditSpecError
from ..._formats.paths import Paths, normal
from ..._patch.apply import Buffer
from ..._patch.cursor import find_cursor
from ..._patch.diff import Diff
from ..._replay.replay import replay_spec
from ..._replay.workspace import ReadFile, Workspace
from ..._spec import ExampleSpec
from ..._text.offsets import BOM, CursorText, to_lf, utf8_length, with_final_lf
from .._records import Prediction
from . import inputs as loading

_NEEDS_CLONE = "it needs a clone if it reaches outside the excerpt"
_ITS_OWN = object()


class FileOffset(NamedTuple):
    file: str
    offset: int


class Edited(NamedTuple):
    """The new text of each file that a patch changes, and where it leaves the cursor."""

    texts: dict[str, str]
    cursor: FileOffset | None


class Files:
    """The files that patches apply to. `key` and `text` are those of the cursor's file.

    With a clone they are whole, and `excerpt_start` is the byte of `text` at which the excerpt
    starts. With none they are only excerpts, and `excerpt_start` is None.
    """

    def __init__(
        self, workspace: Workspace, key: str, text: str, excerpt_start: int | None
    ) -> None:
        self.workspace = workspace
        self.key = key
        self.text = text
        self.is_whole = excerpt_start is not None
        self.excerpt_start = excerpt_start or 0

    @functools.cached_property
    def excerpt_row(self) -> int:
        return self.text.encode(errors="surrogatepass").count(b"\n", 0, self.excerpt_start)

    @property
    def buffer(self) -> Buffer:
        buffer = self.workspace.get(self.key)
        assert buffer is not None
        return buffer

    def original(self, key: str) -> str:
        if key == self.key:
            return self.text
        buffer = self.workspace.get(key)
        return buffer.text() if buffer else ""

    def edit(self, patch: str, *, counts_from_excerpt: bool = False) -> dict[str, Buffer | None]:
        diff = Diff(patch)
        branch = self.workspace.branch()
        if counts_from_excerpt:
            branch.edited[self.key] = self.buffer._replace(first_row=-self.excerpt_row)
        branch.apply("", diff.files, find_cursor(diff))
        for _, cause, error, _ in branch.failures:
            is_unknown = cause in ("missing", "mismatch") and not self.is_whole
            raise type(error)(f"{_NEEDS_CLONE}: {error.message}" if is_unknown else error.message)
        return branch.edited

    def edited_by(self, patch: str, *, counts_from_excerpt: bool = False) -> Edited:
        texts, cursor = {}, None
        for key, buffer in self.edit(patch, counts_from_excerpt=counts_from_excerpt).items():
            if (text := buffer.text() if buffer else "") != self.original(key):
                texts[key] = text
            if buffer and (offset := buffer.offset()) is not None:
                cursor = FileOffset(key, offset)
        return Edited(texts, cursor)

    def key_of(self, path: str) -> str:
        spellings = self.workspace.paths.spellings(path)
        return self.key if self.key in spellings else spellings[0]


class Scene:
    """One example with its inputs and files. Each part is worked out when it is first needed."""

    def __init__(
        self, spec: ExampleSpec, read_file: ReadFile | None, stored: Any = _ITS_OWN
    ) -> None:
        """Take an example. `stored`, if given, replaces its `prompt_inputs`."""
        self.spec = spec
        self.read_file = read_file
        self._stored = spec.extra.get("prompt_inputs") if stored is _ITS_OWN else stored

    @property
    def has_stored_inputs(self) -> bool:
        return loading.is_loaded(self._stored)

    @functools.cached_property
    def inputs(self) -> loading.Inputs:
        if self.has_stored_inputs:
            return loading.read(self._stored)
        related = (self._stored or {}).get("related_files")
        if self._replayed:
            return loading.load(self.spec, self._replayed[1], related, is_whole_file=True)
        try:
            excerpt = self.spec.cursor_excerpt()
        except CursorError as error:
            raise CursorError(f"cursor_position: {error.message}") from None
        before = to_lf(excerpt.before.removeprefix(BOM))
        cursor = CursorText(before + to_lf(excerpt.after), utf8_length(before))
        return loading.load(self.spec, cursor, related, is_whole_file=False)

    @functools.cached_property
    def files(self) -> Files:
        """The whole files if there is a clone, and otherwise the excerpts."""
        inputs = self.inputs
        if self._replayed is None:
            return self.excerpts
        workspace, (text, offset) = self._replayed
        key = next(filter(workspace.get, workspace.paths.spellings(self.spec.cursor_path)))
        if inputs.start_row is None:
            return Files(workspace, key, text, max(offset - inputs.cursor, 0))
        rows = text.split("\n", min(inputs.start_row, len(text)))
        return Files(workspace, key, text, utf8_length(text) - utf8_length(rows[-1]))

    @functools.cached_property
    def excerpts(self) -> Files:
        inputs, paths = self.inputs, self._paths()

        def load(key: str) -> Buffer | None:
            if key == paths.cursor:
                return Buffer.of(inputs.text, inputs.start_row or 0)
            for file in inputs.related_files or ():
                if key in (path := normal(file["path"]), path.partition("/")[2]):
                    return Buffer.of(
                        "".join(with_final_lf(each["text"]) for each in file["excerpts"])
                    )
            return None

        return Files(Workspace(paths, load), paths.cursor, inputs.text.removeprefix(BOM), None)

    def edited_by(self, prediction: Prediction) -> Edited:
        """Apply a parsed prediction to the files. Raise `EditSpecError` if it has failed."""
        files, patch = self.files, prediction.get("actual_patch")
        if prediction.get("error") is not None or patch is None:
            cause = prediction.get("error") or "the prediction has no patch and no output"
            raise EditSpecError(cause)
        # An output that was parsed before there was a clone has the excerpt's line numbers.
        is_relative = self.inputs.start_row is None and bool(prediction.get("actual_output"))
        try:
            edited = files.edited_by(patch, counts_from_excerpt=files.is_whole and is_relative)
        except EditSpecError as error:
            raise EditSpecError(f"the patch does not apply: {error.message}") from None
        if not (stored := prediction.get("actual_cursor")):
            return edited
        key = files.key_of(stored["path"]) if stored.get("path") else files.key
        offset = stored["offset"] + (files.excerpt_start if key == files.key else 0)
        text = edited.texts.get(key, files.text if key == files.key else None)
        if text is not None:
            offset = loading.character_start(text.encode(errors="surrogatepass"), offset)
        return Edited(edited.texts, FileOffset(key, offset))

    def _paths(self) -> Paths:
        spec, stored_path = self.spec, self.inputs.path
        if not spec.cursor_path:
            raise EditSpecError("cursor_path is empty")
        # Only where no patch plainly names the cursor's path can it have another spelling.
        unclear = [p for p in spec.expected_patches if f"+++ b/{spec.cursor_path}\n" not in p]
        named = [path for patch in unclear for path in Diff(patch).paths()]
        if len(unclear) < len(spec.expected_patches):
            named.append(spec.cursor_path)
        paths = Paths(spec.repository_url, spec.cursor_path, named)
        project, _, rest = stored_path.partition("/")
        if rest == spec.cursor_path:
            paths.repository = project
        return paths

    @functools.cached_property
    def _replayed(self) -> tuple[Workspace, CursorText[int]] | None:
        return replay_spec(self.spec, self.read_file) if self.read_file else None
