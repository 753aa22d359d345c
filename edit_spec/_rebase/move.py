"""Merge each text of an example with the new revision, and write its fields again from them."""

import collections
import contextlib
import copy

from .._checks.run import check_spec
from .._errors import EditSpecError, PatchError
from .._formats.paths import normal
from .._git.clone import MissingRevisionError, Revision
from .._git.clones import Clones, find_revision
from .._patch.apply import Buffer
from .._spec import ExampleSpec
from .._text.display import quote
from .._text.offsets import CursorText
from .carry import Rows, carry_excerpt, carry_hunks, hunk_rows
from .files import MovingFile
from .series import Field, Series


def rebase(spec: ExampleSpec, clones: Clones, to: str = "HEAD") -> ExampleSpec:
    """Return a copy of the example that starts from another revision of its repository.

    Each patch removes and adds the same lines as before, and each cursor is at the same code.
    Renamed files are followed. The clone is not changed.

    Args:
        to: A branch, tag or commit of the clone. The copy has its full hash.

    Raises:
        EditSpecError: The example can't move. The message says why.
    """
    if not (spec.repository_url and spec.revision):
        raise EditSpecError("it names no repository and revision to move from")
    if spec.extra.get("predictions") or spec.extra.get("prompt_inputs"):
        raise EditSpecError(
            "it has predictions or prompt inputs, which only fit its own revision: "
            "move the examples that it was made from"
        )
    try:
        old = find_revision(clones, spec.repository_url, spec.revision, required=True)
    except MissingRevisionError as error:
        if error.clone is None:
            raise
        return _only_renumbered(
            spec, clones, error.clone.find(to) or _find(spec, clones, to), error
        )
    assert old
    new = old.clone.find(to) or _find(spec, clones, to)
    move, findings = _Move(spec, old, new), _rules(spec, clones)
    try:
        # A diff that still applies may have become ambiguous to Zed, or unfit for `git apply`.
        for keeps_diffs in (True, False):
            moved = move.result(keeps_diffs)
            if not (added := _rules(moved, clones) - findings):
                return moved
        raise EditSpecError(f"`check` would then find {', '.join(added)}")
    except EditSpecError as error:
        raise move.explain_made_edit() or error from None


def _find(spec: ExampleSpec, clones: Clones, name: str) -> Revision:
    found = find_revision(clones, spec.repository_url, name, required=True)
    assert found
    return found


def _rules(spec: ExampleSpec, clones: Clones | None) -> collections.Counter[str]:
    return collections.Counter(finding.rule for finding in check_spec(spec, clones=clones))


def _only_renumbered(
    spec: ExampleSpec, clones: Clones, new: Revision, missing: MissingRevisionError
) -> ExampleSpec:
    moved = copy.deepcopy(spec)
    moved.revision = new.commit
    with contextlib.suppress(EditSpecError):
        Series(moved, new)
        if set(_rules(moved, clones) - _rules(spec, None)) <= {"other-repository"}:
            return moved
    cause = f"{missing.cause}, and the example doesn't fit the new one as it is"
    raise EditSpecError(f"{cause}: {missing.hint}, or after a squash try the commit before it")


class _Move:
    def __init__(self, spec: ExampleSpec, old: Revision, new: Revision) -> None:
        self._spec, self._old, self._new = spec, old, new
        try:
            self._series = Series(spec, old)
        except EditSpecError as error:
            raise EditSpecError(f"it doesn't fit its own revision: {error.message}") from None
        self._files: dict[str, MovingFile] = {}

    def result(self, keeps_diffs: bool) -> ExampleSpec:
        spec, series = copy.deepcopy(self._spec), self._series
        originals = (spec.uncommitted_diff, spec.edit_history, *spec._patches())
        texts = iter(
            [
                self._diff(text, field, keeps_diffs)
                for text, field in zip(originals, series.fields, strict=True)
            ]
        )
        spec.uncommitted_diff, spec.edit_history = next(texts), next(texts)
        spec._map_patches(lambda _: next(texts))
        rows, cursor = self._cursor(spec.cursor_path, series.cursor.offset)
        spec.cursor_position = carry_excerpt(
            spec.cursor_position, spec.cursor_excerpt(), rows, series.cursor.row, cursor
        )
        for file in (*spec.recently_opened_files, *spec.recently_viewed_files):
            if file.cursor_position is not None and series.open(file.path):
                file.cursor_position = self._cursor(file.path, file.cursor_position)[1].offset
        spec._map_paths(self._path)
        spec.revision = self._new.commit
        self._verify(Series(spec, self._new), cursor)
        return spec

    def explain_made_edit(self) -> EditSpecError | None:
        texts = collections.defaultdict(list)
        for step, origin in self._series.steps():
            texts[origin].append(step.after.text())
        errors = (file.explain_made_edit(texts[path]) for path, file in self._files.items())
        return next(filter(None, errors), None)

    def _file(self, origin: str) -> MovingFile:
        if origin not in self._files:
            self._files[origin] = MovingFile(origin, self._old, self._new)
        return self._files[origin]

    def _merged(self, origin: str | None, text: str) -> str:
        return text if origin is None else self._file(origin).merged(text)

    def _path(self, path: str) -> str:
        for key in self._series.workspace.paths.spellings(path):
            if self._old.read_file(key) is not None:
                moved = self._file(key).path
                return path if moved == key else normal(path).removesuffix(key) + moved
        return path

    def _cursor(self, path: str, offset: int) -> tuple[Rows, CursorText[int]]:
        text, origin = self._series.open(path) or ("", None)
        rows, cursor = Rows(text, self._merged(origin, text)), CursorText(text, offset)
        return rows, cursor if rows.old == rows.new else rows.cursor(cursor, quote(path))

    def _diff(self, text: str, field: Field, keeps_diffs: bool) -> str:
        rows = text.split("\n")
        for step, origin in reversed(field.steps):
            before, after = (
                self._merged(origin, each.text()) for each in (step.before, step.after)
            )
            if step.file.is_blank or before == step.before.text():
                continue
            with contextlib.suppress(PatchError):
                if keeps_diffs and Buffer.of(before).apply(step.file).text() == after:
                    continue
            span, hunks = (
                hunk_rows(field.diff, step.file),
                carry_hunks(field.diff, step, before, after),
            )
            # `git apply` wants the line ends of the file.
            end = "\r" * rows[span[-1]].endswith("\r")
            rows[span.start : span.stop] = [row + end for row in hunks.split("\n")[:-1]]
        return "\n".join(rows)

    def _verify(self, moved: Series, cursor: CursorText[int]) -> None:
        """Raise unless the moved example gives exactly the merged texts."""
        wanted = [
            (self._merged(origin, step.after.text()), _cursor_code(step.after))
            for step, origin in self._series.steps()
        ]
        found = [(step.after.text(), _cursor_code(step.after)) for step, _ in moved.steps()]
        if (moved.cursor, found) != (cursor, wanted):
            raise PatchError("its edits or its cursor would land on other code")


def _cursor_code(buffer: Buffer) -> tuple[list[str], int] | None:
    if buffer.cursor is None:
        return None
    row, column = buffer.cursor
    return buffer.lines.slice(row, row + 1), column
