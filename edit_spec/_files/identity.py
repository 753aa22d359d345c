"""The one rule for which stored example another one is a version of."""

import collections
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from .._formats.record import Record


class Identity(NamedTuple):
    """What an example is recognised by. Long texts are hashed, since many may be kept."""

    name: str
    path: str
    revision: str
    excerpt: int
    moment: int  # Of the path, the excerpt and the history together.

    @staticmethod
    def of(record: Record) -> "Identity":
        path, excerpt = record["cursor_path"], record["cursor_position"]
        moment = hash((path, excerpt, record["edit_history"]))
        return Identity(record["name"], path, record["revision"], hash(excerpt), moment)


# The best evidence comes first, so that examples with the same name don't change places.
_BY_NAME: list[Callable[[Identity], Hashable]] = [
    lambda each: (each.name, each.moment),
    lambda each: (each.name, each.excerpt),
    lambda each: (each.name, each.path),
    lambda each: (each.name, each.revision) if each.revision else None,
]


def match(old: Sequence[Identity], new: Sequence[Identity]) -> dict[int, int]:
    """Map the index of each new example to that of the old one that it replaces, if there is one.

    Examples match by name, if the excerpt, the cursor's path or the revision agrees too. The rest
    match by path, excerpt and history together, where that is unique on both sides.
    """
    matches: dict[int, int] = {}

    def pair_by(key_of: Callable[[Identity], Hashable], *, if_unique: bool) -> None:
        taken = set(matches.values())
        groups: dict[Hashable, tuple[list[int], list[int]]]
        groups = collections.defaultdict(lambda: ([], []))
        for side, (identities, done) in enumerate([(new, matches), (old, taken)]):
            for index, identity in enumerate(identities):
                if index not in done and (key := key_of(identity)) is not None:
                    groups[key][side].append(index)
        for news, olds in groups.values():
            if not if_unique or len(news) == len(olds) == 1:
                matches.update(zip(news, olds, strict=False))

    for key_of in _BY_NAME:
        pair_by(key_of, if_unique=False)
    pair_by(lambda each: each.moment, if_unique=True)
    return matches


def is_same_example(old: Record, new: Record) -> bool:
    return bool(match([Identity.of(old)], [Identity.of(new)]))
