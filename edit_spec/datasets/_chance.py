"""Seeded random numbers. Unlike those of `random`, they are the same in every version of Python."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

_Item = TypeVar("_Item")


class Chance:
    """Each draw is named, so that it depends on the seed and its name, and not on earlier draws."""

    def __init__(self, seed: str) -> None:
        self._seed = seed

    def number(self, *name: object) -> float:
        """Return a number from 0 up to 1."""
        digest = hashlib.sha256(repr((self._seed, *name)).encode()).digest()
        return int.from_bytes(digest[:6]) / 2**48

    def choice(self, items: Sequence[_Item], *name: object) -> _Item:
        return items[int(self.number(*name) * len(items))]
