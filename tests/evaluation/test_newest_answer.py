"""The newest answer counts, and an old one stays until there is a new one."""

import itertools
import json
import os
import re
import shutil
import signal
import threading
from pathlib import Path

import pytest

from edit_spec import ExampleSpec, read_examples
from edit_spec import evaluation as ev

from ..support.data import HEADER, RECORD, SAMPLES, json_lines, read, read_json_lines, write
from ..support.repository import make_clone
from ..support.server import completion, serving
from .test_server import examples, number, records

ONE_AT_A_TIME = "--max-parallelism", 1


class Model:
    """A server whose every answer has a serial number, and which fails or interrupts on demand."""

    def __init__(self):
        self.serials = itertools.count()
        self.failing = set()
        self.interrupt_at = None
        self.released = threading.Event()
        self.answers = []  # The example's number, the prompt and the serial number of each.

    def __call__(self, request):
        if number(request) == self.interrupt_at:
            released = self.released
            signal.raise_signal(signal.SIGINT)
            released.wait(60)
            return 400, {}, {}
        if number(request) in self.failing:
            return 400, {}, {}
        self.answers.append((number(request), request["prompt"], serial := next(self.serials)))
        return completion(f"<|marker_1|>answer{serial}\n<|marker_2|>")


@pytest.fixture
def model(cli):
    model = Model()

    def run(*arguments, failing=(), interrupt_at=None):
        model.failing, model.interrupt_at = failing, interrupt_at
        model.released = threading.Event()
        try:
            return cli("eval", "in.jsonl", *server.options, *ONE_AT_A_TIME, *arguments)
        finally:
            model.released.set()

    model.run = run
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with serving(model) as server:
        yield model
    signal.signal(signal.SIGINT, before)


def serials_in(text):
    return {int(serial) for serial in re.findall(r"answer([0-9]+)", text)}


def serial_of(record):
    (prediction,) = record["predictions"]
    return serials_in(prediction["actual_output"]).pop()


@pytest.mark.parametrize("output", [["-i"], ["-o", "out.jsonl"]], ids=["in place", "to a file"])
@pytest.mark.parametrize("trouble", [{"failing": {2}}, {"interrupt_at": 2}], ids=str)
def test_resume_finishes_the_last_run_and_takes_nothing_from_the_one_before(model, output, trouble):
    examples(4)
    model.run("-i")
    run = model.run(*output, "--force", **trouble)
    assert run.status != 0 and re.search(r"[23] answers are saved: --resume", run.err)
    assert model.run(*output, "--resume").status == 0
    written = read_json_lines(Path(output[-1] if len(output) > 1 else "in.jsonl"))
    assert sorted(map(serial_of, written)) == [4, 5, 6, 7]


def test_an_answer_that_could_not_be_replaced_is_only_in_the_log(cli, model):
    examples(3)
    model.run("-i")
    shutil.rmtree(".edit-spec")
    model.run("-i", "--force", failing={1})
    assert serials_in(read("in.jsonl")) == {3, 4}
    assert model.run("-i", "--reuse").status == 0
    assert list(map(serial_of, read_json_lines(Path("in.jsonl")))) == [3, 1, 4]


def test_a_refresh_that_gets_only_errors_changes_nothing(model):
    examples(3)
    model.run("-i")
    before = read("in.jsonl")
    assert model.run("-i", "--refresh", failing={0, 1, 2}).status == 1
    assert read("in.jsonl") == before


PROVIDER_FILE = 'prompt = "{{ region }}"\n'


@pytest.mark.parametrize("asks", [True, False], ids=["with a server", "without"])
def test_a_changed_provider_file_reads_the_stored_outputs_again(cli, asks):
    write("a.jsonl", json_lines(RECORD | {"expected_patches": [""]}))
    with serving(lambda _: completion("NOTHING")) as server:
        cli("score", "a.jsonl", "-i", *server.options, "-p", write("own.toml", PROVIDER_FILE))
        write("own.toml", PROVIDER_FILE + 'no_edit = "NOTHING"\n')
        run = cli("score", "a.jsonl", "-p", "own.toml", *[*server.options, "--reuse"] * asks)
    assert (json.loads(run.out)["score"][0]["edit_progress"], len(server.requests)) == (100, 1)


def test_an_output_is_not_read_again_for_a_prompt_that_the_model_never_saw(cli):
    write("a.jsonl", json_lines(RECORD | {"cursor_position": "x\na<|user_cursor|>\n"}))
    with serving(lambda _: completion("x\nb\n")) as server:
        cli("score", "a.jsonl", "-i", *server.options, "-p", write("own.toml", PROVIDER_FILE))
    run = cli("score", "a.jsonl", "-p", write("own.toml", PROVIDER_FILE + "region = {above = 0}"))
    assert json.loads(run.out)["score"][0]["exact_match"]
    assert "makes another prompt" in run.err


def test_reports_do_not_trust_a_score_whose_expected_patch_has_changed():
    specs = map(ExampleSpec.from_dict, records(3))
    scored = list(ev.evaluate(specs, baseline="expected"))
    scored[0].expected_patches = [HEADER + "-a\n+c\n"]
    with pytest.warns(UserWarning, match="`e0`: it has changed since it was scored"):
        assert ev.summarize(scored)["unscored_examples"] == 1
    scored[1].extra["predictions"][0]["actual_patch"] = ""
    with pytest.warns(UserWarning):
        assert ev.summarize(scored)["unscored_examples"] == 2
    assert ev.rank({"run": scored})["runs"][0]["summary"]["exact_match_rate"] == 1 / 3


def test_python_and_the_command_both_prefer_a_clone_to_a_stored_excerpt(cli):
    write("a.jsonl", json_lines(RECORD | {"revision": make_clone("shop", {"f": "top\na\n"})}))
    cli("load-project", "a.jsonl", "-i")
    (spec,) = read_examples("a.jsonl")
    read_file = {"f": "top\na\n"}.get
    prompt = ev.format_prompt(spec, read_file=read_file)
    assert prompt == json.loads(cli("format-prompt", "a.jsonl", "--checkout", "shop").out)["prompt"]
    prediction = ev.parse_output(spec, prompt["expected_output"], read_file=read_file)
    assert ev.score_prediction(spec, prediction, read_file)["exact_match"]


@pytest.mark.parametrize(
    "field",
    [
        {"revision": "f" * 40},
        {"uncommitted_diff": "--- a/g\n+++ b/g\n+x\n"},
        {"cursor_path": "./f"},
    ],
    ids=lambda field: next(iter(field)),
)
def test_each_field_that_loading_uses_makes_the_inputs_stale(cli, field):
    record = json.loads(cli("load-project", "-", stdin=json.dumps(RECORD)).out)
    record["prompt_inputs"]["cursor_excerpt"] = "a stale text\n"
    loaded = json.loads(cli("load-project", "-", stdin=json.dumps(record | field)).out)
    assert loaded["prompt_inputs"]["cursor_excerpt"] == "a\n"


def test_a_changed_rejected_patch_changes_the_stored_prompt(cli):
    record = json.loads(cli("format-prompt", "-", stdin=json.dumps(RECORD)).out)
    record["rejected_patch"] = HEADER + "-a\n+wrong\n"
    prompt = json.loads(cli("format-prompt", "-", stdin=json.dumps(record)).out)["prompt"]
    assert "wrong" in prompt["rejected_output"]


def test_an_example_with_no_expected_patch_expects_no_edit():
    spec = ExampleSpec.from_dict(RECORD | {"expected_patches": []})
    assert ev.format_prompt(spec, "teacher")["expected_output"] == "NO_EDITS"


def test_distilling_nothing_fails_and_writes_nothing(cli):
    run = cli("distill", SAMPLES, "-o", "out.jsonl")
    assert run.status == 1
    assert "nothing to write" in run.err
    assert os.listdir() == []
