"""Real servers and a real model. The model is tiny, so its scores mean nothing."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time

import pytest
import requests

from edit_spec import ExampleSpec, read_examples

from ..support import small_model
from ..support.data import RECORD, ROOT, SAMPLES, json_lines, read, write
from ..support.server import serving

SAMPLE = SAMPLES / "finish-a-print-call.md"
# The manual's recipe runs with a context of this fraction of its own.
SCALE = 8
FILE_SEPARATOR = 5  # The small model's token <file_sep>.


def free_port():
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        return spare.getsockname()[1]


@contextlib.contextmanager
def started(command_for, health, port=None, **settings):
    """`command_for(port)` gives a server's command. This gives its address once it answers."""
    port = port or free_port()
    command, address = command_for(str(port)), f"http://127.0.0.1:{port}"
    if not (shutil.which(command[0]) and small_model.PATH.exists()):
        pytest.skip(f"{command[0]} or its model is absent: .ci/release installs both")
    env = os.environ | {"OLLAMA_HOST": address} | settings
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=env, start_new_session=True, **quiet) as server:
        try:
            for _ in range(1200):
                assert server.poll() is None
                with contextlib.suppress(requests.ConnectionError):
                    if requests.get(address + health, timeout=10).ok:
                        break
                time.sleep(0.1)
            yield address
        finally:
            os.killpg(server.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def url():
    def command(port):
        recipe = re.search(r"(?m)^llama-server -m \S+ (.*) --port", read(ROOT / "docs/models.md"))[
            1
        ]
        options = re.sub(r"(?<=--ctx-size )\d+", lambda n: str(int(n[0]) // SCALE), recipe).split()
        return [
            "llama-server",
            "-m",
            small_model.PATH,
            *options,
            "--host",
            "127.0.0.1",
            "--port",
            port,
        ]

    with started(command, "/health") as address:
        yield address + "/v1"


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    home = tmp_path_factory.mktemp("ollama")
    settings = {"HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_NO_CLOUD": "1"}
    with started(lambda _: ["ollama", "serve"], "/api/version", **settings) as address:
        recipe = write(home / "Modelfile", f"FROM {small_model.PATH}\n")
        env = os.environ | settings | {"OLLAMA_HOST": address}
        subprocess.run(
            ["ollama", "create", "small", "-f", recipe], env=env, check=True, capture_output=True
        )
        yield address


def numbers(count, start=0):
    """An example whose prompt has about four tokens for each number."""
    line = " ".join(str(100 + (start + n) % 900) for n in range(count))
    return RECORD | {"name": f"long-{start}", "cursor_position": "<|user_cursor|>" + line}


def ask(cli, path, url, *options):
    return cli("predict", path, "--url", url, "--model", "small", "--timeout", 600, *options)


def test_the_recipe_takes_long_prompts_at_the_default_parallelism(cli, url):
    write("a.jsonl", json_lines(*(numbers(160, 7 * n) for n in range(6))))
    run = ask(cli, "a.jsonl", url, "--max-tokens", 8)
    sizes = [json.loads(line)["predictions"][0]["prompt_tokens"] for line in run.out.splitlines()]
    assert run.status == 0
    assert len(sizes) == 6
    assert min(sizes) > 5120 / SCALE


@pytest.mark.parametrize("provider", ["zeta2.1", "fim:starcoder"])
def test_ollama_is_sent_the_very_tokens_that_llama_cpp_is(cli, url, ollama, provider):
    runs = [
        ask(cli, SAMPLE, *each, "-p", provider, "--max-tokens", 4)
        for each in ([url], [ollama, "--api", "ollama"])
    ]
    ours, theirs = (json.loads(run.out)["predictions"][0] for run in runs)
    assert ours["prompt_tokens"] == theirs["prompt_tokens"] > 10


def test_ollama_answers_a_chat(cli, ollama):
    run = ask(cli, SAMPLE, ollama, "--api", "ollama", "-p", "teacher", "--max-tokens", 4)
    (prediction,) = json.loads(run.out)["predictions"]
    assert prediction["completion_tokens"] == 4
    assert "cut off" in prediction["error"]


def test_for_ollama_a_prompt_too_long_is_an_error(cli, ollama):
    run = ask(cli, write("a.jsonl", json_lines(numbers(2500))), ollama, "--api", "ollama")
    assert run.status == 1
    assert "predictions" not in json.loads(run.out)
    assert "context" in run.err


def test_ollamas_own_openai_api_is_not_trusted_with_a_raw_prompt(cli, ollama):
    run = ask(cli, SAMPLE, ollama + "/v1", "--max-tokens", 4)
    assert run.status == 1
    assert run.out == ""
    assert "--api ollama" in run.err


@pytest.mark.parametrize("provider", ["zeta2", "zeta2.1", "teacher"])
def test_a_run_through_to_a_report(cli, url, provider):
    long_line = " ".join(map(str, range(1200)))
    write(
        "long.jsonl",
        json_lines(RECORD | {"name": "long", "cursor_position": "<|user_cursor|>" + long_line}),
    )
    inputs = SAMPLES / "finish-a-print-call.md", "long.jsonl"
    options = (
        "--url",
        url,
        "--model",
        "small",
        "--provider",
        provider,
        "--max-tokens",
        24,
        "--timeout",
        600,
    )
    run = cli("eval", *inputs, *options, "-o", "run.jsonl", "--html", "run.html")

    asked, too_long = read_examples("run.jsonl")
    (prediction,) = asked.extra["predictions"]
    assert prediction["actual_output"].strip()
    assert (prediction["model"], len(asked.extra["score"])) == ("small", 1)
    assert "Raw output" in read("run.html")
    assert run.status == 1
    assert "predictions" not in too_long.extra
    assert "`long`: the server answered 400" in run.err
    assert "context size" in run.err


def test_a_stop_string_that_is_a_special_token_ends_the_answer(cli, url):
    forced = json.dumps({"logit_bias": [[FILE_SEPARATOR, 100]]})
    run = ask(cli, SAMPLE, url, "-p", "fim:starcoder", "--max-tokens", 8, "--extra-body", forced)
    assert json.loads(run.out)["predictions"][0]["completion_tokens"] == 1


def test_bench_with_both_servers_in_one_file(cli, url, ollama):
    shared = 'model = "small"\nprovider = "fim:starcoder"\nmax_tokens = 6\ntimeout = 600\n'
    tables = f'[llama]\nurl = "{url}"\n{shared}[ollama]\nurl = "{ollama}"\napi = "ollama"\n{shared}'
    command = "bench", write("models.toml", tables), SAMPLES, "-o", "runs"
    assert cli(*command).status == 0
    ranking = json.loads(read("runs/summary.json"))
    assert [run["summary"]["total_examples"] for run in ranking["runs"]] == [4, 4]
    assert cli(*command, "--reuse").err.count("reused 4 stored answers") == 2


def test_one_server_loads_each_model_of_a_folder(cli):
    recipe = re.search(
        r"(?m)^llama-server --models-dir .*--port", read(ROOT / "docs/choosing-a-model.md")
    )
    weights = {"base": small_model.BASE_PATH, "chat": small_model.PATH, "copy": small_model.PATH}
    os.mkdir("models")
    for name, path in weights.items():
        os.symlink(path, f"models/{name}.gguf")
    with started(lambda port: [*recipe[0].split(), port], "/health") as address:
        table = f'url = "{address}/v1"\nprovider = "fim:starcoder"\nmax_tokens = 8\n'
        models = write("models.toml", "".join(f"[{name}]\n{table}" for name in weights))
        assert cli("bench", models, SAMPLES, "-o", "runs").status == 0
    base, chat, copy = (
        [
            spec.extra["predictions"][0]["actual_output"]
            for spec in read_examples(f"runs/{name}.jsonl")
        ]
        for name in weights
    )
    assert base != chat == copy


def test_a_server_with_one_model_is_not_taken_for_two(cli, url):
    table = f'url = "{url}"\nprovider = "fim:starcoder"\nmax_tokens = 2\n'
    run = cli("bench", write("models.toml", f"[a]\n{table}[b]\n{table}"), SAMPLES, "-o", "runs")
    assert (run.status, "ignores the model's name" in run.err) == (1, True)


def test_three_runs_in_a_row_compute_the_same_prompt_tokens(cli, url):
    lines = "".join(f"value_{number} = {number}\n" for number in range(20))
    typing = ExampleSpec.from_texts(
        "f.py", [lines * 2, f"{lines}pri\n{lines}"], cursor=len(lines) + 3, extra={"next_steps": []}
    )
    write("a.jsonl", json_lines(typing.to_dict(), numbers(40)))
    computed = []

    def forward(request):
        reply = requests.post(f"{url}/completions", json=request, timeout=600).json()
        if request["max_tokens"] > 1:
            computed.append((reply["timings"]["prompt_n"], reply["usage"]["prompt_tokens"]))
        return 200, reply, {}

    with serving(forward, keeps_asides_apart=False) as proxy:
        for _ in range(3):
            assert (
                ask(cli, "a.jsonl", proxy.url, "-p", "fim:starcoder", "--max-tokens", 2).status == 0
            )
    assert computed == computed[:2] * 3
    (after_keystroke, size), (cold, cold_size) = computed[:2]
    assert (1 < after_keystroke < size, cold) == (True, cold_size)
