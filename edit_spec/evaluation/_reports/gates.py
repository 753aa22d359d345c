"""The conditions on which `eval` fails. A gate that can't tell fails."""

import math
import re
import typing
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..._errors import EditSpecError
from ..._text.display import quote
from ..._text.fuzzy import most_alike
from .._asking.server import Server
from .._records import SPEEDS, Summary
from .._running.plan import Plan
from .columns import BENEFIT, HEADLINES
from .comparison import LEAST_CHANGE, TOO_FEW, WORSE, Comparison
from .statistics import mean

_GATE = re.compile(r"\s*(\S.*?)\s*([<>])=\s*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*")
# `--fail-if-worse` fails on a mean this much lower, even if chance could explain it.
_MARGIN = 5
_PLACES = ("cursor", "above", "below", "other-file", "none")
_OF_SERVERS = (
    *("latency_ms", "retried_requests", "cached_requests"),
    *("avg_prompt_tokens", "avg_completion_tokens", "filtered"),
)
_SHARE = r"_(?:rate|precision|recall|f1|ratio)\Z"


class _Difference(typing.TypedDict):
    mean_difference: float
    interval: list[float]
    better: list[str]
    worse: list[str]


class _Comparison(_Difference):
    pairs: int
    in_time: _Difference
    net_benefit: _Difference
    edit_progress: _Difference
    delta_chr_f: _Difference
    changed: list[str]
    only_in_this_run: list[str]
    only_in_other_run: list[str]
    summary: Summary


class _Gated(Summary):
    comparison: _Comparison
    comparisons: list[_Comparison]


class Gate(NamedTuple):
    """A bound on one number of the summary. A list of names counts by its length."""

    text: str
    path: list[str]
    is_least: bool
    bound: float

    @staticmethod
    def parse(text: str) -> "Gate":
        """Read a gate. Raise `EditSpecError` if its key is wrong, or if it could never fail."""
        if not (found := _GATE.fullmatch(text)):
            raise EditSpecError(f"expected 'KEY>=N' or 'KEY<=N', in quotes, not {quote(text)}")
        gate = Gate(text, list(_checked_path(found[1], _Gated)), found[2] == ">", float(found[3]))
        low, high = _range_of(gate.path)
        if gate.bound <= low if gate.is_least else gate.bound >= high:
            limits = f"from {low:g} to {high:g}" if high < math.inf else f"at least {low:g}"
            raise EditSpecError(f"{quote(text)} could never fail, since that number is {limits}")
        return gate

    @property
    def compares(self) -> bool:
        return self.path[0] in ("comparison", "comparisons")

    def require_slice(self, slices: Collection[tuple[str, str]]) -> None:
        """Raise if the gate is about a slice that no example can be in."""
        if "slices" in self.path:
            kind, name = self.path[self.path.index("slices") + 1 :][:2]
            names = _PLACES if kind == "place" else [own for each, own in slices if each == kind]
            _require_key(name, names, f"the examples have no {kind}")

    def require_possible(self, plan: Plan, *, has_delays: bool) -> None:
        """Raise if a run with these settings can't have the gate's number."""
        key, server = self.path[0], plan.model if isinstance(plan.model, Server) else None
        is_queued = server and (plan.max_parallelism or 1) > 1 and "at_ms" not in self.path
        needs = {
            "examples with delays": "in_time" in self.path and not has_delays,
            "one request at a time": "in_time" in self.path and is_queued,
            "a server": key in _OF_SERVERS and plan.makes_predictions and not server,
            "--logprobs": key == "filtered" and server and not server.logprobs,
        }
        for need in filter(needs.get, needs):
            raise EditSpecError(f"--gate {quote(self.text)} needs {need}")

    def failures(
        self, summary: Mapping[str, Any], comparisons: Sequence[Comparison]
    ) -> Iterator[str]:
        """Yield why the summary misses the bound. A comparison must meet it against every run."""
        subjects: list[tuple[Comparison | None, Any]] = [(None, summary)]
        path = self.path
        if self.compares:
            subjects = list(zip(comparisons, summary["comparisons"], strict=True))
            if path[0] == "comparisons":
                subjects, path = [subjects[int(path[1])]], path[1:]
            path = path[1:]
        for comparison, subject in subjects:
            against = f" against {comparison.other.source}" if comparison else ""
            start = f"--gate {quote(self.text)} failed{against}"
            if comparison and comparison.why_incomplete:
                yield f"{start}: {comparison.why_incomplete}"
            elif (value := _look_up(subject, path)) is None:
                yield f"{start}: the summary has no such number"
            elif value < self.bound if self.is_least else value > self.bound:
                yield f"{start}: the value is {value:g}"


def _checked_path(text: str, shape: Any) -> Iterator[str]:
    """Split a key at its dots, and check that it leads to a number in a value of this shape."""
    name, _, rest = text.partition(".")
    if typing.is_typeddict(shape):
        _require_key(name, members := typing.get_type_hints(shape), "there is no key")
        shape = members[name]
    elif typing.get_origin(shape) is dict:  # The names of slices, which may have dots.
        name, _, rest = text.rpartition(".") if "." in text else (text, "", "")
        shape = typing.get_args(shape)[1]
    elif typing.get_origin(shape) is list and name.isdecimal() and len(name) < 9:
        shape = typing.get_args(shape)[0]
        if shape is float and int(name) > 1:
            raise EditSpecError("an interval has only the items 0 and 1")
    else:
        raise EditSpecError(f"there is no key {quote(name)} at that depth")
    yield name
    if rest:
        yield from _checked_path(rest, shape)
    elif shape not in (int, float, list[str]):
        raise EditSpecError(f"{quote(name)} is not a number: add a dot and one of its keys")


def _require_key(name: str, known: Collection[str], complaint: str) -> None:
    if name not in known:
        nearest = most_alike(name, known, cutoff=0)
        hint = f"; the nearest is {quote(nearest)}" if nearest else ""
        raise EditSpecError(f"{complaint} {quote(name)}{hint}")


def _range_of(path: list[str]) -> tuple[float, float]:
    """Return the lowest and the highest value that a key can have."""
    names = [name for name in path if not name.isdecimal()]
    worst = {key: low for key, _, low in HEADLINES}
    if names[-1] == "mean_difference":
        width = 100 - worst.get(names[-2], worst["net_benefit"])
        return -width, width
    is_difference = names[0].startswith("comparison") and "summary" not in names
    if names[-1] == "threshold" or (names[-1] == "interval" and is_difference):
        return -math.inf, math.inf
    if re.search(_SHARE, names[-1]):
        return 0, 1
    key = "net_benefit" if names[-1] in ("at_ms", "interval", "in_time", *SPEEDS) else names[-1]
    key = re.sub(r"\A(?:avg|best)_|_interval\Z", "", key)
    return (worst[key], 100) if key in worst else (0, math.inf)


def _look_up(value: Any, path: list[str]) -> float | None:
    try:
        for name in path:
            value = value[int(name) if isinstance(value, list) else name]
    except (LookupError, TypeError):
        return None
    return len(value) if isinstance(value, list) else typing.cast(float | None, value)


def why_worse(comparison: Comparison) -> str | None:
    """Return why `--fail-if-worse` fails against a run, or None if it passes."""
    benefit = comparison.benefit
    if comparison.why_incomplete:
        return comparison.why_incomplete
    if benefit.mean is None or benefit.interval is None:
        return "there are fewer than two pairs to judge by"
    rows = zip(*comparison.pairs, strict=True)
    ours, theirs = (mean([row.value(BENEFIT.key) for row in side]) for side in rows)
    start = f"{comparison.headline.title.lower()} is {comparison.in_words()}"
    if comparison.verdict == WORSE:
        return start
    if benefit.mean < -_MARGIN - LEAST_CHANGE:
        return f"{start}, and the mean is over {_MARGIN} points lower; {benefit.what_settles()}"
    if comparison.verdict == TOO_FEW and benefit.mean < -LEAST_CHANGE:
        return f"{start}, and the mean is lower"
    # A wrong answer that is late is never shown, so a slow model's score in time hides its faults.
    if ours < min(0, theirs) - LEAST_CHANGE:
        return f"plain net benefit is {ours:.1f}, which is below both 0 and {theirs:.1f}"
    return None


def has_same_answers(comparison: Comparison) -> bool:
    """Return whether both sides were scored from the same stored answers, so that neither can lose.

    Two runs may well agree on most answers, but not on the times at which they were asked.
    """
    pairs = comparison.pairs
    # Examples with the same prompt share one saved answer, so it may be in another pair.
    theirs = {pair.theirs.answers for pair in pairs}
    timed = sum(pair.ours.answers in theirs for pair in pairs if pair.ours.values("latency_ms"))
    are_all_same = all(pair.ours.answers == pair.theirs.answers for pair in pairs)
    return bool(pairs) and (are_all_same or 2 * timed > len(pairs))
