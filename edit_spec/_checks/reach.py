"""Tell from an example alone that the default model could not make its expected edit.

This needs no extra and no clone. The scoring commands know more, since they ask the provider.
"""

from .._errors import EditSpecError
from .._formats.paths import Paths
from .._patch.apply import Buffer
from .._patch.diff import Diff
from .._spec import ExampleSpec
from .._text.offsets import text_between, to_lf, with_final_lf
from .._text.ranges import ranges_around


def why_out_of_reach(spec: ExampleSpec, patch: str) -> str | None:
    """Return why the patch is surely outside Zeta's editable range, or None if it may be inside."""
    inputs = spec.extra.get("prompt_inputs")
    try:
        diff, excerpt = Diff(patch), spec.cursor_excerpt()
        paths = Paths(spec.repository_url, spec.cursor_path, diff.paths())
        if any(paths.identity(file.path) != paths.cursor for file in diff.files):
            return "it edits another file than the cursor's"
        old = with_final_lf(to_lf(excerpt.text))
        buffer = Buffer.of(old)
        for file in diff.files:
            buffer = buffer.apply(file)
    except EditSpecError:
        return None
    if isinstance(inputs, dict) and inputs.get("syntax_ranges"):  # They move the range.
        return None
    # In the whole file, the range reaches no further on either side than it does in the excerpt.
    (start, stop), _ = ranges_around(old, len(to_lf(excerpt.before)))
    new = with_final_lf(buffer.bom + buffer.text())
    is_inside = text_between(new, old[:start], old[stop + 1 :]) is not None
    return None if is_inside else "it is too far from the cursor"
