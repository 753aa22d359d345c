"""`review` adds the answers that a person accepts, and changes nothing else."""

import gzip
import json
import re
from pathlib import Path

import pytest

from edit_spec import ExampleSpec, apply_patch, read_examples

from ..support.data import HEADER, RECORD, SOUND, json_lines, read, write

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


def test_only_the_first_wrong_edit_can_be_rejected(review):
    write_run(OTHER, HEADER + "-a\n+z\n")
    run = review("r\nr\n")
    assert run.out.count("[r]eject") == 1
    assert "accepted 0 edits, rejected 1, and left 1" in run.err
    assert reviewed().rejected_patch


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
    write_run(OTHER, record=RECORD | {"name": "two"})
    assert review("").status == 1
