"""Many scores as a few numbers."""

import array
import collections
from typing import Any, cast

from ..._formats.names import split_repository_url
from ..._spec import ExampleSpec
from ..._text.display import plural
from ..._text.languages import language_of
from .._context.inputs import is_excerpt_only
from .._metrics.benefit import MISS
from .._metrics.chrf import BETA
from .._metrics.table import KEYS
from .._records import Summary
from .columns import HEADLINES
from .statistics import interval, mean, mean_of_known, percentile

# Zed writes these sums even for no scores.
_ALWAYS_SUMMED = ("delta_chr_f", "exact_lines")
SLICE_KINDS = ("tag", "language", "place", "repository")
_COSTS = ("latency_ms", "prompt_tokens", "completion_tokens")


class _Group:
    """Some examples: the mean of each by each headline metric, and their exact matches."""

    def __init__(self) -> None:
        self.examples = 0
        self.means = {headline: array.array("d") for headline in HEADLINES}
        self.matches: collections.Counter[bool | None] = collections.Counter()

    def add(self, means: list[float | None], scores: list[Any]) -> None:
        self.examples += 1
        for values, value in zip(self.means.values(), means, strict=True):
            if value is not None:
                values.append(value)
        for score in scores:
            self.matches[score.get("exact_match")] += 1

    def figures(self) -> dict[str, Any]:
        return {headline.key: mean(values) for headline, values in self.means.items() if values}

    def as_slice(self) -> dict[str, Any]:
        figures = {"examples": self.examples} | self.figures()
        if judged := self.matches[True] + self.matches[False]:
            figures["exact_match_rate"] = self.matches[True] / judged
        return figures


def slices_of(spec: ExampleSpec, scores: list[Any]) -> list[tuple[str, str]]:
    """The kind and the name of each slice that an example is in."""
    found = [("tag", tag) for tag in dict.fromkeys(spec.tags)]
    found.append(("language", language_of(spec.cursor_path)))
    if names := split_repository_url(spec.repository_url):
        found.append(("repository", "/".join(names)))
    if scores and scores[0].get("place"):
        found.append(("place", scores[0]["place"]))
    return found


class Tally:
    def __init__(self) -> None:
        self._values = {key: array.array("d") for key in KEYS if key.mean or key.total}
        self._all, self._floor = _Group(), _Group()
        self._slices: dict[tuple[str, str], _Group] = collections.defaultdict(_Group)
        self._best = array.array("d")  # The net benefit of a perfect answer to each example.
        self._rates: collections.Counter[tuple[str, bool]] = collections.Counter()
        self._counts: collections.Counter[str] = collections.Counter()
        self._costs = {key: array.array("d") for key in _COSTS}
        self.requests_at_once = 0

    def add(self, spec: ExampleSpec | None, scores: list[Any], predictions: list[Any]) -> None:
        self._counts["excerpt only"] += is_excerpt_only(spec)
        if not (spec and scores):
            self._counts["unscored"] += 1
            return
        means = [mean_of_known(score.get(each.key) for score in scores) for each in HEADLINES]
        for group in (self._all, *map(self._slices.__getitem__, slices_of(spec, scores))):
            group.add(means, scores)
        if scores[0].get("net_benefit") is not None:
            self._best.append(0 if scores[0].get("expects_edit") is False else 100)
        floor = scores[0].get("no_edit") or {}
        self._floor.add([floor.get(each.key) for each in HEADLINES], [])
        for score in scores:
            self._add_score(score)
        self._counts["unreachable"] += any(score.get("out_of_reach") for score in scores)
        for prediction in predictions:
            at_once = prediction.get("requests_at_once") or 0
            self.requests_at_once = max(self.requests_at_once, at_once)
            for key, values in self._costs.items():
                if prediction.get(key) is not None:
                    values.append(prediction[key])

    def _add_score(self, score: Any) -> None:
        self._counts["scores"] += 1
        self._counts["failed"] += score.get("error") is not None
        for key, values in self._values.items():
            if (value := score.get(key.name)) is not None:
                values.append(value)
        expects, offers = score.get("expects_edit"), score.get("offers_edit")
        if expects is True:
            self._rates["offer_rate", offers is True] += 1
        elif expects is False:
            self._rates["noise_rate", offers is not False] += 1
        if offers:
            self._rates["offer_precision", bool(score.get("exact_match"))] += 1
        if (benefit := score.get("net_benefit")) is not None:
            self._rates["miss_rate", benefit == MISS] += 1
            if offers:
                self._rates["help_rate", benefit > 0] += 1

    def summary(self) -> Summary:
        counts = self._counts
        summary: dict[str, Any] = {"total_examples": counts["scores"], "delta_chr_f_beta": BETA}
        summary |= self._by_table()
        summary["failed_predictions"] = counts["failed"]
        summary["unscored_examples"] = counts["unscored"]
        summary["excerpt_only_examples"] = counts["excerpt only"]
        summary |= self._all.figures()
        for headline, values in self._all.means.items():
            if bounds := interval(values):
                low, high = max(bounds[0], headline.worst), min(bounds[1], 100)
                summary[f"{headline.key}_interval"] = [float(low), float(high)]
        if floor := self._floor.figures():
            summary["no_edit"] = floor
        if self._best:
            summary["best_net_benefit"] = mean(self._best)
        for name in ("help_rate", "miss_rate", "offer_rate", "noise_rate", "offer_precision"):
            if total := self._rates[name, True] + self._rates[name, False]:
                summary[name] = self._rates[name, True] / total
        summary["unreachable_examples"] = counts["unreachable"]
        for key, values in self._costs.items():
            if values and key == "latency_ms":
                summary[key] = {"p50": percentile(values, 50), "p90": percentile(values, 90)}
            elif values:
                summary[f"avg_{key}"] = mean(values)
        summary["slices"] = {kind: {} for kind in SLICE_KINDS}
        for kind, name in sorted(self._slices):
            summary["slices"][kind][name] = self._slices[kind, name].as_slice()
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
        f"{summary['unreachable_examples']:,} out of reach; "
        f"{summary['excerpt_only_examples']:,} loaded from the excerpt alone"
    )


def rates(summary: Summary) -> list[str]:
    """The summary's shares, each as a sentence."""
    total = plural(summary["total_examples"], "prediction")
    sentences = {
        "help_rate": "Of the edits offered, {:.0%} help",
        "miss_rate": "Of all predictions, {:.0%} fail or offer an edit that does not help",
        "exact_match_rate": f"Exact match {{:.0%}} of {total}",
        "offer_rate": "Where an edit is expected, {:.0%} offer one",
        "noise_rate": "Where none is expected, {:.0%} offer one or fail",
        "offer_precision": "Of the edits offered, {:.0%} match exactly",
    }
    return [text.format(summary.get(key)) for key, text in sentences.items() if key in summary]


def costs(summary: Summary, requests_at_once: int) -> list[str]:
    """The summary's latency and tokens, each as a sentence."""
    sentences = []
    if latency := summary.get("latency_ms"):
        queue = f", with {plural(requests_at_once, 'request')} at once" if requests_at_once else ""
        sentences.append(
            f"Latency {latency['p50']:,.0f} ms at the median and {latency['p90']:,.0f} ms "
            f"at the 90th percentile{queue}"
        )
    means = {
        "a prompt": summary.get("avg_prompt_tokens"),
        "an answer": summary.get("avg_completion_tokens"),
    }
    if known := [f"{value:,.0f} in {name}" for name, value in means.items() if value is not None]:
        sentences.append(f"Tokens, on average: {' and '.join(known)}")
    return sentences
