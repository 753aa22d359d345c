"""Find examples whose excerpts and edits are nearly the same, by MinHash, and keep a few."""

import array
import collections
import contextlib
import hashlib
import heapq
import itertools
import struct
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from .._errors import EditSpecError, require_extra
from .._files.spool import Spool
from .._spec import ExampleSpec
from .._text.align import common_ends
from .._text.tokens import visible_tokens
from ._changes import changed_runs

_HASHES, _GRAM, _SEED = 128, 5, 0
_SIGNATURE = struct.Struct(f"{_HASHES}I")
# Two examples are compared if they agree on all the hashes of a band: four of the excerpt's and one
# of the edit's. For equal edits, that is 87% of the pairs whose excerpts have a similarity of 0.5,
# and 99% of those with 0.6.
_BANDS = 32
_BAND_SIZE = _SIGNATURE.size // _BANDS
_EDIT_SIGNATURE = struct.Struct(f"{_BANDS}I")
# Boilerplate puts many unlike texts in one bucket, and comparing all pairs would be quadratic.
_MOST_COMPARED = 4
# Past this many comparisons, and so many for each member, a cluster is thinned in a cheaper way.
_EXACT_COMPARISONS, _EXACT_FOR_EACH = 50_000, 4
_Value = TypeVar("_Value")


class Likeness(NamedTuple):
    """What examples are compared by: the excerpt, and the pairs of tokens that the edit changes."""

    text: str
    edit: list[str]


def likeness_of(cursor_position: str, expected_patches: Iterable[str]) -> Likeness:
    edit: set[str] = set()
    for _, *sides in changed_runs(next(filter(str.strip, expected_patches), ""), ""):
        old, new = (["^", *visible_tokens("\n".join(lines)), "$"] for lines in sides)
        head, tail = common_ends(old, new)
        for sign, tokens in ("-", old), ("+", new):
            # A token on each side tells where in the line the edit is.
            changed = tokens[max(head - 1, 0) : len(tokens) - tail + 1]
            edit.update(map(sign.join, itertools.pairwise(changed)))
        if old == new:  # Even a change of white space alone is unlike no edit.
            edit.add("spacing")
    return Likeness(cursor_position, sorted(edit))


def deduplicate(specs: Iterable[ExampleSpec], max_duplicates: int = 1) -> list[ExampleSpec]:
    """Return the examples in order, keeping at most `max_duplicates` of each similar group.

    Examples are similar if their excerpts share about half of their 5-token runs, and their first
    expected edits about half of their changed token pairs. This needs the extra `data`.
    """
    if not isinstance(max_duplicates, int) or max_duplicates < 1:
        raise EditSpecError(f"max_duplicates must be a whole number from 1, not {max_duplicates!r}")
    signatures = _Signatures()
    distinct = [
        spec
        for spec in specs
        if signatures.add(likeness_of(spec.cursor_position, spec.expected_patches))
    ]
    return list(itertools.compress(distinct, signatures.choose(max_duplicates)))


def thin(
    pairs: Iterable[tuple[Likeness | None, _Value]], most: int, report: Callable[[int], object]
) -> Iterator[_Value]:
    """Yield the values that aren't duplicates. One without a likeness always stays.

    The values wait on disk while their texts are compared.
    """
    signatures, dropped = _Signatures(), 0
    spool: Spool[tuple[bool, _Value]] = Spool()
    with contextlib.closing(spool):
        for text, value in pairs:
            if text is None or signatures.add(text):
                spool.add((text is None, value))
            else:
                dropped += 1
        chosen = signatures.choose(most)
        report(dropped + chosen.count(False))
        verdicts = iter(chosen)
        yield from (value for is_exempt, value in spool if is_exempt or next(verdicts))


def _equal_hashes(one: bytes, other: bytes) -> int:
    difference = int.from_bytes(one) ^ int.from_bytes(other)
    return array.array("I", difference.to_bytes(len(one))).count(0)


class _Signatures:
    def __init__(self) -> None:
        require_extra("data", "finding near-duplicates", "rensa")
        from rensa import RMinHash

        self._new_hash = RMinHash
        self._seen: set[bytes] = set()
        self._signatures: list[bytes] = []
        self._edits: list[bytes] = []

    def add(self, likeness: Likeness) -> bool:
        """Add a text, unless the very same one was added before. Return whether it is new."""
        data = likeness.text.encode(errors="backslashreplace")
        edit = " ".join(likeness.edit).encode(errors="backslashreplace")
        digest = hashlib.blake2b(data + b"\0" + edit, digest_size=16).digest()
        if digest in self._seen:
            return False
        self._seen.add(digest)
        minhash = self._new_hash(_BANDS, _SEED)
        minhash.update(edit.decode().split(" "))
        self._edits.append(_EDIT_SIGNATURE.pack(*minhash.digest()))
        tokens = visible_tokens(data.decode())
        grams = zip(*[tokens[start:] for start in range(_GRAM)], strict=False)
        minhash = self._new_hash(_HASHES, _SEED)
        minhash.update(list(map(" ".join, grams)) or [" ".join(tokens)])
        self._signatures.append(_SIGNATURE.pack(*minhash.digest()))
        return True

    def choose(self, most: int) -> list[bool]:
        """Return whether each text stays, keeping at most `most` of each cluster."""
        stays = [False] * len(self._signatures)
        for cluster in self._clusters():
            for index in cluster if len(cluster) <= most else self._least_alike(cluster, most):
                stays[index] = True
        return stays

    def _agreement(self, one: int, other: int) -> int:
        """Return how many hashes two excerpts have in common."""
        return _equal_hashes(self._signatures[one], self._signatures[other])

    def _are_alike(self, one: int, other: int) -> bool:
        has_like_edit = 2 * _equal_hashes(self._edits[one], self._edits[other]) >= _BANDS
        return has_like_edit and 2 * self._agreement(one, other) >= _HASHES

    def _clusters(self) -> Iterable[list[int]]:
        parents = list(range(len(self._signatures)))

        def root(index: int) -> int:
            while parents[index] != index:
                parents[index] = index = parents[parents[index]]
            return index

        for bucket in self._buckets():
            unlike: collections.deque[int] = collections.deque(maxlen=_MOST_COMPARED)
            # One member stands for those that are joined already, or a large cluster is slow.
            for index in dict(zip(map(parents.__getitem__, bucket), bucket, strict=True)).values():
                is_joined = False
                for other in unlike:
                    if root(index) == root(other) or self._are_alike(index, other):
                        first, second = sorted((root(index), root(other)))
                        parents[second] = parents[index] = first
                        is_joined = True
                if not is_joined:
                    unlike.append(index)
        clusters = collections.defaultdict(list)
        for index in range(len(parents)):
            clusters[root(index)].append(index)
        return clusters.values()

    def _buckets(self) -> Iterator[list[int]]:
        """Yield the groups of texts that agree on a band. One band at a time saves memory."""
        for band in range(_BANDS):
            of_text = slice(band * _BAND_SIZE, (band + 1) * _BAND_SIZE)
            of_edit = slice(band * 4, (band + 1) * 4)
            pairs = zip(self._signatures, self._edits, strict=True)
            bands = [text[of_text] + edit[of_edit] for text, edit in pairs]
            buckets: dict[bytes, list[int]] = {
                key: [] for key, count in collections.Counter(bands).items() if count > 1
            }
            for index in itertools.compress(itertools.count(), map(buckets.__contains__, bands)):
                buckets[bands[index]].append(index)
            yield from buckets.values()

    def _least_alike(self, cluster: list[int], most: int) -> list[int]:
        kept = cluster[:1]
        # A member's likeness to those kept only grows, so it is updated only when it comes up.
        heap = [(0, index, 0) for index in cluster[1:]]
        budget = _EXACT_COMPARISONS + _EXACT_FOR_EACH * len(cluster)
        while len(kept) < most:
            if budget < 0:
                return self._least_covered(kept, [index for _, index, _ in heap], most)
            likeness, index, compared = heapq.heappop(heap)
            if compared == len(kept):
                kept.append(index)
            else:
                budget -= len(kept) - compared
                newest = max(self._agreement(index, other) for other in kept[compared:])
                heapq.heappush(heap, (max(likeness, newest), index, len(kept)))
        return kept

    def _least_covered(self, kept: list[int], others: list[int], most: int) -> list[int]:
        """Keep the members that share the fewest hashes with all the kept ones together.

        This is the cheap way to thin a cluster that is too large to compare pair by pair.
        """

        def hashes(index: int) -> tuple[int, ...]:
            return _SIGNATURE.unpack(self._signatures[index])

        covered = {value for index in kept for value in hashes(index)}
        heap = [(0, index) for index in sorted(others)]
        while len(kept) < most:
            last_seen, index = heapq.heappop(heap)
            likeness = _HASHES - len(set(hashes(index)) - covered)
            if likeness == last_seen:
                kept.append(index)
                covered.update(hashes(index))
            else:
                heapq.heappush(heap, (likeness, index))
        return kept
