"""Load examples, prompt a model, and score what it predicts. This needs the extra `eval`."""

from .._errors import require_extra as _require_extra

_require_extra("eval", "evaluation", "rapidfuzz", "requests", "jinja2")

from ._api import (  # noqa: E402
    add_context,
    compare,
    distill,
    evaluate,
    format_prompt,
    load_project,
    parse_output,
    score_prediction,
    summarize,
    write_report,
)
from ._asking.server import Server, ServerError  # noqa: E402
from ._jobs.bench import bench  # noqa: E402
from ._jobs.outcome import Outcome  # noqa: E402
from ._jobs.rank import rank  # noqa: E402
from ._jobs.review import Proposal, review  # noqa: E402
from ._jobs.run import run  # noqa: E402
from ._metrics.benefit import net_benefit  # noqa: E402
from ._metrics.chrf import delta_chr_f  # noqa: E402
from ._metrics.progress import edit_progress  # noqa: E402
from ._records import Prediction, Prompt, PromptInputs, Score, Summary  # noqa: E402

__all__ = [
    "Outcome",
    "Prediction",
    "Prompt",
    "PromptInputs",
    "Proposal",
    "Score",
    "Server",
    "ServerError",
    "Summary",
    "add_context",
    "bench",
    "compare",
    "delta_chr_f",
    "distill",
    "edit_progress",
    "evaluate",
    "format_prompt",
    "load_project",
    "net_benefit",
    "parse_output",
    "rank",
    "review",
    "run",
    "score_prediction",
    "summarize",
    "write_report",
]
