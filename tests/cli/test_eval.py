"""The commands from `load-project` to `eval`."""

import json
import re
import subprocess
import sys

import pytest

from edit_spec import evaluation as ev
from edit_spec import read_examples

from ..support.data import HEADER, RECORD, SAMPLES, json_lines, read, write
from ..support.repository import make_clone, serve_as

RIGHT, WRONG = HEADER + "-a\n+b\n", ""


def run_of(*patches, **fields):
    return json_lines(
        *(
            RECORD | {"name": f"e{n}", "predictions": [{"actual_patch": patch}]} | fields
            for n, patch in enumerate(patches)
        )
    )


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        (["read"], []),
        (["load-project"], ["prompt_inputs"]),
        (["format-prompt"], ["prompt_inputs", "prompt"]),
        (["predict", "--baseline", "no-edit"], ["prompt_inputs", "predictions"]),
        (["score", "--baseline", "expected"], ["prompt_inputs", "predictions", "score"]),
    ],
)
def test_each_command_fills_its_keys_and_leaves_the_others(cli, command, keys):
    run = cli(*command, "-", stdin=json_lines(RECORD | {"qa": [None]}))
    record = json.loads(run.out)
    assert (run.status, [key for key in record if key not in RECORD]) == (0, ["qa", *keys])
    assert record.items() >= RECORD.items()


def test_raw_prints_only_the_prompts(cli):
    prompts = [ev.format_prompt(spec, "zeta2")["input"] + "\n" for spec in read_examples(SAMPLES)]
    assert cli("format-prompt", SAMPLES, "--raw", "--provider", "ZETA2").out == "".join(prompts)


def test_a_stored_output_is_parsed_in_its_own_format(cli):
    stale = {"actual_output": "b\n>>>>>>> UPDATED", "actual_patch": "", "provider": "zeta2", "x": 1}
    write("a.jsonl", json_lines(RECORD | {"predictions": [stale], "score": [{}]}))
    record = json.loads(cli("parse-output", "a.jsonl").out)
    assert record["predictions"][0]["actual_patch"].endswith("-a\n+b\n")
    assert record["predictions"][0]["x"] == 1
    assert "score" not in record


def test_the_report_and_the_summary(cli):
    write("a.jsonl", run_of(*[RIGHT] * 22, WRONG, "-nowhere\n", tags=["t\x1b"]) + "{bad\n")
    run = cli("eval", "a.jsonl", "--summary-json", "s.json", "-o", "out.jsonl")
    assert run.status == 1
    assert [line.split()[0] for line in run.out.split("\n")[1:4]] == ["a.jsonl:25", "e23", "e22"]
    assert "The 20 worst of 25" in run.out
    assert (
        "Delta chrF 91.7 (rough 95% interval 79.7 to 100.0); predicting no edit scores 0.0"
        in run.out
    )
    assert "Edit progress 87.5 (rough 95% interval 68.6 to 100.0)" in run.out
    assert "1 prediction failed; 1 example unscored; 0 out of reach" in run.out
    assert read("out.jsonl").endswith("\n{bad\n")
    summary = json.loads(read("s.json"))
    assert summary.pop("scorer") == cli("--version").out.strip()
    scored = read_examples("out.jsonl", on_error=lambda _: None)
    assert summary == ev.summarize(scored) | {"unscored_examples": 1}
    assert cli("eval", "a.jsonl", "--verbose").out.count("\ne") == 24


def test_two_runs_are_compared_by_name(cli):
    write("new.jsonl", run_of(RIGHT, RIGHT, WRONG, RIGHT, RIGHT))
    write("old.jsonl", run_of(WRONG, WRONG, RIGHT, RIGHT))
    run = cli("eval", "new.jsonl", "--compare", "old.jsonl", "--summary-json", "-")
    comparison = json.loads(run.out)["comparison"]
    assert comparison.pop("interval") == pytest.approx([-127.35, 177.35], abs=0.01)
    assert comparison.pop("net_benefit")["mean_difference"] == 25
    assert comparison.pop("edit_progress")["worse"] == ["e2"]
    assert comparison.pop("delta_chr_f")["better"] == ["e0", "e1"]
    assert comparison == {
        "run": "old.jsonl",
        "verdict": "incomplete",
        "pairs": 4,
        "ranked_by": "net_benefit",
        "mean_difference": 25,
        "better": ["e0", "e1"],
        "worse": ["e2"],
        "only_in_this_run": ["e4"],
        "only_in_other_run": [],
        "changed": [],
    }
    assert "+25.0 ± 152.3 (rough 95% interval, 4 pairs): incomplete" in run.err


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--gate", "delta_chr_f>=50"], 0, ""),
        (["--gate", "delta_chr_f>=50.1"], 1, "the value is 50"),
        (["--name", "typo"], 1, "no example"),
        (["--baseline", "rejected"], 1, "no rejected_patch"),
        (["--checkout", ".", "--require-clone"], 1, "no clone of `acme/shop`"),
        (["--provider", "x"], 2, "teacher:MODEL"),
        (["--url", "http://127.0.0.1:1"], 2, "both --url and --model"),
        (["--url", "127.0.0.1", "--model", "m"], 2, "http://HOST"),
        (["--html", "a.jsonl"], 2, "already an input"),
        (["--compare", "absent.jsonl"], 2, "absent.jsonl"),
        (["--fail-if-worse"], 2, "needs --compare"),
        (["--timeout", "nan"], 2, "expected a number"),
    ],
)
def test_the_exit_status(cli, options, status, message):
    run = cli("eval", write("a.jsonl", run_of(RIGHT, WRONG)), *options)
    assert run.status == status
    assert message in run.err


def test_with_no_prediction_at_all_it_names_the_three_ways(cli):
    run = cli("eval", SAMPLES)
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert all(way in run.err for way in ("--url", "--baseline", "`predictions`"))


def test_what_becomes_of_an_example_that_fails(cli):
    content = run_of(RIGHT) + run_of(1, name="bad") + json_lines(RECORD)
    write("a.jsonl", content)
    run = cli("score", "a.jsonl")
    assert (run.status, run.out.count("\n")) == (1, 3)
    assert "a.jsonl:2: `bad`: predictions[0].actual_patch must be a string" in run.err
    assert "a.jsonl:3: `one`: it has no prediction" in run.err
    assert cli("score", "a.jsonl", "--failed", "skip").out.count("\n") == 1
    for options in (["--failfast"], ["--failed", "skip"]):
        assert (cli("score", "a.jsonl", "-i", *options).status, read("a.jsonl")) == (1, content)


@pytest.mark.parametrize("option", [["--checkout", "shop"], ["--fetch", "cache"]])
def test_a_clone_gives_the_whole_file(cli, monkeypatch, option):
    revision = make_clone("shop", {"f": "top\na\n"})
    serve_as("shop", RECORD["repository_url"], monkeypatch)
    write(
        "a.jsonl",
        json_lines(
            RECORD | {"revision": revision, "expected_patches": [HEADER + " top\n-a\n+b\n"]}
        ),
    )
    assert "needs a clone" in cli("eval", "a.jsonl", "--baseline", "expected").out
    run = cli("eval", "a.jsonl", "--baseline", "expected", "--gate", "delta_chr_f>=100", *option)
    assert run.status == 0
    assert "loaded from the excerpt alone" not in run.out


def test_show_has_the_predictions_and_their_scores(cli):
    scored = cli("score", "-", stdin=run_of(RIGHT, "-nowhere\n")).out
    shown = cli("show", "-", stdin=scored).out
    assert (
        "Prediction 1 of 1\n  net benefit 100.0, edit progress 100.0, delta chrF 100.0, exact match"
        in shown
    )
    assert "! the patch does not apply" in shown


@pytest.mark.parametrize(
    ("arguments", "missing", "extra"),
    [
        (["eval", SAMPLES], "rapidfuzz", "eval"),
        (["context", SAMPLES], "tree_sitter", "context"),
        (["convert", SAMPLES, "-o", "a.parquet"], "pyarrow", "data"),
        (["convert", SAMPLES, "--max-duplicates", "1"], "rensa", "data"),
    ],
)
def test_without_its_extra_a_command_says_what_to_install(arguments, missing, extra):
    code = f"import sys; sys.modules['{missing}'] = None; import edit_spec.__main__"
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert f"pip install 'edit-spec[{extra}]'" in done.stderr


def test_the_output_does_not_replace_the_compared_run(cli):
    write("old.jsonl", old := run_of(WRONG))
    write("new.jsonl", run_of(RIGHT))
    run = cli("eval", "new.jsonl", "--compare", "old.jsonl", "-o", "old.jsonl", "--force")
    assert (run.status, read("old.jsonl")) == (2, old)


@pytest.mark.parametrize("rest", [json_lines(RECORD | {"name": "e0"}), "{bad\n"])
def test_a_compared_run_that_is_not_whole_fails(cli, rest):
    write("old.jsonl", run_of(WRONG) + rest)
    run = cli("eval", write("new.jsonl", run_of(RIGHT)), "--compare", "old.jsonl")
    assert run.status == 1
    assert "old.jsonl:2" in run.err


def test_examples_of_one_name_have_a_row_each(cli):
    run = cli(
        "eval",
        write("a.jsonl", run_of(RIGHT) + run_of(WRONG, edit_history=HEADER + "+a\n")),
        "--html",
        "a.html",
    )
    assert "e0 (2)" in run.out
    assert "e0 (2)" in read("a.html")


def test_the_histogram_spreads_the_scores(cli):
    cli("eval", write("a.jsonl", run_of(RIGHT, RIGHT, WRONG)), "--html", "a.html")
    assert all(f'"{bar}"' in read("a.html") for bar in ("1 from 0 to 10", "2 from 90 to 100"))


def test_the_floor_takes_the_best_expected_patch(cli):
    run = cli("eval", write("a.jsonl", run_of(RIGHT, expected_patches=[RIGHT, "", RIGHT])))
    assert "no edit scores 100.0" in run.out


def test_a_run_does_not_differ_from_itself(cli):
    write("c.jsonl", run_of("", predictions=[{"actual_output": "b\n>>>>>>> UPDATED"}]))
    run = cli(
        "eval", "c.jsonl", "--provider", "zeta2", "--compare", "c.jsonl", "--summary-json", "-"
    )
    summary = json.loads(run.out)
    assert (summary["avg_delta_chr_f"], summary["comparison"]["mean_difference"]) == (100, 0)


def test_help_lists_only_what_a_command_uses(cli):
    assert "standard output" not in " ".join(cli("eval", "--help").out.split())
    assert "--provider" not in cli("load-project", "--help").out
    assert "--max-parallelism" not in cli("format-prompt", "--help").out


def test_the_page_and_show_draw_an_unscored_patchs_cursor_alike(cli):
    patch = HEADER + "-nowhere\n+abc\n# ^[CURSOR_POSITION]\n"
    write("a.jsonl", run_of(RIGHT, expected_patches=[patch]))
    cli("eval", "a.jsonl", "--html", "a.html")
    assert "a▌bc" in cli("show", "a.jsonl").out
    assert re.search('a<span class="cursor"[^>]*></span>bc', read("a.html"))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize(
    ("choice", "chosen"),
    [
        (["--limit", 1], [0]),
        (["--name", "e1"], [1]),
        (["--offset", 2], [2]),
        (["--max-duplicates", 1], [0]),
    ],
)
def test_in_place_a_filter_only_chooses_what_is_worked_on(cli, name, choice, chosen):
    if "--max-duplicates" in choice:
        pytest.importorskip("rensa")
    cli("convert", "-", "-o", name, stdin=run_of(RIGHT, RIGHT, RIGHT))
    assert cli("eval", name, "-i", *choice).status == 0
    found = [(spec.name, "score" in spec.extra) for spec in read_examples(name)]
    assert found == [(f"e{n}", n in chosen) for n in range(3)]


def test_only_slices_that_differ_are_printed(cli):
    records = run_of(RIGHT, RIGHT, tags=["t\x1b"]) + run_of(WRONG, tags=["single"], name="other")
    run = cli("eval", "-", stdin=records)
    assert re.search(r"t\\x1b +100.0 +100.0 +100.0 +100% +2\n", run.out)
    assert "single" not in run.out
    assert "By language" not in run.out


@pytest.mark.parametrize(
    ("other", "status", "message"),
    [
        ([RIGHT] * 6, 1, "-83.3 ± 52.7 (rough 95% interval, 6 pairs): worse"),
        ([RIGHT, RIGHT, *[WRONG] * 4], 1, "over 5 points lower"),
        ([WRONG, RIGHT, *[WRONG] * 4], 0, "too close to tell"),
        ([WRONG], 1, "only 1 of the 6 examples"),
    ],
)
def test_the_gate_fails_on_a_sure_loss_against_any_run(cli, other, status, message):
    write("new.jsonl", run_of(RIGHT, *[WRONG] * 5))
    write("b.jsonl", run_of(RIGHT + "\n", *[WRONG] * 5))
    compared = "--compare", write("a.jsonl", run_of(*other)), "--compare", "b.jsonl"
    run = cli("eval", "new.jsonl", *compared, "--fail-if-worse", "--summary-json", "s.json")
    assert run.status == status
    assert message in run.out + run.err
    names = {line.split()[0] for line in run.out.split("\n")[:4]}
    assert names == {"Run", "new.jsonl", "a.jsonl", "b.jsonl"}
    summary = json.loads(read("s.json"))
    first, last = summary["comparisons"]
    assert (first["run"], first["summary"]["total_examples"]) == ("a.jsonl", len(other))
    lowest = min(first, last, key=lambda each: each["mean_difference"])
    assert summary["comparison"]["run"] == lowest["run"]
