"""The first steps: see that an example has current `prompt_inputs`, with its context if asked."""

from collections import Counter

from ..._git.clone import Revision
from ..._git.clones import find_revision
from ..._spec import ExampleSpec
from .._context.inputs import is_excerpt_only, is_loaded
from .._context.scene import Scene
from . import stale
from .notices import Notice
from .plan import Plan

_LACKS = {
    "grammar": Notice.NO_GRAMMAR,
    "server": Notice.NO_SERVER,
    "definitions": Notice.NO_DEFINITIONS,
}


def load(spec: ExampleSpec, plan: Plan, notices: Counter[Notice]) -> Scene:
    stored = spec.extra.get("prompt_inputs")
    is_current = is_loaded(stored) and not stale.has_outdated_inputs(spec)
    wants_clone = plan.refresh or stale.awaits_clone(spec)
    wants_clone |= plan.editor is not None and is_excerpt_only(spec)
    revision = _revision(spec, plan) if not is_current or wants_clone or plan.needs_files else None
    read_file = revision.read_file if revision else None
    # Whole files are never given up for an excerpt while they still hold.
    is_redone = (wants_clone and revision) or (plan.refresh and is_excerpt_only(spec))
    is_kept = is_current and not is_redone
    if is_kept:
        scene, context = Scene(spec, read_file), stale.context_keys(spec)
    else:
        scene = Scene(spec, read_file, stale.kept_by_loading(spec))
        context = _carry_over_context(scene, is_current, notices)
    inputs = scene.inputs  # Reading stored ones checks them.

    if plan.editor and revision:
        inputs, has_related_files, lack = plan.editor.add(scene, revision, refresh=plan.refresh)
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


def _carry_over_context(scene: Scene, is_current: bool, notices: Counter[Notice]) -> list[str]:
    """Keep the old syntax ranges if they still hold. It gives the keys that are still context."""
    old, new = scene.spec.extra.get("prompt_inputs"), scene.inputs
    keys = stale.context_keys(scene.spec)
    if not (isinstance(old, dict) and (keys or old.get("syntax_ranges"))):
        return []
    place = old.get("cursor_excerpt"), old.get("cursor_offset_in_excerpt")
    if is_current and place == (new.text, new.cursor):
        new.syntax_ranges = Scene(scene.spec, None).inputs.syntax_ranges or []
        return keys
    notices[Notice.DROPPED_CONTEXT] = 1
    return ["related_files"] if "related_files" in keys and new.related_files else []
