"""Record what each stored result was made from, and tell whether it is up to date.

Short hashes are kept in the result's key `made_from`, which `ep` ignores. A result without that
key, from `ep` or an earlier release, is taken as it is.
"""

import contextlib
from collections.abc import Mapping
from typing import Any

from ..._errors import EditSpecError
from ..._spec import ExampleSpec
from ..._text.digest import digest
from .._context import inputs as loading
from .._context.inputs import Inputs
from .._context.scene import Scene
from .._freshness import (
    differs,
    example_digest,
    has_outdated_inputs,
    is_outdated,
    made_from,
)
from .._providers.answers import region_for
from .._providers.prompts import make_prompt, outputs
from .._providers.provider import Provider
from .._providers.table import is_named
from .._records import MadeFrom, Prediction, Prompt, PromptInputs, require


def awaits_clone(spec: ExampleSpec) -> bool:
    """Return whether we loaded the example from its excerpt, and no prediction depends on that."""
    is_ours = bool(made_from(spec.extra.get("prompt_inputs")).get("example"))
    return is_ours and loading.is_excerpt_only(spec) and not spec.extra.get("predictions")


def context_keys(spec: ExampleSpec) -> list[str]:
    """Return the keys of `prompt_inputs` that the `context` step filled."""
    keys = made_from(spec.extra.get("prompt_inputs")).get("context")
    return keys if isinstance(keys, list) else []


def kept_by_loading(spec: ExampleSpec) -> dict[str, Any]:
    """Return the part of the stored `prompt_inputs` that survives loading the example again."""
    stored = spec.extra.get("prompt_inputs")
    is_stale = "related_files" in context_keys(spec) and has_outdated_inputs(spec)
    is_kept = isinstance(stored, Mapping) and not is_stale
    return {"related_files": spec.extra["prompt_inputs"].get("related_files") if is_kept else None}


def stamped_inputs(spec: ExampleSpec, inputs: Inputs) -> PromptInputs:
    stored = inputs.to_dict()
    stored["made_from"] = {"example": example_digest(spec)}
    return stored


def replace_inputs(spec: ExampleSpec, inputs: Inputs, context: list[str]) -> None:
    """Store new inputs, and mark or drop the results that were made from the old ones."""
    extra = spec.extra
    with contextlib.suppress(EditSpecError):
        old = loading.read(extra.get("prompt_inputs")).digest
        if old != inputs.digest:
            extra.pop("score", None)
            if not made_from(extra.get("prompt")):
                extra.pop("prompt", None)
            predictions = require(extra.get("predictions"), list[Prediction], "predictions")
            extra["predictions"] = [
                each if made_from(each).get("inputs") else stamped(each, old)
                for each in predictions
            ]
    extra["prompt_inputs"] = stamped_inputs(spec, inputs)
    if context:
        extra["prompt_inputs"]["made_from"]["context"] = context


def with_sources(prediction: Prediction, sources: MadeFrom) -> Prediction:
    """Return a copy of the prediction with some keys of its `made_from` set."""
    merged: Any = {**made_from(prediction), **sources}
    prediction = prediction.copy()
    prediction["made_from"] = merged
    return prediction


def stamped(prediction: Prediction, inputs: str, request: str | None = None) -> Prediction:
    """Return the prediction with the hashes of its inputs and, if given, its request."""
    return with_sources(
        prediction, {"inputs": inputs, "request": request} if request else {"inputs": inputs}
    )


def has_other_inputs(prediction: Prediction, scene: Scene) -> bool:
    """Return whether the prediction is known to be for other `prompt_inputs`."""
    return bool(made_from(prediction)) and differs(prediction, "inputs", scene.inputs.digest)


def require_current(prediction: Prediction, scene: Scene) -> None:
    """Raise if a stored prediction must not be scored."""
    if is_outdated(prediction):
        raise EditSpecError(
            "its prediction is outdated: a later run has set it aside, so ask the model again"
        )
    if has_other_inputs(prediction, scene):
        raise EditSpecError(
            "its prediction is stale: the example or its prompt_inputs have changed since, "
            "so ask the model again"
        )


def _output_sources(scene: Scene, name: str) -> MadeFrom:
    spec = scene.spec
    return {
        "inputs": digest(scene.inputs.digest, name),
        "patches": digest(next(iter(spec.expected_patches), ""), spec.rejected_patch),
    }


def _prompt_sources(scene: Scene, provider: Provider) -> MadeFrom:
    sources = _output_sources(scene, provider.name)
    sources["provider_file"] = provider.source and digest(provider.source)
    return sources


def new_prompt(scene: Scene, provider: Provider) -> Prompt:
    prompt = make_prompt(scene, provider)
    prompt["made_from"] = _prompt_sources(scene, provider)
    return prompt


def current_prompt(scene: Scene, provider: Provider, *, is_chosen: bool) -> Prompt:
    """Return the stored prompt if it is up to date, so that a user's changes are kept.

    Otherwise make a new one. Unless the user chose a provider, a prompt from a file that is based
    on this provider counts as up to date.
    """
    if scene.spec.extra.get("prompt") is None:
        return new_prompt(scene, provider)
    stored: Prompt = require(scene.spec.extra["prompt"], Prompt, "prompt")
    sources = _prompt_sources(scene, provider)
    file = made_from(stored).get("provider_file") or ""
    if (
        not is_named(provider, stored.get("provider"))
        or differs(stored, "inputs", sources["inputs"])
        or (is_chosen and file != sources["provider_file"])
    ):
        return new_prompt(scene, provider)
    if differs(stored, "patches", sources["patches"]):
        stored = stored.copy()
        expected, rejected = outputs(region_for(scene, provider), provider)
        stored["expected_output"], stored["rejected_output"] = expected, rejected
        stored["made_from"] = sources | {"provider_file": file}
    return stored


def has_current_outputs(scene: Scene, name: str) -> bool:
    """Return whether the stored prompt's outputs are known to be right for this provider."""
    known = made_from(scene.spec.extra.get("prompt"))
    return bool(known) and _output_sources(scene, name).items() <= known.items()
