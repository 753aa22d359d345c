"""`edit-spec bench`."""

import json
import os
import socket
from pathlib import Path

import pytest

from ..evaluation.test_server import number, records
from ..support.data import HEADER, SAMPLES, json_lines, read, read_json_lines, write
from ..support.server import completion, serving


@pytest.fixture
def server():
    with serving() as server:
        write("models.toml", f'[one]\nurl = "{server.url}"\n\n[floor]\nbaseline = "no-edit"\n')
        write("in.jsonl", json_lines(*records(6)))
        yield server


@pytest.fixture
def bench(cli, server):
    """Runs the command, and gives its result and the model of each request that it sent."""

    def run(*options):
        server.requests.clear()
        result = cli("bench", "models.toml", "in.jsonl", "-o", "runs", *options)
        return result, [request["model"] for request in server.requests]

    return run


def ranked():
    return [(run["name"], run["verdict"]) for run in json.loads(read("runs/summary.json"))["runs"]]


def add_model(text):
    write("models.toml", read("models.toml") + text)


def test_the_samples_run_with_no_server(cli):
    assert cli("bench", SAMPLES / "models.toml", SAMPLES, "-o", "runs").status == 0
    names = {"copy.jsonl", "repeat.jsonl", "no-edit.jsonl", "report.html", "summary.json"}
    assert set(os.listdir("runs")) == names | {".edit-spec"}


def test_with_reuse_only_what_is_missing_is_asked(bench, server):
    assert bench()[1] == ["one"] * 6
    assert ranked() == [("one", "leader"), ("floor", "worse")]
    assert bench("--reuse")[1] == []
    add_model(f'[two]\nurl = "{server.url}"\n')
    assert bench("--reuse")[1] == ["two"] * 6
    corrected = [each | {"expected_patches": [HEADER + "-a\n+c\n"]} for each in records(7)]
    write("in.jsonl", json_lines(*corrected))
    assert bench("--reuse")[1] == ["one", "two"]
    assert ranked()[0] == ("floor", "leader")
    assert bench("--only", "two")[1] == ["two"] * 7
    assert len(ranked()) == 3


def test_a_run_that_has_other_answers_is_kept_under_earlier(bench):
    bench()
    first = read("runs/one.jsonl")
    bench("--reuse")
    assert not os.path.exists("runs/earlier")
    assert bench("--limit", 2)[1] == ["one"] * 2
    assert len(read_json_lines(Path("runs/one.jsonl"))) == 2
    assert [read(path) for path in Path("runs/earlier").glob("one-20*.jsonl")] == [first]
    assert bench("--reuse")[1] == []


def test_a_file_that_is_no_run_is_never_replaced(bench):
    write("runs/one.jsonl", mine := json_lines(*records(2)))
    run, asked = bench()
    assert (run.status, asked, read("runs/one.jsonl")) == (2, [], mine)


def test_resume_takes_no_old_answers_for_a_table_that_was_not_reached(bench, server):
    add_model(f'[two]\nurl = "{server.url}"\n')
    bench()

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("edit_spec.evaluation._asking.asker.Asker.ask", interrupt)
        assert "--resume" in bench()[0].err
    assert bench("--resume")[1] == ["one"] * 6 + ["two"] * 6


def test_only_leaves_out_a_run_with_other_settings(bench, server):
    bench()
    write("models.toml", read("models.toml").replace("[one]", "[one]\ntemperature = 1"))
    run, asked = bench("--only", "floor")
    assert (asked, ranked()) == ([], [("floor", "leader")])
    assert "one has not been run with its settings" in run.err


def test_a_server_that_ignores_the_models_name_is_noticed(bench, server):
    loaded = "first.gguf"
    server.respond = lambda _: (200, completion()[1] | {"model": loaded}, {})
    add_model(f'[two]\nurl = "{server.url}"\n')
    for options in ([], ["--only", "two", "--reuse"]):
        run, _ = bench(*options)
        assert (run.status, "--models-dir" in run.err) == (1, True)
        assert "two" not in dict(ranked())
    loaded = "second.gguf"
    run, asked = bench("--only", "two", "--reuse")
    assert (run.status, asked, "two (second.gguf)" in run.out) == (0, ["two"] * 6, True)


def test_a_model_that_stopped_halfway_goes_on(bench, server):
    server.respond = lambda request: (402, {}, {}) if number(request) == 4 else completion()
    assert (bench()[0].status, ranked()) == (1, [("floor", "leader")])
    server.respond = lambda _: completion()
    run, asked = bench("--resume")
    assert run.status == 0
    assert asked == ["one"] * 2


def test_a_server_that_is_down_does_not_stop_the_others(bench):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        down = f'[down]\nurl = "http://127.0.0.1:{deaf.getsockname()[1]}/v1"\n'
        write("models.toml", down + read("models.toml"))
        run, _ = bench()
    assert run.status == 1
    assert "down is left out" in run.err
    assert len(ranked()) == 2


def test_a_server_gets_only_its_own_key(bench, server, monkeypatch):
    monkeypatch.setenv("EDIT_SPEC_API_KEY", "general-key")
    add_model(f'[two]\nurl = "{server.url}"\napi_key_env = "EDIT_SPEC_TWO"\n')
    run, asked = bench()
    assert run.status == 2
    assert asked == []
    assert "set the variable EDIT_SPEC_TWO" in run.err
    monkeypatch.setenv("EDIT_SPEC_TWO", "second-key")
    bench()
    sent = {(request["model"], request["authorization"]) for request in server.requests}
    assert sent == {("one", None), ("two", "Bearer second-key")}


def test_a_provider_file_is_found_beside_the_models_file(cli, server):
    write("setup/own.toml", 'prompt = "own {{ region }}"')
    table = f'[m]\nurl = "{server.url}"\nprovider = "own.toml"\n'
    write("setup/models.toml", "\ufeff" + table + "extra_body = '{\"temperature\": null}'\r\n")
    assert cli("bench", "setup/models.toml", "in.jsonl", "-o", "runs").status == 0
    assert server.requests[0]["prompt"].startswith("own ")
    assert "temperature" not in server.requests[0]


URL = 'url = "http://127.0.0.1:1/v1"'


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (f"[m]\n{URL}\nmax_token = 5", "nearest is `max_tokens`"),
        (f"[qwen2.5]\n{URL}", '["qwen2.5"]'),
        (f'["../m"]\n{URL}', "not a safe file name"),
        (f"[ONE]\n{URL}", "only in case"),
        (f'[m]\n{URL}\napi_key_env = "AWS_SECRET_ACCESS_KEY"', "starts with EDIT_SPEC_"),
        (f'[m]\n{URL}\ntemperature = "0"', "temperature must be a number"),
        (f'[m]\n{URL}\nprovider = "zeta1"', "one sentence"),
        (f'[m]\n{URL}\nbaseline = "copy"', "has no `url`"),
        ("[m]", "needs a `url` or a `baseline`"),
        ("[m", "not a TOML file"),
    ],
)
def test_the_whole_file_is_checked_before_the_first_request(bench, table, message):
    add_model(table)
    run, asked = bench()
    assert run.status == 2
    assert asked == []
    assert message in run.err


def test_a_run_is_not_read_as_examples(cli, bench):
    bench()
    assert cli("bench", "models.toml", ".", "-o", "runs").status == 2


def test_the_reports_say_when_they_cover_only_some_of_the_stored_examples(bench):
    bench()
    assert (
        "Ranked on 5 examples of the 6 that are stored"
        in bench("--limit", 5, "--only", "floor")[0].out
    )
    assert "5 examples of the 6 that are stored" in read("runs/report.html")
