"""The conformance vectors for prompts and scores."""

import pytest

from edit_spec import EditSpecError, ExampleSpec, apply_patch, make_patch
from edit_spec import evaluation as ev

from ..support.data import vectors, write


@vectors("score")
def test_score(case):
    spec = ExampleSpec.from_dict(case["spec"])
    read_file = case["files"].get if "files" in case else None
    if case.get("error"):
        with pytest.raises(EditSpecError, match="needs a clone"):
            ev.score_prediction(spec, case["prediction"], read_file)
        return
    score = ev.score_prediction(spec, case["prediction"], read_file)
    for key, value in case["score"].items():
        assert score.get(key) == (pytest.approx(value, rel=1e-4) if value else value), key
    assert ("error" in score) == case.get("failed", False)


@vectors("prompt")
def test_prompt(case):
    spec = ExampleSpec.from_dict(case["spec"])
    prompt = ev.format_prompt(spec, case["provider"])
    assert prompt["input"] == case["input"]
    assert prompt["expected_output"] == case["expected_output"]
    assert_outputs_read(spec, case["provider"], case["outputs"])


def assert_outputs_read(spec, provider, outputs):
    excerpt = ev.load_project(spec)["cursor_excerpt"]
    for each in outputs:
        prediction = ev.parse_output(spec, each["output"], provider)
        assert ("error" in prediction) == each.get("error", False)
        if "text" in each:
            assert apply_patch(prediction["actual_patch"], excerpt).text == each["text"]
            assert prediction.get("actual_cursor", {}).get("offset") == each["offset"]


@vectors("answers")
def test_answer(case):
    assert_outputs_read(ExampleSpec.from_dict(case["spec"]), case["provider"], case["outputs"])


@vectors("progress")
def test_progress(case):
    texts = case["original"], case["expected"], case["actual"]
    assert ev.edit_progress(*texts) == pytest.approx(case["edit_progress"])


@vectors("providers")
def test_provider(case):
    spec, provider = ExampleSpec.from_dict(case["spec"]), case["provider"]
    if "file" in case:
        provider = write(f"{provider}.toml", case["file"])
    prompt = ev.format_prompt(spec, provider)
    assert (prompt["input"], prompt["provider"]) == (case["input"], case["provider"])
    assert (prompt["expected_output"] is not None) == case["reachable"]
    assert_outputs_read(spec, provider, case["outputs"])


@vectors("benefit")
def test_benefit(case):
    original, expected, actual = case["original"], case["expected"], case["actual"]
    assert ev.net_benefit(original, expected, actual) == pytest.approx(case["net_benefit"])

    spec = ExampleSpec(
        cursor_path="f",
        cursor_position="<|user_cursor|>" + original,
        expected_patches=[make_patch(original, text, path="f") for text in expected],
    )
    score = ev.score_prediction(spec, make_patch(original, actual, path="f"))
    for key in ("net_benefit", "edit_progress"):
        assert score[key] == pytest.approx(case[key])
