"""The step that makes a prompt, for any provider."""

import re

from ..._errors import EditSpecError
from ..._text.display import quote
from ..._text.offsets import INLINE_CURSOR_MARKER
from .._context.region import Region
from .._context.scene import Scene
from .._records import Prompt
from .provider import Provider


def region_for(scene: Scene, provider: Provider) -> Region:
    region = Region(scene.inputs)
    if found := _marker_in(region.old, provider):
        message = f"the editable range holds {quote(found[0])}, a marker of {provider.name}"
        raise EditSpecError(message)
    return region


def _marker_in(text: str, provider: Provider) -> re.Match[str] | None:
    return re.search(f"{re.escape(INLINE_CURSOR_MARKER)}|{provider.markers}", text)


def make_prompt(scene: Scene, provider: Provider) -> Prompt:
    region = region_for(scene, provider)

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
