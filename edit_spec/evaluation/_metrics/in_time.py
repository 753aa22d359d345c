"""Net benefit in time: what a prediction is still worth when it arrives.

An editor keeps a late suggestion while the typing agrees with it, and shows what remains.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from ..._limits import LONGEST_DELAY
from ..._text.offsets import utf8_length
from .._records import NextStep
from .benefit import LEAST_SAVING, MISS, benefit_of_offer
from .progress import distance


class Offer(NamedTuple):
    """A prediction at its moment. For a failed one, `actual` is `original`."""

    original: str
    expected: Sequence[str]
    actual: str
    net_benefit: float
    cursor: int  # In UTF-8 bytes, like the offsets of steps.


def values_at(
    latencies: Sequence[float], offer: Offer, steps: Iterable[NextStep]
) -> list[float | None]:
    """Return an offer's value if it arrives after each latency, or None if it is never shown."""
    last = min(max(latencies), LONGEST_DELAY)
    course = list(_course(offer, (step for step in steps if step["delay_ms"] < last)))
    values = []
    for latency in latencies:
        value: float | None = offer.net_benefit
        for delay, later_value in course:
            value = later_value if delay < latency else value
        is_silent = offer.actual == offer.original and not offer.net_benefit
        values.append(None if is_silent or latency > LONGEST_DELAY else value)
    return values


def _course(offer: Offer, steps: Iterable[NextStep]) -> Iterator[tuple[int, float | None]]:
    """Yield each delay at which the offer's value changes, with its new value."""
    text, cursor, value = offer.original, offer.cursor, offer.net_benefit
    for step in steps:
        data, offset = text.encode(errors="surrogatepass"), step.get("offset")
        if offset is None or not 0 <= offset <= len(data) or step.get("deleted"):
            break
        if not (typed := step.get("text")):
            if b"\n" in data[min(cursor, offset) : max(cursor, offset)]:
                break
            continue
        index = len(data[:offset].decode(errors="ignore"))
        if not _also_inserts(text, offer.actual, index, typed):
            break
        text, cursor = text[:index] + typed + text[index:], offset + utf8_length(typed)
        if Indel.distance(text, offer.actual) < LEAST_SAVING:
            break
        # Half a word counts as a wrong one in a distance, but typing it can't add to a saving.
        value = min(_remaining(offer, text), value if value > 0 else 100.0)
        yield step["delay_ms"], value
    else:
        return
    yield step["delay_ms"], None


def _also_inserts(text: str, actual: str, index: int, typed: str) -> bool:
    """Return whether the edit from `text` to `actual` inserts at `index`, starting with `typed`."""
    place = index
    if text[:index] != actual[:index]:  # It also changes something earlier.
        kept = (each for each in Indel.opcodes(text, actual) if each.tag == "equal")
        run = next((each for each in kept if each.src_start < index <= each.src_end), None)
        if run is None:
            return False
        place += run.dest_start - run.src_start
    if not actual.startswith(typed, place):
        return False
    # The same characters may merely have stood there already.
    after = text[:index] + typed + text[index:]
    return Indel.distance(after, actual) == Indel.distance(text, actual) - len(typed)


def _remaining(offer: Offer, text: str) -> float:
    """Return the distance that the offer saves from `text`, as a share of the whole distance."""
    values = [MISS]
    for expected in offer.expected:
        share = benefit_of_offer([(text, expected, offer.actual)])
        if share > 0 and expected != offer.original:
            values.append(share * distance(text, expected) / distance(offer.original, expected))
    return max(values)
