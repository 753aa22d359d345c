"""Make a prompt, for any provider."""

from ..._errors import EditSpecError
from ..._patch.cursor import encode_cursor_in_patch, extract_cursor_from_patch
from ..._spec import ExampleSpec
from ..._text.offsets import INLINE_CURSOR_MARKER, CursorText, utf8_length, with_final_lf
from .._context.region import Region
from .._context.scene import Scene
from .._records import Prompt
from .answers import SURROGATE, meaning_of, region_for
from .provider import Provider


def make_prompt(scene: Scene, provider: Provider) -> Prompt:
    region = region_for(scene, provider)
    expected, rejected = outputs(region, provider)
    prompt: Prompt = {
        "input": provider.prompt(region, provider.instruction),
        "expected_output": expected,
        "rejected_output": rejected,
        "prefill": "",
        "provider": provider.name,
    }
    if provider.is_chat and provider.instruction:
        prompt["system"] = provider.instruction
    return prompt


def outputs(region: Region, provider: Provider) -> tuple[str | None, str | None]:
    """Return the first expected patch and the rejected one, as the model should write them."""
    spec = region.scene.spec
    first = next(iter(spec.expected_patches), "")  # With no expected patch, no edit is right.
    return _output(region, provider, first), _output(region, provider, spec.rejected_patch)


def _output(region: Region, provider: Provider, patch: str | None) -> str | None:
    """Write a patch as the model's answer. Return None if the format can't express it.

    The only test that works for every format is to read the answer back.
    """
    if patch is None:
        return None
    new = _as_answer(region, patch) if provider.answer == "patch" else region.rewritten_by(patch)
    if new is None or (not new.text.isascii() and SURROGATE.search(new.text)):
        return None
    output = provider.write(region, new)
    try:
        read_back = provider.without_cursor(meaning_of(region, provider, output))
    except EditSpecError:
        return None
    return output if with_final_lf(read_back) == new.text else None


def _as_answer(region: Region, patch: str) -> CursorText[int | None] | None:
    """Return the patch itself as an answer, with the place of its cursor marker."""
    try:
        region.scene.files.edited_by(patch)
        marked = with_final_lf(
            encode_cursor_in_patch(*extract_cursor_from_patch(patch), strict=False)
        )
    except EditSpecError:
        return None
    before, marker, after = marked.partition(INLINE_CURSOR_MARKER)
    return CursorText(before + after, utf8_length(before) if marker else None)


def sample_prompt(provider: Provider) -> Prompt:
    """Make the prompt for a small example, in which every template variable has a value."""
    header = "--- a/cart.py\n+++ b/cart.py\n@@ -1,2 +1,2 @@\n def total(items):\n"
    excerpt = {"row_range": {"start": 0, "end": 1}, "text": "class Item:\n    price: int"}
    related = {"path": "shop/item.py", "max_row": 2, "excerpts": [excerpt]}
    spec = ExampleSpec(
        cursor_path="cart.py",
        cursor_position=f"def total(items):\n    return su{INLINE_CURSOR_MARKER}\n",
        edit_history=header + "-    pass\n+    return su\n",
        expected_patches=[header + "-    return su\n+    return sum(i.price for i in items)\n"],
        extra={"prompt_inputs": {"related_files": [related]}},
    )
    return make_prompt(Scene(spec, None), provider)
