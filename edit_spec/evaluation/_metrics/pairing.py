"""Pair a prediction with one expected patch, which is all that a metric looks at."""

import functools
from collections import Counter
from collections.abc import Iterator

from ..._errors import EditSpecError, PatchError
from ..._text.offsets import char_index
from .._context.scene import Edited, FileOffset, Scene
from . import chrf, kept, lines
from .edit import Edit
from .reversal import undone

NO_EDIT = Edited({}, None)
_MOST_REMEMBERED = 64


class BadPatchError(PatchError):
    """An expected patch can't be used, so no prediction for its example can be scored."""


class MeasuredEdit(Edit):
    """An edit with the figures that several metrics and several predictions share."""

    def __init__(self, old: str, new: str) -> None:
        super().__init__(old, new)
        self.refuse_if_large()

    @functools.cached_property
    def distances(self) -> chrf.Distances:
        return chrf.distances(self.old, self.new, self.trimmed)

    @functools.cached_property
    def lines(self) -> Counter[str]:
        return lines.signed_lines(self)

    @functools.cached_property
    def tokens(self) -> kept.EditedTokens:
        return kept.edited_tokens(self)


class Target:
    """What an example expects. Creating one raises if an expected patch doesn't apply."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.files = scene.files
        self._edits: dict[tuple[str, str], MeasuredEdit] = {}
        self.expected: list[Edited] = []
        self.expected_edits: list[MeasuredEdit] = []
        for index, patch in enumerate(scene.spec.expected_patches or [""]):
            try:
                self.expected.append(edited := self.files.edited_by(patch))
                self.expected_edits.append(self.edit(self.paths(edited, NO_EDIT), edited))
            except EditSpecError as error:
                raise BadPatchError(f"expected_patches[{index}]: {error.message}") from None

    def paths(self, wanted: Edited, made: Edited) -> list[str]:
        """Return the files whose texts are joined for comparing, the cursor's first."""
        first = self.files.key
        return sorted(wanted.texts | made.texts, key=lambda key: (key != first, key)) or [first]

    def edit(self, paths: list[str], edited: Edited) -> MeasuredEdit:
        old = [self.files.original(path) for path in paths]
        texts = "\n".join(old), "\n".join(map(edited.texts.get, paths, old))
        if texts not in self._edits:
            if len(self._edits) > _MOST_REMEMBERED:
                self._edits.clear()
            self._edits[texts] = MeasuredEdit(*texts)
        return self._edits[texts]

    @functools.cached_property
    def last_edit(self) -> Edit | None:
        """What the user last did in the cursor's file, unless it was a prediction."""
        files = self.files
        for event in reversed(self.scene.inputs.events):
            if files.key_of(event["path"]) == files.key:
                if event.get("predicted"):
                    break
                return Edit(undone(files.buffer, event["diff"]), files.text)
        return None

    @functools.cached_property
    def expects_edit(self) -> bool | None:
        """Whether an edit is expected, or None if both an edit and no edit would be right."""
        answers = {bool(edited.texts) for edited in self.expected}
        return answers.pop() if len(answers) == 1 else None

    @functools.cached_property
    def place(self) -> str:
        """Where the first expected patch's nearest change lies, seen from the cursor."""
        files, inputs, wanted = self.files, self.scene.inputs, self.expected[0]
        if files.key not in wanted.texts:
            return "other-file" if wanted.texts else "none"
        row = files.excerpt_row + inputs.row_of(inputs.cursor)
        return lines.place_of(self.edit([files.key], wanted), row)

    def editable_rows(self) -> range:
        """Return the rows of the editable range in the cursor's file."""
        inputs, top = self.scene.inputs, self.files.excerpt_row
        editable, _ = inputs.ranges()
        first, last = inputs.row_of(editable["start"]), inputs.row_of(editable["end"])
        return range(top + first, top + last + 1)


class Pairing:
    def __init__(self, target: Target, index: int, made: Edited) -> None:
        self.target, self.index, self.made = target, index, made
        self.wanted = target.expected[index]
        self.paths = target.paths(self.wanted, made)
        self.expected = expected = target.edit(self.paths, self.wanted)
        self.actual = actual = target.edit(self.paths, made)
        self.is_exact = actual.new == expected.new
        self.edits_cursor_file = target.files.key in made.texts

    @functools.cached_property
    def chrf(self) -> chrf.ChrF:
        expected, actual = self.expected, self.actual
        return chrf.compare(expected.distances, actual.distances, expected.new, actual.new)

    @functools.cached_property
    def lines(self) -> tuple[int, int, int]:
        return lines.exact_lines(self.expected.lines, self.actual.lines)

    def each_comparison(self) -> Iterator[tuple[str, str, str]]:
        """Yield the original, expected and actual texts for every expected patch."""
        yield self.expected.old, self.expected.new, self.actual.new
        for wanted in () if self.is_exact else self.target.expected:  # Nothing beats an exact one.
            if wanted is not self.wanted:
                paths = self.target.paths(wanted, self.made)
                expected, actual = (self.target.edit(paths, each) for each in (wanted, self.made))
                yield expected.old, expected.new, actual.new

    def rank(self) -> tuple[float, ...]:
        """Return a sort key.

        A prediction is scored against the expected patch that ranks highest.
        """
        hits, extra, missed = self.lines
        f1 = hits and 2 * hits / (2 * hits + extra + missed)
        has_exact_cursor = self.made.cursor is not None and self.made.cursor == self.wanted.cursor
        return self.chrf.score, self.is_exact, f1, has_exact_cursor, self.index

    def cursor_index(self) -> int | None:
        """Return the index of the prediction's cursor in the joined text."""
        texts, cursor = self.made
        if cursor is None or cursor.file not in texts:
            return None
        above = self.paths[: self.paths.index(cursor.file)]
        start = sum(len(texts.get(path, self.target.files.original(path))) + 1 for path in above)
        return start + char_index(texts[cursor.file], cursor.offset)


def compare_cursors(
    expected: FileOffset | None, actual: FileOffset | None
) -> tuple[int | None, bool | None]:
    """Return the distance between two cursors and whether they agree, or None where undefined."""
    if expected and actual and expected.file == actual.file:
        return abs(expected.offset - actual.offset), expected == actual
    return None, False if expected or actual else None
