"""The conditions on which `eval` fails."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._errors import EditSpecError
from ..._text.display import quote
from ..._text.fuzzy import most_alike
from .._records import Summary
from .comparison import LEAST_CHANGE, LEAST_SHARE, TOO_FEW, Comparison

_GATE = re.compile(r"\s*(\S.*?)\s*([<>])=\s*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*")
_KEYS = [*Summary.__annotations__, "comparison", "comparisons"]


class Gate(NamedTuple):
    """A bound on one number of the summary."""

    text: str
    key: str
    is_least: bool
    bound: float

    @staticmethod
    def parse(text: str) -> "Gate":
        if not (found := _GATE.fullmatch(text)):
            raise EditSpecError(f"expected 'KEY>=N' or 'KEY<=N', in quotes, not {quote(text)}")
        if (first := found[1].partition(".")[0]) not in _KEYS:
            nearest = most_alike(first, _KEYS, cutoff=0)
            raise EditSpecError(f"a summary has no key {quote(first)}; the nearest is `{nearest}`")
        return Gate(text, found[1], found[2] == ">", float(found[3]))

    def failure(self, summary: Mapping[str, Any]) -> str | None:
        """Return why the summary misses the bound, or None if it meets it."""
        value = _look_up(summary, self.key)
        if not isinstance(value, int | float):
            return f"--gate {quote(self.text)} failed: the summary has no such number"
        is_met = value >= self.bound if self.is_least else value <= self.bound
        return None if is_met else f"--gate {quote(self.text)} failed: the value is {value:g}"


def _look_up(value: Any, path: str) -> Any:
    """Follow the dots of a path into objects and lists. A slice's name may contain a dot."""
    members = dict(enumerate(value)) if isinstance(value, list) else value
    for name in (
        sorted(members, key=lambda name: -len(str(name))) if isinstance(members, dict) else ()
    ):
        if path == str(name):
            return members[name]
        if path.startswith(f"{name}."):
            return _look_up(members[name], path.removeprefix(f"{name}."))
    return None


def why_worse(comparison: Comparison) -> str | None:
    """Return why `--fail-if-worse` fails against a run, or None if it passes."""
    benefit = comparison.by["net_benefit"]
    paired, shared = (
        len({pair.ours.name for pair in comparison.pairs}),
        comparison.shared_name_count,
    )
    if benefit.count < 2:
        return "there are fewer than two pairs to judge by"
    if paired < LEAST_SHARE * shared:
        return f"only {paired:,} of the {shared:,} names that both runs have could be paired"
    if benefit.verdict == "worse":
        return f"net benefit is {benefit.in_words()}"
    if benefit.verdict == TOO_FEW and (benefit.mean or 0) < -LEAST_CHANGE:
        return f"net benefit is {benefit.in_words()}, and the mean is lower"
    return None


def overlap_warning(comparison: Comparison) -> str | None:
    """Return a warning if a gate would judge by only a part of the runs' examples."""
    shared, total = comparison.shared_name_count, comparison.name_count
    if shared >= LEAST_SHARE * total:
        return None
    return (
        f"this run and {comparison.other.source} share only {shared:,} of their {total:,} names; "
        "to fail on that, add --gate 'comparison.pairs>=N'"
    )
