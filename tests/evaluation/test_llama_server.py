"""A real server and a real model. The model is tiny, so its scores mean nothing."""

import contextlib
import shutil
import socket
import subprocess
import time

import pytest
import requests

from edit_spec import read_examples

from ..support import small_model
from ..support.data import RECORD, SAMPLES, json_lines, read, write


@pytest.fixture(scope="module")
def url():
    if not (shutil.which("llama-server") and small_model.PATH.exists()):
        pytest.skip("llama-server or its model is absent: .ci/run installs both")
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = str(spare.getsockname()[1])
    command = [
        "llama-server",
        "-m",
        small_model.PATH,
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "-c",
        "1024",
        "-np",
        "1",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(1200):
                assert server.poll() is None
                with contextlib.suppress(requests.ConnectionError):
                    if requests.get(f"http://127.0.0.1:{port}/health", timeout=10).ok:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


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
    assert (run.status, "predictions" in too_long.extra) == (1, False)
    assert "`long`: the server answered 400" in run.err
    assert "context size" in run.err
