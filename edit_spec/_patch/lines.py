"""A list of lines that can be edited and searched without a pass over all of them each time.

Without this, a patch with many hunks and wrong line numbers takes quadratic time.
"""

import bisect
import itertools
from collections.abc import Iterator

# The gap between the keys of neighbouring lines, which insertions divide up.
_KEY_SPACING = 2**256


class Lines:
    def __init__(self, lines: list[str]) -> None:
        self.items = lines
        # Built by the first search. Keys rise with the rows but, unlike rows, survive edits.
        self._keys: list[int] = []
        self._index: dict[str, set[int]] | None = None

    def has_at(self, block: list[str], row: int) -> bool:
        return row >= 0 and self.items[row : row + len(block)] == block

    def find(self, block: list[str], most: int) -> list[int]:
        """Up to `most` rows at which `block`, which is not empty, starts."""
        index = self._index if self._index is not None else self._build_index()
        places = [index.get(line, ()) for line in block]
        rarest = min(range(len(block)), key=lambda row: len(places[row]))
        if len(places[rarest]) * len(block) > 4 * len(self.items):
            # Even its rarest line is everywhere, so one pass is cheaper than trying each place.
            rows = self.scan(block, whole_lines=True)
        else:
            starts = (
                bisect.bisect_left(self._keys, key) - rarest for key in sorted(places[rarest])
            )
            rows = (row for row in starts if self.has_at(block, row))
        return list(itertools.islice(rows, most))

    def scan(self, block: list[str], *, whole_lines: bool) -> Iterator[int]:
        """The rows at which `block` starts, or also those whose end is its first line."""
        text = "\n".join(["", *self.items, ""])
        wanted = "\n".join(["", *block, ""] if whole_lines else [*block, ""])
        at, row = 0, -1
        start = 0 if whole_lines else 1
        while (found := text.find(wanted, start)) >= 0:
            first = found + 1 if whole_lines else found
            row += text.count("\n", at, first)
            yield row
            at, start = first, found + 1

    def replace(self, start: int, stop: int, new: list[str]) -> None:
        if self._index is not None:
            self._reindex(self._index, start, stop, new)
        self.items[start:stop] = new

    def _build_index(self) -> dict[str, set[int]]:
        self._keys = [row * _KEY_SPACING for row in range(1, len(self.items) + 1)]
        self._index = {}
        for line, key in zip(self.items, self._keys, strict=True):
            self._index.setdefault(line, set()).add(key)
        return self._index

    def _reindex(self, index: dict[str, set[int]], start: int, stop: int, new: list[str]) -> None:
        keys = self._keys
        low = keys[start - 1] if start else 0
        step = (keys[stop] - low) // (len(new) + 1) if stop < len(keys) else _KEY_SPACING
        if not step:
            self._index = None
            return
        for line, key in zip(self.items[start:stop], keys[start:stop], strict=True):
            index[line].remove(key)
        new_keys = [low + step * count for count in range(1, len(new) + 1)]
        for line, key in zip(new, new_keys, strict=True):
            index.setdefault(line, set()).add(key)
        keys[start:stop] = new_keys
