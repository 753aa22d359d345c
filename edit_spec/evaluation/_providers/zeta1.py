"""The first Zeta's format, as Zed's source has it."""

import re

from ..._formats.record import STARTS_FILE
from ..._text.offsets import CursorText
from ..._text.ranges import EVENTS_SHOWN
from .._context.region import Region, with_cursor
from .._records import Event
from .provider import Provider, UnusableProviderError
from .teacher import END, START

_CURSOR = "<|user_cursor_is_here|>"
_NO_INSTRUCTION = (
    "zeta1's prompt needs the one sentence that its weights were trained with, which is Zed's: "
    "find it in the module `zeta1` of Zed's crate `zeta_prompt`, write a file zeta1.toml with "
    '`base = "zeta1"` and `instruction = "..."`, and give that file as the provider'
)


def prompt(region: Region, instruction: str) -> str:
    if not instruction:
        raise UnusableProviderError(_NO_INSTRUCTION)
    inputs = region.inputs
    events = "\n\n".join(map(_event, inputs.events[-EVENTS_SHOWN:]))
    is_at_top = _starts_file(region) and region.context_before == region.before
    top = "<|start_of_file|>\n" if is_at_top else ""
    editable = f"{START}\n{with_cursor(region.editable, _CURSOR)}\n{END}"
    text = top + region.context_before + editable + region.context_after
    return (
        f"### Instruction:\n{instruction}\n\n### User Edits:\n\n{events}\n\n"
        f"### User Excerpt:\n\n```{inputs.path}\n{text}\n```\n\n### Response:\n"
    )


def _starts_file(region: Region) -> bool:
    spec, inputs = region.scene.spec, region.inputs
    if inputs.start_row is None and spec.extra.get(STARTS_FILE):
        return spec.cursor_excerpt().before.startswith(inputs.slice(0, inputs.cursor))
    return inputs.start_row == 0


def _event(event: Event) -> str:
    old, new = event["old_path"], event["path"]
    renamed = f"User renamed {old} to {new}\n\n" if old != new else ""
    return f"{renamed}User edited {new}:\n```diff\n{event['diff']}\n```"


def write(region: Region, new: CursorText[int | None]) -> str:
    return f"{START}\n{region.between_lines(new, _CURSOR)}\n{END}"


def read(region: Region, answer: str) -> str:
    if START in answer:
        answer = answer.partition(START)[2].removeprefix("\n")
    return answer.removesuffix("\n")


ZETA_1 = Provider(
    name="zeta1",
    models="Zeta 1",
    prompt=prompt,
    cursor=_CURSOR,
    write=write,
    read=read,
    markers=(re.escape(START), re.escape(END)),
    stop=(END,),
)
