"""The format of Inception's hosted Mercury models, as Zed's source has it."""

from ..._errors import EditSpecError
from ..._text.offsets import WHITESPACE, CursorText
from .._context.region import Region, with_cursor
from .answers import unfenced
from .events import as_diff
from .provider import Provider

_CURSOR, _NO_EDIT = "<|cursor|>", "None"
_MOST_EVENTS = 10


def _section(name: str, body: str) -> str:
    return f"<|{name}|>\n{body}\n<|/{name}|>\n"


def prompt(region: Region, _: str) -> str:
    inputs = region.inputs
    snippets = [
        _section(
            "recently_viewed_code_snippet",
            f"code_snippet_file_path: {file['path']}\n{each['text']}",
        )
        for file in inputs.related_files or ()
        for each in file["excerpts"]
    ]
    editable = _section("code_to_edit", with_cursor(region.editable, _CURSOR))
    text = region.before + editable + inputs.text[len(region.before) + len(region.editable.text) :]
    return (
        _section("recently_viewed_code_snippets", "".join(snippets))
        + _section("current_file_content", f"current_file_path: {inputs.path}\n{text}")
        + _section("edit_diff_history", "".join(map(as_diff, inputs.events[-_MOST_EVENTS:])))
    )


def write(region: Region, new: CursorText[int | None]) -> str:
    if new == (region.old, None):
        return _NO_EDIT
    return f"```\n{region.between_lines(new, _CURSOR)}\n```"


def read(region: Region, answer: str) -> str:
    new = unfenced(answer)
    if new == answer and answer.startswith("```") and not region.old.startswith("```"):
        raise EditSpecError("the answer's code fence does not close at its end")
    return region.old if new.strip(WHITESPACE) == _NO_EDIT else new


MERCURY = Provider(
    name="mercury",
    models="Mercury Edit (hosted)",
    prompt=prompt,
    cursor=_CURSOR,
    write=write,
    read=read,
    no_edit=_NO_EDIT,
    ending=r"(?s)\A\s*```.*\n```\s*\Z",
    is_chat=True,
    endpoint="/edit/completions",
)
