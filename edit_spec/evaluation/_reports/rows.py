"""One example of one run, reduced to the numbers that the reports need."""

import array
import collections
import enum
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from ..._formats.names import COMMIT_TAG, RECORDING_TAG, split_repository_url
from ..._patch.diff import Diff
from ..._spec import ExampleSpec
from ..._text.digest import digest
from ..._text.display import printable
from ..._text.languages import language_of
from .._context.inputs import is_excerpt_only
from .._metrics.table import KEYS
from .._records import SPEEDS
from .._running.stale import context_keys
from .columns import HEADLINES
from .statistics import mean

OUTCOMES = ("exact", "partial", "too late", "miss", "failed", "unscored")
SLICE_KINDS = ("tag", "language", "place", "repository")
COSTS = (
    *("latency_ms", "prompt_tokens", "completion_tokens", "requests_at_once"),
    *("tries", "was_cached", "was_speculated"),
)
FLOORS = {"edit_progress": "no_edit.edit_progress", "delta_chr_f": "no_edit.delta_chr_f"}
_SCORE_KEYS = [*(key.name for key in KEYS if key.name != "place"), "out_of_reach"]
_FIELDS = {name: n for n, name in enumerate([*_SCORE_KEYS, *COSTS, *FLOORS.values(), "failed"])}
CONFIDENCES = ("avg_logprob", "cumulative_logprob")
_LONGEST_CAUSE = 80


def expected_digest(spec: ExampleSpec) -> str:
    return digest(*(spec.expected_patches or [""]))


def slices_of(spec: ExampleSpec, scores: list[Any]) -> tuple[tuple[str, str], ...]:
    """Return the kind and the name of each slice that an example is in."""
    found = [("tag", tag) for tag in dict.fromkeys(spec.tags)]
    found.append(("language", language_of(spec.cursor_path)))
    if scores and scores[0].get("place"):
        found.append(("place", scores[0]["place"]))
    if names := split_repository_url(spec.repository_url):
        found.append(("repository", "/".join(names)))
    return tuple(found)


def origin_of(spec: ExampleSpec) -> str:
    """Return what an example shares with those that were made from the same edit, or else "".

    Mining with `--all` makes many such examples, which must not count as independent.
    """
    if COMMIT_TAG in spec.tags and (found := re.fullmatch(r"(.*-[0-9a-f]{7,})-[0-9]+", spec.name)):
        return found[1]
    if RECORDING_TAG in spec.tags and any(spec.expected_patches):
        added = (line.text for line in Diff(spec.expected_patches[0]).lines() if line.sign == "+")
        return digest(spec.name.rpartition("-")[0], spec.cursor_path, *added)
    return ""


class Loading(enum.Enum):
    """How an example was loaded, which changes what a model sees. The values are for messages."""

    NO_REPOSITORY = "from excerpts, which are all that they have"
    EXCERPT = "from excerpts"
    CLONE = "with a clone"
    CONTEXT = "with context"


def loading_of(spec: ExampleSpec) -> Loading:
    if context_keys(spec):
        return Loading.CONTEXT
    if not is_excerpt_only(spec):
        return Loading.CLONE
    return Loading.EXCERPT if spec.repository_url else Loading.NO_REPOSITORY


def identity_of(prediction: Mapping[str, Any]) -> tuple[object, ...]:
    """Return what tells a stored answer from any other, even one with the same text."""
    text = prediction.get("actual_output") or prediction.get("actual_patch")
    return text, *map(prediction.get, ("model", "asked_at", "latency_ms"))


def _optional_fields(score: Mapping[str, Any]) -> dict[str, float]:
    in_time = score.get("in_time") or {"at_ms": {}}
    fields = {key: score.get(key) for key in CONFIDENCES}
    fields |= {"in_time": in_time.get("net_benefit"), "shown": in_time.get("shown")}
    fields |= {key: in_time.get(key) for key in SPEEDS}
    fields |= {f"at_{latency}_ms": value for latency, value in in_time["at_ms"].items()}
    return {key: value for key, value in fields.items() if value is not None}


def labels_of(rows: Sequence["Row"]) -> list[str]:
    """Return each row's name as it is shown, with a number if an earlier row has that already."""
    names = [" ".join(printable(row.name).split()) for row in rows]
    taken, numbers = set(names), collections.Counter[str]()
    labels = []
    for name in names:
        numbers[name] += 1
        label = name
        while numbers[name] > 1 and (label := f"{name} ({numbers[name]})") in taken:
            numbers[name] += 1
        taken.add(label)
        labels.append(label)
    return labels


@attrs.define(eq=False)
class Row:
    name: str
    key: tuple[str, str]  # The hashes of its task and of its expected patches.
    origin: object = None  # Examples with the same origin are not independent.
    answers: int = 0  # A hash of its predictions, in any order.
    slices: tuple[tuple[str, str], ...] = ()
    loading: Loading | None = None
    is_unscorable: bool = False  # Whether it is the example's own fault that it has no score.
    why: str = ""  # Why a prediction failed, or the example was not scored.
    # Each prediction's fields, one after the other, with NaN where a field is absent.
    _numbers: "array.array[float]" = attrs.field(factory=lambda: array.array("d"), init=False)
    # The fields that most runs lack, by the number of each prediction that has some.
    _optional: dict[int, dict[str, float]] | None = attrs.field(default=None, init=False)

    def add(self, scores: list[Any], predictions: list[Any]) -> None:
        empty: Mapping[str, Any] = {}
        for score, prediction in zip(
            scores, itertools.chain(predictions, itertools.repeat(empty)), strict=False
        ):
            if score.get("in_time") or any(score.get(key) is not None for key in CONFIDENCES):
                self._optional = self._optional or {}
                self._optional[len(self._numbers) // len(_FIELDS)] = _optional_fields(score)
            floor = score.get("no_edit") or empty
            fields = (
                *map(score.get, _SCORE_KEYS),
                *map(prediction.get, COSTS),
                *map(floor.get, FLOORS),
            )
            self._numbers.extend(math.nan if each is None else each for each in fields)
            self._numbers.append(score.get("error") is not None)
            self.answers += hash(identity_of(prediction))

    def column(self, field: str) -> Sequence[float]:
        """Return a field of each prediction, which is NaN where it is absent."""
        if field in _FIELDS:
            return self._numbers[_FIELDS[field] :: len(_FIELDS)]
        numbers, optional = range(len(self._numbers) // len(_FIELDS)), self._optional or {}
        return [optional.get(number, {}).get(field, math.nan) for number in numbers]

    @property
    def has_optional_fields(self) -> bool:
        return self._optional is not None

    def values(self, field: str) -> list[float]:
        return [each for each in self.column(field) if not math.isnan(each)]

    def value(self, field: str) -> Any:
        """Return the mean of a field over the example's predictions, or None if it is absent."""
        values = self.values(field)
        return mean(values) if values else None

    @property
    def is_scored(self) -> bool:
        return bool(self._numbers)

    @property
    def is_out_of_reach(self) -> bool:
        return any(self.values("out_of_reach"))

    @property
    def best_benefit(self) -> float:
        """The net benefit of a perfect answer."""
        return 0 if self.value("expects_edit") == 0 else 100

    @property
    def outcome(self) -> str:
        if not self.is_scored:
            return "unscored"
        if self.value("failed"):
            return "failed"
        if self.value("shown") == 0 and self.value("net_benefit") > 0:
            return "too late"
        if self.value("exact_match") == 1:
            return "exact"
        # An earlier release may have scored it without the first of these metrics.
        means = (self.value(headline.key) for headline in HEADLINES)
        return "partial" if next(each for each in means if each is not None) > 0 else "miss"

    @property
    def cause(self) -> str:
        """Why it failed, without what is particular to this example."""
        general = re.sub(r"`[^`]*`|(?<!answered )\b[0-9][0-9,]*", "…", self.why)
        return re.split("[:;]", general)[0][:_LONGEST_CAUSE].strip() or "other"

    @property
    def rank(self) -> tuple[float, ...]:
        """A key that sorts the worst rows first."""
        scores = (self.value(headline.key) or 0 for headline in HEADLINES)
        first = self.value("in_time" if self.values("in_time") else "net_benefit") or 0
        return self.is_scored, first, *scores, -OUTCOMES.index(self.outcome)
