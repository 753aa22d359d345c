"""A run is a measurement: saved answers are used only when the user says so."""

import itertools
import os
import re
import shutil
import sqlite3
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from edit_spec import EditSpecError, ExampleSpec, read_examples
from edit_spec import evaluation as ev
from edit_spec._cli.main import main

from ..support.data import json_lines, read, write
from ..support.server import OUTPUT, completion, serving
from .test_server import examples, number, records

LOG = Path(".edit-spec/out.jsonl.answers")


def test_a_model_is_asked_again_after_one_line_that_names_both_flags(cli):
    with serving() as server:
        command = "score", examples(3), *server.options, "-o"
        assert "--reuse" not in cli(*command, "out.jsonl").err
        assert cli(*command, "out.jsonl").status == 2
        (line,) = re.findall(r".*--resume.*--reuse.*", cli(*command, "out.jsonl", "--force").err)
        assert cli(*command, "other.jsonl", "--reuse").status == 0  # Outputs share nothing.
    assert (len(server.requests), "again" in line) == (9, True)


def test_an_answer_fits_only_its_own_address(cli):
    with serving() as server:
        for url in (server.url, server.url + "/other", server.url + "/"):
            cli("score", examples(1), "--url", url, "--model", "m", "-o", "out.jsonl", "--reuse")
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda line: line[:30],
        lambda line: b"\0\xff" + line,
        lambda line: line.replace(b'"text": ', b'"text": 1, "other": '),
        lambda line: line.replace(b'"latency_ms": ', b'"latency_ms": "slow", "other": '),
    ],
)
def test_a_damaged_entry_costs_only_itself(cli, damage):
    with serving() as server:
        command = "score", examples(3), *server.options, "-o", "out.jsonl", "--resume"
        cli(*command)
        *whole, last = LOG.read_bytes().splitlines()
        LOG.write_bytes(b"\n".join([*whole, damage(last)]))
        assert [cli(*command).status for _ in range(2)] == [0, 0]
    assert len(server.requests) == 4


def test_the_log_keeps_only_the_newest_answers(cli):
    with serving() as server:
        command = "score", examples(3), *server.options, "-o", "out.jsonl"
        for _ in range(12):
            cli(*command, "--force")
        cli(*command, "--resume")
    assert (len(server.requests), len(LOG.read_bytes().splitlines()) < 25) == (36, True)


@pytest.mark.parametrize("name", ["run.jsonl", "app.db", "notes.json"])
def test_resume_refuses_a_file_that_is_not_a_log(name):
    write("run.jsonl", json_lines(*records(1)))
    write("notes.json", '["a", "b"]\n')
    with sqlite3.connect("app.db") as database:
        database.execute("CREATE TABLE answers (mine)")
    database.close()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(EditSpecError, match="not a log"):
        list(ev.evaluate(read_examples("run.jsonl"), lambda _: OUTPUT, resume=name))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_python_uses_a_log_or_the_records_only_if_told():
    asked = []

    def evaluate(specs, **options):
        return list(ev.evaluate(specs, lambda prompt: asked.append(prompt) or OUTPUT, **options))

    scored = evaluate(map(ExampleSpec.from_dict, records(2)), resume="log")
    assert evaluate(scored, resume="log") == evaluate(scored, reuse=True) == scored
    assert len(asked) == 2
    evaluate(scored)
    assert len(asked) == 4


def test_another_name_in_the_replies_stops_the_run_unless_it_reuses(cli):
    def respond(request):
        return 200, completion()[1] | {"model": f"{number(request) // 2}.gguf"}, {}

    with serving(respond) as server:
        command = "score", examples(4), *server.options, "--max-parallelism", 1, "-o", "out.jsonl"
        for flag in ("--force", "--resume"):
            run = cli(*command, flag)
            assert (run.status, "from `0.gguf` to `1.gguf`" in run.err) == (1, True)
        assert cli(*command, "--reuse").status == 0


@pytest.mark.parametrize("command", [["eval", "-o", "runs/m.jsonl"], ["bench", "-o", "runs"]])
def test_a_second_run_on_the_same_output_stops(cli, command):
    is_asked, may_answer = threading.Event(), threading.Event()

    def respond(_):
        is_asked.set()
        may_answer.wait(60)
        return completion()

    with serving(respond) as server:
        models = write("models.toml", f'[m]\nurl = "{server.url}"\n')
        first = threading.Thread(target=ev.bench, args=(models, examples(2), "runs"))
        first.start()
        assert is_asked.wait(60)
        arguments = [models, "in.jsonl"] if command[0] == "bench" else ["in.jsonl", *server.options]
        run = cli(*command, *arguments)
        may_answer.set()
        first.join()
    assert (run.status, "another run" in run.err, len(server.requests)) == (1, True, 2)


def serials_in(path):
    return set(map(int, re.findall(r"answer([0-9]+)", read(path)))) if path.exists() else set()


class Measurements(RuleBasedStateMachine):
    """Runs `eval` and `bench` against a server whose every answer has a serial number."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.serials, self.failing, self.asked = itertools.count(), set(), {}
        self.serving = serving(self.respond)
        self.server = self.serving.__enter__()
        self.inputs = write(self.folder / "in.jsonl", json_lines(*records(4)))
        self.models = write(self.folder / "models.toml", f'[m]\nurl = "{self.server.url}"\n')
        self.outputs = {"eval": self.folder / "out.jsonl", "bench": self.folder / "runs/m.jsonl"}
        # For each output, the serial number of each example's answer.
        self.newest = {command: {} for command in self.outputs}
        self.last_run = {command: {} for command in self.outputs}

    def teardown(self):
        self.serving.__exit__(None, None, None)
        shutil.rmtree(self.folder)

    def respond(self, request):
        if number(request) in self.failing:
            return 413, {}, {}
        assert number(request) not in self.asked
        self.asked[number(request)] = serial = next(self.serials)
        return completion(f"<|marker_1|>answer{serial}\n<|marker_2|>")

    @rule(
        command=st.sampled_from(["eval", "bench"]),
        flag=st.sampled_from(["", "--refresh", "--resume", "--reuse"]),
        limit=st.integers(1, 4),
        failing=st.sets(st.integers(0, 3), max_size=2),
    )
    def run(self, command, flag, limit, failing):
        self.failing, self.asked, output = failing, {}, self.outputs[command]
        arguments = [self.inputs, *self.server.options, "-o", output]
        if command == "bench":
            arguments = [self.models, self.inputs, "-o", output.parent]
        existed, before = output.exists(), serials_in(output)
        status = main([command, *map(str, arguments), "--limit", str(limit), *flag.split()])
        if command == "eval" and existed and not flag:
            assert (status, self.asked, serials_in(output)) == (2, {}, before)
            return

        usable = {"--resume": self.last_run, "--reuse": self.newest}.get(flag, {}).get(command, {})
        assert set(self.asked) == set(range(limit)) - set(usable) - failing
        answers = usable | self.asked
        assert serials_in(output) == {answers[n] for n in range(limit) if n in answers}
        if command == "bench":
            assert before <= set().union(*map(serials_in, output.parent.rglob("*.jsonl")))
        self.newest[command] |= self.asked
        self.last_run[command] = answers if flag == "--resume" else self.asked

    @rule(command=st.sampled_from(["eval", "bench"]))
    def delete_the_output(self, command):
        if self.outputs[command].exists():
            os.remove(self.outputs[command])


TestMeasurements = Measurements.TestCase
TestMeasurements.settings = settings(max_examples=20, stateful_step_count=10)
