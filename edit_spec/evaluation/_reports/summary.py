"""Many scores as a few numbers."""

import array
import collections
from typing import Any, cast

from ..._spec import ExampleSpec
from ..._text.display import plural
from .._context.inputs import is_excerpt_only
from .._metrics.chrf import BETA
from .._metrics.table import KEYS
from .._records import Summary
from .statistics import interval, mean

# Zed writes these sums even for no scores.
_ALWAYS_SUMMED = ("delta_chr_f", "exact_lines")


class Tally:
    def __init__(self) -> None:
        self._values = {key: array.array("d") for key in KEYS if key.mean or key.total}
        self._example_means = array.array("d")
        self._counts: collections.Counter[str] = collections.Counter()

    def add(self, spec: ExampleSpec | None, scores: list[Any]) -> None:
        self._counts["excerpt only"] += is_excerpt_only(spec)
        if not scores:
            self._counts["unscored"] += 1
            return
        self._example_means.append(mean([score["delta_chr_f"] for score in scores]))
        for score in scores:
            self._counts["scores"] += 1
            self._counts["failed"] += score.get("error") is not None
            for key, values in self._values.items():
                if (value := score.get(key.name)) is not None:
                    values.append(value)

    def summary(self) -> Summary:
        counts = self._counts
        summary = {"total_examples": counts["scores"], "delta_chr_f_beta": BETA} | self._by_table()
        summary["failed_predictions"] = counts["failed"]
        summary["unscored_examples"] = counts["unscored"]
        summary["excerpt_only_examples"] = counts["excerpt only"]
        if self._example_means:
            summary["delta_chr_f"] = mean(self._example_means)
        if bounds := interval(self._example_means):
            summary["delta_chr_f_interval"] = [max(bounds[0], 0.0), min(bounds[1], 100.0)]
        return cast(Summary, summary)

    def _by_table(self) -> dict[str, Any]:
        figures: dict[str, Any] = {}
        for key, values in self._values.items():
            if key.mean and values:
                figures[key.mean] = mean(values)
            if key.total and (values or key.name.startswith(_ALWAYS_SUMMED)):
                figures[key.total] = int(sum(values))
            if key.counted and values:
                figures[key.counted] = len(values)
        hits = figures["exact_lines_true_positives"]
        extra = figures["exact_lines_false_positives"]
        missed = figures["exact_lines_false_negatives"]
        return figures | {
            "exact_lines_precision": hits / (hits + extra or 1),
            "exact_lines_recall": hits / (hits + missed or 1),
            "exact_lines_f1": 2 * hits / (2 * hits + extra + missed or 1),
        }


def counts(summary: Summary) -> str:
    return (
        f"{plural(summary['failed_predictions'], 'prediction')} failed; "
        f"{plural(summary['unscored_examples'], 'example')} unscored; "
        f"{summary['excerpt_only_examples']:,} loaded from the excerpt alone"
    )
