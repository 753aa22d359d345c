"""Many scores as a few numbers, and one run beside another."""

import array
import collections
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..._spec import ExampleSpec
from .. import _shapes
from .._context.inputs import is_excerpt_only
from .._metrics.chrf import BETA
from .._records import Summary

_Z_95 = 1.96
# From the summary's key to the score's.
_MEANS = {
    "avg_delta_chr_f": "delta_chr_f",
    "delta_chr_f_precision": "delta_chr_f_precision",
    "delta_chr_f_recall": "delta_chr_f_recall",
    "avg_braces_disbalance": "braces_disbalance",
    "avg_reversal_ratio": "reversal_ratio",
    "cursor_exact_match_rate": "cursor_exact_match",
    "cursor_avg_distance": "cursor_distance",
    "wrong_editable_region_rate": "wrong_editable_region",
    "isolated_whitespace_rate": "has_isolated_whitespace_changes",
    "avg_kept_rate": "kept_rate",
    "avg_recall_rate": "recall_rate",
    "exact_match_rate": "exact_match",
}
_SUMS = {
    "delta_chr_f_true_positives": "delta_chr_f_true_positives",
    "delta_chr_f_false_positives": "delta_chr_f_false_positives",
    "delta_chr_f_false_negatives": "delta_chr_f_false_negatives",
    "exact_lines_true_positives": "exact_lines_tp",
    "exact_lines_false_positives": "exact_lines_fp",
    "exact_lines_false_negatives": "exact_lines_fn",
}
_OPTIONAL_SUMS = {
    "cursor_exact_matches": "cursor_exact_match",
    "isolated_whitespace_count": "has_isolated_whitespace_changes",
    "total_kept_chars": "kept_chars",
    "total_correctly_deleted_chars": "correctly_deleted_chars",
    "total_discarded_chars": "discarded_chars",
}
_COUNTS = {
    "cursor_total_evaluated": "cursor_exact_match",
    "kept_rate_examples": "kept_rate",
    "recall_rate_examples": "recall_rate",
}
_KEYS = {*_MEANS.values(), *_SUMS.values(), *_OPTIONAL_SUMS.values()}
_FLAGS = (
    "exact_match",
    "cursor_exact_match",
    "wrong_editable_region",
    "has_isolated_whitespace_changes",
)
_SCORES = [{f"{key}?": bool if key in _FLAGS else float for key in _KEYS} | {"delta_chr_f": float}]


def mean(values: Sequence[float]) -> float:
    # An exact sum, so that the order of the examples can't change the last digit.
    return math.fsum(values) / len(values)


def interval(values: Sequence[float]) -> list[float] | None:
    """The mean, give or take 1.96 standard errors."""
    if len(values) < 2:
        return None
    middle = mean(values)
    variance = math.fsum((value - middle) ** 2 for value in values) / (len(values) - 1)
    margin = _Z_95 * math.sqrt(variance / len(values))
    return [middle - margin, middle + margin]


class Tally:
    def __init__(self) -> None:
        self._values = {key: array.array("d") for key in _KEYS}
        self._example_means = array.array("d")
        self._counts: collections.Counter[str] = collections.Counter()

    def add(self, spec: ExampleSpec | None) -> None:
        """None is a record that could not be read."""
        self._counts["excerpt only"] += is_excerpt_only(spec)
        scores: Any = spec.extra.get("score") if spec else None
        if not scores:
            self._counts["unscored"] += 1
            return
        _shapes.require(scores, _SCORES, "score")
        self._example_means.append(mean([score["delta_chr_f"] for score in scores]))
        for score in scores:
            self._counts["failed"] += score.get("error") is not None
            for key, values in self._values.items():
                if (value := score.get(key)) is not None:
                    values.append(value)

    def summary(self) -> Summary:
        values = self._values
        summary: Summary = {"total_examples": len(values["delta_chr_f"]), "delta_chr_f_beta": BETA}
        summary |= {name: mean(values[key]) for name, key in _MEANS.items() if values[key]}
        summary |= {name: int(sum(values[key])) for name, key in _SUMS.items()}
        hits, extra, missed = (sum(values[f"exact_lines_{kind}"]) for kind in ("tp", "fp", "fn"))
        summary |= {
            "exact_lines_precision": hits / (hits + extra or 1),
            "exact_lines_recall": hits / (hits + missed or 1),
            "exact_lines_f1": 2 * hits / (2 * hits + extra + missed or 1),
        }
        summary |= {n: int(sum(values[key])) for n, key in _OPTIONAL_SUMS.items() if values[key]}
        summary |= {name: len(values[key]) for name, key in _COUNTS.items() if values[key]}
        summary["failed_predictions"] = self._counts["failed"]
        summary["unscored_examples"] = self._counts["unscored"]
        summary["excerpt_only_examples"] = self._counts["excerpt only"]
        if bounds := interval(self._example_means):
            summary["delta_chr_f_interval"] = [max(bounds[0], 0.0), min(bounds[1], 100.0)]
        return summary


# An example's name, and how many before it in its run had the same.
Key = tuple[str, int]


class Comparison(NamedTuple):
    """Of the examples that each run scored. The lists of changes have the largest first."""

    pairs: int
    mean_difference: float | None
    interval: list[float] | None
    better: list[Key]
    worse: list[Key]
    only_in_this_run: list[Key]
    only_in_other_run: list[Key]

    @staticmethod
    def of(ours: Mapping[Key, float], theirs: Mapping[Key, float]) -> "Comparison":
        gains = {key: ours[key] - theirs[key] for key in ours if key in theirs}
        values = list(gains.values())
        # Another order of the same repetitions is no change.
        changed = sorted(
            (key for key in gains if abs(gains[key]) > 1e-9), key=lambda key: -abs(gains[key])
        )
        return Comparison(
            len(values),
            mean(values) if values else None,
            interval(values),
            [key for key in changed if gains[key] > 0],
            [key for key in changed if gains[key] < 0],
            [key for key in ours if key not in theirs],
            [key for key in theirs if key not in ours],
        )

    def verdict(self) -> str:
        if self.mean_difference is None:
            return "no example was scored in both"
        said = f"{self.mean_difference:+.1f}"
        if self.interval is None:
            return f"{said} on one example, which is too few for an interval"
        low, high = self.interval
        relation = "includes 0" if low <= 0 <= high else "excludes 0"
        return f"{said} ± {(high - low) / 2:.1f} over {self.pairs:,} pairs, which {relation}"

    def to_dict(self) -> dict[str, Any]:
        plain = self._asdict()
        return plain | {field: [name for name, _ in plain[field]] for field in self._fields[3:]}
