"""We agree with Zed's own code, as a black box, wherever the manual names no difference."""

import collections
import random

import pytest

from edit_spec import apply_patch
from edit_spec import evaluation as ev
from edit_spec._text.ranges import Rows

from ..support.generated import WIDE_WORDS, Case, code, related_files

zed = pytest.importorskip("zeta_bindings")
FORMATS = pytest.mark.parametrize("name", ["V0211SeedCoder", "V0318SeedMultiRegions"])
COUNT = 300


def nested_ranges(rng, text, offset):
    """Innermost first, as a parser gives them."""
    data, start, end = text.encode(), offset, offset
    for _ in range(rng.randrange(6)):
        start = data.rfind(b"\n", 0, max(start - rng.choice([0, 40, 400]), 0)) + 1
        end = data.find(b"\n", end + rng.choice([0, 40, 400])) % (len(data) + 1)
        yield {"start": start, "end": end}


def loaded(case):
    inputs = ev.load_project(case.spec, case.read_file)
    text, offset = inputs["cursor_excerpt"], inputs["cursor_offset_in_excerpt"]
    inputs["related_files"] = related_files(case.rng, case.words)
    inputs["syntax_ranges"] = case.rng.choice(
        [None, [], list(nested_ranges(case.rng, text, offset))]
    )
    case.spec.extra["prompt_inputs"] = inputs
    return zed.Zeta2PromptInput.from_dict(inputs)


def test_ranges():
    rng = random.Random(0)
    for _ in range(COUNT):
        text = code(rng, rng.choice([0, 1, 30, 900]), WIDE_WORDS) + "x" * rng.choice([0, 5, 2000])
        offset = len(text[: rng.randint(0, len(text))].encode())
        nodes = list(nested_ranges(rng, text, offset))
        theirs = zed.compute_excerpt_ranges(text, offset, [(n["start"], n["end"]) for n in nodes])
        for key, span in Rows(text.encode(), offset, nodes).all_ranges().items():
            assert (span["start"], span["end"]) == getattr(theirs, key)


@FORMATS
def test_prompts_and_outputs(name):
    parsed = 0
    for seed in range(COUNT):
        case = Case(seed, with_cursor=seed % 2)
        inputs = loaded(case)
        prompt = ev.format_prompt(case.spec, f"zeta2:{name}")
        assert prompt["input"] == zed.format_prompt(inputs, name)
        (patch,), output = case.spec.expected_patches, prompt["expected_output"]
        if output is None or patch.count("\n@@ ") != 1:
            continue
        assert output == zed.format_expected_output(inputs, name, patch)
        ours, theirs = (
            ev.parse_output(case.spec, output, f"zeta2:{name}"),
            zed.parse_output(output, name, inputs),
        )
        patches = ours["actual_patch"], zed.parsed_output_to_patch(theirs, inputs)
        assert len({apply_patch(each, case.text).text for each in patches}) == 1
        cursor = zed.actual_cursor_from_parsed_output(theirs, inputs)
        assert ours.get("actual_cursor") == cursor
        parsed += 1
    assert parsed > COUNT / 2


def scored_records():
    for seed in range(COUNT * 2):
        case = Case(seed, lines=40)
        patch = case.patch(case.guess())
        case.spec.extra["predictions"] = [{"actual_patch": patch, "actual_output": ""}]
        yield from ev.evaluate([case.spec])


def test_scores():
    differences, total = collections.Counter(), 0
    for spec in scored_records():
        (ours,) = spec.extra["score"]
        # Zed counts an empty order as 0, so it scores no edit, or white space alone, lower.
        if (
            not spec.expected_patches[0]
            or not ours["delta_chr_f_true_positives"] + ours["delta_chr_f_false_negatives"]
        ):
            continue
        (theirs,) = zed.score_examples([spec.to_dict()])[0]["score"]
        total += 1
        for key in ours.keys() & theirs.keys():
            differences[key] += ours[key] != pytest.approx(theirs[key], rel=1e-4)
    assert total > COUNT
    # Several line diffs may be as short, and Zed's is not always one of them.
    by_lines = ("exact_lines", "inserted", "deleted", "has_isolated", "reversal")
    for key, count in differences.items():
        assert count <= (total * 0.03 if key.startswith(by_lines) else 0), (key, differences)
    assert len(differences) >= 20


def test_the_summary():
    specs = list(scored_records())
    ours, theirs = ev.summarize(specs), zed.evaluation_summary([spec.to_dict() for spec in specs])
    assert {key: ours[key] for key in theirs} == pytest.approx(theirs, rel=1e-4)


def test_edits_that_are_far_apart():
    for seed in range(40):
        case = Case(seed, lines=300)
        case.row = (case.row + 150) % 300
        expected, actual = case.edit(case.expected), case.edit(case.expected)
        theirs = zed.delta_chr_f(case.text, expected, actual).score
        assert ev.delta_chr_f(case.text, expected, actual) == pytest.approx(theirs)
        case.spec.expected_patches = [case.patch(expected)]
        ours, kept = (
            ev.score_prediction(case.spec, case.patch(actual)),
            zed.compute_kept_rate(case.text, actual, expected),
        )
        assert (ours["kept_rate"], ours["recall_rate"]) == pytest.approx(
            (kept.kept_rate, kept.recall_rate)
        )
