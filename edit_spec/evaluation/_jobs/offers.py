"""Find the edits that runs offer and that an example does not list yet, for `review`."""

import contextlib
from collections.abc import Iterator

import attrs

from ..._errors import EditSpecError
from ..._formats.record import MORE_REJECTED
from ..._patch.write import patch_between
from ..._spec import ExampleSpec
from ..._text.align import common_ends
from ..._text.digest import digest
from ..._text.offsets import text_between, to_lf, utf8_length, with_final_lf
from .._context.scene import Edited, Scene
from .._metrics.scorer import Scorer
from .._records import Prediction, stored_list
from .._running import stale
from .._running.distill import patch_of
from .._running.loading import scene_for
from .._running.plan import Plan
from .._running.stored import parsed
from .._saved.predictions import stored_predictions


def more_rejected(spec: ExampleSpec) -> list[str]:
    return stored_list(spec.extra, MORE_REJECTED, list[str])


def new_offers(example: ExampleSpec, record: ExampleSpec) -> Iterator[tuple[str, str]]:
    """Yield each edit of a run's record that is neither expected nor rejected.

    Each is a patch with its cursor, after a key that is the same for every spelling of the edit.
    """
    scene = scene_for(record, None)
    known = []
    for patch in filter(
        None, [*example.expected_patches, example.rejected_patch, *more_rejected(example)]
    ):
        with contextlib.suppress(EditSpecError):  # It may reach outside the run's excerpt.
            known.append(scene.files.edited_by(patch).texts)
    for prediction in stored_predictions(record.extra):
        with contextlib.suppress(EditSpecError):  # A failed or stale prediction offers nothing.
            stale.require_current(prediction, scene)
            prediction = parsed(scene, prediction, Plan())
            edited = scene.edited_by(prediction)
            if edited.texts and edited.texts not in known:
                yield _key(scene, edited), _patch(scene, prediction, edited)


def _key(scene: Scene, edited: Edited) -> str:
    """Hash what changes and where, seen from the cursor, since runs may have other excerpts."""
    parts: list[object] = []
    for path, new in sorted(edited.texts.items()):
        old = scene.files.original(path)
        head, tail = common_ends(with_final_lf(old), with_final_lf(new))
        offset = utf8_length(old[:head]) - scene.inputs.cursor * (path == scene.files.key)
        parts += (
            path,
            offset,
            *(text[head : len(text) - tail] for text in map(with_final_lf, (old, new))),
        )
    return digest(*parts)


def _patch(scene: Scene, prediction: Prediction, edited: Edited) -> str:
    """Write the edit with context from the example's own excerpt, if it lies inside that."""
    files, excerpt = scene.files, scene.spec.cursor_excerpt()
    text, inner = with_final_lf(files.text), with_final_lf(to_lf(excerpt.text))
    start = len(scene.inputs.slice(0, scene.inputs.cursor)) - len(to_lf(excerpt.before))
    head, tail = text[:start], text[start + len(inner) :]
    new = text_between(with_final_lf(edited.texts.get(files.key, "")), head, tail)
    is_whole_lines = start >= 0 and head == with_final_lf(head) and text.startswith(inner, start)
    if list(edited.texts) != [files.key] or not is_whole_lines or new is None:
        return patch_of(scene, prediction, edited)
    cursor = None
    if edited.cursor and edited.cursor.file == files.key:
        offset = edited.cursor.offset - utf8_length(head)
        cursor = offset if 0 <= offset < utf8_length(new) else None
    first_row = files.buffer.first_row + head.count("\n")
    return patch_between(
        inner, new, path=scene.spec.cursor_path, cursor=cursor, first_row=first_row
    )


def is_scorable_alone(spec: ExampleSpec) -> bool:
    """Return whether every expected patch applies to the example's own excerpt."""
    try:
        Scorer(Scene(attrs.evolve(spec, extra={}), None))
    except EditSpecError:
        return False
    return True
