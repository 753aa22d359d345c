"""`review` adds the answers that a person accepts, and changes nothing else."""

import gzip
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from edit_spec import ExampleSpec, apply_patch, read_examples, write_examples

from ..support.data import COMMAND, HEADER, RECORD, SOUND, json_lines, read, write

EXPECTED = RECORD["expected_patches"][0]
OTHER = HEADER + "-a\n+c<|user_cursor|>d\n"


def write_run(*patches, record=RECORD, path="run.jsonl"):
    predictions = [
        {"actual_patch": patch, "actual_output": "", "provider": "theirs", "model": "secret"}
        for patch in patches
    ]
    return write(path, json_lines(record | {"predictions": predictions}))


@pytest.fixture
def review(cli):
    write("a.jsonl", json_lines(RECORD))

    def run(answers, path="a.jsonl"):
        return cli("review", path, "--run", "run.jsonl", stdin=answers)

    return run


def reviewed(path="a.jsonl"):
    (spec,) = read_examples(path)
    return spec


def test_an_accepted_edit_is_expected_from_then_on_with_its_cursor(review):
    write_run(OTHER)
    run = review("a\n")
    assert run.status == 0
    assert "secret" not in run.out
    first, second = reviewed().expected_patches
    assert first == EXPECTED
    assert apply_patch(second, "a\n") == ("cd\n", 1)
    assert "nothing to review" in review("").err


@pytest.mark.parametrize("path", ["a.jsonl", "a.md"])
def test_every_rejection_is_kept_and_the_history_is_shown_once(review, path):
    write_examples([ExampleSpec.from_dict(RECORD)], path)
    write_run(OTHER, HEADER + "-a\n+y\n", HEADER + "-a\n+z\n")
    run = review("r\nr\nr\n", path)
    assert run.out.count("Edit history") == 1
    assert "accepted 0 edits, rejected 3, and left 0" in run.err
    assert reviewed(path).rejected_patch and len(reviewed(path).extra["more_rejected_patches"]) == 2
    assert "nothing to review" in review("", path).err


def test_undo_takes_answers_back_byte_for_byte(review):
    write_run(OTHER, HEADER + "-a\n+y\n", HEADER + "-a\n+z\n")
    run = review("a\nr\nu\nu\nq\n")
    assert re.findall(r"Offered edit (\d)", run.out) == list("12321")
    assert (read("a.jsonl"), "accepted 0 edits" in run.err) == (json_lines(RECORD), True)


def test_two_reviews_of_one_file_lose_no_answer():
    records = [RECORD | {"name": f"e{n}", "edit_history": f"{HEADER}+{n}\n"} for n in range(8)]
    write("a.jsonl", json_lines(*records))
    reviews = []
    for text in "yz":
        predictions = {"predictions": [{"actual_patch": f"{HEADER}-a\n+{text}\n"}]}
        write(f"{text}.jsonl", json_lines(*(each | predictions for each in records)))
        command = [*COMMAND, "review", "a.jsonl", "--run", f"{text}.jsonl"]
        reviews.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
    for each in reviews:
        each.stdout.readline()  # Both have now read the file.
    for each in reviews:
        each.stdin.write(b"a\n" * 8)
        each.stdin.flush()
    for each in reviews:
        each.communicate()
    assert [len(spec.expected_patches) for spec in read_examples("a.jsonl")] == [3] * 8
    assert sorted(os.listdir()) == ["a.jsonl", "y.jsonl", "z.jsonl"]


def test_a_file_that_has_vanished_is_reported_and_the_review_goes_on(cli, monkeypatch):
    records = [RECORD | {"name": name, "edit_history": f"{HEADER}+{name}\n"} for name in "ab"]
    write_examples(map(ExampleSpec.from_dict, records), "evals", format="md")
    offered = {"predictions": [{"actual_patch": OTHER}]}
    write("run.jsonl", json_lines(*(each | offered for each in records)))
    monkeypatch.setattr(
        "edit_spec._cli.review._ask", lambda **_: Path("evals/a.md").unlink(missing_ok=True) or "a"
    )
    run = cli("review", "evals", "--run", "run.jsonl")
    assert (run.status, "skipped: " in run.err, "accepted 1 edit" in run.err) == (0, True, True)


def test_a_renamed_example_is_reported_and_reviewed(review):
    write_run(OTHER, record=RECORD | {"name": "old"})
    assert "`old` has been renamed to `one`" in review("a\n").err
    assert len(reviewed().expected_patches) == 2


@pytest.mark.parametrize("made_from", [{"inputs": "other"}, {"outdated": True}], ids=str)
def test_a_stale_prediction_is_not_offered(review, made_from):
    predictions = [{"actual_patch": OTHER, "made_from": made_from}]
    write("run.jsonl", json_lines(RECORD | {"predictions": predictions}))
    assert "nothing to review" in review("").err


@pytest.mark.parametrize("answers", ["", "\n", "s\n", "q\na\n", "what?\n"])
def test_other_answers_change_nothing(review, answers):
    write_run(OTHER)
    assert review(answers).status == 0
    assert read("a.jsonl") == json_lines(RECORD)


def test_each_new_edit_is_shown_once_however_it_is_spelt(review):
    write_run(EXPECTED, "", "prose", OTHER, HEADER + "@@ -1 +1 @@\n-a\n+cd\n")
    assert "Offered edit 1 of 1" in review("").out


@pytest.mark.parametrize("patches", [[], [""]])
def test_no_edit_stays_a_right_answer(review, patches):
    write("a.jsonl", json_lines(RECORD | {"expected_patches": patches}))
    write_run(OTHER)
    review("a\n")
    silence, edit = reviewed().expected_patches
    assert silence == ""
    assert edit


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_only_gains_lines(review, line_end):
    unnamed = re.sub(r"(?m)^# .*\n", "", SOUND)  # It takes its name from its file.
    text = unnamed.replace("## Cursor", "A remark.\n\n## Cursor").replace("\n", line_end)
    spec = reviewed(write("a.md", text))
    write_run("--- a/cart.py\n+++ b/cart.py\n-    pri\n+    prices = []\n", record=spec.to_dict())
    review("a\n", "a.md")
    assert read("a.md").startswith(text)
    assert len(reviewed("a.md").expected_patches) == 2


@pytest.mark.parametrize("path", ["b.json", "b.jsonl", "b.jsonl.gz"])
def test_json_keeps_its_other_bytes(review, path):
    neighbour = json.dumps(RECORD | {"name": "two"})
    ours = json.dumps(RECORD)[:-1] + ',   "x": 1.000}'
    text = f"[ {ours} ,\n{neighbour}]" if path == "b.json" else f"{ours}\r\n\n{neighbour}"
    pack, unpack = (gzip.compress, gzip.decompress) if path.endswith("gz") else (bytes, bytes)
    write(path, pack(text.encode()))
    write_run(OTHER)
    review("a\n", path)
    new = unpack(Path(path).read_bytes()).decode()
    before, _, after = text.partition(json.dumps([EXPECTED]))
    assert new != text
    assert new.startswith(before)
    assert new.endswith(after)


def test_an_example_that_changed_since_the_run_is_skipped(review):
    write_run(OTHER, record=RECORD | {"cursor_position": "<|user_cursor|>a\n"})
    run = review("a\n")
    assert "skipped 1 example whose history or cursor changed" in run.err
    assert read("a.jsonl") == json_lines(RECORD)


def test_an_edit_outside_the_excerpt_is_refused(review, cli):
    whole = ExampleSpec.from_dict(RECORD | {"cursor_position": "top\na<|user_cursor|>\n"})
    inputs = json.loads(cli("load-project", write("whole.json", whole.to_json())).out)
    del inputs["prompt_inputs"]["made_from"]
    write_run(HEADER + "-top\n+TOP\n", record=RECORD | {"prompt_inputs": inputs["prompt_inputs"]})
    assert "refused: " in review("a\n").err
    assert read("a.jsonl") == json_lines(RECORD)


def test_a_run_of_other_examples_is_an_error(review):
    write_run(OTHER, record=RECORD | {"name": "two", "edit_history": "+b\n"})
    assert review("").status == 1
