"""The conformance vectors, and Zed's real files against their known results."""

import pytest

from edit_spec import (
    CursorError,
    ExampleSpec,
    ParseError,
    PatchError,
    apply_patch,
    check_markdown,
    encode_cursor_in_patch,
    extract_cursor_from_patch,
    fix_markdown,
)

from ..support.data import ZED_EVALS, needs_zed_evals, read_json_lines, vectors
from .causes import CAUSES


@vectors("read")
def test_read(case):
    if case.get("error"):
        with pytest.raises(ParseError, match=CAUSES[case["id"]]) as caught:
            ExampleSpec.from_markdown(case["markdown"])
        assert caught.value.line
        assert caught.value.line == case.get("line", caught.value.line)
    else:
        assert ExampleSpec.from_markdown(case["markdown"]) == ExampleSpec.from_dict(case["spec"])


@vectors("write")
def test_write(case):
    spec = ExampleSpec.from_dict(case["spec"])
    assert spec.to_markdown() == case["markdown"]
    assert spec.to_json() == case["json"]


@vectors("excerpt-decode")
def test_excerpt_decode(case):
    spec = ExampleSpec(cursor_position=case["cursor_position"])
    if case.get("error"):
        with pytest.raises(CursorError, match=CAUSES[case["id"]]):
            spec.cursor_excerpt()
    else:
        assert spec.cursor_excerpt() == (case["text"], case["offset"])


@vectors("excerpt-encode")
def test_excerpt_encode(case):
    spec = ExampleSpec()
    if case.get("error"):
        with pytest.raises(CursorError, match=CAUSES[case["id"]]):
            spec.set_cursor_excerpt(case["text"], case["offset"], case["prefix"])
    else:
        spec.set_cursor_excerpt(case["text"], case["offset"], case["prefix"])
        assert spec.cursor_position == case["cursor_position"]


@vectors("patch-extract")
def test_patch_extract(case):
    if case.get("error"):
        with pytest.raises(CursorError, match=CAUSES[case["id"]]):
            extract_cursor_from_patch(case["patch"])
    else:
        assert extract_cursor_from_patch(case["patch"]) == (case["clean"], case["offset"])


@vectors("patch-encode")
def test_patch_encode(case):
    if case.get("error"):
        with pytest.raises(CursorError, match=CAUSES[case["id"]]):
            encode_cursor_in_patch(case["patch"], case["offset"])
    else:
        assert encode_cursor_in_patch(case["patch"], case["offset"]) == case["encoded"]


@vectors("apply")
def test_apply(case):
    if case.get("error"):
        with pytest.raises(PatchError, match=CAUSES[case["id"]]):
            apply_patch(case["patch"], case["text"])
    else:
        assert apply_patch(case["patch"], case["text"]) == (case["result"], case["offset"])


@vectors("check")
def test_check(case):
    found = [[finding.rule, finding.line] for finding in check_markdown(case["markdown"])]
    assert sorted(found) == sorted(case["findings"])
    if "fixed" in case:
        assert fix_markdown(case["markdown"]) == case["fixed"]


@needs_zed_evals
def test_zeds_evals_read_as_their_authors_meant():
    cases = read_json_lines(ZED_EVALS / "expected.jsonl")
    assert len(cases) == 19
    legacy_cursors = 0
    for case in cases:
        spec = ExampleSpec.from_markdown((ZED_EVALS / case["file"]).read_bytes().decode())
        assert spec == ExampleSpec.from_dict(case["spec"])
        assert list(spec.cursor_excerpt()) == case["excerpt"]
        pairs = spec.expected_patches_with_cursor_positions()
        assert list(map(list, pairs)) == case["patches"]
        legacy_cursors += sum(
            "[CURSOR_POSITION]" in patch and offset is not None
            for patch, (_, offset) in zip(spec.expected_patches, pairs, strict=True)
        )
    assert legacy_cursors == 17
