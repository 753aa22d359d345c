"""Seeded random numbers. Unlike those of `random`, they are the same in every version of Python."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

_Item = TypeVar("_Item")


class Chance:
    """A source of seeded numbers. Each depends on the seed and a name, and not on earlier ones."""

    def __init__(self, seed: str) -> None:
        self._seed = seed

    def number(self, *name: object) -> float:
        """Return a number from 0 up to 1."""
        digest = hashlib.sha256(repr((self._seed, *name)).encode()).digest()
        return int.from_bytes(digest[:6]) / 2**48

    def choice(self, items: Sequence[_Item], *name: object) -> _Item:
        return items[int(self.number(*name) * len(items))]
