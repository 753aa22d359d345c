"""The prompt layout that Zeta 2 and 2.1 share, and Zeta 2's own part. It matches Zed's exactly."""

import re

from ..._errors import EditSpecError
from ..._text.offsets import CursorText, utf8_length, with_final_lf
from ..._text.ranges import EVENTS_SHOWN, estimated_tokens
from .._context.inputs import Inputs
from .._context.region import Region, with_cursor
from .._records import Event, RelatedExcerpt
from .events import as_diff
from .provider import Provider

END_OF_OUTPUT = "<[end▁of▁sentence]>"
UPDATED = ">>>>>>> UPDATED"
FILE_MARKER = "<filename>"
_ENDING = rf"{UPDATED}[ \t]*(?:\r?\n|\Z)"
# A model that runs on starts another prompt.
STOPS = (
    re.escape(END_OF_OUTPUT),
    r"<\[fim-(?:prefix|suffix|middle)\]>",
    rf"{FILE_MARKER}(?:(?<![^\n]{FILE_MARKER})|(?<=\|>{FILE_MARKER})|(?<={UPDATED}{FILE_MARKER}))",
)
SPECIAL_TOKENS = ("<[fim-prefix]>", "<[fim-suffix]>", "<[fim-middle]>", FILE_MARKER)
_BUDGET, _MOST_TOKENS = 3686, 4096
_ELLIPSIS = "...\n"


def _cost(text: str) -> int:
    return estimated_tokens(utf8_length(text))


def layout(region: Region, own_part: str) -> str:
    inputs = region.inputs
    start = with_final_lf(f"<[fim-suffix]>{region.context_after}") + "<[fim-prefix]>"
    end = f"{FILE_MARKER}{inputs.path}\n{region.context_before}{own_part}<[fim-middle]>"
    budget = max(_BUDGET - _cost(start) - _cost(end), 0)
    header = f"{FILE_MARKER}edit_history\n"
    events = history(inputs.events, budget - _cost(header))
    past = events and header + events
    files = related_files(inputs, max(budget - _cost(past + "\n"), 0), FILE_MARKER)
    prompt = start + "".join(part + "\n" for part in (files, past) if part) + end
    if _cost(prompt) > _MOST_TOKENS:
        size = f"{_cost(prompt):,} tokens, over the limit of {_MOST_TOKENS:,}"
        raise EditSpecError(f"the prompt has {size}: the cursor's line is too long")
    return prompt


def history(events: list[Event], budget: int) -> str:
    """Write the newest events that fit the budget, oldest first."""
    taken = []
    for event in reversed(events[-EVENTS_SHOWN:]):
        text = as_diff(event)
        budget -= _cost(text)
        if budget < 0:
            break
        taken.append(text)
    return "".join(reversed(taken))


def related_files(inputs: Inputs, budget: int, marker: str) -> str:
    files = inputs.related_files or []
    candidates = [
        (excerpt.get("order") or 0, number, index)
        for number, file in enumerate(files)
        for index, excerpt in enumerate(file["excerpts"])
        if file["path"] != inputs.path or not _is_in_context(excerpt, inputs)
    ]
    taken: dict[int, list[int]] = {}
    for _, number, index in sorted(candidates):
        file = files[number]
        excerpt = file["excerpts"][index]
        text = with_final_lf(excerpt["text"]) or "\n"
        if excerpt["row_range"]["end"] < file["max_row"]:
            text += _ELLIPSIS
        budget -= _cost(text)
        budget -= 0 if number in taken else _cost(f"{marker}{file['path']}\n")
        if budget < 0:
            break
        taken.setdefault(number, []).append(index)

    parts = []
    for number in sorted(taken):
        file = files[number]
        excerpts = [file["excerpts"][index] for index in sorted(taken[number])]
        next_rows = [*(excerpt["row_range"]["start"] for excerpt in excerpts[1:]), file["max_row"]]
        parts.append(f"{marker}{file['path']}\n")
        for excerpt, next_row in zip(excerpts, next_rows, strict=True):
            parts.append(with_final_lf(excerpt["text"]))
            if excerpt["row_range"]["end"] < next_row:
                parts.append(_ELLIPSIS)
    return "".join(parts)


def _is_in_context(excerpt: RelatedExcerpt, inputs: Inputs) -> bool:
    if inputs.start_row is None:
        return False
    context, rows = inputs.ranges()[1], excerpt["row_range"]
    first = inputs.start_row + inputs.row_of(context["start"])
    stop = inputs.start_row + inputs.row_of(context["end"])
    stop += not inputs.data.endswith(b"\n", 0, context["end"])
    return first <= rows["start"] and rows["end"] <= stop


def prompt(region: Region, _: str) -> str:
    current = with_final_lf(with_cursor(region.editable))
    return layout(region, f"<<<<<<< CURRENT\n{current}=======\n")


def write(region: Region, new: CursorText[int | None]) -> str:
    return f"{with_cursor(new)}{UPDATED}\n"


def read(region: Region, output: str) -> str:
    end = re.search(_ENDING, output)
    return output[: end.start()] if end else output


ZETA_2 = Provider(
    name="zeta2:V0211SeedCoder",
    aliases=("zeta2", "zeta2:V0211"),
    models="Zeta 2",
    prompt=prompt,
    write=write,
    read=read,
    markers=(re.escape(END_OF_OUTPUT), _ENDING),
    ending=_ENDING,
    other_stops=STOPS,
    special_tokens=SPECIAL_TOKENS,
)
