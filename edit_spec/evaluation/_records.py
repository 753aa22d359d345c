"""The shapes of what each step puts in a record. They are Zed's."""

from typing import Any, NotRequired, TypedDict


class Range(TypedDict):
    start: int
    end: int


class Event(TypedDict):
    event: str
    path: str
    old_path: str
    diff: str
    predicted: bool
    in_open_source_repo: bool


class RelatedExcerpt(TypedDict):
    row_range: Range
    text: str
    order: NotRequired[int]


class RelatedFile(TypedDict):
    path: str
    max_row: int
    excerpts: list[RelatedExcerpt]


class PromptInputs(TypedDict):
    cursor_path: str
    cursor_excerpt: str
    cursor_offset_in_excerpt: int
    excerpt_start_row: NotRequired[int]
    events: list[Event]
    related_files: list[RelatedFile] | None
    excerpt_ranges: dict[str, Range]
    syntax_ranges: list[Range] | None


class Prompt(TypedDict):
    input: str
    expected_output: str | None
    rejected_output: str | None
    prefill: str
    provider: str


class Cursor(TypedDict):
    path: str
    row: int
    column: int
    offset: int
    editable_region_offset: int


class Prediction(TypedDict, total=False):
    actual_patch: str
    actual_output: str
    actual_cursor: Cursor
    error: str
    provider: str
    model: str


class Score(TypedDict, total=False):
    delta_chr_f: float
    delta_chr_f_true_positives: int
    delta_chr_f_false_positives: int
    delta_chr_f_false_negatives: int
    delta_chr_f_precision: float
    delta_chr_f_recall: float
    delta_chr_f_beta: float
    exact_match: bool
    expected_index: int
    braces_disbalance: int
    exact_lines_tp: int
    exact_lines_fp: int
    exact_lines_fn: int
    cursor_distance: int
    cursor_exact_match: bool
    inserted_tokens: int
    deleted_tokens: int
    has_isolated_whitespace_changes: bool
    wrong_editable_region: bool | None
    kept_rate: float
    recall_rate: float
    kept_chars: int
    correctly_deleted_chars: int
    discarded_chars: int
    reversal_ratio: float
    cumulative_logprob: float
    avg_logprob: float
    error: str


# Which keys it has depends on which keys the scores have.
Summary = dict[str, Any]
