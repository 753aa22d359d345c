"""Read a model's answer, for any provider.

A marker or a tag in an answer is *foreign* if the old region doesn't contain it. Only foreign ones
are taken as the model's own, since code may well mention any of them.
"""

import functools
import re

from ..._errors import EditSpecError
from ..._patch.diff import Diff
from ..._text.display import quote
from ..._text.offsets import INLINE_CURSOR_MARKER, WHITESPACE, to_lf, with_final_lf
from ..._text.ranges import Range
from .._context.region import Region, with_cursor
from .._context.scene import Scene
from .._records import Prediction
from .provider import Provider

CUT_OFF = "the output was cut off at the token limit"
NO_EDITS = "NO_EDITS"
SURROGATE = re.compile("[\ud800-\udfff]")
_THINK, _END_THINK = "<think>", "</think>"
_MOST_STOP_STRINGS = 4  # OpenAI's API takes no more.
_COMMON_STOPS = ("<|endoftext|>", "<|im_end|>")
_ANY_MARKER = re.compile(
    r"<<<<<<< CURRENT|>>>>>>> UPDATED|<\|(?:marker_[0-9]+|(?:user_)?cursor|user_cursor_is_here"
    r"|editable_region_(?:start|end)|/?code_to_edit)\|>"
)
_FENCED = re.compile(r"\s*(`{3,})[^`\n]*\n(?:(?s:(.*))\n)??\1`*\s*")


def region_for(scene: Scene, provider: Provider) -> Region:
    """Return the provider's region. Raise if its code contains one of the provider's markers."""
    region = Region(scene, scene.inputs.ranges(provider.extent))
    for pattern in provider.ambiguous_markers:
        if found := pattern.search(region.old):
            marker = quote(found[0].strip(WHITESPACE))
            raise EditSpecError(
                f"the editable range contains {marker}, a marker of {provider.name}"
            )
    return region


def stop_strings(region: Region, provider: Provider) -> list[str]:
    """Return the stop strings to send. One that appears in the code would cut an answer short."""
    copied = _copied(region, provider)
    return [stop for stop in provider.stop if stop not in copied][-_MOST_STOP_STRINGS:]


def _copied(region: Region, provider: Provider) -> str:
    """Return the code that an answer may have to repeat. An insertion repeats none."""
    return "" if provider.answer == "insertion" else region.old


def parse(scene: Scene, provider: Provider, output: str, *, hit_limit: bool = False) -> Prediction:
    """Turn an output into a prediction. A bad output gives an `error`, and a bad example raises."""
    region = region_for(scene, provider)
    output = storable(output)
    try:
        meaning = meaning_of(region, provider, output, hit_limit=hit_limit)
        if provider.answer == "patch":
            prediction = _from_patch(scene, meaning, provider.cursor)
        else:
            prediction = region.prediction(meaning, provider.cursor)
    except EditSpecError as error:
        prediction = {"error": error.message}
    return prediction | {"actual_output": output, "provider": provider.name}


def _from_patch(scene: Scene, patch: str, cursor: str) -> Prediction:
    patch = patch.replace(cursor, INLINE_CURSOR_MARKER) if cursor else patch
    diff, files = Diff(patch), scene.excerpts
    if error := diff.refusal():
        raise error
    everything: Range = {"start": 0, "end": len(scene.inputs.data)}
    whole = Region(scene, (everything, everything))
    if new := whole.rewritten_by(patch):
        return whole.prediction(with_cursor(new), INLINE_CURSOR_MARKER)
    if all(files.key_of(path) == files.key for path in diff.paths()):
        files.edited_by(patch)  # It raises with the reason.
    return {"actual_patch": patch}  # Only the files that it is scored with can judge it.


def storable(text: str) -> str:
    """Replace lone surrogates, which a reply that ends in the middle of an emoji can have."""
    return SURROGATE.sub("\ufffd", text)


def meaning_of(region: Region, provider: Provider, output: str, *, hit_limit: bool = False) -> str:
    """Return the new region or the patch that an output means, with its cursor marker."""
    old = region.old
    answer = _without_reasoning(output, old, provider)
    if answer is None:
        raise EditSpecError(CUT_OFF if hit_limit else f"the output's {_THINK} is never closed")
    answer, has_stopped = _up_to_stop(answer, _copied(region, provider), provider)
    is_cut_off = hit_limit and not (has_stopped or provider.uses_cut_off_answer)
    if is_cut_off and not (provider.ending and re.search(provider.ending, answer)):
        raise EditSpecError(CUT_OFF)
    if not answer.strip(WHITESPACE) and provider.answer != "insertion":
        if provider.empty_means_no_edit:
            return old
        raise EditSpecError("the output is empty")
    if answer.strip(WHITESPACE) == NO_EDITS != provider.no_edit and NO_EDITS not in old:
        raise EditSpecError(f"the output is {NO_EDITS}, which {provider.name} does not have")

    has_crlf = "\r\n" in region.editable.text
    has_only_crlf = has_crlf and not re.search("(?<!\r)\n", region.editable.text)
    new = provider.read(region, to_lf(answer) if has_only_crlf or "\r\n" not in old else answer)
    if provider.is_chat and not old.lstrip(WHITESPACE).startswith("```"):
        new = unfenced(new)
    if provider.answer == "insertion":
        before, after = region.around_cursor()
        new = before + new + after
    if has_only_crlf and provider.answer != "patch":
        new = with_final_lf(to_lf(new)).replace("\n", "\r\n")
        if not old.endswith("\r\n"):  # Its last line has no end of its own.
            new = new.removesuffix("\r\n")
    for marker in _ANY_MARKER.findall(provider.without_cursor(new)):
        if marker not in (region.inputs.text if provider.answer == "patch" else old):
            raise EditSpecError(f"the output leaves the marker {quote(marker)} in the code")
    return new


def unfenced(text: str) -> str:
    """Remove a code fence that is around all of the text."""
    fenced = _FENCED.fullmatch(text)
    return (fenced[2] or "") if fenced else text


def last_pair(answer: str, opening: str, closing: str) -> tuple[str | None, str]:
    """Return the text in the last pair of markers, and what follows. `opening` is a pattern."""
    starts = [found.end() for found in re.finditer(opening, answer.rpartition(closing)[0])]
    if not starts:
        return None, answer
    inside, _, rest = answer[starts[-1] :].partition(closing)
    return inside, rest


def pair_ending(opening: str, closing: str) -> str:
    """Return a pattern that matches an answer whose last pair of markers is closed."""
    return rf"(?s)\A(?>.*{opening}).*{re.escape(closing)}"


def _without_reasoning(output: str, old: str, provider: Provider) -> str | None:
    """Remove a model's reasoning from its output. Return None if the reasoning never ends."""
    if output.lstrip(WHITESPACE).startswith(_THINK) and _THINK not in old:
        _, end, output = output.partition(_END_THINK)
        if not end:
            return None
        output = output.lstrip("\r\n")
    # A server's chat template may have written the opening tag.
    if provider.is_chat and _END_THINK in output and _END_THINK not in old:
        return output.rpartition(_END_THINK)[2].lstrip("\r\n")
    return output


def _up_to_stop(answer: str, old: str, provider: Provider) -> tuple[str, bool]:
    """Cut an answer at its first stop string. Also return whether it had one."""
    end = len(answer)
    for stop in _stops(provider):
        if (found := stop.search(answer)) and not stop.search(old):
            end = min(end, found.start())
    return answer[:end], end < len(answer)


@functools.lru_cache(32)
def _stops(provider: Provider) -> list[re.Pattern[str]]:
    strings = map(re.escape, (*provider.stop, *_COMMON_STOPS))
    return [re.compile(pattern) for pattern in (*strings, *provider.other_stops)]
