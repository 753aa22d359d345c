"""What must hold for any text. Only `EditSpecError` may come out, and only where it is allowed."""

import contextlib
import json

from edit_spec import (
    EditSpecError,
    ExampleSpec,
    apply_patch,
    check_markdown,
    check_spec,
    encode_cursor_in_patch,
    extract_cursor_from_patch,
    fix_markdown,
    load_example,
)

from ..support.data import ROOT, read_json_lines

# In the input of `patches`, this parts the patch from the text that it is applied to.
SEPARATOR = "\x1e"


def refusable():
    return contextlib.suppress(EditSpecError)


def _round_trips(read, text):
    try:
        spec = read(text)
        as_json, as_markdown = spec.to_json(), spec.to_markdown()
    except EditSpecError:
        return
    assert ExampleSpec.from_json(as_json) == spec
    assert ExampleSpec.from_markdown(as_markdown) == spec


def from_markdown(text):
    _round_trips(ExampleSpec.from_markdown, text)


def from_json(text):
    _round_trips(ExampleSpec.from_json, text)
    with refusable():
        check_spec(ExampleSpec.from_json(text))


def check(text):
    for finding in check_markdown(text):
        assert 1 <= finding.line <= text.count("\n") + 1
        assert finding.column >= 1


def fix(text):
    fixed = fix_markdown(text)
    assert fix_markdown(fixed) == fixed


def patches(text):
    patch, _, file = text.partition(SEPARATOR)
    spec = ExampleSpec(edit_history=patch, cursor_path="f", cursor_position=file)
    with refusable():
        extract_cursor_from_patch(patch)
    with refusable():
        encode_cursor_in_patch(patch, len(file))
    with refusable():
        apply_patch(patch, file)
    with refusable():
        spec.edit_events()
    with refusable():
        spec.cursor_excerpt()
    with refusable():
        load_example(spec, {"f": file}.get)


TARGETS = {
    "from_markdown": from_markdown,
    "check_markdown": check,
    "fix_markdown": fix,
    "from_json": from_json,
    "patches": patches,
}


def seeds(name):
    """The conformance vectors that are input for this target."""
    for path in sorted((ROOT / "tests" / "conformance").glob("*.jsonl")):
        for case in read_json_lines(path):
            if name == "patches" and "patch" in case:
                yield case["patch"] + SEPARATOR + case.get("text", "")
            elif name == "from_json" and "spec" in case:
                yield json.dumps(case["spec"], ensure_ascii=False)
            elif name.endswith("markdown") and "markdown" in case:
                yield case["markdown"]
