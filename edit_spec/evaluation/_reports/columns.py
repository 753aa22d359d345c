"""The figures of an example's row, for the terminal and the page alike."""

from collections.abc import Callable
from typing import NamedTuple


class Column(NamedTuple):
    """Its value is the mean of `key` over the example's scores."""

    key: str
    title: str
    format: Callable[[float], str]

    def text(self, value: float | None) -> str:
        return "-" if value is None else self.format(value)


def _share(value: float) -> str:
    """Yes or no for all of an example's predictions, and otherwise how many."""
    return {0.0: "no", 1.0: "yes"}.get(value, f"{value:.0%}")


class Headline(NamedTuple):
    """A metric that runs are judged by. Its best is 100."""

    key: str
    title: str
    worst: float


HEADLINES = [
    Headline("edit_progress", "Edit progress", -100),
    Headline("delta_chr_f", "Delta chrF", 0),
]
COLUMNS = [
    Column("edit_progress", "Progress", "{:.1f}".format),
    Column("delta_chr_f", "Delta chrF", "{:.1f}".format),
    Column("exact_match", "Exact", _share),
    Column("cursor_exact_match", "Cursor", _share),
]
