"""Read the predictions that a record has already, whether we or `ep` made them."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any, cast

from ..._errors import EditSpecError
from ..._formats import json_text
from ..._limits import MAX_RECORD_SIZE
from ..._spec import ExampleSpec
from ..._text.digest import digest
from ..._text.offsets import INLINE_CURSOR_MARKER, with_final_lf
from .._context.region import Region
from .._context.scene import Scene
from .._freshness import made_from
from .._providers.answers import parse, region_for
from .._providers.provider import Provider
from .._providers.table import DEFAULT, find_provider, is_named, provider_named
from .._records import MadeFrom, Prediction, Prompt, require
from .._saved.predictions import answer_in, is_baseline, stored_predictions
from . import stale
from .plan import Plan

# Raise this when the same output comes to mean something else, so that stored ones are read again.
_READER_VERSION = 3
_PARSED_KEYS = ("actual_patch", "actual_cursor", "error")
_KEPT_OF_TOO_LARGE = 2000
_ROOM_FOR_SCORES = 2**19


def choose_provider(
    plan: Plan, extra: Mapping[str, Any], prediction: Prediction | None = None
) -> Provider:
    """Return the plan's provider, or else the prediction's, the prompt's or the default."""
    if plan.provider:
        return plan.provider
    if prediction is None:
        prediction = next(
            (p for p in stored_predictions(extra) if not is_baseline(p)), Prediction()
        )
    name = prediction.get("provider")
    if not name and extra.get("prompt") is not None:
        name = require(extra["prompt"], Prompt, "prompt").get("provider")
    if not name:
        return plan.fallback_provider or DEFAULT
    return plan.provider_called(name) or provider_named(name)


def read_output(
    scene: Scene, provider: Provider, output: str, *, hit_limit: bool = False
) -> Prediction:
    """Parse a model's output, and record how it was read."""
    prediction = parse(scene, provider, output, hit_limit=hit_limit)
    prediction["made_from"] = {"inputs": scene.inputs.digest, "reader": _reader_name(provider)}
    if hit_limit:
        prediction["made_from"]["hit_limit"] = True
    return prediction


def _reader_name(provider: Provider) -> str:
    return f"{_READER_VERSION}:{provider.source and digest(provider.source)}"


def _reader_of(prediction: Prediction, extra: Mapping[str, Any]) -> str | None:
    """Return the name of the reader that parsed a prediction, or None if it was not ours."""
    sources = made_from(prediction)
    if sources.get("reader") or not sources.get("request"):
        return str(sources.get("reader") or "") or None
    # Version 0.3 stored none. Its rules differ from version 2 only for answers that it refused.
    file = made_from(extra.get("prompt")).get("provider_file") or ""
    return f"{2 if prediction.get('error') is None else 1}:{file}"


def with_current_reader(scene: Scene, prediction: Prediction, plan: Plan) -> Prediction | None:
    """Parse the output again if the provider's file or our rules have changed since.

    Return None if the changed file also makes another prompt, which the model never saw.
    """
    extra, name = scene.spec.extra, prediction.get("provider")
    if (reader := _reader_of(prediction, extra)) is None:
        return prediction
    file = reader.partition(":")[2]
    provider = None if file else find_provider(name or "")
    if plan.provider and is_named(plan.provider, name):
        provider = plan.provider
    if provider is None or reader == _reader_name(provider):
        return prediction
    if file != _reader_name(provider).partition(":")[2] and isinstance(extra.get("prompt"), dict):
        prompt = provider.prompt(region_for(scene, provider), provider.instruction)
        if prompt != extra["prompt"].get("input"):
            return None
    return parsed_with(scene, prediction, provider)


def parsed(scene: Scene, prediction: Prediction, plan: Plan) -> Prediction:
    """Return the prediction with a patch or an error, parsing its output if it has neither."""
    output = prediction.get("actual_output")
    is_parsed = prediction.get("actual_patch") is not None or prediction.get("error") is not None
    if output is None or is_parsed:
        return prediction
    if not output:  # That means something only in some formats.
        provider = plan.provider or plan.provider_called(prediction.get("provider") or "")
        if provider and provider.takes_empty_answer:
            return parsed_with(scene, prediction, provider)
        return prediction
    # For no edit, `ep` stores the old region and no patch.
    if any(_is_region(output, region.old) for region in _regions(scene)):
        return stale.stamped(prediction | {"actual_patch": ""}, scene.inputs.digest)
    return parsed_with(scene, prediction, choose_provider(plan, scene.spec.extra, prediction))


def parsed_again(scene: Scene, prediction: Prediction, plan: Plan) -> Prediction | None:
    """Parse the stored output again.

    Return None if `ep` wrote it in a format that we can't read.
    """
    name, patch = prediction.get("provider"), prediction.get("actual_patch")
    is_theirs = not made_from(prediction).get("request")
    has_no_output = not prediction.get("actual_output") and (is_theirs or patch is not None)
    if has_no_output or (patch is None and prediction.get("error") is None):
        return parsed(scene, prediction, plan)
    is_readable = not name or plan.provider_called(name)
    if not is_readable or (patch is not None and is_theirs and _is_new_region(scene, prediction)):
        return None
    provider = choose_provider(plan, scene.spec.extra, prediction)
    again = parsed_with(scene, prediction, provider)
    # `ep` has teachers with other markers than ours, and spells their names otherwise.
    if patch is not None and "error" in again and again["provider"] != provider.name:
        return None
    return again


def parsed_with(scene: Scene, prediction: Prediction, provider: Provider) -> Prediction:
    """Parse the stored output again with this provider, and keep the prediction's other keys."""
    if (answer := answer_in(prediction)).error:
        return stale.stamped(prediction, scene.inputs.digest)
    name, sources = prediction.get("provider"), made_from(prediction)
    new = read_output(scene, provider, answer.text, hit_limit=answer.hit_limit)
    if name and find_provider(name) in (None, find_provider(provider.name)):
        new["provider"] = name  # Its spelling stays.
    new["made_from"] = cast(MadeFrom, {**sources, **new["made_from"]})
    return unparsed(prediction) | new


def within_limit(spec: ExampleSpec, predictions: list[Prediction]) -> list[Prediction]:
    """Fail the largest of the predictions, until the record is small enough to write."""
    sizes = {
        index: len(each.get("actual_output") or "") + len(each.get("actual_patch") or "")
        for index, each in enumerate(predictions)
    }
    predictions = predictions.copy()
    # JSON spells a character in six bytes at most, so usual answers need no closer look.
    while sum(sizes.values()) > _ROOM_FOR_SCORES // 6 and not _fits(spec, predictions):
        index = max(sizes, key=sizes.__getitem__)
        start = predictions[index].get("actual_output", "")[:_KEPT_OF_TOO_LARGE]
        error = "the answer is too large to store, so only its start is kept"
        short = unparsed(predictions[index]) | {"actual_output": start, "error": error}
        predictions[index] = stale.with_sources(short, {"is_unusable": True})
        del sizes[index]
    return predictions


def _fits(spec: ExampleSpec, predictions: list[Prediction]) -> bool:
    try:
        size = len(json_text.dump(spec.to_dict() | {"predictions": predictions}))
    except EditSpecError:
        return False
    return size < MAX_RECORD_SIZE - _ROOM_FOR_SCORES


def unparsed(prediction: Prediction) -> Prediction:
    """Return the prediction without what parsing its output gave."""
    return cast(Prediction, {k: v for k, v in prediction.items() if k not in _PARSED_KEYS})


def _regions(scene: Scene) -> Iterator[Region]:
    """Yield a region for each range that `ep` may have let the model edit."""
    for span in scene.inputs.every_range():
        yield Region(scene, (span, span))


def _is_region(output: str, region: str) -> bool:
    return with_final_lf(output.replace(INLINE_CURSOR_MARKER, "")) == region


def _is_new_region(scene: Scene, prediction: Prediction) -> bool:
    """Return whether the output is just the new region of the patch, as `ep` stores it."""
    with contextlib.suppress(EditSpecError):
        for region in _regions(scene):
            new = region.rewritten_by(prediction["actual_patch"])
            if new and _is_region(prediction["actual_output"], new.text):
                return True
    return False
