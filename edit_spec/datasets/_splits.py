"""Divide examples so that related ones stay together."""

import collections
import hashlib
import itertools
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

from .._errors import EditSpecError
from .._formats.names import split_repository_url
from .._replay.paths import normal
from .._spec import ExampleSpec

STRATA = ("cursor-path", "commit", "repo", "project", "none")
# A count, a share, or None for the rest.
Size = int | Fraction | None
# How many of the groups that were drawn may be given back to come nearer a size.
_MOST_EXCHANGED = 256
_Name = TypeVar("_Name", bound=Hashable)


def split(
    specs: Iterable[ExampleSpec],
    sizes: Mapping[_Name, int | float | None],
    *,
    seed: int = 0,
    stratify: str = "cursor-path",
) -> dict[_Name, list[ExampleSpec]]:
    """Divide examples into named parts, keeping related ones together.

    Args:
        sizes: For each part, a count, a share from 0.0 to 1.0, or None for the rest. Sizes are met
            as nearly as whole groups allow.
        seed: Another seed gives another split.
        stratify: What stays together: "cursor-path", "commit", "repo", "project" or "none".

    Returns:
        A list of examples for each key of `sizes`, in input order.

    Raises:
        EditSpecError: The sizes are invalid, or ask for more examples than there are.
    """
    if stratify not in STRATA:
        raise EditSpecError(f"stratify must be one of {', '.join(STRATA)}, not {stratify!r}")
    specs = list(specs)
    groups = [
        group_of(s.repository_url, s.revision, s.cursor_path, n, stratify)
        for n, s in enumerate(specs)
    ]
    places = assign(groups, list(map(_size, sizes.values())), seed)
    return {
        name: [
            spec for spec, group in zip(specs, groups, strict=True) if places.get(group) == place
        ]
        for place, name in enumerate(sizes)
    }


def _size(size: object) -> Size:
    if size is None or (type(size) is int and size >= 0):
        return size
    if isinstance(size, float) and 0 <= size <= 1:
        return Fraction(size).limit_denominator(10**9)  # So that 0.1 and 0.9 are the whole.
    raise EditSpecError(f"a size is a count, a share from 0.0 to 1.0, or None, not {size!r}")


def group_of(url: str, revision: str, cursor_path: str, index: int, stratify: str) -> str:
    if stratify == "none":
        return str(index)
    if stratify == "commit":
        return revision
    if stratify == "repo":
        return "/".join(split_repository_url(url) or [url]).casefold()
    path = normal(cursor_path)
    return path.partition("/")[0] if stratify == "project" else path


def assign(groups: Sequence[str], sizes: Sequence[Size], seed: int) -> dict[str, int]:
    """Map each group to the index of its part. `groups` has one item for each example."""
    counts = collections.Counter(groups)
    targets = _targets(sizes, len(groups))

    def seeded_order(group: str) -> bytes:
        # `random` promises the same shuffle only within one version of Python.
        return hashlib.sha256(f"{seed} {group}".encode(errors="surrogatepass")).digest()

    free = sorted(counts, key=seeded_order)
    # The small outputs choose first, since they have the fewest ways to come out right.
    order = sorted(targets, key=targets.__getitem__)
    last = sizes.index(None) if None in sizes else None
    if last is None and order and sum(targets.values()) == len(groups):
        last = order.pop()
    places: dict[str, int] = {}
    for place in order:
        places |= dict.fromkeys(_draw(free, counts, targets[place]), place)
        free = [group for group in free if group not in places]
    return places if last is None else places | dict.fromkeys(free, last)


def _targets(sizes: Sequence[Size], total: int) -> dict[int, int]:
    if sizes.count(None) > 1:
        raise EditSpecError("only one output can take the rest")
    wanted = {
        place: size if isinstance(size, int) else size * total
        for place, size in enumerate(sizes)
        if size is not None
    }
    if sum(size for size in sizes if isinstance(size, Fraction)) > 1:
        raise EditSpecError("the shares add up to more than 100%")
    if (asked := math.ceil(sum(wanted.values()))) > total:
        raise EditSpecError(f"the sizes ask for {asked:,} examples, and there are {total:,}")
    # The running sum is what is rounded, so that shares of the whole leave none over.
    ends = [math.floor(end + Fraction(1, 2)) for end in itertools.accumulate([0, *wanted.values()])]
    return {place: ends[n + 1] - ends[n] for n, place in enumerate(wanted)}


def _draw(free: list[str], counts: Mapping[str, int], target: int) -> list[str]:
    """Choose groups with as near `target` examples as possible, preferring the early ones."""
    drawn, missing = [], target
    for group in free:
        if counts[group] <= missing:
            drawn.append(group)
            missing -= counts[group]
    if not missing:
        return drawn
    settled = drawn[:-_MOST_EXCHANGED]
    taken = set(settled)
    others = [group for group in free if group not in taken]
    return settled + _nearest_sum(others, counts, target - sum(map(counts.__getitem__, settled)))


def _nearest_sum(groups: list[str], counts: Mapping[str, int], target: int) -> list[str]:
    """Choose the groups whose sizes add up nearest to `target`.

    Bit n of `state` says that some of the groups so far add up to n.
    """
    mask = (1 << 2 * target + 1) - 1
    steps, state, spent = [], 1, set()
    for group in groups:
        size = counts[group]
        if size not in spent and not state >> target & 1:
            steps.append((group, state))
            state = (state | state << size) & mask
            if state == steps[-1][1]:  # Nor will another of this size make anything new.
                spent.add(size)
                steps.pop()
    sums = [n for n, bit in enumerate(reversed(bin(state))) if bit == "1"]
    left = min(sums, key=lambda n: (abs(n - target), not n))
    chosen = []
    for group, before in reversed(steps):
        if not before >> left & 1:
            chosen.append(group)
            left -= counts[group]
    return chosen
