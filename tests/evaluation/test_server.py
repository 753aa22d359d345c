"""Servers fail in many ways. None counts against the model, and no answer is paid for twice."""

import itertools
import os
import re
import shlex
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest

from edit_spec import ExampleSpec, read_examples
from edit_spec import evaluation as ev
from edit_spec.evaluation._asking import connection
from edit_spec.evaluation._asking.question import Request
from edit_spec.evaluation._providers.table import DEFAULT
from edit_spec.evaluation._running import pool

from ..support.data import COMMAND, RECORD, json_lines, read, visible_files, write
from ..support.platforms import needs_unix
from ..support.server import OUTPUT, RESET, Drip, completion, serving

KEY = "sk-very-secret-key"


@pytest.fixture(autouse=True)
def short_waits_and_a_key(monkeypatch):
    monkeypatch.setattr(connection, "_FIRST_WAIT", 0.001)
    monkeypatch.setenv("EDIT_SPEC_API_KEY", KEY)


def records(count):
    return [
        RECORD | {"name": f"e{n}", "edit_history": f"--- a/g\n+++ b/g\n+<{n}>\n"}
        for n in range(count)
    ]


def examples(count):
    return write("in.jsonl", json_lines(*records(count)))


def number(request):
    return int(request["prompt"].partition("+<")[2].partition(">")[0])


def scores(path="out.jsonl"):
    return [
        [each["delta_chr_f"] for each in spec.extra.get("score", [])]
        for spec in read_examples(path)
    ]


def test_every_request_goes_by_the_users_proxy(cli, monkeypatch):
    with serving() as server, serving() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert cli("eval", examples(3), *server.options, "--max-parallelism", "1").status == 0
    assert [each["path"] for each in proxy.requests] == [f"{server.url}/completions"] * 3


@pytest.mark.parametrize(("key", "sent"), [(KEY, f"Bearer {KEY}"), ("", None)])
def test_no_password_from_netrc_is_sent(cli, monkeypatch, key, sent):
    monkeypatch.setenv("NETRC", str(write("netrc", "machine 127.0.0.1 login a password b\n")))
    monkeypatch.setenv("EDIT_SPEC_API_KEY", key)
    with serving() as server:
        cli("predict", examples(2), *server.options, "--max-parallelism", "1")
    assert [each["authorization"] for each in server.requests] == [sent] * 2


def test_what_is_sent(cli):
    with serving() as server:
        for provider in ("zeta2.1", "zeta2"):
            cli("predict", examples(1), *server.options, "--provider", provider, "--max-tokens", 9)
        cli("predict", "in.jsonl", "--url", server.url + "/", "--provider", "teacher:big")
    newer, older, chat = server.requests
    assert newer.pop("cache_salt") != older.pop("cache_salt")
    assert newer == {
        "cache_prompt": False,
        "model": "m",
        "prompt": ev.format_prompt(next(read_examples("in.jsonl")))["input"],
        "temperature": 0,
        "max_tokens": 9,
        "stop": ["<[end▁of▁sentence]>"],
        "preserved_tokens": [
            *("<[end▁of▁sentence]>", "<[fim-prefix]>", "<[fim-suffix]>", "<[fim-middle]>"),
            *("<filename>", "<|user_cursor|>"),
        ],
        "skip_special_tokens": False,
        "path": "/v1/completions",
        "authorization": f"Bearer {KEY}",
    }
    assert "stop" not in older
    assert chat["path"] == "/v1/chat/completions"
    assert chat["model"] == "big"
    assert chat["max_tokens"] == 4096


@pytest.mark.parametrize(
    "fault",
    [
        *[(status, b"", {}) for status in (408, 409, 429, 500)],
        (200, {"error": {"message": "overloaded"}}, {}),
        (200, {"choices": [{"text": "", "error": {"code": 502}}]}, {}),
        completion(OUTPUT[:13], "abort"),
        completion(OUTPUT, "error"),
        RESET,
    ],
)
def test_a_passing_fault_is_tried_again(cli, fault):
    replies = iter([fault] * 5 + [completion()])
    with serving(lambda _: next(replies)) as server:
        assert cli("score", examples(1), *server.options, "-o", "out.jsonl").status == 0
    assert (scores(), visible_files()) == ([[100]], ["in.jsonl", "out.jsonl"])


def test_retry_after_is_honoured_up_to_a_minute():
    class Clock(list):
        wait = list.append

    far = f"Mon, 01 Jan {'9' * 20} 00:00:00 GMT"
    replies = iter(
        [(429, {}, {"Retry-After": text}) for text in ("7", "999", "soon", far)]
        + [(429, {}, {"retry-after-ms": "1500", "Retry-After": "9"}), completion()]
    )
    with serving(lambda _: next(replies)) as server:
        client = connection.Connection(
            ev.Server(server.url, "m"), waits := Clock(), threading.Event(), set()
        )
        client.ask(Request(DEFAULT, "", {}), is_first=True)
        client.close()
    assert waits == [7, 60, 0.004, 0.008, 1.5]


@pytest.mark.parametrize(
    ("fault", "message", "tries"),
    [
        ((503, {"error": {"message": f"busy \x1b {KEY}"}}, {}), "503: busy \\x1b [key]", 6),
        ((400, {"error": "too long"}, {}), "400: too long", 1),
        ((401, b"", {}), "401 (set EDIT_SPEC_API_KEY)", 1),
        ((200, b"<html>Sign in</html>", {}), "not JSON: <html>Sign in", 1),
        ((200, {"choices": []}, {}), "no text in a first choice", 1),
        (completion(None), "no text in a first choice", 1),
        (
            (307, b"", {"Location": "/elsewhere"}),
            "redirect to /elsewhere, which is not followed",
            1,
        ),
        ((200, b" " * (2**24 + 1), {}), "larger than 16 MiB", 1),
        (RESET, "connection to the server broke", 6),
        (None, "timed out", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lasting_fault_costs_one_example_until_the_next_run(cli, fault, message, tries):
    released = threading.Event()

    def respond(request):
        if number(request) != 1 or released.is_set():
            return completion()
        return fault or (released.wait(), RESET)[1]

    with serving(respond) as server:
        command = [
            "eval",
            examples(3),
            *server.options,
            "-o",
            "out.jsonl",
            "--timeout",
            30 if fault else 1,
        ]
        run = cli(*command, "--html", "out.html")
        assert (run.status, scores()) == (1, [[100], [], [100]])
        assert "`e1`" in run.err
        assert message in run.err
        assert "1 example unscored" in run.out
        written = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
        assert KEY not in run.out + run.err + written.decode(errors="replace")
        assert len(server.requests) == 2 + tries
        released.set()
        assert (cli(*command, "--resume").status, scores()) == (0, [[100]] * 3)
        assert len(server.requests) == 3 + tries
        assert cli(*command).status == 2  # A finished output is not replaced unasked.


@pytest.mark.parametrize("status", [401, 403, 404, None])
def test_a_first_request_that_fails_stops_the_run(cli, status):
    with serving(lambda _: (status, {"error": "no"}, {})) as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = server.url if status else f"http://127.0.0.1:{deaf.getsockname()[1]}"
        run = cli("eval", examples(50), "--url", url, "--model", "m", "-o", "out.jsonl")
    assert run.status == 1
    assert run.err.count("\n") == 1
    assert visible_files() == ["in.jsonl"]
    assert str(status or "can't connect") in run.err


@pytest.mark.parametrize(("output", "score"), [("b\n", 0), ("b\n>>>>>>> UPDATED\nand on", 100)])
def test_an_output_that_is_cut_off_fails_even_when_parsed_again(cli, output, score):
    with serving(lambda _: completion(output, "length")) as server:
        cli("predict", examples(1), *server.options, "--provider", "zeta2", "-o", "out.jsonl")
    for command in ("parse-output", "score"):
        assert cli(command, "out.jsonl", "-i").status == 0
    assert (scores(), "cut off" in read("out.jsonl")) == ([[score]], not score)


@pytest.mark.parametrize("stop", ["kill", pytest.param("interrupt", marks=needs_unix("signals"))])
def test_a_run_that_is_stopped_goes_on_where_it_was(cli, stop):
    stalled, released, count = threading.Semaphore(0), threading.Event(), itertools.count()

    def respond(request):
        if next(count) >= 100 and not released.is_set():
            stalled.release()
            released.wait()
        return completion(OUTPUT.replace("b", str(number(request))))

    with serving(respond) as server:
        command = ["score", str(examples(200)), *server.options, "-o"]
        with subprocess.Popen(
            [*COMMAND, *command, "out.jsonl"],
            preexec_fn=None
            if stop == "kill"
            else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            assert all(stalled.acquire(timeout=60) for _ in range(10))
            process.kill() if stop == "kill" else process.send_signal(signal.SIGINT)
            assert process.wait(60)  # With every worker still waiting for its answer.
        assert not os.path.exists("out.jsonl")
        released.set()
        server.requests.clear()
        assert cli(*command, "out.jsonl", "--resume").status == 0
        assert len(server.requests) == 100
        cli(*command, "unbroken.jsonl")
    varying = r'"(latency_ms|requests_at_once|asked_at)":[^,}]+'
    assert re.subn(varying, "", read("out.jsonl")) == re.subn(varying, "", read("unbroken.jsonl"))


@needs_unix("signals")
def test_a_signal_that_lands_on_a_worker_stops_the_run():
    released, gave_up = threading.Event(), threading.Event()

    def model(_):
        time.sleep(0.2)  # By now the caller's thread waits.
        signal.pthread_kill(threading.get_ident(), signal.SIGUSR1)
        if not released.wait(30):
            gave_up.set()
        return OUTPUT

    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            list(ev.evaluate([ExampleSpec.from_dict(RECORD)], model, max_parallelism=2))
        assert not gave_up.is_set()
    finally:
        released.set()
        signal.signal(signal.SIGUSR1, before)


def test_an_answer_is_reused_only_for_the_same_settings(cli):
    with serving(lambda request: (400, {}, {}) if number(request) else completion()) as server:
        for options, asked in [
            ([], 2),
            ([], 1),
            (["--temperature", 1], 2),
            (["--repetitions", 2], 3),
        ]:
            server.requests.clear()
            cli("predict", examples(2), *server.options, *options, "-o", "out.jsonl", "--reuse")
            assert len(server.requests) == asked


def test_stored_predictions_count_or_are_replaced(cli):
    with serving() as server:
        cli("score", examples(1), *server.options, "-i")
        assert cli("score", "in.jsonl", *server.options, "-i").status == 2
        cli("score", "in.jsonl", *server.options, "-i", "--repetitions", 3, "--reuse")
        assert (len(server.requests), scores("in.jsonl")) == (3, [[100] * 3])
        other = ["predict", "in.jsonl", "--url", server.url, "--model", "other", "-i"]
        assert (cli(*other).status, len(server.requests)) == (2, 3)
        assert (cli(*other, "--force").status, scores("in.jsonl")) == (0, [[]])


def test_a_slow_answer_idles_no_worker_and_only_so_many_wait_behind_it(monkeypatch):
    monkeypatch.setattr(pool, "_MOST_WAITING", 40)
    taken, answered, released = [], itertools.count(1), threading.Event()

    def model(prompt):
        if "+<0>" in prompt:
            assert released.wait(60)
        elif next(answered) == 39:
            released.set()
        return OUTPUT

    specs = (taken.append(record) or ExampleSpec.from_dict(record) for record in records(100))
    results = ev.evaluate(specs, model, max_parallelism=2)
    assert (next(results).name, len(taken)) == ("e0", 40)
    assert [spec.name for spec in results] == [f"e{n}" for n in range(1, 100)]


def test_a_functions_own_error_is_not_hidden():
    with pytest.raises(ZeroDivisionError):
        list(ev.evaluate([ExampleSpec.from_dict(RECORD)], lambda _: 1 / 0))


def test_the_key_is_taken_out_of_an_answer(cli):
    with serving(lambda _: completion(OUTPUT.replace("b", KEY))) as server:
        run = cli("predict", examples(1), *server.options)
    assert KEY not in run.out
    assert "+[key]" in run.out


@pytest.mark.parametrize("start", [b"Content-Length: 600\r\n\r\n", b"X-Header: "])
def test_a_reply_that_trickles_has_a_deadline(cli, start):
    with serving(lambda _: Drip(b"HTTP/1.1 200 OK\r\n" + start)) as server:
        run = cli("eval", examples(1), *server.options, "--timeout", 0.3)
    assert run.status == 1
    assert "timed out" in run.err


def test_another_providers_stored_prompt_is_not_sent(cli):
    cli("format-prompt", examples(1), "--provider", "zeta2", "-i")
    with serving() as server:
        cli("predict", "in.jsonl", "--provider", "zeta2.1", *server.options)
    assert "<|marker_1|>" in server.requests[0]["prompt"]


def chat(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice]}, {}


@pytest.mark.parametrize(
    "reply",
    [
        chat(None, "length"),
        chat("NO_EDITS", "content_filter"),
        chat(None, refusal="No."),
        chat(None, reasoning_content="Hm."),
    ],
)
def test_a_models_own_failure_is_in_the_mean_even_when_parsed_again(cli, reply):
    parts = [
        {"type": "thinking", "text": "NO_EDITS"},
        {"type": "text", "text": "<|editable_region_start|>\nb\n"},
        {"type": "text", "text": "<|editable_region_end|>"},
    ]
    with serving(lambda asked: chat(parts) if "<0>" in str(asked) else reply) as server:
        cli("predict", examples(4), *server.options, "-p", "teacher", "-i")
    cli("parse-output", "in.jsonl", "-i")
    summary = ev.summarize(ev.evaluate(read_examples("in.jsonl")))
    assert (summary["delta_chr_f"], summary["failed_predictions"]) == (25, 3)


@pytest.mark.parametrize(
    "reply", [(402, {}, {}), (429, {"error": {"code": "insufficient_quota"}}, {})]
)
def test_an_empty_account_stops_the_run(cli, reply):
    with serving(lambda asked: reply if number(asked) else completion()) as server:
        run = cli("eval", examples(50), *server.options, "--max-parallelism", 1)
    assert run.status == 1
    assert run.err.count("\n") == 1
    assert len(server.requests) == 2


@pytest.mark.parametrize("end", ["/completions", "/chat/completions/"])
def test_the_url_may_be_the_full_address_and_a_404_names_it(cli, end):
    with serving(lambda _: (404, {}, {})) as server:
        run = cli("eval", examples(1), "--url", server.url + end, "--model", "m")
    assert server.requests[0]["path"] == "/v1/completions"
    assert f"404 at {server.url}/completions " in run.err


@pytest.mark.parametrize("slash", ["\\/", "\\\\/", "\\u002F", "%2f", "&#x2F;"])
def test_a_key_stays_secret_however_it_is_escaped(cli, monkeypatch, slash):
    monkeypatch.setenv("EDIT_SPEC_API_KEY", "very/secret")
    with serving(lambda _: (400, f'{{"key": "very{slash}secret"}}'.encode(), {})) as server:
        assert '"[key]"' in cli("eval", examples(1), *server.options).err


@pytest.mark.parametrize(
    ("provider", "model"),
    [("teacher:sonnet45:V0131GitMergeMarkersPrefix", "sonnet45"), ("Teacher:qwen3:8b", "qwen3:8b")],
)
def test_a_teachers_name_gives_the_model(cli, provider, model):
    with serving() as server:
        cli("predict", examples(1), "--url", server.url, "-p", provider)
    assert server.requests[0]["model"] == model


@pytest.mark.parametrize("change", [["--limit", 1], ["--checkout", "empty", "--require-clone"]])
@pytest.mark.parametrize("has_output", [True, False])
def test_resuming_otherwise_loses_no_record_and_no_answer(cli, change, has_output):
    os.mkdir("empty")
    with serving(lambda asked: (400, {}, {}) if number(asked) == 3 else completion()) as server:
        command = "score", examples(4), *server.options, "-o", "out.jsonl"
        cli(*command)
        if has_output:
            before = read("out.jsonl")
            assert (cli(*command, *change).status, read("out.jsonl")) == (2, before)
        else:
            os.remove("out.jsonl")
            cli(*(command := (*command, "--force")), *change)
        server.respond, server.requests = lambda _: completion(), []
        assert (cli(*command, "--reuse").status, len(server.requests)) == (0, 1)
    assert scores() == [[100]] * 4


@pytest.mark.parametrize("fault", [RESET, (502, {}, {})], ids=["gone", "behind a proxy"])
def test_a_server_that_dies_halfway_is_given_up_after_ten_examples(cli, fault):
    with serving(lambda asked: fault if number(asked) >= 5 else completion()) as server:
        run = cli("eval", examples(100), *server.options, "--max-parallelism", 1, "-o", "out.jsonl")
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert "10 examples in a row have failed" in run.err
    assert len(server.requests) <= 5 + 6 + 2 * 11  # Only the first is retried at length.


def test_an_answer_that_ollama_aborts_is_the_models_failure(cli):
    with serving(lambda _: (200, {"response": OUTPUT, "done": False}, {})) as server:
        cli("score", examples(1), *server.options, "--api", "ollama", "-o", "out.jsonl")
    assert cli("parse-output", "out.jsonl", "-i").status == 0
    assert (scores(), len(server.requests)) == ([[0]], 1)


@pytest.mark.parametrize(("version", "status"), [("0.12.5", 1), ("0.12.6", 0), ("0.0.0", 0)])
def test_an_ollama_that_cuts_prompts_is_refused(cli, version, status):
    with serving(lambda _: (200, {"response": OUTPUT}, {})) as server:
        server.ollama_version = version
        run = cli("eval", examples(3), *server.options, "--api", "ollama")
    assert (run.status, "upgrade" in run.err, bool(server.requests)) == (status, status, not status)


def test_an_answer_too_large_to_store_has_failed_and_its_record_stays(cli):
    reply = 200, {"choices": [{"text": OUTPUT.replace("b", "b" * 9_000_000)}]}, {}
    with serving(lambda _: reply) as server:
        assert cli("score", examples(1), *server.options, "-o", "out.jsonl").status == 0
    assert scores() == [[0]]
    assert "too large to store" in read("out.jsonl")


def test_refresh_uses_no_answer_from_before_it(cli):
    with serving(lambda asked: (400, {}, {}) if number(asked) else completion()) as server:
        for options in ([], ["--refresh"], ["--refresh"]):
            cli("predict", examples(2), *server.options, "-o", "out.jsonl", *options)
    assert len(server.requests) == 6


def test_a_reasoning_model_is_told_how_to_be_asked(cli):
    def respond(request):
        for key, code in (("max_tokens", "parameter"), ("temperature", "value")):
            if key in request:
                return 400, {"error": {"code": f"unsupported_{code}", "param": key}}, {}
        return completion("NO_EDITS")

    with serving(respond) as server:
        command = "eval", examples(30), *server.options, "-p", "teacher", "--extra-body"
        run = cli(*command, '{"user": "not-to-be-shown"}')
        assert "not-to-be-shown" not in run.err
        assert (run.status, run.err.count("\n")) == (1, 1)
        assert cli(*command, shlex.split(run.err.partition("--extra-body")[2])[0]).status == 0
    assert server.requests[-1]["max_completion_tokens"] == 4096


def test_a_server_that_repeats_the_extra_body_does_not_get_it_printed(cli):
    with serving(lambda request: (400, {"error": f"bad {request['auth']}"}, {})) as server:
        body = '{"auth": {"long": "not-to-be-shown", "short": "pin1"}}'
        run = cli("eval", examples(1), *server.options, "--extra-body", body)
    assert "[hidden]" in run.err
    assert not re.search("not-to-be|pin1", run.err + run.out)


def test_what_ollama_is_sent(cli):
    reply = {"response": OUTPUT, "done_reason": "stop", "prompt_eval_count": 9, "eval_count": 3}
    options = "--api", "ollama", "--extra-body", '{"options": {"seed": 1, "stop": null}}'
    with serving(lambda _: (200, reply, {})) as server:
        assert (
            "9 in a prompt and 3 in an answer"
            in cli("eval", examples(1), *server.options, *options).out
        )
    (sent,) = server.requests
    assert sent["options"] == {
        "num_predict": 1024,
        "temperature": 0,
        "num_ctx": 16384,
        "seed": 1,
        "repeat_penalty": 1.0,
    }
    flags = [sent[key] for key in ("raw", "stream", "truncate", "shift")]
    assert (sent["path"], flags) == ("/api/generate", [True, False, False, False])


@pytest.mark.parametrize("odd", [None, "9", -1, True, 1.5, 1e99, [9]])
def test_costs_survive_resuming_and_an_odd_count_costs_only_itself(cli, odd):
    def respond(request):
        usage = {"prompt_tokens": 10 * number(request), "completion_tokens": odd}
        return 200, completion()[1] | {"usage": usage}, {}

    with serving(lambda asked: respond(asked) if number(asked) else (400, {}, {})) as server:
        cli(*(command := ("eval", examples(3), *server.options, "-o", "out.jsonl")))
        server.respond = respond
        assert "requests at once" in cli(*command, "--resume").out
    summary = ev.summarize(read_examples("out.jsonl"))
    assert summary["avg_prompt_tokens"] == 10
    assert "avg_completion_tokens" not in summary
    assert read("out.jsonl").count('"latency_ms"') == 3
