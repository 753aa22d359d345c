"""Answers are kept in one store, and reused only while the server has the same weights."""

import contextlib
import itertools
import json
import random
import re
import shutil
import signal
import socket
import sqlite3
import threading
import zlib
from pathlib import Path

import pytest

from edit_spec import evaluation as ev
from edit_spec import read_examples
from edit_spec.evaluation._providers.table import DEFAULT
from edit_spec.evaluation._running import connection
from edit_spec.evaluation._running.question import Request
from edit_spec.evaluation._running.replies import Answer
from edit_spec.evaluation._running.reuse import weights

from ..support.data import read, read_json_lines, write
from ..support.server import FIXED_PROMPTS, RESET, completion, serving
from .test_server import examples

COUNT = 6


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(connection, "_FIRST_WAIT", 0.0001)


class Model:
    """A model whose answers name its weights. Like llama.cpp, it ignores the name asked for."""

    def __init__(self):
        self.weights, self.shift, self.is_down, self.interrupt_after = "A", None, False, None
        self.released = threading.Event()

    def __call__(self, request):
        if self.is_down:
            return RESET
        if self.interrupt_after is not None:
            if (left := self.interrupt_after) == 0:
                self.interrupt_after, released = None, self.released
                signal.raise_signal(signal.SIGINT)
                released.wait(60)
                return 400, {}, {}
            self.interrupt_after = left - 1
        number = zlib.crc32(request["prompt"].encode())
        if request["temperature"]:
            number = random.getrandbits(32)
        status, body, headers = completion(f"<|marker_1|>by{self.weights}_{number}\n<|marker_2|>")
        if self.shift is not None and request.get("logprobs"):
            body["choices"][0]["logprobs"] = {"content": [{"logprob": -1 - self.shift}] * 3}
        return status, body, headers


@contextlib.contextmanager
def a_server():
    with serving(Model(), keeps_checks_apart=False) as server:
        server.model = server.respond
        yield server


@pytest.fixture
def server():
    examples(COUNT)
    with a_server() as server:
        tables(one=server)
        yield server


def tables(**servers):
    """Write the models file. A value is a server, or a server and more lines for its table."""
    parts = []
    for name, value in servers.items():
        server, lines = value if isinstance(value, tuple) else (value, 'model = "m"')
        parts.append(f'[{name}]\nurl = "{server.url}"\n{lines}\n')
    write("models.toml", "".join(parts) + '[floor]\nbaseline = "no-edit"\n')


@pytest.fixture
def bench(cli):
    return lambda *options: cli("bench", "models.toml", "in.jsonl", "-o", "runs", *options)


def ranked():
    runs = json.loads(read("runs/summary.json"))["runs"]
    return {run["name"]: run["asked"] for run in runs if run["name"] != "floor"}


def answers(name):
    """The current answers of a run file, each with the time at which it was asked."""
    records = read_json_lines(Path(f"runs/{name}.jsonl"))
    found = (each for record in records for each in record.get("predictions", []))
    return [(p["actual_output"], p["asked_at"]) for p in found if "outdated" not in p["made_from"]]


def makers(name):
    return {re.search(r"by(\w+?)_", text)[1] for text, _ in answers(name)}


@pytest.mark.parametrize("shift", [None, 0], ids=["by text", "by log probabilities"])
def test_the_same_weights_are_reused_on_another_port_and_under_another_table(bench, server, shift):
    server.model.shift = shift
    bench()
    assert len(server.requests) <= COUNT + 16
    with a_server() as other:
        other.model.shift = shift
        tables(renamed=other)
        assert bench().status == 0
    assert answers("renamed") == answers("one")
    assert 0 < len(other.requests) <= 16


def test_every_command_reuses_the_same_answers(cli, bench, server):
    bench()
    for command in "predict", "score", "eval":
        cli(command, "in.jsonl", *server.options, "-o", f"runs/{command}.jsonl")
        assert answers(command) == answers("one")
    model, store = ev.Server(server.url, "m"), "runs/.edit-spec/answers.sqlite"
    scored = ev.evaluate(read_examples("in.jsonl"), model, resume=store)
    assert [s.extra["predictions"][0]["asked_at"] for s in scored] == [a for _, a in answers("one")]
    assert read("runs/.edit-spec/.gitignore").endswith("*\n")


@pytest.mark.parametrize("change", [{"weights": "B"}, {"shift": 0.008}], ids=str)
def test_other_weights_stop_the_model_until_it_is_refreshed(bench, server, change):
    server.model.shift = 0
    bench()
    before = read("runs/one.jsonl")
    vars(server.model).update(change)
    run = bench()
    assert (run.status, ranked(), read("runs/one.jsonl")) == (1, {}, before)
    assert "--refresh" in run.err and "--reuse" in run.err

    assert (bench("--reuse").status, read("runs/one.jsonl")) == (0, before)
    assert ranked()["one"].endswith("not checked")
    examples(COUNT + 1)
    assert (bench("--reuse").status, read("runs/one.jsonl")) == (1, before)
    assert (bench("--refresh").status, makers("one")) == (0, {server.model.weights})
    assert bench().status == 0


def test_a_model_that_differs_only_on_its_task_is_noticed(bench, server):
    bench()
    model = server.model
    server.respond = lambda r: model(r) if r["prompt"] in FIXED_PROMPTS else completion()
    assert bench().status == 1


def test_two_checkpoints_of_one_name_at_two_addresses_never_mix(bench, server):
    with a_server() as other:
        other.model.weights = "B"
        tables(one=server, two=other)
        for _ in range(2):
            assert bench().status == 0
            assert (makers("one"), makers("two")) == ({"A"}, {"B"})


def test_a_server_that_ignores_the_name_is_noticed_and_only_runs_each_in_turn(bench, server):
    tables(a=(server, ""), b=(server, ""))
    run = bench()
    assert (run.status, list(ranked())) == (1, ["a"])
    assert "ignores the model's name" in run.err and "--only" in run.err
    server.model.weights = "B"
    assert bench("--only", "b").status == 0
    assert ("not checked" in ranked()["a"], makers("a"), makers("b")) == (True, {"A"}, {"B"})
    assert re.search("--only.*--refresh", bench().err)


def test_a_baseline_or_a_setting_and_back_costs_no_answer_even_without_the_store(bench, server):
    bench()
    first = answers("one")
    shutil.rmtree("runs/.edit-spec")
    write("models.toml", '[one]\nbaseline = "copy"\n')
    bench()
    tables(one=(server, 'model = "m"\nmax_tokens = 9'))
    bench()
    tables(one=server)
    assert (bench().status, answers("one")) == (0, first)


def test_answers_of_other_settings_are_not_ranked_under_the_tables_name(bench, server):
    bench()
    tables(one=(server, 'model = "m"\nmax_tokens = 9'))
    assert (bench("--only", "floor").status, ranked()) == (0, {})
    bench("--limit", 2)
    assert len(answers("one")) == 2


def test_without_the_store_warm_answers_cannot_be_checked(bench, server):
    tables(one=(server, "temperature = 1"))
    bench()
    first = answers("one")
    assert (bench().status, answers("one")) == (0, first)
    shutil.rmtree("runs/.edit-spec")
    assert "can't be checked" in bench().err
    assert (bench("--reuse").status, answers("one")) == (0, first)


@pytest.mark.parametrize("habit", ["varies", "refuses"])
def test_a_server_that_cannot_be_checked_is_trusted_while_its_name_is_the_same(
    bench, server, habit
):
    names = ["v1"]

    def respond(request):
        if habit == "refuses" and request["temperature"] == 0:
            return 400, {"error": {"param": "temperature"}}, {}
        return 200, completion(str(random.random()))[1] | {"model": names[-1]}, {}

    server.respond = respond
    tables(one=(server, "temperature = 1"))
    bench()
    first, run = answers("one"), bench()
    assert (run.status, answers("one"), "could not check" in run.err) == (0, first, True)
    names.append("v2")
    assert bench().status == 1


def test_a_server_that_is_down_leaves_its_last_answers_unless_one_is_missing(bench, monkeypatch):
    examples(COUNT)
    with a_server() as server:
        tables(one=server)
        bench()
    with socket.socket() as deaf:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        deaf.bind(server.server_address)
        assert bench().status == 0
        assert re.fullmatch(r"\d{4}-\d\d-\d\d, not checked", ranked()["one"])
        examples(COUNT + 1)
        assert (bench().status, ranked()) == (1, {})


def test_a_refresh_outdates_what_a_filter_leaves_out_and_what_it_did_not_reach(cli, bench, server):
    with a_server() as other:
        other.model.weights = "X"
        tables(one=server, two=other)
        bench()
        server.model.weights, other.model.weights, other.model.is_down = "B", "Y", True
        assert bench("--refresh", "--limit", 2).status == 1
        assert len(answers("one")) == 2 and "outdated" in cli("eval", "runs/one.jsonl").err
        assert (bench().status, list(ranked())) == (1, ["one"])
        other.model.is_down = False
        assert (bench().status, makers("one"), makers("two")) == (0, {"B"}, {"Y"})


def test_a_damaged_store_is_set_aside(bench, server):
    bench()
    first = answers("one")
    write("runs/.edit-spec/answers.sqlite", "not a database" * 100)
    run = bench()
    assert (run.status, answers("one"), "set aside" in run.err) == (0, first, True)
    assert len(list(Path("runs/.edit-spec").glob("*.damaged-*"))) == 1


@pytest.mark.parametrize("share", [0.05, 0.1, 0.2])
@pytest.mark.parametrize("variants", [1, 1000])
def test_a_server_that_varies_is_seldom_taken_for_another_model(monkeypatch, share, variants):
    rng, loaded = random.Random(0), ["A"]

    def ask(_, request, is_first):
        variant = rng.randint(1, variants) if rng.random() < share else 0
        return Answer(f"{loaded[-1]} {request.prompt} {variant}")

    def verdict(after):
        server, loaded[:] = ev.Server("http://127.0.0.1:1", "m"), ["A"]
        before = weights.Fingerprint.read(weights.Prober(server, DEFAULT).fingerprint())
        own = [Request(DEFAULT, str(n), {"prompt": n}) for n in range(weights.MOST_OWN)]
        own = [(each, ask(None, each, False).text) for each in own]
        loaded.append(after)
        return weights.Prober(server, DEFAULT).verdict(before, lambda: own)

    monkeypatch.setattr(connection.Connection, "ask", ask)
    assert [verdict("A") for _ in range(500)].count(weights.Verdict.DIFFERENT) <= 25
    assert weights.Verdict.SAME not in [verdict("B") for _ in range(50)]


def stored_texts():
    texts = "".join(map(read, Path("runs").glob("*.jsonl")))
    if Path(store := "runs/.edit-spec/answers.sqlite").exists():
        with contextlib.closing(sqlite3.connect(store)) as database:
            texts += str(database.execute("SELECT answer FROM answers").fetchall())
    return set(re.findall(r"by\w+_\d+", texts))


@pytest.mark.parametrize("seed", range(30))
def test_no_sequence_of_moves_loses_an_answer_or_scores_other_weights(bench, server, seed):
    rng, model, serials = random.Random(seed), server.model, itertools.count()
    name, setting, paid = "one", "", set()
    examples(3)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        for _ in range(8):
            model.is_down, model.released = False, threading.Event()
            match rng.choice(["swap", "setting", "rename", "interrupt", "down", "delete", "none"]):
                case "swap":
                    model.weights = f"W{next(serials)}"
                case "setting":
                    setting = rng.choice(["", "max_tokens = 9", "temperature = 1"])
                case "rename":
                    name = f"table{next(serials)}"
                case "interrupt":
                    model.interrupt_after = rng.randrange(20)
                case "down":
                    model.is_down = True
                case "delete":
                    shutil.rmtree("runs/.edit-spec", ignore_errors=True)
                    paid = stored_texts()  # Only the run files are promised to outlast it.
            tables(**{name: (server, f'model = "m"\n{setting}')})
            options = rng.choice([[], [], ["--refresh"], ["--limit", 2], ["--reuse"]])
            run = bench(*options)
            model.interrupt_after = None
            model.released.set()

            assert paid <= (kept := stored_texts())
            paid = kept
            if run.status == 0 and "not checked" not in ranked()[name]:
                scored = answers(name)[: 2 if "--limit" in options else 3]
                assert all(f"by{model.weights}_" in text for text, _ in scored)
            elif run.status == 0:
                assert "could not check" in run.err
    finally:
        signal.signal(signal.SIGINT, before)
