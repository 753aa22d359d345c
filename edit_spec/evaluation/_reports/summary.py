"""Sum up many scores as a few numbers, and put those into words."""

import collections
import math
from collections.abc import Sequence
from typing import Any, cast

from ..._text.display import plural
from .._metrics.benefit import MISS
from .._metrics.chrf import BETA
from .._metrics.table import KEYS
from .._records import FIXED_LATENCIES, SPEEDS, Summary
from .columns import HEADLINES, IN_TIME
from .confidence import filtered
from .rows import FLOORS, SLICE_KINDS, Loading, Row
from .statistics import interval, mean, percentile

# Zed writes these sums even for no scores.
_ALWAYS_SUMMED = ("delta_chr_f", "exact_lines")


def summarize_rows(rows: Sequence[Row]) -> Summary:
    scored = [row for row in rows if row.is_scored]
    failures = _of_predictions(scored, "failed")
    summary: dict[str, Any] = {"total_examples": len(failures), "delta_chr_f_beta": BETA}
    summary |= _by_table(scored)
    summary["failed_predictions"] = int(sum(failures))
    summary["unscored_examples"] = len(rows) - len(scored)
    summary["excerpt_only_examples"] = sum(row.loading is Loading.EXCERPT for row in rows)
    for key, _, worst in HEADLINES:
        if means := _of_examples(scored, key):
            summary[key] = mean(means)
        if bounds := interval(means, [row.origin for row in scored if row.values(key)]):
            summary[f"{key}_interval"] = [float(max(bounds[0], worst)), float(min(bounds[1], 100))]
    floors = {key: _of_examples(scored, field) for key, field in FLOORS.items()}
    if any(floors.values()):
        summary["no_edit"] = {key: mean(values) for key, values in floors.items() if values}
    if best := [row.best_benefit for row in scored if row.values("net_benefit")]:
        summary["best_net_benefit"] = mean(best)
    summary |= _rates(scored)
    summary["unreachable_examples"] = sum(row.is_out_of_reach for row in scored)
    if times := _of_predictions(scored, "latency_ms"):
        summary["latency_ms"] = {"p50": percentile(times, 50), "p90": percentile(times, 90)}
        summary["retried_requests"] = len(_of_predictions(scored, "tries"))
        summary["cached_requests"] = int(sum(_of_predictions(scored, "was_cached")))
    for key in ("prompt_tokens", "completion_tokens"):
        if sizes := _of_predictions(scored, key):
            summary[f"avg_{key}"] = mean(sizes)
    if in_time := _in_time([row for row in scored if row.has_optional_fields]):
        summary["in_time"] = in_time
    is_timed = "net_benefit" in in_time and in_time["examples"] == len(scored)
    summary["ranked_by"] = (IN_TIME if is_timed else HEADLINES[0]).key
    if "net_benefit" in summary and (found := filtered(scored, summary["net_benefit"])):
        summary["filtered"] = found
    summary["slices"] = {kind: {} for kind in SLICE_KINDS}
    for (kind, name), indexes in slice_members(scored).items():
        summary["slices"][kind][name] = _slice([scored[index] for index in indexes])
    return cast(Summary, summary)


def slice_members(rows: Sequence[Row]) -> dict[tuple[str, str], list[int]]:
    """Return the indexes of the rows in each slice, in order of the slices' kinds and names."""
    members = collections.defaultdict(list)
    for index, row in enumerate(rows):
        for each in row.slices:
            members[each].append(index)
    return dict(sorted(members.items(), key=lambda item: (SLICE_KINDS.index(item[0][0]), item[0])))


def _of_predictions(rows: Sequence[Row], field: str) -> list[float]:
    return [value for row in rows for value in row.values(field)]


def _of_examples(rows: Sequence[Row], field: str) -> list[float]:
    return [value for row in rows if (value := row.value(field)) is not None]


def _in_time(rows: Sequence[Row]) -> dict[str, Any]:
    fields = {str(latency): f"at_{latency}_ms" for latency in FIXED_LATENCIES}
    if not (rows := [row for row in rows if all(map(row.values, fields.values()))]):
        return {}
    at_ms = {latency: mean(_of_examples(rows, field)) for latency, field in fields.items()}
    figures: dict[str, Any] = {"examples": len(rows), "at_ms": at_ms}
    if not any(math.isnan(value) for row in rows for value in row.column("in_time")):
        figures["net_benefit"] = mean(means := _of_examples(rows, "in_time"))
        if bounds := interval(means, [row.origin for row in rows]):
            figures["interval"] = [max(bounds[0], MISS), min(bounds[1], 100.0)]
        figures |= {key: mean(values) for key in SPEEDS if (values := _of_examples(rows, key))}
        pairs = (zip(row.column("offers_edit"), row.column("shown"), strict=True) for row in rows)
        if shown := [is_shown for each in pairs for offers, is_shown in each if offers == 1]:
            figures["shown_rate"] = mean(shown)
    return figures


def _slice(rows: Sequence[Row]) -> dict[str, Any]:
    figures: dict[str, Any] = {"examples": len(rows)}
    if len(in_time := _of_examples(rows, IN_TIME.key)) == len(rows):
        figures[IN_TIME.key] = mean(in_time)
    for key, *_ in HEADLINES:
        if means := _of_examples(rows, key):
            figures[key] = mean(means)
    if matches := _of_predictions(rows, "exact_match"):
        figures["exact_match_rate"] = mean(matches)
    return figures


def _rates(rows: Sequence[Row]) -> dict[str, float]:
    names = (
        "help_rate",
        "miss_rate",
        "offer_rate",
        "noise_rate",
        "unwanted_edit_rate",
        "offer_precision",
    )
    cases: dict[str, list[bool]] = {name: [] for name in names}
    fields = "expects_edit", "offers_edit", "exact_match", "net_benefit"
    for row in rows:
        for expects, offers, is_exact, benefit in zip(*map(row.column, fields), strict=True):
            if expects == 1:
                cases["offer_rate"].append(offers == 1)
            elif expects == 0:
                cases["noise_rate"].append(offers != 0)  # A failure has no value, and counts.
                cases["unwanted_edit_rate"].append(offers == 1)
            if offers == 1:
                cases["offer_precision"].append(is_exact == 1)
            if not math.isnan(benefit):
                cases["miss_rate"].append(benefit == MISS)
                if offers == 1:
                    cases["help_rate"].append(benefit > 0)
    return {name: mean(values) for name, values in cases.items() if values}


def _by_table(rows: Sequence[Row]) -> dict[str, Any]:
    """Return the means, totals and counts that the table of metrics asks for."""
    figures: dict[str, Any] = {}
    for key in KEYS:
        values = _of_predictions(rows, key.name) if key.mean or key.total else []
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
        f"{summary['unreachable_examples']:,} out of reach"
    )


def excerpt_remark(count: int) -> str:
    """Return a sentence to show beside a score if some examples had no clone, or else ""."""
    if not count:
        return ""
    return (
        f"{plural(count, 'example')} loaded from the excerpt alone, which changes the score: "
        "run inside the clone, or add --checkout DIR."
    )


def rates(summary: Summary) -> list[str]:
    """Return the summary's shares, each as a sentence."""
    total = plural(summary["total_examples"], "prediction")
    sentences = {
        "help_rate": "Of the edits offered, {:.0%} help",
        "miss_rate": "Of all predictions, {:.0%} fail or offer an edit that does not help",
        "exact_match_rate": f"Exact match {{:.0%}} of {total}",
        "offer_rate": "Where an edit is expected, {:.0%} offer one",
        "unwanted_edit_rate": "Where none is expected, {:.0%} offer one",
        "offer_precision": "Of the edits offered, {:.0%} match exactly",
    }
    return [text.format(summary.get(key)) for key, text in sentences.items() if key in summary]


def trades(summary: Summary) -> list[str]:
    """Return, as sentences, the scores in time and with unsure answers hidden."""
    sentences = []
    if in_time := summary.get("in_time"):
        if "shown_rate" in in_time:
            sentences.append(f"Of the edits offered, {in_time['shown_rate']:.0%} arrive in time")
        if "at_twice_the_speed" in in_time and "latency_ms" in summary:
            twice, half = in_time["at_twice_the_speed"], in_time["at_half_the_speed"]
            sentences.append(
                f"At twice the speed it would score {twice:.1f} in time, and at half {half:.1f}"
            )
        elif "net_benefit" not in in_time:
            values = (f"{value:.1f} at {int(n):,} ms" for n, value in in_time["at_ms"].items())
            sentences.append(f"With no queue, the same answers would score {', '.join(values)}")
    if found := summary.get("filtered"):
        rule = f"Hiding the edits whose {found['confidence']} is below {found['threshold']:.3g}"
        sentences.append(
            f"{rule} keeps {found['kept_rate']:.0%} of them, and scores {found['net_benefit']:.1f}"
            if found["kept_rate"]
            else "No threshold of confidence does better than offering nothing"
        )
    return sentences


def costs(summary: Summary, requests_at_once: int) -> list[str]:
    """Return the summary's latency and tokens, each as a sentence."""
    sentences = []
    if latency := summary.get("latency_ms"):
        queue = f", with {plural(requests_at_once, 'request')} at once" if requests_at_once else ""
        sentences.append(
            f"Latency {latency['p50']:,.0f} ms at the median and {latency['p90']:,.0f} ms "
            f"at the 90th percentile{queue}"
        )
        if retried := summary.get("retried_requests"):
            sentences[-1] += f"; {plural(retried, 'request')} needed more than one try"
        if cached := summary.get("cached_requests"):
            sentences.append(
                f"The latency is too good, since the server had {plural(cached, 'prompt')} cached"
            )
    means = {
        "a prompt": summary.get("avg_prompt_tokens"),
        "an answer": summary.get("avg_completion_tokens"),
    }
    if known := [f"{value:,.0f} in {name}" for name, value in means.items() if value is not None]:
        sentences.append(f"Tokens, on average: {' and '.join(known)}")
    return sentences
