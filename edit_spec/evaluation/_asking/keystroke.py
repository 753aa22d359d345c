"""Rebuild the prompt of the previous keystroke, which an editor's server would have cached."""

import attrs

from ..._patch.diff import Diff
from ..._patch.write import unified_hunks
from ..._text.align import common_ends
from ..._text.offsets import utf8_length, with_final_lf
from ..._text.ranges import Range
from .._context.inputs import Inputs
from .._context.scene import Scene
from .._providers.answers import region_for
from .._providers.provider import Provider


def previous_prompt(scene: Scene, provider: Provider) -> str | None:
    """Return the prompt without the last character typed, or None if the last edit typed none."""
    if (inputs := _before_last_character(scene.inputs)) is None:
        return None
    earlier = Scene(scene.spec, None)
    earlier.inputs = inputs
    return provider.prompt(region_for(earlier, provider), provider.instruction)


def _before_last_character(inputs: Inputs) -> Inputs | None:
    text, index = inputs.text, len(inputs.slice(0, inputs.cursor))
    if not (index and inputs.events and inputs.events[-1]["path"] == inputs.path):
        return None
    if (diff := _without_character(inputs.events[-1]["diff"], text, index)) is None:
        return None
    size, event = utf8_length(text[index - 1]), inputs.events[-1].copy()
    event["diff"], shorter = diff, text[: index - 1] + text[index:]

    def moved(span: Range) -> Range:
        start, end = (at - size * (at >= inputs.cursor) for at in (span["start"], span["end"]))
        return {"start": start, "end": end}

    return attrs.evolve(
        inputs,
        text=shorter,
        data=shorter.encode(),
        cursor=inputs.cursor - size,
        events=inputs.events[:-1] + [event] * bool(diff),
        syntax_ranges=list(map(moved, inputs.syntax_ranges or ())),
    )


def _without_character(hunks: str, text: str, index: int) -> str | None:
    """Return an edit as it was before it inserted `text[index - 1]`, or None if it didn't."""
    diff, text = Diff(hunks), with_final_lf(text)
    for hunk in (hunk for hunk in diff.hunks() if hunk.lines):
        old, new = (
            "".join(f"{line}\n" for line in side) for side in (hunk.old_lines(), hunk.new_lines())
        )
        at = index - (start := text.find(new, max(index - len(new), 0), index + len(new)))
        head, tail = common_ends(old, new)
        # A character that was typed beside its like could have gone on either side of it.
        grown = len(new) - len(old)
        is_inserted = head < at <= len(new) - tail or (
            0 < grown <= at and new[: at - grown] + new[at:] == old
        )
        if start >= 0 and is_inserted:
            first_row = max(hunk.numbers.old_start - 1, 0) if hunk.numbers else 0
            rows = [f"{row}\n" for row in diff.rows]
            earlier = unified_hunks(old, new[: at - 1] + new[at:], first_row=first_row)
            return "".join([*rows[: hunk.row], earlier, *rows[hunk.lines[-1].row + 1 :]])
    return None
