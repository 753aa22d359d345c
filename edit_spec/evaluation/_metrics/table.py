"""The table of metrics: how each is measured, what a failure gets, and how it is summed up."""

import enum
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from . import benefit, chrf, kept, lines, progress
from .pairing import Pairing, compare_cursors
from .reversal import reversal_ratio


class IfFailed(enum.Enum):
    ABSENT = enum.auto()
    AS_NO_EDIT = enum.auto()  # What no edit gets against the first expected patch.


class ScoreKey(NamedTuple):
    """A key of a score. `mean`, `total` and `counted` name keys of the summary."""

    name: str
    if_failed: float | IfFailed | None = 0
    mean: str | None = None
    total: str | None = None
    counted: str | None = None


class Metric(NamedTuple):
    """A metric. `measure` returns a value for each key, or None to leave the key out."""

    measure: Callable[[Pairing], Sequence[float | str | None]]
    keys: list[ScoreKey]


def _reversal(pair: Pairing) -> list[float]:
    user = pair.target.last_edit if pair.edits_cursor_file else None
    return [reversal_ratio(user, pair.actual) if user else 0.0]


def _kept(pair: Pairing) -> kept.Kept:
    if kept.are_comparable(pair.expected, pair.actual):
        return kept.kept_rate(pair.expected.tokens, pair.actual.tokens)
    return kept.Kept(0.0, 0.0, 0, 0, kept.growth(pair.actual))


def _wrong_region(pair: Pairing) -> list[bool]:
    removes = lines.removes_first_rows
    return [pair.edits_cursor_file and removes(pair.actual, pair.target.editable_rows)]


METRICS = [
    Metric(
        lambda pair: (*pair.chrf, chrf.BETA),
        [
            ScoreKey("delta_chr_f", 0.0, mean="avg_delta_chr_f"),
            ScoreKey("delta_chr_f_true_positives", total="delta_chr_f_true_positives"),
            ScoreKey("delta_chr_f_false_positives", total="delta_chr_f_false_positives"),
            ScoreKey(
                "delta_chr_f_false_negatives",
                IfFailed.AS_NO_EDIT,
                total="delta_chr_f_false_negatives",
            ),
            ScoreKey("delta_chr_f_precision", 0.0, mean="delta_chr_f_precision"),
            ScoreKey("delta_chr_f_recall", 0.0, mean="delta_chr_f_recall"),
            ScoreKey("delta_chr_f_beta", chrf.BETA),
        ],
    ),
    Metric(
        lambda pair: pair.lines,
        [
            ScoreKey("exact_lines_tp", total="exact_lines_true_positives"),
            ScoreKey("exact_lines_fp", total="exact_lines_false_positives"),
            ScoreKey("exact_lines_fn", IfFailed.AS_NO_EDIT, total="exact_lines_false_negatives"),
        ],
    ),
    Metric(
        lambda pair: compare_cursors(pair.wanted.cursor, pair.made.cursor),
        [
            ScoreKey("cursor_distance", IfFailed.ABSENT, mean="cursor_avg_distance"),
            ScoreKey(
                "cursor_exact_match",
                IfFailed.ABSENT,
                mean="cursor_exact_match_rate",
                total="cursor_exact_matches",
                counted="cursor_total_evaluated",
            ),
        ],
    ),
    Metric(
        lambda pair: (pair.is_exact, pair.index),
        [ScoreKey("exact_match", False, mean="exact_match_rate"), ScoreKey("expected_index")],
    ),
    Metric(
        lambda pair: [max(itertools.starmap(progress.progress, pair.each_comparison()))],
        [ScoreKey("edit_progress", progress.WORST)],
    ),
    Metric(
        lambda pair: [benefit.benefit_of_offer(pair.each_comparison()) if pair.made.texts else 0.0],
        [ScoreKey("net_benefit", benefit.MISS)],
    ),
    Metric(
        lambda pair: (pair.target.expects_edit, bool(pair.made.texts), pair.target.place),
        [
            ScoreKey("expects_edit", IfFailed.AS_NO_EDIT),
            ScoreKey("offers_edit", IfFailed.ABSENT),
            ScoreKey("place", IfFailed.AS_NO_EDIT),
        ],
    ),
    Metric(
        lambda pair: [lines.braces_disbalance(pair.actual)],
        [ScoreKey("braces_disbalance", mean="avg_braces_disbalance")],
    ),
    Metric(
        lambda pair: lines.token_counts(pair.actual),
        [ScoreKey("inserted_tokens"), ScoreKey("deleted_tokens")],
    ),
    Metric(
        lambda pair: [lines.has_isolated_whitespace(pair.actual, pair.cursor_index())],
        [
            ScoreKey(
                "has_isolated_whitespace_changes",
                False,
                mean="isolated_whitespace_rate",
                total="isolated_whitespace_count",
            )
        ],
    ),
    Metric(
        _wrong_region, [ScoreKey("wrong_editable_region", None, mean="wrong_editable_region_rate")]
    ),
    Metric(_reversal, [ScoreKey("reversal_ratio", 0.0, mean="avg_reversal_ratio")]),
    Metric(
        _kept,
        [
            ScoreKey("kept_rate", 0.0, mean="avg_kept_rate", counted="kept_rate_examples"),
            ScoreKey("recall_rate", 0.0, mean="avg_recall_rate", counted="recall_rate_examples"),
            ScoreKey("kept_chars", total="total_kept_chars"),
            ScoreKey("correctly_deleted_chars", total="total_correctly_deleted_chars"),
            ScoreKey("discarded_chars", total="total_discarded_chars"),
        ],
    ),
]
KEYS = [key for metric in METRICS for key in metric.keys]
