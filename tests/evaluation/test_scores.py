"""What must hold of every score."""

import collections
import copy
import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edit_spec import Clones, EditSpecError, ExampleSpec, apply_patch, make_patch, read_examples
from edit_spec import evaluation as ev
from edit_spec._patch.diff import Diff
from edit_spec.evaluation._metrics import chrf
from edit_spec.evaluation._metrics.table import KEYS

from ..support.data import HEADER, RECORD, ZED_EVALS, needs_zed_evals
from ..support.generated import Case, code
from ..support.repository import make_clone

seeds = st.integers(0, 10**6)


def spec_with(**fields):
    return ExampleSpec.from_dict(RECORD | fields)


def assert_perfect(score):
    assert score["delta_chr_f"] == 100
    assert score["exact_match"] is True
    assert score.get("cursor_exact_match", True)


@given(seeds, st.booleans())
def test_the_expected_patch_is_perfect(seed, has_clone):
    case = Case(seed, with_cursor=True)
    score = ev.score_prediction(
        case.spec, case.spec.expected_patches[0], case.read_file if has_clone else None
    )
    assert_perfect(score)
    assert ("cursor_exact_match" in score) == (case.cursor is not None)
    assert score["kept_rate"] == score["recall_rate"] == 1


@needs_zed_evals
def test_zeds_evals_are_perfect_or_need_a_clone():
    needing = 0
    for spec in read_examples(ZED_EVALS):
        for patch in spec.expected_patches:
            try:
                assert_perfect(ev.score_prediction(spec, patch))
            except EditSpecError as error:
                assert "needs a clone" in error.message
                needing += 1
                break
            # A stand-in for the repository: the excerpt, far down a file.
            whole = spec.cursor_excerpt().text
            alone = ExampleSpec.from_dict(
                spec.to_dict() | {"edit_history": "", "uncommitted_diff": ""}
            )
            if len(Diff(patch).files) == 1:
                assert_perfect(
                    ev.score_prediction(alone, patch, lambda _, text=whole: "~\n" * 9999 + text)
                )
    assert needing == 4


@given(seeds)
def test_every_spelling_of_an_edit_scores_the_same(seed):
    case = Case(seed)
    text = case.guess()
    rewrite = "".join(
        f"{sign}{line}\n"
        for sign, each in (("-", case.text), ("+", text))
        for line in each.split("\n")[:-1]
    )
    patch = case.patch(text)
    spellings = [
        patch,
        rewrite,
        patch.replace("/cart.py", "/shop/./cart.py"),
        patch.replace("\n", "\r\n"),
    ]
    first, *others = (
        ev.score_prediction(case.spec, each) | {"made_from": None} for each in spellings
    )
    assert others == [first] * 3


@given(
    seeds,
    st.sampled_from(
        [
            {"error": "x"},
            {},
            {"actual_patch": "-nowhere\n"},
            {"actual_patch": "Sure!"},
            {"actual_output": "?"},
        ]
    ),
)
def test_a_failed_prediction_never_beats_a_valid_one(seed, prediction):
    case = Case(seed)
    case.spec.expected_patches = case.spec.expected_patches[: seed % 2]
    failed = ev.score_prediction(case.spec, prediction)
    assert failed.pop("error")
    for key in ("no_edit", "place", "expects_edit"):
        assert failed.pop(key) == ev.score_prediction(case.spec, "")[key]
    assert failed.pop("edit_progress") == -100
    assert "offers_edit" not in failed
    assert failed.pop("wrong_editable_region") is None
    assert {key for key, value in failed.items() if value} <= {
        "made_from",
        "net_benefit",
        "delta_chr_f_beta",
        "delta_chr_f_false_negatives",
        "exact_lines_fn",
    }
    assert failed["exact_lines_fn"] == ev.score_prediction(case.spec, "")["exact_lines_fn"]


def test_no_score_depends_on_the_order_and_no_argument_changes():
    specs = []
    for seed in range(60):
        case = Case(seed)
        case.spec.extra["predictions"] = [
            {"actual_patch": case.patch(case.guess())} for _ in range(2)
        ]
        specs.append(case.spec)
    before = copy.deepcopy(specs)
    forwards, backwards = list(ev.evaluate(specs)), list(ev.evaluate(specs[::-1]))
    assert (forwards, specs) == (backwards[::-1], before)
    assert ev.summarize(forwards) == ev.summarize(backwards)
    for spec in forwards:
        assert spec.extra["score"] == [
            ev.score_prediction(spec, each) for each in spec.extra["predictions"]
        ]


def plain_delta(old, new):
    """The metric's definition, on the whole texts."""
    counts = collections.Counter()
    for sign, text in ((-1, old), (1, new)):
        text = re.sub(r"\n+", "\n", re.sub(r"[^\S\n]+", " ", text))
        for size in range(1, 7):
            for at in range(len(text) - size + 1):
                counts[text[at : at + size]] += sign
    return {gram: count for gram, count in counts.items() if count}


@given(seeds)
def test_counting_around_the_changes_counts_all(seed):
    rng = random.Random(seed)
    pieces = ["a", "b", "é", " ", " " * 30, "\t", "\n", "\n\n", "\r\n", "line\n"]
    old = rng.choices(pieces, k=rng.choice([3, 30, 600]))
    new = old.copy()
    for _ in range(rng.randrange(5)):
        at = rng.choice([0, len(new) - 1, rng.randint(0, len(new))])
        new[at : at + rng.randrange(3)] = rng.choices(pieces, k=rng.randrange(3))
    old, new = "".join(old), "".join(new)
    counts = plain_delta(old, new).items()
    wanted = [sum(abs(count) for gram, count in counts if len(gram) == n) for n in range(1, 7)]
    assert chrf.distances(old, new, chrf.trimmed(old, new)) == wanted
    assert list(chrf._shared_by_masks(old, new)) == list(chrf._shared_by_counting(old, new))


def test_a_cursor_is_measured_in_the_whole_file():
    text = code(random.Random(0), 3000) + "é = 1\n"
    spec = spec_with(
        cursor_position="é = <|user_cursor|>1\n",
        expected_patches=[HEADER + "-é = 1\n+é = 2<|user_cursor|>\n"],
    )
    for loader in ({"f": text}.get, None):  # The clone may come only at the scoring.
        spec.extra = {}
        spec.extra["prompt_inputs"] = inputs = ev.load_project(spec, loader)
        assert bool(inputs.get("excerpt_start_row")) == bool(loader)
        prediction = ev.parse_output(spec, ev.format_prompt(spec)["expected_output"])
        assert_perfect(ev.score_prediction(spec, prediction, {"f": text}.get))
        prediction["actual_cursor"]["offset"] -= 5  # Inside the `é`.
        assert ev.score_prediction(spec, prediction, {"f": text}.get)["cursor_distance"] == 6


def test_zeds_record_is_scored_with_its_related_files():
    spec = spec_with(expected_patches=["--- a/tax.py\n+++ b/tax.py\n-r = 1\n+r = 2\n"])
    excerpts = [{"row_range": {"start": 3, "end": 4}, "text": "r = 1"}]
    spec.extra["prompt_inputs"] = ev.load_project(spec) | {
        "cursor_path": "shop/f",
        "related_files": [{"path": "shop/tax.py", "max_row": 9, "excerpts": excerpts}],
    }
    assert_perfect(
        ev.score_prediction(spec, "--- a/shop/tax.py\n+++ b/shop/tax.py\n-r = 1\n+r = 2\n")
    )
    assert "error" not in ev.score_prediction(spec, "--- a/shop/f\n+++ b/shop/f\n-a\n+b\n")


@pytest.mark.parametrize(
    ("patch", "wanted"),
    [
        ("-b(x)\n+b()\n", {"reversal_ratio": 1}),
        (" a\n+\n", {"has_isolated_whitespace_changes": True}),
        (
            " a\n+<|user_cursor|>\n",
            {"has_isolated_whitespace_changes": False, "cursor_exact_match": False},
        ),
        ("-a\n-b(x)\n-c\n", {"wrong_editable_region": True, "deleted_tokens": 8}),
        ("-c\n+c({\n", {"braces_disbalance": 2, "inserted_tokens": 2}),
        ("-c\n+" + "c" * 600 + "\n", {"kept_rate": 0, "discarded_chars": 599}),
    ],
)
def test_each_metric(patch, wanted):
    spec = spec_with(
        cursor_position="a<|user_cursor|>\nb(x)\nc\n", edit_history=HEADER + "-b()\n+b(x)\n"
    )
    assert wanted.items() <= ev.score_prediction(spec, patch).items()


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"events": None}, "prompt_inputs.events is missing"),
        ({"events": [{"path": 1}]}, r"events\[0\].path must be a string"),
        ({"cursor_offset_in_excerpt": True}, "cursor_offset_in_excerpt must be an integer"),
        ({"cursor_offset_in_excerpt": 99}, "cursor_offset_in_excerpt is 99, past"),
        ({"cursor_excerpt": "é"}, "cursor_offset_in_excerpt is 1, which is inside a character"),
        ({"excerpt_start_row": -1}, "excerpt_start_row must not be negative"),
        ({"syntax_ranges": [{"start": 2, "end": 1}]}, r"syntax_ranges\[0\] ends before"),
        (
            {
                "syntax_ranges": None,
                "excerpt_ranges": dict.fromkeys(
                    ["editable_350", "editable_350_context_150"], {"start": 0, "end": 0}
                ),
            },
            "outside prompt_inputs.excerpt_ranges.editable_350",
        ),
    ],
)
def test_bad_prompt_inputs_cost_one_example_and_name_the_key(change, key):
    good = spec_with(predictions=[{"actual_patch": ""}])
    bad = spec_with(
        name="bad",
        predictions=[{"actual_patch": ""}],
        score=[{"delta_chr_f": 100}],
        prompt_inputs=ev.load_project(good) | change,
    )
    with pytest.warns(UserWarning, match=f"`bad`.*{key}"):
        summary = ev.summarize(ev.evaluate([bad, good]))
    assert summary["total_examples"] == 1
    assert summary["unscored_examples"] == 1
    assert summary["avg_delta_chr_f"] == 0


def test_a_rewrite_of_a_huge_file_is_refused_and_two_distant_edits_are_scored():
    text = code(random.Random(0), 50_000)
    spec = spec_with(
        cursor_position="<|user_cursor|>" + text[:400],
        expected_patches=[make_patch(text, f"a\n{text}b\n", path="f")],
    )
    rewrite = make_patch(text, code(random.Random(1), 50_000), path="f")
    assert "limit for scoring" in ev.score_prediction(spec, rewrite, {"f": text}.get)["error"]
    score = ev.score_prediction(spec, make_patch(text, f"a\n{text}c\n", path="f"), {"f": text}.get)
    assert (score["kept_chars"], score["discarded_chars"]) == (3, 1)
    assert apply_patch(rewrite, text).text != text


def test_whole_numbers_that_a_table_made_floats_score_the_same():
    case = Case(1, 40, with_cursor=True)
    answer = ev.format_prompt(case.spec)["expected_output"]
    (scored,) = ev.evaluate([case.spec], lambda _: answer)
    exported = ExampleSpec.from_dict(json.loads(scored.to_json(), parse_int=float))
    (again,) = ev.evaluate([exported])
    assert again.extra["score"] == scored.extra["score"]
    assert again.extra["score"][0]["cursor_exact_match"]
    assert ev.format_prompt(exported) == scored.extra["prompt"]


def test_evaluate_uses_its_clones_and_repetitions():
    spec = spec_with(revision=make_clone("shop", {"f": "top\na\n"}))
    with Clones("shop") as clones:
        (scored,) = ev.evaluate([spec], lambda _: "x", clones=clones, repetitions=3)
    assert scored.extra["prompt_inputs"]["cursor_excerpt"] == "top\na\n"
    assert len(scored.extra["score"]) == 3


@pytest.mark.parametrize("patch", ["", "-nowhere\n"])
def test_a_score_has_its_predictions_log_probabilities(patch):
    chances = {"avg_logprob": -0.5, "cumulative_logprob": -4.0}
    score = ev.score_prediction(spec_with(), {"actual_patch": patch} | chances)
    assert chances.items() <= score.items()


def test_the_table_of_metrics_has_only_keys_of_the_stored_shapes():
    assert {key.name for key in KEYS} <= ev.Score.__annotations__.keys()
    summed = {name for key in KEYS for name in (key.mean, key.total, key.counted) if name}
    assert summed <= ev.Summary.__annotations__.keys()
    (scored,) = ev.evaluate([spec_with()], baseline="expected")
    assert scored.extra["score"][0].keys() <= ev.Score.__annotations__.keys()
    assert ev.summarize([scored] * 2).keys() <= ev.Summary.__annotations__.keys()
