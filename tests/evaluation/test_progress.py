"""Edit progress, the summary that is built on it, `repeat` and `distill`."""

import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Indel

from edit_spec import EditSpecError, ExampleSpec, apply_patch, make_patch
from edit_spec import evaluation as ev
from edit_spec._text.align import common_prefix
from edit_spec.evaluation._metrics.progress import distance

from ..support.data import HEADER, RECORD, json_lines
from ..support.generated import Case, code

RIGHT, WRONG = HEADER + "-a\n+b\n", HEADER + "-a\n+wrong\n"
texts = st.text("ab_é1 \n(", max_size=12)


def spec_with(*patches, **fields):
    predictions = [{"actual_patch": patch} for patch in patches]
    return ExampleSpec.from_dict(RECORD | {"predictions": predictions} | fields)


def plain_distance(*pair):
    """The definition, on the whole texts."""
    start = common_prefix(*pair)
    pieces = (re.findall(r"(?s)\w+|.", text[start:]) for text in pair)
    return Indel.distance(*([(p, at) for p in each for at in range(len(p))] for each in pieces))


@given(texts, texts, texts, texts)
def test_leaving_out_the_common_ends_changes_no_distance(start, one, other, end):
    pair = start + one + end, start + other + end
    assert distance(*pair) == plain_distance(*pair)


@pytest.mark.parametrize("seed", range(10))
def test_nor_does_a_line_diff_between_distant_edits(seed):
    case = Case(seed, 400)
    case.row = (case.row + 200) % 400
    new = case.edit(case.expected).removesuffix("\n")
    assert distance(case.text, new) == plain_distance(case.text, new)


def test_a_huge_text_is_measured_or_refused():
    text = code(random.Random(0), 50_000)
    assert ev.edit_progress(text, f"a\n{text}b\n", f"a\n{text}") == 50
    with pytest.raises(EditSpecError, match="limit for scoring"):
        ev.edit_progress(text, f"a\n{text}", code(random.Random(1), 50_000))


def test_it_sees_indentation_and_takes_the_best_expected_patch():
    assert ev.edit_progress("if x:\n y\n", "if x:\n    y\n", "if x:\n y\n") == 0
    spec = spec_with(expected_patches=[HEADER + "-a\n+a    b\n", HEADER + "-a\n+a b c\n"])
    score = ev.score_prediction(spec, HEADER + "-a\n+a b\n")
    assert (score["expected_index"], score["edit_progress"]) == (0, 50)


@pytest.mark.parametrize(
    ("patch", "place"),
    [
        ("-b\n+B\n", "cursor"),
        (" b\n+new\n", "cursor"),
        ("-a\n+A\n b\n c\n-d\n", "above"),
        ("-d\n", "below"),
        ("--- /dev/null\n+++ b/g\n+x\n", "other-file"),
        ("", "none"),
    ],
)
def test_the_place(patch, place):
    spec = spec_with(cursor_position="a\nb<|user_cursor|>\nc\nd\n", expected_patches=[patch])
    assert ev.score_prediction(spec, "-nowhere\n")["place"] == place


def test_the_rates_the_floor_and_the_slices():
    specs = [
        spec_with(RIGHT, WRONG, "", "-nowhere\n", tags=["t"]),
        spec_with("", "", "", WRONG, "-nowhere\n", expected_patches=[""]),
        spec_with("", expected_patches=["", RIGHT], tags=["t"], cursor_path="f"),
        spec_with("", cursor_path="A.PY", expected_patches=[]),
    ]
    summary = ev.summarize(ev.evaluate(specs))
    assert (summary["offer_rate"], summary["noise_rate"]) == (2 / 4, 2 / 6)
    assert summary["offer_precision"] == 1 / 3
    assert summary["no_edit"] == {"edit_progress": 75, "delta_chr_f": 75}
    assert summary["edit_progress"] == (-25 + 20 + 100 + 100) / 4
    assert summary["slices"]["tag"] == {
        "t": {
            "examples": 2,
            "net_benefit": 6.25,
            "edit_progress": 37.5,
            "delta_chr_f": pytest.approx(63.3, abs=0.01),
            "exact_match_rate": 0.4,
        }
    }
    assert list(summary["slices"]["language"]) == ["other", "python"]
    assert not {"offer_rate", "offer_precision"} & ev.summarize(ev.evaluate(specs[3:])).keys()


@pytest.mark.parametrize(
    ("earlier", "marked", "result"),
    [
        ("f(a)\nf(b)\nf(c)\n", "g(a)\nf(b)\nf(c)|\n", "g(a)\nf(b)\ng(c)\n"),
        ("f(a)\nff(b)\n", "g(a)|\nff(b)\n", "g(a)\nff(b)\n"),
        ("x(é)\ny(é)\n", "x(é, k)|\ny(é)\n", "x(é, k)\ny(é, k)\n"),
        ("a\nb\n", "a\nnew|\nb\n", "a\nnew\nb\n"),
        ("x = 1\n", "x = 1|\n", "x = 1\n"),
    ],
)
def test_repeat(earlier, marked, result):
    text = marked.replace("|", "")
    spec = spec_with(
        cursor_position=marked.replace("|", "<|user_cursor|>"),
        edit_history=make_patch(earlier, text, path="f"),
        expected_patches=[],
    )
    (scored,) = ev.evaluate([spec], baseline="repeat")
    assert apply_patch(scored.extra["predictions"][0]["actual_patch"], text).text == result


def test_distilling_keeps_each_valid_prediction_once_with_its_cursor(cli):
    outputs = ["b<|user_cursor|>c\n", "b<|user_cursor|>c\n>>>>>>> UPDATED", "a\n", "NO_EDITS"]
    predictions = [{"actual_output": output, "provider": "zeta2"} for output in outputs]
    records = [
        RECORD | {"predictions": each, "qa": [], "x": 1} for each in (predictions, predictions[3:])
    ]
    run = cli("distill", "-", "--all", stdin=json_lines(*records))
    assert run.status == 0
    assert "left out 1 example" in run.err
    spec = ExampleSpec.from_dict(json.loads(run.out))
    assert [apply_patch(patch, "a\n") for patch in spec.expected_patches] == [
        ("bc\n", 1),
        ("a\n", None),
    ]
    assert list(spec.extra) == ["x", "prompt_inputs"]
    assert list(ev.distill(map(ExampleSpec.from_dict, records), all=True)) == [spec]


@pytest.mark.parametrize(
    ("expected", "kept"),
    [
        (["-a\n+bcd ef\n"], ["bcd ef\n", "bcd\n"]),
        ([""], ["a\n"]),
        ([], ["bcd ef\n", "bcd\n", "a\n"]),
    ],
)
def test_distilling_keeps_only_what_helps_or_is_rightly_silent(cli, expected, kept):
    predictions = [{"actual_patch": f"-a\n+{text}\n"} for text in ("bcd ef", "bcd", "a")]
    record = RECORD | {"expected_patches": expected, "predictions": predictions}
    run = cli("distill", "-", stdin=json_lines(record))
    patches = json.loads(run.out)["expected_patches"]
    assert [apply_patch(patch, "a\n").text for patch in patches] == kept
    assert ("that did not help" in run.err) == bool(expected)
