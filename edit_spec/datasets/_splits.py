"""Divide examples so that related ones stay together."""

import collections
import hashlib
import itertools
import math
import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeVar

from .._errors import EditSpecError
from .._spec import ExampleSpec
from .._text.display import plural
from ._origins import Member, given_away, member_of, recordings_in

STRATA = ("cursor-path", "commit", "repo", "project", "none")
# A count, a share, or None for the rest.
Size = int | Fraction | None
# How many of the groups that were drawn may be given back to come nearer a size.
_MOST_EXCHANGED = 256
_Name = TypeVar("_Name", bound=Hashable)


class Division(NamedTuple):
    places: list[int | None]  # For each example, the index of its part.
    remark: str  # What to tell the user about answers that an earlier part gives away, or "".
    left_over: int


def split(
    specs: Iterable[ExampleSpec],
    sizes: Mapping[_Name, int | float | None],
    *,
    seed: int = 0,
    stratify: str | None = None,
) -> dict[_Name, list[ExampleSpec]]:
    """Divide examples into named parts, so that no part gives away a later part's answers.

    The examples of a commit stay together, a recording is cut in order of time, and other examples
    stay together by their cursor's path. An example is then left out, with a warning, if an earlier
    part has its expected edit.

    Args:
        sizes: For each part, a count, a share from 0.0 to 1.0, or None for the rest. Sizes are met
            as nearly as whole groups allow.
        seed: Another seed gives another split.
        stratify: Group by "cursor-path", "commit", "repo", "project" or "none" instead, and leave
            nothing out.

    Returns:
        A list of examples for each key of `sizes`, in input order.

    Raises:
        EditSpecError: The sizes are invalid, or ask for more examples than there are, or a part
            would be empty.
    """
    if stratify is not None and stratify not in STRATA:
        raise EditSpecError(f"stratify must be one of {', '.join(STRATA)}, not {stratify!r}")
    specs = list(specs)
    members = [member_of(spec.to_dict(), index, stratify) for index, spec in enumerate(specs)]
    wanted = [(repr(name), _size(size)) for name, size in sizes.items()]
    places, remark, _ = divide(members, wanted, seed, stratify)
    if remark:
        warnings.warn(remark, stacklevel=2)
    return {
        name: [spec for spec, own in zip(specs, places, strict=True) if own == place]
        for place, name in enumerate(sizes)
    }


def _size(size: object) -> Size:
    if size is None or (type(size) is int and size >= 0):
        return size
    if isinstance(size, float) and 0 <= size <= 1:
        return Fraction(size).limit_denominator(10**9)  # So that 0.1 and 0.9 are the whole.
    raise EditSpecError(f"a size is a count, a share from 0.0 to 1.0, or None, not {size!r}")


def divide(
    members: Sequence[Member], parts: Sequence[tuple[str, Size]], seed: int, stratify: str | None
) -> Division:
    """Give each example its part. A part has a name, for messages, and a size."""
    sizes = [size for _, size in parts]
    targets = _targets(sizes, len(members))
    rest = sizes.index(None) if None in sizes else None
    places: list[int | None] = [None] * len(members)
    unplaced = len(members)
    for recording in recordings_in(members):
        wanted: dict[int | None, int] = {
            place: targets.get(place, 0) for place in range(len(sizes))
        }
        wanted[rest] = unplaced - sum(targets.values())
        counts = _rounded([Fraction(size * len(recording), unplaced) for size in wanted.values()])
        order = (place for place, count in zip(wanted, counts, strict=True) for _ in range(count))
        for index, place in zip(recording, order, strict=True):
            places[index] = place
            if place in targets:
                targets[place] -= 1
        unplaced -= len(recording)
    groups = {index: each.group for index, each in enumerate(members) if not each.recorded_name}
    by_group = _assign(list(groups.values()), targets, rest, seed)
    for index, group in groups.items():
        places[index] = by_group.get(group)

    left_over, filled = places.count(None), set(places)
    leaking = given_away(members, places, are_left_out=stratify is None)
    for index in leaking if stratify is None else ():
        places[index] = None
    for place in sorted({place for place, size in enumerate(sizes) if size != 0} - set(places)):
        group_count = len(set(groups.values())) + len(members) - len(groups)
        cause = (
            "an earlier part has the expected edit of each of its examples"
            if place in filled
            else f"the examples make {plural(group_count, 'group')}, and a group stays together"
        )
        raise EditSpecError(f"{parts[place][0]} would be empty: {cause}")
    count = plural(len(leaking), "example")
    remark = f"{'kept' if stratify else 'left out'} {count} whose expected edit an earlier part has"
    return Division(places, remark if leaking else "", left_over)


def _assign(
    groups: Sequence[str], targets: Mapping[int, int], last: int | None, seed: int
) -> dict[str, int]:
    """Map each group to its part. `groups` has an item for each example. `last` takes the rest."""
    counts = collections.Counter(groups)

    def seeded_order(group: str) -> bytes:
        # `random` promises the same shuffle only within one version of Python.
        return hashlib.sha256(f"{seed} {group}".encode(errors="surrogatepass")).digest()

    free = sorted(counts, key=seeded_order)
    # The small outputs choose first, since they have the fewest ways to come out right.
    order = sorted(targets, key=targets.__getitem__)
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
    return dict(zip(wanted, _rounded(wanted.values()), strict=True))


def _rounded(sizes: Iterable[Fraction | int]) -> list[int]:
    # The running sum is what is rounded, so that shares of the whole leave none over.
    ends = (math.floor(end + Fraction(1, 2)) for end in itertools.accumulate([0, *sizes]))
    return [stop - start for start, stop in itertools.pairwise(ends)]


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
