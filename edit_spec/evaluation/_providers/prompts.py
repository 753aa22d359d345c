"""The step that makes a prompt, for any provider."""

from ..._errors import EditSpecError
from ..._text.offsets import closed
from .._context.region import Region
from .._context.scene import Scene
from .._records import Prompt
from .answers import SURROGATE, new_region, region_for
from .provider import Provider


def make_prompt(scene: Scene, provider: Provider) -> Prompt:
    region, spec = region_for(scene, provider), scene.spec
    return {
        "input": provider.prompt(region),
        "expected_output": _output(
            scene, region, provider, next(iter(spec.expected_patches), None)
        ),
        "rejected_output": _output(scene, region, provider, spec.rejected_patch),
        "prefill": "",
        "provider": provider.name,
    }


def _output(scene: Scene, region: Region, provider: Provider, patch: str | None) -> str | None:
    """The patch as the model should write it, or None if no answer means that."""
    new = None if patch is None else region.rewritten_by(patch, scene.excerpts)
    if new is None or (not new.text.isascii() and SURROGATE.search(new.text)):
        return None
    output = provider.write(region, new)
    try:
        read_back = new_region(region, provider, output).replace(provider.cursor, "")
    except EditSpecError:
        return None
    return output if closed(read_back) == new.text else None
