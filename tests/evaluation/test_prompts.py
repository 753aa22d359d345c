"""Each format reads back what it writes, and survives what models really send."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edit_spec import EditSpecError, ExampleSpec, apply_patch, byte_offset, make_patch
from edit_spec import evaluation as ev

from ..support.data import RECORD
from ..support.generated import Case

PROVIDERS = pytest.mark.parametrize("provider", ["zeta2", "zeta2.1", "teacher"])
START, END = "<|editable_region_start|>", "<|editable_region_end|>"
lines = st.lists(st.sampled_from(["a", "é", "", " ", "}", "=======", "b\r"]), max_size=30)


def spec_of(marked, patch=""):
    return ExampleSpec.from_dict(RECORD | {"cursor_position": marked, "expected_patches": [patch]})


def outcome(spec, output, provider):
    prediction = ev.parse_output(spec, output, provider)
    if "error" in prediction:
        assert "actual_patch" not in prediction
        return "error"
    assert "<|" not in prediction["actual_patch"]
    text = apply_patch(prediction["actual_patch"], spec.cursor_excerpt().text).text
    return text, prediction.get("actual_cursor", {}).get("offset")


@PROVIDERS
@given(seed=st.integers(0, 10**6))
def test_the_expected_output_parses_to_the_expected_text_and_cursor(provider, seed):
    case = Case(seed, with_cursor=True)
    output = ev.format_prompt(case.spec, provider)["expected_output"]
    assert outcome(case.spec, output, provider) == (case.expected, case.cursor)


@PROVIDERS
@given(old=lines, new=lines, ending=st.sampled_from(["", "\n"]), data=st.data())
def test_so_it_does_for_awkward_texts(provider, old, new, ending, data):
    old, new = ("\n".join([*each, "z"]).replace("\r", "\r.") + ending for each in (old, new))
    cursor = byte_offset(new, data.draw(st.integers(0, len(new) - len(ending))))
    spec = spec_of("<|user_cursor|>" + old, make_patch(old, new, path="f", cursor=cursor))
    text, offset = outcome(spec, ev.format_prompt(spec, provider)["expected_output"], provider)
    assert text == new
    # Zeta 2.1 leaves out a cursor that is not among the blocks that it rewrites.
    assert offset == (None if old == new else cursor) or (provider, offset) == ("zeta2.1", None)


@pytest.mark.parametrize(
    ("provider", "text", "output", "result"),
    [
        ("zeta2", "a\n", "", "error"),
        ("zeta2", "a\n", "\n<[end▁of▁sentence]>", "error"),
        ("zeta2.1", "a\n", "", "error"),
        ("teacher", "a\n", "", "error"),
        ("zeta2", "a\n", ">>>>>>> UPDATED\n", ("", None)),
        ("zeta2", "a\n", "<|user_cursor|>b<|user_cursor|>\n<[end▁of▁sentence]>c", ("b\n", 0)),
        ("zeta2", "a\n", "<|user_<|user_cursor|><|user_cursor|>cursor|>", "error"),
        ("zeta2", "a\n", "b\n>>>>>>> UPDATED", ("b\n", None)),
        ("zeta2", "a\n", "b>>>>>>> UPDATED\nmore", ("b\n", None)),
        (
            "zeta2",
            "# =======\na\n",
            "# =======\n=======\n>>>>>>> UPDATED\n",
            ("# =======\n=======\n", None),
        ),
        ("zeta2", "a", "b\n>>>>>>> UPDATED\n", ("b", None)),
        ("zeta2", "a\nb", "a\n>>>>>>> UPDATED\n", ("a", None)),
        ("zeta2", "a", "日本<|user_cursor|>語\n<|user_cursor|>", ("日本語", 6)),
        ("zeta2.1", "a\n", "<|marker_1|>b<|marker_7|>c\n<|marker_2|>", ("bc\n", None)),
        ("zeta2.1", "a\n", "<|marker_2|>b<|marker_2|>", ("a\n", None)),
        ("zeta2.1", "a\n", "<|marker_2|>b<|marker_1|>", "error"),
        ("zeta2.1", "a\n", f"<|marker_1|>b<|marker_{'9' * 5000}|>", "error"),
        ("zeta2.1", "a\n", "<|marker_1|>b\n<|mark", "error"),
        ("teacher", "a\n", "Nothing to do.\n\n`NO_EDITS`.\n", ("a\n", None)),
        ("teacher", "a\n", "```\nNO_EDITS\n```", ("a\n", None)),
        ("teacher", "a\n", "NO_EDITS would be wrong", "error"),
        ("teacher", "a\n", f"{START}\nb\n{END} or\n```\n{START}\nc\n{END}\n```", ("c\n", None)),
        ("teacher", "a\n", f"{START}\nb\n", "error"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_output(provider, text, output, result):
    assert outcome(spec_of("<|user_cursor|>" + text), output, provider) == result


@pytest.mark.parametrize(
    ("provider", "marker"),
    [("zeta2", ">>>>>>> UPDATED"), ("zeta2.1", "<|marker_3|>"), ("teacher", END)],
)
def test_code_that_holds_a_marker_has_no_prompt_but_has_a_score(provider, marker):
    spec = spec_of(f"<|user_cursor|>{marker}\n")
    with pytest.raises(EditSpecError, match="editable range contains"):
        ev.format_prompt(spec, provider)
    assert ev.score_prediction(spec, "")["delta_chr_f"] == 100


def test_an_edit_outside_the_region_has_no_expected_output():
    text = "".join(f"line {n}\n" for n in range(900))
    spec = spec_of("<|user_cursor|>" + text, make_patch(text, text + "end\n", path="f"))
    assert ev.format_prompt(spec)["expected_output"] is None


def test_a_prompt_that_is_too_long_or_of_no_format_is_an_error():
    with pytest.raises(EditSpecError, match="over the limit of 4,096"):
        ev.format_prompt(spec_of("<|user_cursor|>" + "x" * 20_000))
    with pytest.raises(EditSpecError, match="zeta2.1, zeta2:V0318"):
        ev.format_prompt(spec_of("<|user_cursor|>"), "zeta3")
    assert ev.format_prompt(spec_of("<|user_cursor|>"), "Teacher:Any")["provider"] == "teacher"


@PROVIDERS
def test_a_prompt_has_the_history_and_the_rejected_output(provider):
    spec = spec_of("a<|user_cursor|>\n", "-a\n+b\n")
    spec.edit_history, spec.rejected_patch = "--- a/g\n+++ b/g\n+just typed\n", "-a\n+c\n"
    prompt = ev.format_prompt(spec, provider)
    assert "just typed" in prompt["input"]
    assert outcome(spec, prompt["rejected_output"], provider) == ("c\n", None)
