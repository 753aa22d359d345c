"""Draw an example for a terminal. Signs and labels carry the meaning, and colour adds to it."""

from collections.abc import Iterator
from typing import Any

from .._checks.reach import why_out_of_reach
from .._errors import CursorError, MissingExtraError
from .._patch.cursor import cursor_columns
from .._patch.diff import Diff
from .._patch.listing import ListedLine, diff_rows, excerpt_rows
from .._spec import ExampleSpec
from .._text.display import printable
from .._text.offsets import split_lines, to_lf
from .._text.private import masked
from .terminal import Painter, source_text

_CURSOR = "▌"
_COLOURS = {"-": ("red",), "+": ("green",), " ": ()}


class View:
    """Yields the lines that show an example. `failed` is set once a cursor could not be read."""

    def __init__(self, paint: Painter) -> None:
        self.paint = paint
        self.failed = False

    def example(self, spec: ExampleSpec) -> Iterator[str]:
        yield self.paint(printable(spec.name), "bold", "cyan")
        yield printable(
            f"{spec.repository_url or '(no repository)'} at {spec.revision or '(no revision)'}"
        )
        if spec.uncommitted_diff:
            yield self.title("Uncommitted diff")
            yield from self._edits(Diff(spec.uncommitted_diff))
        yield self.title("Edit history")
        yield from self._edits(Diff(spec.edit_history)) if spec.edit_history else ["  (none)"]
        yield from self._excerpt(spec)
        for number, patch in enumerate(spec.expected_patches, 1):
            yield self.title(f"Expected patch {number} of {len(spec.expected_patches)}")
            if reason := why_out_of_reach(spec, patch):
                yield self.warning(f"out of the default model's reach: {reason}")
            yield from self.patch(patch)
        if not spec.expected_patches:
            yield self.title("No expected patch")
        if spec.rejected_patch is not None:
            yield self.title("Rejected patch")
            yield from self.patch(spec.rejected_patch)
        predictions, scores = (_listed(spec.extra.get(key)) for key in ("predictions", "score"))
        for index, prediction in enumerate(predictions):
            maker = ", ".join(
                str(prediction[k]) for k in ("model", "provider") if prediction.get(k)
            )
            yield self.title(
                f"Prediction {index + 1} of {len(predictions)}" + (maker and f" ({maker})")
            )
            score = scores[index] if index < len(scores) else {}
            if cause := _why_stale(spec, prediction):
                yield self.warning(cause)
            yield from self._prediction(prediction, {} if cause else score)

    def _prediction(self, prediction: dict[str, Any], score: dict[str, Any]) -> Iterator[str]:
        if isinstance(value := score.get("delta_chr_f"), int | float):
            facts = [f"delta chrF {value:.1f}"]
            if isinstance(progress := score.get("edit_progress"), int | float):
                facts.insert(0, f"edit progress {progress:.1f}")
            if isinstance(benefit := score.get("net_benefit"), int | float):
                facts.insert(0, f"net benefit {benefit:.1f}")
            for key, title in (
                ("exact_match", "exact match"),
                ("cursor_exact_match", "exact cursor"),
            ):
                facts += (
                    [f"{'' if score[key] else 'no '}{title}"] if score.get(key) is not None else []
                )
            if isinstance(kept := score.get("kept_rate"), int | float):
                facts.append(f"kept rate {kept:.0%}")
            yield "  " + ", ".join(facts)
        if error := score.get("error") or prediction.get("error"):
            yield self.warning(str(error))
        if isinstance(patch := prediction.get("actual_patch"), str):
            yield from self.patch(patch)
        elif output := prediction.get("actual_output"):
            yield self.paint("  output:", "dim")
            yield from self._plain(str(output))

    def title(self, text: str) -> str:
        return "\n" + self.paint(printable(text), "bold")

    def warning(self, message: str) -> str:
        return self.paint(f"  ! {printable(message)}", "yellow")

    def _row(self, row: ListedLine) -> str:
        paint, kind, text, index = self.paint, row.kind, masked(row.text), row.cursor
        if kind == "file":
            return "  " + paint(printable(text), "blue")
        if kind == "stray":
            return self.warning(f"not part of the diff: {text}")
        if kind not in _COLOURS:
            return paint("      ..." if kind == "gap" else f"  {text}", "dim")
        before = paint(f"{kind} {source_text(text[:index])}", *_COLOURS[kind])
        if index is None:
            return f"    {before}"
        after = paint(source_text(text[index:]), *_COLOURS[kind])
        return f"    {before}{paint(_CURSOR, 'bold', 'yellow')}{after}"

    def _plain(self, text: str) -> Iterator[str]:
        return (self._row(ListedLine(" ", line)) for line in split_lines(text))

    def _excerpt(self, spec: ExampleSpec) -> Iterator[str]:
        try:
            excerpt = spec.cursor_excerpt()
        except CursorError as error:
            self.failed = True
            yield self.title(f"Cursor in {spec.cursor_path}")
            yield self.warning(error.message)
            yield from self._plain(to_lf(spec.cursor_position))
            return
        place = f"row {excerpt.row}, column {excerpt.column} of the excerpt (from 0, in bytes)"
        yield self.title(f"Cursor in {spec.cursor_path}, {place}")
        above, own, below = excerpt_rows(excerpt)
        yield from map(self._row, [*above, own, *below])

    def _edits(self, diff: Diff) -> Iterator[str]:
        return map(self._row, diff_rows(diff, {}))

    def patch(self, patch: str) -> Iterator[str]:
        if not patch:
            yield "  (no edit)"
            return
        diff = Diff(patch)
        try:
            places = cursor_columns(diff)
        except CursorError as error:
            self.failed = True
            places = {}
            yield self.warning(error.message)
        yield from map(self._row, diff_rows(diff, places, before_and_after=True))


def _listed(value: object) -> list[dict[str, Any]]:
    """Return a stored list of objects, treating anything of another type as empty."""
    return (
        [item if isinstance(item, dict) else {} for item in value]
        if isinstance(value, list)
        else []
    )


def _why_stale(spec: ExampleSpec, prediction: dict[str, Any]) -> str | None:
    try:
        from ..evaluation._printing.staleness import why_stale
    except MissingExtraError:
        return "a score is shown only with the extra `eval`, which can tell whether it is stale"
    return why_stale(spec, prediction)
