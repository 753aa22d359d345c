"""The types of what each step stores in a record. Stored values are checked against them.

A stored value may lack a key that is `NotRequired` or may be None. Other keys pass unchecked.
"""

import functools
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NotRequired, TypedDict

from .._errors import ParseError
from .._formats.record import wrong_type
from .._text.ranges import Range

FIXED_LATENCIES = (100, 300, 1000)
# The keys of a score in time at other speeds, and what each multiplies the latency by.
SPEEDS = {"at_twice_the_speed": 0.5, "at_half_the_speed": 2}
BASELINE_PREFIX = "baseline:"  # Of the model's name.


class NextStep(TypedDict):
    """What the person did after the moment. Offsets are bytes of the excerpt as it then was.

    With `text` it is an edit, and otherwise a move. With no `offset`, it was somewhere else.
    """

    delay_ms: int
    offset: NotRequired[int]
    deleted: NotRequired[int]
    text: NotRequired[str]


class Event(TypedDict):
    event: NotRequired[str]
    path: str
    old_path: str
    diff: str
    predicted: NotRequired[bool]
    in_open_source_repo: NotRequired[bool]


class RelatedExcerpt(TypedDict):
    row_range: Range
    text: str
    order: NotRequired[int]
    context_source: NotRequired[str]


class RelatedFile(TypedDict):
    path: str
    max_row: int
    excerpts: list[RelatedExcerpt]


class MadeFrom(TypedDict, total=False):
    """Digests of what a stored result was made from."""

    example: str
    context: list[str]  # The keys that the step `context` filled.
    inputs: str
    patches: str
    provider_file: str
    request: str
    reader: str  # The version of the rules for reading answers, and the provider file's digest.
    hit_limit: bool  # The server stopped the answer at the token limit.
    is_unusable: bool  # The answer has failed, whatever its text is.
    outdated: bool  # Version 0.4 or 0.5 has set the answer aside.
    address: str
    prediction: str
    settings: str


class PromptInputs(TypedDict):
    """The text around the cursor, the history and the related files."""

    cursor_path: str
    cursor_excerpt: str
    cursor_offset_in_excerpt: int
    excerpt_start_row: NotRequired[int]
    events: list[Event]
    related_files: list[RelatedFile] | None
    excerpt_ranges: dict[str, Range]
    syntax_ranges: list[Range] | None
    made_from: NotRequired[MadeFrom]


class Prompt(TypedDict):
    """What a model is sent, and what it should and should not answer."""

    input: str
    system: NotRequired[str]
    expected_output: str | None
    rejected_output: str | None
    prefill: NotRequired[str]
    provider: NotRequired[str]
    made_from: NotRequired[MadeFrom]


class Cursor(TypedDict):
    path: NotRequired[str]
    row: NotRequired[int]
    column: NotRequired[int]
    offset: int
    editable_region_offset: NotRequired[int]


class Settings(TypedDict, total=False):
    """How a server was asked. It has no `path` if that is unusual, since it might have a key."""

    api: str
    path: str
    max_tokens: int
    temperature: float


class Prediction(TypedDict, total=False):
    """A model's output, and the patch that it means or else an error."""

    actual_patch: str
    actual_output: str
    actual_cursor: Cursor
    error: str
    provider: str
    model: str
    latency_ms: float
    prompt_tokens: int
    completion_tokens: int
    requests_at_once: int
    asked_at: str
    server: str
    served_as: str
    settings: Settings
    tries: int
    was_cached: bool
    was_speculated: bool
    cumulative_logprob: float
    avg_logprob: float
    made_from: MadeFrom


class Score(TypedDict, total=False):
    """The metrics of one prediction. The manual's page on metrics explains each key."""

    delta_chr_f: typing.Required[float]
    delta_chr_f_true_positives: int
    delta_chr_f_false_positives: int
    delta_chr_f_false_negatives: int
    delta_chr_f_precision: float
    delta_chr_f_recall: float
    delta_chr_f_beta: float
    exact_match: bool
    expected_index: int
    edit_progress: float
    net_benefit: float
    expects_edit: bool
    offers_edit: bool
    place: str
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
    in_time: "ScoreInTime"
    no_edit: "Floor"
    out_of_reach: bool
    error: str
    made_from: MadeFrom


AtLatencies = TypedDict("AtLatencies", {"100": float, "300": float, "1000": float})


class ScoreInTime(TypedDict):
    """Only `at_ms` is there if the prediction has no latency, or one that includes a queue."""

    at_ms: AtLatencies
    net_benefit: NotRequired[float]
    shown: NotRequired[bool]
    at_twice_the_speed: NotRequired[float]
    at_half_the_speed: NotRequired[float]


class InTime(TypedDict):
    """The examples that have delays."""

    examples: int
    at_ms: AtLatencies
    net_benefit: NotRequired[float]
    interval: NotRequired[list[float]]
    shown_rate: NotRequired[float]
    at_twice_the_speed: NotRequired[float]
    at_half_the_speed: NotRequired[float]


class Filtered(TypedDict):
    """The run if offers whose `confidence` is below `threshold` were hidden."""

    confidence: str
    threshold: float
    kept_rate: float
    net_benefit: float


class Floor(TypedDict, total=False):
    """What predicting no edit scores."""

    delta_chr_f: float
    edit_progress: float


class Slice(TypedDict, total=False):
    """The examples that share a tag, a language, a place or a repository."""

    examples: int
    in_time: float
    net_benefit: float
    delta_chr_f: float
    edit_progress: float
    exact_match_rate: float


class Slices(TypedDict):
    tag: dict[str, Slice]
    language: dict[str, Slice]
    place: dict[str, Slice]
    repository: dict[str, Slice]


class Latency(TypedDict):
    p50: float
    p90: float


class Summary(TypedDict, total=False):
    """A run's scores, summed up. A mean or a rate with nothing to count is absent."""

    total_examples: int
    avg_delta_chr_f: float
    delta_chr_f_beta: float
    delta_chr_f_true_positives: int
    delta_chr_f_false_positives: int
    delta_chr_f_false_negatives: int
    delta_chr_f_precision: float
    delta_chr_f_recall: float
    avg_braces_disbalance: float
    exact_lines_true_positives: int
    exact_lines_false_positives: int
    exact_lines_false_negatives: int
    exact_lines_precision: float
    exact_lines_recall: float
    exact_lines_f1: float
    avg_reversal_ratio: float
    cursor_exact_match_rate: float
    cursor_exact_matches: int
    cursor_total_evaluated: int
    cursor_avg_distance: float
    wrong_editable_region_rate: float
    isolated_whitespace_rate: float
    isolated_whitespace_count: int
    avg_kept_rate: float
    avg_recall_rate: float
    kept_rate_examples: int
    recall_rate_examples: int
    total_kept_chars: int
    total_correctly_deleted_chars: int
    total_discarded_chars: int
    exact_match_rate: float
    failed_predictions: int
    unscored_examples: int
    excerpt_only_examples: int
    delta_chr_f: float
    delta_chr_f_interval: list[float]
    edit_progress: float
    edit_progress_interval: list[float]
    net_benefit: float
    net_benefit_interval: list[float]
    best_net_benefit: float
    help_rate: float
    miss_rate: float
    no_edit: Floor
    offer_rate: float
    noise_rate: float
    unwanted_edit_rate: float
    offer_precision: float
    unreachable_examples: int
    latency_ms: Latency
    retried_requests: int
    cached_requests: int
    ranked_by: str
    avg_prompt_tokens: float
    avg_completion_tokens: float
    in_time: InTime
    filtered: Filtered
    slices: Slices


def require(value: Any, shape: Any, path: str) -> Any:
    """Check a value against a type of this module, and return it.

    An error names the key, starting with `path`. Whole floats such as 120.0 become integers,
    because a table turns integer columns with gaps into floats.
    """
    try:
        return _checker(shape)(value)
    except _Mismatch as mismatch:
        path += mismatch.path
        if mismatch.value is None:
            raise ParseError(f"{path} is missing or null") from None
        if mismatch.shape is int and type(mismatch.value) is int:
            raise ParseError(f"{path} must not be negative") from None
        wrong_type(path, _NAMES[mismatch.shape], mismatch.value)


def stored_list(extra: Mapping[str, Any], key: str, shape: Any) -> list[Any]:
    """Return the checked list under `key`, or an empty one if the record has none."""
    found = extra.get(key)
    return [] if found is None else list(require(found, shape, key))


_NAMES = {
    str: "a string",
    int: "an integer",
    bool: "a boolean",
    float: "a number",
    list: "a list",
    dict: "an object",
}
_Check = Callable[[Any], Any]


class _Mismatch(Exception):
    """A value has the wrong type.

    Its path is added on the way out, so valid values cost nothing.
    """

    def __init__(self, shape: type, value: object) -> None:
        self.shape, self.value, self.path = shape, value, ""


class _Field(NamedTuple):
    key: str
    shape: Any
    is_required: bool
    check: _Check


@functools.cache
def _checker(shape: Any) -> _Check:
    if typing.is_typeddict(shape):
        hints = typing.get_type_hints(shape).items()
        return functools.partial(_check_object, [_field(shape, *hint) for hint in hints])
    if typing.get_origin(shape) is list:
        return functools.partial(_check_list, _checker(*typing.get_args(shape)))
    if typing.get_origin(shape) is dict:  # Its values are checked where they are used.
        return functools.partial(_check_object, [])
    return functools.partial(_check_plain, shape)


def _field(owner: Any, key: str, shape: Any) -> _Field:
    is_required = key in owner.__required_keys__
    if isinstance(shape, types.UnionType):
        shape, is_required = typing.get_args(shape)[0], False
    return _Field(key, shape, is_required, _checker(shape))


def _check_object(fields: list[_Field], value: Any) -> Any:
    if type(value) is not dict and not isinstance(value, Mapping):
        raise _Mismatch(dict, value)
    for key, shape, is_required, check in fields:
        found: Any = value.get(key)
        if type(found) is shape and (shape is not int or found >= 0):
            continue
        if found is None and not is_required:
            continue
        try:
            checked = check(found)
        except _Mismatch as mismatch:
            mismatch.path = f".{key}{mismatch.path}"
            raise
        if checked is not found:
            value = {**value, key: checked}
    return value


def _check_list(check: _Check, value: Any) -> Any:
    if not isinstance(value, list):
        raise _Mismatch(list, value)
    for index, item in enumerate(value):
        try:
            checked = check(item)
        except _Mismatch as mismatch:
            mismatch.path = f"[{index}]{mismatch.path}"
            raise
        if checked is not item:
            value = [*value[:index], checked, *value[index + 1 :]]
    return value


def _check_plain(shape: type, value: Any) -> Any:
    if shape is int and type(value) is float and value.is_integer():
        value = int(value)
    is_right = type(value) is shape or (shape is float and type(value) is int)
    if not is_right or (shape is int and value < 0):
        raise _Mismatch(shape, value)
    return value
