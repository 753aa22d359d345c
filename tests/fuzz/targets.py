"""What must hold for any text. Only `EditSpecError` may come out, and only where it is allowed."""

import contextlib
import json
import re
import tempfile
import warnings
from pathlib import Path

from edit_spec import (
    INLINE_CURSOR_MARKER,
    EditSpecError,
    ExampleSpec,
    ParseError,
    apply_patch,
    check_markdown,
    check_spec,
    datasets,
    extract_cursor_from_patch,
    fix_markdown,
    fix_spec,
    load_example,
    make_patch,
)

from ..support.data import ROOT, json_lines, read_json_lines, write

# In the input of `patches`, this parts the patch from the text that it is applied to.
SEPARATOR = "\x1e"
# All that a writer may refuse in what a reader gave.
UNWRITABLE = r"surrogate|not JSON|limit|Markdown (needs|can't hold)|2\^64|nested too|extra can't"


def _round_trips(read, text):
    try:
        spec = read(text)
    except EditSpecError:
        return
    for write_text, read_back in (
        (spec.to_json, ExampleSpec.from_json),
        (spec.to_markdown, ExampleSpec.from_markdown),
    ):
        try:
            written = write_text()
        except EditSpecError as error:
            assert re.search(UNWRITABLE, error.message)
        else:
            assert read_back(written) == spec


def from_markdown(text):
    _round_trips(ExampleSpec.from_markdown, text)


def from_json(text):
    _round_trips(ExampleSpec.from_json, text)
    with contextlib.suppress(EditSpecError):
        fixed = fix_spec(ExampleSpec.from_json(text))
        assert not any(finding.fixable for finding in check_spec(fixed))


def check(text):
    for finding in check_markdown(text):
        assert 1 <= finding.line <= text.count("\n") + 1
        assert finding.column >= 1


def fix(text):
    fixed = fix_markdown(text)
    assert fix_markdown(fixed) == fixed


def patches(text):
    """Return whether the patch applied."""
    patch, _, file = text.partition(SEPARATOR)
    try:
        clean, offset = extract_cursor_from_patch(patch)
        applied = apply_patch(patch, file)
    except EditSpecError as error:
        assert error.line is None or 1 <= error.line <= patch.count("\n") + 1
        return False
    assert apply_patch(clean, file).text == applied.text
    assert (offset is None) == (applied.offset is None)
    if not re.search(r"[\r\ufeff\ud800-\udfff]|<\||CURSOR_POSITION", file + applied.text):
        history = make_patch(file, applied.text, path="f")
        excerpt = INLINE_CURSOR_MARKER + applied.text
        spec = ExampleSpec(edit_history=history, cursor_path="f", cursor_position=excerpt)
        assert load_example(spec, {"f": file}.get) == (applied.text, 0)
        assert [event.path for event in spec.edit_events()] == ["f"] * bool(history)
    return True


def recording(text):
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = write(Path(folder, "a.jsonl"), text.encode(errors="surrogatepass"))
        with contextlib.suppress(ParseError):
            for spec in datasets.from_recording(path, all=True):
                assert all(finding.severity == "warning" for finding in check_spec(spec))
                for patch in spec.expected_patches:
                    apply_patch(patch, spec.cursor_excerpt().text)


TARGETS = {
    "recording": recording,
    "from_markdown": from_markdown,
    "check_markdown": check,
    "fix_markdown": fix,
    "from_json": from_json,
    "patches": patches,
}


def seeds(name):
    """The conformance vectors that are input for this target."""
    for path in sorted((ROOT / "tests" / "conformance").glob("*.ndjson")):
        for case in read_json_lines(path):
            if name == "patches" and "patch" in case:
                yield case["patch"] + SEPARATOR + case.get("text", "")
            elif name == "recording" and "log" in case:
                yield json_lines(*case["log"])
            elif name == "from_json" and "spec" in case:
                yield json.dumps(case["spec"], ensure_ascii=False)
            elif name.endswith("markdown") and "markdown" in case:
                yield case["markdown"]
