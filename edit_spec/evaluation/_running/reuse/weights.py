"""Tell whether a server still has the weights that gave some answers.

A few fixed prompts are asked at temperature 0, and their texts and log probabilities are compared
with those of the first run. Where there are no log probabilities, some of the run's own requests
are repeated too, since a fine-tuned model may differ only on its task.
"""

import contextlib
import copy
import enum
import json
import statistics
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._providers.provider import Provider
from ..connection import Connection
from ..question import Request
from ..replies import Answer
from ..server import Json, Server, ServerError, logprob_keys, request_body

# Each can go on in many ways, so that weights that differ a little show it.
_PROMPTS = (
    "# Notes on the lighthouse keeper's ledger\n\nThe first thing that",
    "def plan_harvest(fields, weather):\n    ",
    "// Why this queue drops the oldest parcel:\n//",
    "SELECT station, platform,",
    'const riddles = [\n  "What',
    "fn main() {\n    let tide =",
    "Dear committee,\n\nAfter three winters of",
    "class Orchard:\n    '''Keeps",
)
_TOKENS = 24
_MOST_REQUESTS, MOST_OWN = 16, 4
# A token's log probability moves by up to 0.0014 with the server's settings, and by 0.008 when the
# weights move 2% of the way to a fine-tuned model's. See docs/evidence.md.
_LEAST_SHIFT = 0.004
_NOISE_FACTOR = 3
_UNSTEADY_SHARE = 0.75  # If this many prompts got two answers, the server varies too much to tell.
# A server that varies in a fifth of its answers rarely differs from itself on this many prompts.
_NOISY_SHARE = 0.6


class Verdict(enum.Enum):
    SAME = enum.auto()
    DIFFERENT = enum.auto()
    UNKNOWN = enum.auto()


class Fingerprint(NamedTuple):
    """The model's name in a server's reply, and one or two answers to each fixed prompt."""

    served_as: str
    samples: list[list[tuple[str, list[float]]]]

    @staticmethod
    def read(text: str) -> "Fingerprint":
        return Fingerprint(*json.loads(text or '["", []]'))


Known = tuple[Request, str]  # A request at temperature 0, and the text that it got.


class Prober:
    """Sends a server at most 16 requests. Creating one raises if the server can't be reached."""

    def __init__(self, server: Server, provider: Provider) -> None:
        cold = copy.copy(server)
        cold.temperature, cold.max_tokens, cold.logprobs = 0, _TOKENS, False
        cold.extra_body = _without_temperature(server.extra_body or {})
        self._connection = Connection(cold, threading.Event(), threading.Event(), set())
        self._left = _MOST_REQUESTS
        self._answers: dict[str, list[Answer]] = {}
        self._fixed: list[Request] = []
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            for hints in logprob_keys(cold, provider), None:
                requests = [_request(cold, provider, prompt, hints) for prompt in _PROMPTS]
                if first := self._answer(requests[0], 0):
                    self._fixed = (
                        requests if all(self._answer(each, 0) for each in requests) else []
                    )
                    break
            else:  # It refuses temperature 0, but a reply would still name its model.
                first = self._answer(_request(server, provider, _PROMPTS[0], None), 0)
            on_failure.pop_all()
        self.served_as = (first and first.served_as) or ""

    def close(self) -> None:
        self._connection.close()

    def fingerprint(self) -> str:
        """Return what a later check needs. A second answer shows how much the server varies."""
        answers = ([self._answer(each, 0), self._answer(each, 1)] for each in self._fixed)
        samples = [[(each.text, each.logprobs or []) for each in pair if each] for pair in answers]
        return json.dumps(Fingerprint(self.served_as, samples))

    def verdict(self, before: Fingerprint, own: Callable[[], Sequence[Known]]) -> Verdict:
        """Compare the server with a fingerprint, and if need be with some `own` answers."""
        pairs = list(zip(self._fixed, before.samples, strict=False))
        steady = [(each, old[0][0]) for each, old in pairs if old[0][0] == old[-1][0]]
        is_noisy = len(steady) < len(pairs)
        if pairs and len(steady) <= (1 - _UNSTEADY_SHARE) * len(pairs):
            return Verdict.UNKNOWN
        shifts = [_shift(self._answers[each.digest][0], old) for each, old in pairs]
        if known_shifts := [each for each in shifts if each is not None]:
            repeats = (_shift(Answer(old[0][0], logprobs=old[0][1]), old[1:]) for _, old in pairs)
            noise = statistics.median([each for each in repeats if each is not None] or [0])
            if statistics.median(known_shifts) > max(_LEAST_SHIFT, _NOISE_FACTOR * noise):
                return Verdict.DIFFERENT
        if self._by_text(steady, is_noisy, 2) is Verdict.DIFFERENT or known_shifts:
            return self._by_text(steady, is_noisy, 2)
        # With so few answers to go by, one that has changed is enough.
        return self._by_text([*steady, *(more := own())], is_noisy, 1 if 0 < len(more) < 3 else 2)

    def _by_text(self, known: Sequence[Known], is_noisy: bool, fewest_changed: int) -> Verdict:
        answered = [(each, old, new) for each, old in known if (new := self._answer(each, 0))]
        differing = [(each, old, new) for each, old, new in answered if new.text != old]
        count = len(differing)
        for request, old, new in differing:
            # Other weights give their new answer again, and a server that only varies doesn't.
            if again := self._answer(request, 1):
                is_noisy |= again.text != new.text
                count -= again.text == old
        if count >= (max(_NOISY_SHARE * len(answered), 2) if is_noisy else fewest_changed):
            return Verdict.DIFFERENT
        has_match = any(old and old == new.text for _, old, new in answered)
        return Verdict.SAME if has_match else Verdict.UNKNOWN

    def _answer(self, request: Request, index: int) -> Answer | None:
        """Return the first or the second answer to a request, or None if it can't be had."""
        answers = self._answers.setdefault(request.digest, [])
        if len(answers) == index and self._left:
            self._left -= 1
            try:
                answers.append(self._connection.ask(request, is_first=True))
            except ServerError as error:
                if error.is_unreachable:
                    raise
        return answers[index] if index < len(answers) else None


def _request(server: Server, provider: Provider, prompt: str, hints: Json | None) -> Request:
    body = request_body(server, provider, {"input": prompt}, [])
    return Request(provider, prompt, body, hints)


def _without_temperature(body: Json) -> Json:
    """Remove a temperature that `extra_body` sets. A null stays, since some servers refuse any."""
    return {
        key: _without_temperature(value) if isinstance(value, dict) else value
        for key, value in body.items()
        if key != "temperature" or value is None
    }


def _shift(answer: Answer, samples: Sequence[tuple[str, list[float]]]) -> float | None:
    """Return how far a token's log probability is, on average, from the nearest sample's."""
    shifts = []
    for text, logprobs in samples:
        # llama.cpp gives 0 for a token that it speculated.
        pairs = [each for each in zip(answer.logprobs or (), logprobs, strict=False) if all(each)]
        if text == answer.text and pairs:
            shifts.append(statistics.fmean(abs(new - old) for new, old in pairs))
    return min(shifts, default=None)
