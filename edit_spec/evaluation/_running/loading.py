"""The first steps: give an example up-to-date `prompt_inputs`, with context if asked."""

import functools
from collections import Counter

from ..._git.clone import Revision
from ..._git.clones import find_revision
from ..._replay.workspace import ReadFile
from ..._spec import ExampleSpec
from .._context.inputs import is_excerpt_only, is_loaded
from .._context.scene import Scene
from .._freshness import has_outdated_inputs
from . import stale
from .notices import Notice
from .plan import Plan, Stage
from .privacy import refuse_secret_inputs, refuse_secret_record

_LACKS = {
    "grammar": Notice.NO_GRAMMAR,
    "server": Notice.NO_SERVER,
    "definitions": Notice.NO_DEFINITIONS,
}


def scene_for(spec: ExampleSpec, read_file: ReadFile | None) -> Scene:
    """Return the example with up-to-date inputs, as `load` would, without changing the spec."""
    if _keeps_inputs(spec, has_clone=read_file is not None):
        return Scene(spec, read_file)
    return Scene(spec, read_file, stale.kept_by_loading(spec))


def _keeps_inputs(
    spec: ExampleSpec, *, has_clone: bool, refresh: bool = False, adds_context: bool = False
) -> bool:
    """Return whether the stored `prompt_inputs` are used. Otherwise the example is loaded again."""
    if not is_loaded(spec.extra.get("prompt_inputs")) or has_outdated_inputs(spec):
        return False
    if not is_excerpt_only(spec):
        return not (refresh and has_clone)  # Whole files are never given up for an excerpt.
    return not (refresh or (has_clone and (adds_context or stale.awaits_clone(spec))))


def load(spec: ExampleSpec, plan: Plan, notices: Counter[Notice]) -> Scene:
    """Store up-to-date `prompt_inputs` in the spec, with their context if the plan asks for it."""
    stored = spec.extra.get("prompt_inputs")
    keeps = functools.partial(
        _keeps_inputs, spec, refresh=plan.refresh, adds_context=plan.editor is not None
    )
    # Scoring what a record already has lets nothing new out.
    exposes_text = plan.last < Stage.PARSE or plan.makes_predictions or plan.distills
    is_guarded = exposes_text or not keeps(has_clone=True)
    if is_guarded:
        refuse_secret_record(spec, plan.allow_secrets)
    revision = _revision(spec, plan) if plan.needs_files or not keeps(has_clone=True) else None
    read_file = revision.read_file if revision else None

    if is_kept := keeps(has_clone=revision is not None):
        scene, context = Scene(spec, read_file), stale.context_keys(spec)
    else:
        scene = Scene(spec, read_file, stale.kept_by_loading(spec))
        context = _carry_over_context(scene, notices)
    inputs = scene.inputs  # Reading stored ones checks them.
    if is_guarded:
        refuse_secret_inputs(spec, inputs, plan.allow_secrets)

    if plan.editor and revision:
        added = plan.editor.add(
            scene, revision, refresh=plan.refresh, allow_secrets=plan.allow_secrets
        )
        notices[Notice.SECRET_EXCERPT] += added.secret_count
        inputs, has_related_files, lack = added.inputs, added.has_related_files, added.lack
        notices[Notice.ERROR_REPLY] += added.error_count
        has_related_files |= "related_files" in context
        context = ["syntax_ranges", "related_files"] if has_related_files else ["syntax_ranges"]
        del notices[Notice.DROPPED_CONTEXT]
        if lack:
            notices[_LACKS[lack]] = 1
    if plan.editor or not is_kept:
        stale.replace_inputs(spec, inputs, context)
        if is_kept and stored:  # It may have keys of `ep`'s that we do not know.
            spec.extra["prompt_inputs"] = {**stored, **spec.extra["prompt_inputs"]}
    return scene


def _revision(spec: ExampleSpec, plan: Plan) -> Revision | None:
    if plan.clones is None:
        return None
    return find_revision(
        plan.clones, spec.repository_url, spec.revision, required=plan.require_clone
    )


def _carry_over_context(scene: Scene, notices: Counter[Notice]) -> list[str]:
    """Keep the old syntax ranges if they are up to date. Return the context keys that remain."""
    old, new = scene.spec.extra.get("prompt_inputs"), scene.inputs
    keys = stale.context_keys(scene.spec)
    if not (isinstance(old, dict) and (keys or old.get("syntax_ranges"))):
        return []
    place = old.get("cursor_excerpt"), old.get("cursor_offset_in_excerpt")
    if not has_outdated_inputs(scene.spec) and place == (new.text, new.cursor):
        new.syntax_ranges = Scene(scene.spec, None).inputs.syntax_ranges or []
        return keys
    notices[Notice.DROPPED_CONTEXT] = 1
    return ["related_files"] if "related_files" in keys and new.related_files else []
