"""Make a provider from a Jinja template for the prompt and a few settings for the answer."""

import functools
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import attrs

from ..._errors import EditSpecError
from ..._text.display import quote
from ..._text.languages import language_of
from ..._text.offsets import (
    INLINE_CURSOR_MARKER,
    WHITESPACE,
    CursorText,
    utf8_length,
    with_final_lf,
)
from .._context.inputs import ZETA_EXTENT, Extent, RowCount
from .._context.region import Region, with_cursor
from .answers import last_pair, pair_ending, unfenced
from .events import joined_excerpts, sides_of
from .provider import DEFAULT_MAX_TOKENS, Provider

if TYPE_CHECKING:
    import jinja2

_VARIABLES = (
    "instruction path language before region after prefix suffix events related_files".split()  # noqa: SIM905
)


def from_settings(name: str, settings: Mapping[str, Any]) -> Provider:
    """Make a provider from the checked settings of a provider file."""
    cursor, between = settings.get("cursor", INLINE_CURSOR_MARKER), settings.get("between")
    stop, kind = tuple(settings.get("stop", ())), settings.get("answer", "region")
    answers = _Answers(kind, cursor, between, settings.get("no_edit"), stop)
    return Provider(
        name=name,
        extent=Extent(
            _size(settings.get("region"), ZETA_EXTENT.region),
            _size(settings.get("context"), ZETA_EXTENT.context),
        ),
        prompt=_Template(settings["prompt"], cursor).render,
        instruction=settings.get("instruction", ""),
        cursor=cursor,
        answer=kind,
        write=answers.write,
        read=answers.read,
        no_edit=answers.no_edit,
        markers=tuple(map(re.escape, between)) if between and kind == "region" else (),
        ending=pair_ending(re.escape(between[0]), between[1]) if between else None,
        is_chat=settings.get("chat", False),
        stop=stop,
        max_tokens=settings.get("max_tokens", DEFAULT_MAX_TOKENS),
    )


def _size(setting: Mapping[str, int] | None, default: int | RowCount) -> int | RowCount:
    if setting is None:
        return default
    if "tokens" in setting:
        return setting["tokens"]
    return RowCount(setting.get("above", 0), setting.get("below", 0))


class _Template:
    def __init__(self, text: str, cursor: str) -> None:
        self._text, self._cursor = text, cursor

    @functools.cached_property
    def _compiled(self) -> "jinja2.Template":
        import jinja2.meta  # It takes longer to import than a baseline takes to score.
        import jinja2.sandbox

        environment = jinja2.sandbox.ImmutableSandboxedEnvironment(
            undefined=jinja2.StrictUndefined, keep_trailing_newline=True
        )
        try:
            tree = environment.parse(self._text)
            unknown = jinja2.meta.find_undeclared_variables(tree).difference(_VARIABLES)
            for node in tree.find_all(jinja2.nodes.Name):
                if node.name in unknown:
                    message = f"there is no variable {quote(node.name)}"
                    raise jinja2.TemplateSyntaxError(
                        f"{message}; there are {', '.join(_VARIABLES)}", node.lineno
                    )
            return environment.from_string(tree)
        except jinja2.TemplateSyntaxError as error:
            raise EditSpecError(f"line {error.lineno} of `prompt`: {error.message}") from None

    def render(self, region: Region, instruction: str) -> str:
        inputs = region.inputs
        events = []
        for event in inputs.events if "events" in self._text else ():
            old, new = map("\n".join, sides_of(event))
            facts = {"path": event["path"], "old_path": event["old_path"], "diff": event["diff"]}
            events.append(
                facts | {"predicted": bool(event.get("predicted")), "old": old, "new": new}
            )
        values = {
            "instruction": instruction,
            "path": inputs.path,
            "language": language_of(inputs.path),
            "before": region.context_before,
            "region": with_cursor(region.editable, self._cursor),
            "after": region.context_after,
            "prefix": region.context_before + region.editable.before,
            "suffix": region.editable.after + region.context_after,
            "events": events,
            "related_files": [
                {"path": file["path"], "text": joined_excerpts(file)}
                for file in inputs.related_files or ()
            ],
        }
        try:
            return self._compiled.render(values)
        except EditSpecError:
            raise
        except Exception as error:  # A template is a program, and may fail in any way.
            raise EditSpecError(f"`prompt` can't be filled in: {error}") from None


@attrs.frozen
class _Answers:
    kind: str
    cursor: str
    between: list[str] | None
    no_edit: str | None
    stop: tuple[str, ...]

    def write(self, region: Region, new: CursorText[int | None]) -> str:
        """Write the model's answer. For the kind "patch", `new` is the patch and not a region."""
        unchanged = "" if self.kind == "patch" else region.old
        if self.no_edit and new == (unchanged, None):
            return self.no_edit
        text = with_cursor(new, self.cursor)
        if self.kind == "insertion":
            text = self._inserted(region, new)
        elif self.kind == "region" and self.between and self.between[1].startswith("\n"):
            text = region.between_lines(new, self.cursor)
        return self.between[0] + text + self.between[1] if self.between else text

    def read(self, region: Region, answer: str) -> str:
        if self.no_edit and unfenced(answer).strip(WHITESPACE) == self.no_edit:
            return "" if self.kind != "region" else region.old
        if not self.between:
            return answer
        opening, closing = self.between
        # If a stop string is part of the closing marker, the answer was cut there.
        if cuts := [closing.index(stop) for stop in self.stop if stop in closing]:
            answer += closing[min(cuts) :]
        inside, _ = last_pair(answer, re.escape(opening), closing)
        if inside is None:
            raise EditSpecError(
                f"the answer has nothing between {quote(opening)} and {quote(closing)}"
            )
        return with_final_lf(inside) if self.kind == "patch" else inside

    def _inserted(self, region: Region, new: CursorText[int | None]) -> str:
        """Return the text inserted at the cursor.

        For any other change, it won't read back right.
        """
        before, after = region.around_cursor()
        text = new.text[len(before) : len(new.text) - len(after)]
        offset = -1 if new.offset is None else new.offset - utf8_length(before)
        if new.text == before + text + after and 0 <= offset <= utf8_length(text):
            return with_cursor(CursorText(text, offset), self.cursor)
        return text
