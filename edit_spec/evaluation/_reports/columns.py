"""The columns of the reports' tables, for the terminal and the page alike."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .._metrics.benefit import MISS


class Column(NamedTuple):
    key: str
    title: str
    format: Callable[[float], str]
    meaning: str
    is_rare: bool = False  # If so, it is shown only where it is not 0.

    def text(self, value: float | None) -> str:
        return "-" if value is None else self.format(value)

    def of(self, figures: Mapping[str, Any]) -> Any:
        """Return the column's value in a summary or a slice.

        A dot in the key leads into an object.
        """
        outer, _, inner = self.key.partition(".")
        return figures.get(outer, {}).get(inner) if inner else figures.get(outer)


class Headline(NamedTuple):
    """A metric that runs are judged by. Its best is 100."""

    key: str
    title: str
    worst: float

    def of(self, summary: Mapping[str, Any]) -> tuple[float | None, list[float] | None]:
        """Return its mean in a summary, and the mean's interval."""
        if isinstance(inner := summary.get(self.key), dict):
            return inner.get("net_benefit"), inner.get("interval")
        return summary.get(self.key), summary.get(f"{self.key}_interval")

    def texts(self, summary: Mapping[str, Any]) -> tuple[str, str]:
        value, bounds = self.of(summary)
        return (
            "-" if value is None else f"{value:.1f}",
            f"{bounds[0]:.1f} to {bounds[1]:.1f}" if bounds else "-",
        )


def _share(value: float) -> str:
    """Show a share as "yes" for all, "no" for none, and otherwise as a percentage."""
    return {0.0: "no", 1.0: "yes"}.get(value, f"{value:.0%}")


_SCORE, _RATE, _COUNT, _TIME = (
    each.format for each in ("{:.1f}", "{:.0%}", "{:,.0f}", "{:,.0f} ms")
)
HEADLINES = [
    Headline("net_benefit", "Net benefit", MISS),
    Headline("edit_progress", "Edit progress", -100),
    Headline("delta_chr_f", "Delta chrF", 0),
]
IN_TIME = Headline("in_time", "Net benefit in time", MISS)

BENEFIT = Column(
    "net_benefit",
    "Benefit",
    _SCORE,
    "Net benefit: what the predictions are worth to someone who accepts only those that help. "
    "No edit scores 0, an edit that helps up to 100, and any other edit or a failure −25.",
)
_PROGRESS = Column(
    "edit_progress",
    "Progress",
    _SCORE,
    "Edit progress: the share of the remaining typing that is saved. 100 is best, doing nothing "
    "is 0 where an edit is wanted, and an edit that must be taken back goes down to −100.",
)
_CHRF = Column(
    "delta_chr_f",
    "Delta chrF",
    _SCORE,
    "Zed's measure of how alike the two edits are, from 0 to 100, which is best. It charges "
    "nothing for a wrong edit, and does not see indentation.",
)
_IN_TIME = Column(
    "in_time.net_benefit",
    "In time",
    _SCORE,
    "Net benefit in time: an answer counts only if, when it arrives, the person has done nothing "
    "or has typed its start.",
)
_OWN_IN_TIME = _IN_TIME._replace(key="in_time")
_EXACT = "Whether the text after the edit is just the expected one."

# Of an example: the mean of a key of its scores, or else of its predictions.
COLUMNS = [
    _OWN_IN_TIME,
    BENEFIT,
    _PROGRESS,
    _CHRF,
    Column("exact_match", "Exact", _share, _EXACT),
    Column("cursor_exact_match", "Cursor", _share, "Whether the cursor is left where expected."),
    Column("latency_ms", "Latency", _TIME, "The time for an answer, the server's queue included."),
]
# Of a slice and of a run: a key of the summary.
SLICE_COLUMNS = [
    _OWN_IN_TIME,
    BENEFIT,
    _PROGRESS,
    _CHRF,
    Column("exact_match_rate", "Exact", _RATE, _EXACT),
    Column("examples", "Examples", _COUNT, "How many were scored."),
]
_FAILED = Column("failed_predictions", "Failed", _COUNT, "Answers that could not be used.")
_OUT_OF_REACH = Column(
    "unreachable_examples",
    "Out of reach",
    _COUNT,
    "Examples whose edit the prompt format can't express. They stay in the means.",
)
_MEDIAN = Column("latency_ms.p50", "Latency", _TIME, "Half of the answers took no longer.")
_NOISE = Column(
    "unwanted_edit_rate", "Unwanted", _RATE, "How often it offers an edit where none is wanted."
)
_RETRIED = Column(
    "retried_requests", "Retried", _COUNT, "Requests that needed more than one try.", True
)
_RANKING_COLUMNS = [
    Column(
        "filtered.net_benefit",
        "Filtered",
        _SCORE,
        "Net benefit if unsure answers are hidden, by a threshold chosen on other examples.",
    ),
    Column("help_rate", "Helps", _RATE, "Of the edits offered, the share that help."),
    _NOISE,
    _FAILED,
    _OUT_OF_REACH,
    _MEDIAN,
    _RETRIED,
]
RUN_COLUMNS = [
    _IN_TIME,
    *SLICE_COLUMNS[1:5],
    _NOISE,
    _FAILED,
    _OUT_OF_REACH,
    Column("total_examples", "Scored", _COUNT, "How many predictions the run's figures rest on."),
    _MEDIAN,
    _RETRIED,
    Column("latency_ms.p90", "90th", _TIME, "Nine answers in ten took no longer."),
    Column("avg_prompt_tokens", "Tokens in", _COUNT, "The mean size of a prompt."),
    Column("avg_completion_tokens", "Tokens out", _COUNT, "The mean size of an answer."),
]


def with_values(columns: list[Column], rows: list[Any]) -> list[Column]:
    """Return the columns that some summary or slice has a value for."""
    shown = (each for each in columns if any(each.of(row) is not None for row in rows))
    return [each for each in shown if not each.is_rare or any(map(each.of, rows))]


def ranking_columns(headline: Headline) -> list[Column]:
    """Return the columns that follow a ranking's headline. The first is the other net benefit."""
    return [
        BENEFIT._replace(title="Net benefit") if headline is IN_TIME else _IN_TIME,
        *_RANKING_COLUMNS,
    ]
