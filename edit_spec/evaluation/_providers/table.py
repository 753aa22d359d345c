"""The prompt formats by name, and the two steps that use them: prompt and parse."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ..._errors import EditSpecError
from ..._text.display import quote
from ..._text.offsets import INLINE_CURSOR_MARKER, CursorText
from .._context.region import Region
from .._context.scene import Scene
from .._records import Prediction, Prompt
from . import teacher, zeta, zeta_markers

CUT_OFF = "the output was cut off at the token limit"
_END = re.escape(zeta.END_OF_OUTPUT)


class Provider(NamedTuple):
    name: str
    prompt: Callable[[Region], str]
    write: Callable[[Region, CursorText[int | None]], str]
    read: Callable[[Region, str], str]
    markers: str  # A pattern for what `read` goes by, which the code itself must not hold.
    ending: str  # A pattern that only a finished output has.
    stop: tuple[str, ...] = ()
    is_chat: bool = False
    max_tokens: int = 1024


ZETA_2 = Provider(
    "zeta2:V0211SeedCoder",
    zeta.prompt,
    zeta.write,
    zeta.read,
    markers=f"{_END}|{zeta.UPDATED}",
    ending=rf"{_END}|{zeta.UPDATED}(?:\r?\n|\Z)",
)
ZETA_2_1 = Provider(
    "zeta2:V0318SeedMultiRegions",
    zeta_markers.prompt,
    zeta_markers.write,
    zeta_markers.read,
    markers=f"{_END}|{zeta_markers.MARKER}",
    ending=_END,
    stop=(zeta.END_OF_OUTPUT,),
)
TEACHER = Provider(
    "teacher",
    teacher.prompt,
    teacher.write,
    teacher.read,
    markers=f"{re.escape(teacher.START)}|{re.escape(teacher.END)}",
    ending=rf"(?s){re.escape(teacher.END)}(?!.*?{re.escape(teacher.START)})",
    is_chat=True,
    max_tokens=4096,
)
DEFAULT = ZETA_2_1
_BY_NAME = {"zeta2": ZETA_2, ZETA_2.name: ZETA_2, "zeta2.1": ZETA_2_1, ZETA_2_1.name: ZETA_2_1}


def find_provider(name: str) -> Provider | None:
    if name.lower().partition(":")[0] == TEACHER.name:
        return TEACHER
    return next((each for key, each in _BY_NAME.items() if key.lower() == name.lower()), None)


def provider_named(name: str) -> Provider:
    if provider := find_provider(name):
        return provider
    known = ", ".join([*_BY_NAME, "teacher", "teacher:MODEL"])
    raise EditSpecError(f"there is no provider {quote(name)}; there are {known}")


def _marker_in(text: str, provider: Provider) -> re.Match[str] | None:
    return re.search(f"{re.escape(INLINE_CURSOR_MARKER)}|{provider.markers}", text)


def _region(scene: Scene, provider: Provider) -> Region:
    region = Region(scene.inputs)
    if found := _marker_in(region.old, provider):
        message = f"the editable range holds {quote(found[0])}, a marker of {provider.name}"
        raise EditSpecError(message)
    return region


def make_prompt(scene: Scene, provider: Provider) -> Prompt:
    region = _region(scene, provider)

    def output(patch: str | None) -> str | None:
        new = None if patch is None else region.rewritten_by(patch, scene.excerpts)
        if new is None or _marker_in(new.text, provider) or re.search("[\ud800-\udfff]", new.text):
            return None
        return provider.write(region, new)

    return {
        "input": provider.prompt(region),
        "expected_output": output(next(iter(scene.spec.expected_patches), None)),
        "rejected_output": output(scene.spec.rejected_patch),
        "prefill": "",
        "provider": provider.name,
    }


def parse(scene: Scene, provider: Provider, output: str, *, hit_limit: bool = False) -> Prediction:
    """Only the example's faults raise. The output's are the prediction's `error`."""
    region = _region(scene, provider)
    # A reply that ends in the middle of an emoji can hold half of one, which no file can.
    output = re.sub("[\ud800-\udfff]", "\ufffd", output)
    try:
        if hit_limit and not re.search(provider.ending, output):
            raise EditSpecError(CUT_OFF)
        prediction = region.prediction(provider.read(region, output))
    except EditSpecError as error:
        prediction = {"error": error.message}
    return prediction | {"actual_output": output, "provider": provider.name}
