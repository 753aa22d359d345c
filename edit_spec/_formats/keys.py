"""Tell which of an example's files a key is in, and so whether it counts."""

import functools
from collections.abc import Iterator
from typing import Any

from .._patch.diff import Diff
from .._text.offsets import INLINE_CURSOR_MARKER
from .._text.private import Allowance, Key, find_keys, is_allowed
from .paths import Paths
from .record import MORE_REJECTED, Record, texts_of

_DIFFS = ("uncommitted_diff", "edit_history", "expected_patches", "rejected_patch", MORE_REJECTED)


class RecordKeys:
    """Finds the keys in any text that was made from a record, such as its Markdown or a prompt."""

    def __init__(self, record: Record, allowance: Allowance) -> None:
        self._record, self._allowance = record, allowance

    def find(self, text: str) -> Iterator[tuple[Key, list[str]]]:
        """Yield each key that is not allowed, with the files that have it. There may be none."""
        for key in find_keys(text) if self._allowance is not True else ():
            files = self._files.get(_name_of(key, text), {})
            refused = [
                path
                for path, counts in files.items()
                if counts and not is_allowed(path, self._allowance)
            ]
            if refused or not files:
                yield key, refused

    @functools.cached_property
    def _files(self) -> dict[str, dict[str, bool]]:
        """For each key, the files that have it, and whether it is more than a name there."""
        files: dict[str, dict[str, bool]] = {}
        for path, text in self._texts():
            for key in find_keys(text):
                found = files.setdefault(_name_of(key, text), {})
                found[path] = found.get(path, False) or key.counts_in(path)
        return files

    def _texts(self) -> Iterator[tuple[str, str]]:
        record = self._record
        diffs = [Diff(text) for _, text in texts_of({key: record.get(key, []) for key in _DIFFS})]
        named = [path for diff in diffs for path in diff.paths()]
        paths = Paths(record.get("repository_url", ""), record.get("cursor_path", ""), named)
        inputs = _as(dict, record.get("prompt_inputs"))
        own = [
            record.get("cursor_position"),
            record.get("next_steps"),
            inputs.get("cursor_excerpt"),
        ]
        yield from ((paths.cursor, text) for _, text in texts_of({"": own}))
        for diff in diffs:
            stops = [file.row for file in diff.files[1:]] + [len(diff.rows)]
            for file, stop in zip(diff.files, stops, strict=True):
                yield paths.identity(file.path), "\n".join(diff.rows[file.row : stop])
        for related in _as(list, inputs.get("related_files")):
            path = paths.identity(str(_as(dict, related).get("path")))
            yield from ((path, text) for _, text in texts_of({"": related}))


def _name_of(key: Key, text: str) -> str:
    """Return what is the same about a key in a file, a diff and a prompt: its first line."""
    return text[key.start : key.stop].replace(INLINE_CURSOR_MARKER, "").partition("\n")[0]


def _as(kind: type, value: Any) -> Any:
    return value if isinstance(value, kind) else kind()
