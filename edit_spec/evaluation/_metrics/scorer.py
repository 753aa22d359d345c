"""Score an example's predictions. What they share is worked out once."""

import functools
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..._errors import EditSpecError
from ..._text.offsets import char_index
from .._context.inputs import character_start
from .._context.scene import Place, Result, Scene
from .._records import Score
from . import chrf as _chrf
from . import kept as _kept
from . import lines as _lines
from .edit import Edit
from .reversal import reversal_ratio, undone

_NO_EDIT = Result({}, None)
_TELLING_ROWS = 3
_MOST_REMEMBERED = 64


class _Measured(Edit):
    def __init__(self, old: str, new: str) -> None:
        super().__init__(old, new)
        self.refuse_if_large()
        self.distances = _chrf.distances(old, new, self.trimmed)
        self.lines: Counter[str] = _lines.signed_lines(self)

    @functools.cached_property
    def tokens(self) -> _kept.Tokens:
        return _kept.edited_tokens(self)


class _Pairing(NamedTuple):
    """A prediction beside one of the expected patches."""

    number: int
    keys: list[str]
    expected: _Measured
    actual: _Measured
    chrf: _chrf.ChrF
    lines: tuple[int, int, int]
    cursor: Score

    def rank(self) -> tuple[float, ...]:
        hits, extra, missed = self.lines
        f1 = hits and 2 * hits / (2 * hits + extra + missed)
        is_exact = self.actual.new == self.expected.new
        return (
            self.chrf.score,
            is_exact,
            f1,
            self.cursor.get("cursor_exact_match", False),
            self.number,
        )


class Scorer:
    """Making one raises if the example is unscorable."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.files = scene.files
        self._edits: dict[tuple[str, str], _Measured] = {}
        self.expected = []
        for index, patch in enumerate(scene.spec.expected_patches or [""]):
            try:
                self.expected.append(result := self.files.result(patch))
                self._edit(self._keys(result, _NO_EDIT), result)
            except EditSpecError as error:
                raise type(error)(f"expected_patches[{index}]: {error.message}") from None

    def score(self, prediction: Mapping[str, Any]) -> Score:
        """`prediction` is parsed, and of the right shape."""
        try:
            score = self._score(self.result(prediction))
        except EditSpecError as error:
            score = self._failed(error.message)
        if prediction.get("cumulative_logprob") is not None:
            score["cumulative_logprob"] = prediction["cumulative_logprob"]
        if prediction.get("avg_logprob") is not None:
            score["avg_logprob"] = prediction["avg_logprob"]
        return score

    def no_edit_score(self) -> float:
        return max(self._pair(index, _NO_EDIT).chrf.score for index in range(len(self.expected)))

    def result(self, prediction: Mapping[str, Any]) -> Result:
        files, patch = self.files, prediction.get("actual_patch")
        if prediction.get("error") is not None or patch is None:
            raise EditSpecError(
                prediction.get("error") or "the prediction has no patch and no output"
            )
        # An output that was parsed before there was a clone has the excerpt's line numbers.
        is_relative = self.scene.inputs.start_row is None and bool(prediction.get("actual_output"))
        try:
            result = files.result(patch, counts_from_excerpt=files.is_whole and is_relative)
        except EditSpecError as error:
            raise EditSpecError(f"the patch does not apply: {error.message}") from None
        if not (stored := prediction.get("actual_cursor")):
            return result
        key = files.key_of(stored["path"]) if stored.get("path") else files.key
        offset = stored["offset"] + (files.excerpt_start if key == files.key else 0)
        text = result.texts.get(key, files.text if key == files.key else None)
        if text is not None:
            offset = character_start(text.encode(errors="surrogatepass"), offset)
        return Result(result.texts, Place(key, offset))

    def _keys(self, wanted: Result, made: Result) -> list[str]:
        """The files whose texts are joined."""
        first = self.files.key
        return sorted(wanted.texts | made.texts, key=lambda key: (key != first, key)) or [first]

    def _edit(self, keys: list[str], result: Result) -> _Measured:
        old = [self.files.original(key) for key in keys]
        texts = "\n".join(old), "\n".join(map(result.texts.get, keys, old))
        if texts not in self._edits:
            if len(self._edits) > _MOST_REMEMBERED:
                self._edits.clear()
            self._edits[texts] = _Measured(*texts)
        return self._edits[texts]

    def _pair(self, index: int, made: Result) -> _Pairing:
        wanted = self.expected[index]
        keys = self._keys(wanted, made)
        expected, actual = self._edit(keys, wanted), self._edit(keys, made)
        chrf = _chrf.compare(expected.distances, actual.distances, expected.new, actual.new)
        lines = _lines.exact_lines(expected.lines, actual.lines)
        return _Pairing(
            index, keys, expected, actual, chrf, lines, _cursors(wanted.cursor, made.cursor)
        )

    def _score(self, made: Result) -> Score:
        best = max((self._pair(n, made) for n in range(len(self.expected))), key=_Pairing.rank)
        expected, actual = best.expected, best.actual
        score = _chrf_and_lines(best.chrf, best.lines) | best.cursor
        score["exact_match"], score["expected_index"] = actual.new == expected.new, best.number
        score["braces_disbalance"] = _lines.braces_disbalance(actual)
        score["inserted_tokens"], score["deleted_tokens"] = _lines.token_counts(actual)
        score["has_isolated_whitespace_changes"] = _lines.has_isolated_whitespace(
            actual, self._cursor_index(best.keys, made)
        )
        edits_cursor_file = self.files.key in made.texts
        score["wrong_editable_region"] = edits_cursor_file and self._removes_first_rows(actual)
        user = self._last_edit if edits_cursor_file else None
        score["reversal_ratio"] = reversal_ratio(user, actual) if user else 0.0
        if _kept.are_comparable(expected, actual):
            return score | _kept.kept_rate(expected.tokens, actual.tokens)
        return score | _kept.nothing_kept(_kept.growth(actual))

    def _failed(self, cause: str) -> Score:
        idle = self._pair(0, _NO_EDIT)
        chrf = _chrf.ChrF(0.0, 0, 0, idle.chrf.false_negatives, 0.0, 0.0)
        return {
            **_chrf_and_lines(chrf, idle.lines),
            "exact_match": False,
            "expected_index": 0,
            "braces_disbalance": 0,
            "inserted_tokens": 0,
            "deleted_tokens": 0,
            "has_isolated_whitespace_changes": False,
            "wrong_editable_region": None,
            "reversal_ratio": 0.0,
            **_kept.nothing_kept(0),
            "error": cause,
        }

    def _cursor_index(self, keys: list[str], made: Result) -> int | None:
        """In the joined text."""
        if made.cursor is None or made.cursor.file not in made.texts:
            return None
        key, offset = made.cursor
        above = (
            made.texts.get(each, self.files.original(each)) for each in keys[: keys.index(key)]
        )
        return sum(len(text) + 1 for text in above) + char_index(made.texts[key], offset)

    def _removes_first_rows(self, actual: Edit) -> bool:
        long_runs = [run.rows for run in actual.runs if len(run.removed) >= _TELLING_ROWS]
        if not long_runs:
            return False
        inputs = self.scene.inputs
        editable, _ = inputs.ranges
        first, last = inputs.row_of(editable["start"]), inputs.row_of(editable["end"])
        row = self.files.excerpt_row + first
        return last - first + 1 >= _TELLING_ROWS and any(
            rows.old_start <= row <= rows.old_stop - _TELLING_ROWS for rows in long_runs
        )

    @functools.cached_property
    def _last_edit(self) -> Edit | None:
        """What the user last did in the cursor's file, unless it was a prediction."""
        files = self.files
        for event in reversed(self.scene.inputs.events):
            if files.key_of(event["path"]) == files.key:
                if event.get("predicted"):
                    break
                return Edit(undone(files.buffer, event["diff"]), files.text)
        return None


def _cursors(expected: Place | None, actual: Place | None) -> Score:
    if expected and actual and expected.file == actual.file:
        distance = abs(expected.offset - actual.offset)
        return {"cursor_distance": distance, "cursor_exact_match": distance == 0}
    return {"cursor_exact_match": False} if expected or actual else {}


def _chrf_and_lines(chrf: _chrf.ChrF, lines: tuple[int, int, int]) -> Score:
    return {
        "delta_chr_f": chrf.score,
        "delta_chr_f_true_positives": chrf.true_positives,
        "delta_chr_f_false_positives": chrf.false_positives,
        "delta_chr_f_false_negatives": chrf.false_negatives,
        "delta_chr_f_precision": chrf.precision,
        "delta_chr_f_recall": chrf.recall,
        "delta_chr_f_beta": _chrf.BETA,
        "exact_lines_tp": lines[0],
        "exact_lines_fp": lines[1],
        "exact_lines_fn": lines[2],
    }
