"""The two layouts of Sweep Next-Edit, as other people's ports of its model cards have them."""

import re

import attrs

from ..._errors import EditSpecError
from ..._patch.diff import Diff, FileDiff, Hunk
from ..._text.offsets import CursorText, utf8_length, with_final_lf
from .._context.inputs import Extent, RowCount
from .._context.region import Region, with_cursor
from .events import joined_excerpts, sides, sides_of
from .provider import Provider

_SEPARATOR, _CURSOR = "<|file_sep|>", "<|cursor|>"
_STOP = (_SEPARATOR, "</s>")
_REGION = RowCount(10, 10)
_MOST_EVENTS, _LONGEST_SIDE = 3, 40  # Of the first layout.
_MOST_HUNKS = 6  # Of the second.


def _block(name: str, body: str) -> str:
    return f"{_SEPARATOR}{name}\n{body}"


def _change(old: list[str], new: list[str]) -> str:
    return "\n".join(["original:", "\n".join(old), "updated:", "\n".join(new)])


def _related(region: Region) -> str:
    files = region.inputs.related_files or ()
    return "".join(_block(file["path"], with_final_lf(joined_excerpts(file))) for file in files)


def _with_context(hunk: Hunk, count: int) -> Hunk:
    """Return the hunk with at most `count` lines of context at each end."""
    changed = [index for index, line in enumerate(hunk.lines) if line.sign != " "] or [0]
    first = max(changed[0] - count, 0)
    numbers = hunk.numbers and hunk.numbers._replace(
        old_start=hunk.numbers.old_start + first, new_start=hunk.numbers.new_start + first
    )
    lines = hunk.lines[first : changed[-1] + count + 1]
    return attrs.evolve(hunk, lines=lines, numbers=numbers, loose_end=0)


def _earlier_text(region: Region) -> str:
    """Return the region as it was before the file's last event."""
    files, text = region.scene.excerpts, region.old
    events = [each for each in region.inputs.events if files.key_of(each["path"]) == files.key]
    buffer = files.buffer
    # From the bottom up, so that each header still counts the lines above it.
    for hunk in reversed(list(Diff(events[-1]["diff"]).hunks())) if events else ():
        # An excerpt may end before a hunk's context does.
        for undo in (_with_context(hunk, count).reversed() for count in (len(hunk.lines), 1, 0)):
            if not undo.old_lines() and len(undo.lines) < len(hunk.lines):
                break  # With no context left, lines to put back have no sure place.
            try:
                undone = buffer.apply(FileDiff(0, hunks=[undo]))
            except EditSpecError:
                continue
            if (inside := region.within(undone)) is not None:
                buffer, text = undone, inside
            break
    return text


def _shortened(side: list[str]) -> list[str]:
    half = _LONGEST_SIDE // 2
    return side if len(side) <= _LONGEST_SIDE else [*side[:half], "...", *side[1 - half :]]


def _first_prompt(region: Region, _: str) -> str:
    path = region.inputs.path
    changes = [
        _block(f"{event['path']}.diff", with_final_lf(_change(*map(_shortened, sides_of(event)))))
        for event in region.inputs.events[-_MOST_EVENTS:]
    ]
    texts = {"original": _earlier_text(region), "current": region.old, "updated": ""}
    blocks = [_block(f"{name}/{path}", text) for name, text in texts.items()]
    return "".join([_related(region), *changes, *blocks])


def _second_prompt(region: Region, _: str) -> str:
    inputs = region.inputs
    first = (inputs.start_row or 0) + region.before.count("\n") + 1
    last = first + max(region.old.count("\n") - 1, 0)
    name = f"{inputs.path}:{first}:{last}"
    hunks = [(e["path"], hunk) for e in inputs.events for hunk in Diff(e["diff"]).hunks()]
    shown = region.context_before + region.editable.text + region.context_after
    parts = [
        _block(inputs.path, with_final_lf(shown)),
        "\n".join(_hunk_block(*each) for each in hunks[-_MOST_HUNKS:]),
        _block(f"original/{name}", _earlier_text(region)),
        _block(
            f"current/{name}", with_cursor(CursorText(region.old, region.editable.offset), _CURSOR)
        ),
        _block(f"updated/{name}", _start_of_answer(region)),
    ]
    return _related(region) + "\n".join(parts)


def _hunk_block(path: str, hunk: Hunk) -> str:
    trimmed = _with_context(hunk, 1)
    old, new = sides(trimmed.lines)
    if trimmed.numbers:
        start = trimmed.numbers.new_start
    else:
        start = 1 + hunk.lines.index(trimmed.lines[0]) if hunk.lines else 1
    return _block(f"{path}:{start}:{start + max(len(new) - 1, 0)}", _change(old, new))


def _start_of_answer(region: Region) -> str:
    """Return the region's first row. The prompt writes it, so the model can't edit it."""
    found = re.match(r"[^\n]*\n*", region.editable.before)
    return found[0] if found else ""


def _write_rest(region: Region, new: CursorText[int | None]) -> str:
    start = _start_of_answer(region)
    can_show_cursor = new.offset is not None and new.offset >= utf8_length(start)
    return (with_cursor(new, _CURSOR) if can_show_cursor else new.text)[len(start) :]


SWEEP = Provider(
    name="sweep",
    models="Sweep Next-Edit 0.5B and 1.5B",
    extent=Extent(_REGION, RowCount(0, 0)),
    prompt=_first_prompt,
    cursor="",
    write=lambda _, new: new.text,
    read=lambda _, answer: answer,
    empty_means_no_edit=True,
    stop=_STOP,
)
SWEEP_2 = Provider(
    name="sweep2",
    models="Sweep Next-Edit v2, 7B",
    extent=Extent(_REGION, RowCount(140, 139)),
    prompt=_second_prompt,
    cursor=_CURSOR,
    write=_write_rest,
    read=lambda region, answer: _start_of_answer(region) + answer,
    empty_means_no_edit=True,
    stop=_STOP,
)
