"""Load examples, prompt a model, and score what it predicts. This needs the extra `eval`."""

from .._errors import require_extra as _require_extra

_require_extra("eval", "evaluation", "rapidfuzz", "requests", "jinja2", "tqdm")

from ._api import (  # noqa: E402
    evaluate,
    format_prompt,
    load_project,
    parse_output,
    score_prediction,
    summarize,
)
from ._metrics.chrf import delta_chr_f  # noqa: E402
from ._running.connection import Server  # noqa: E402

__all__ = [
    "Server",
    "delta_chr_f",
    "evaluate",
    "format_prompt",
    "load_project",
    "parse_output",
    "score_prediction",
    "summarize",
]
