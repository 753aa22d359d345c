"""What a run does when a server refuses a key, a prompt, or every request."""

import json
import os
import shlex

import pytest

from edit_spec import ExampleSpec
from edit_spec import evaluation as ev
from edit_spec.evaluation._asking import connection

from ..support.data import RECORD, read, write
from ..support.server import completion, serving
from .test_server import examples, number, scores


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(connection, "_FIRST_WAIT", 0.001)


def refusal(message, status=400, **fields):
    return status, {"error": {"message": message, **fields}}, {}


@pytest.mark.parametrize(
    "message", ["Unrecognized request argument supplied: {}", "Extra inputs are not permitted"]
)
def test_an_optional_key_that_is_refused_is_dropped_for_the_whole_run(cli, message):
    def respond(request):
        optional = [key for key in ("preserved_tokens", "skip_special_tokens") if key in request]
        return refusal(message.format(optional[0])) if optional else completion()

    with serving(respond) as server:
        run = cli("eval", examples(5), *server.options, "--max-parallelism", 1)
    assert run.status == 0
    assert len(server.requests) <= 5 + 2


def test_null_removes_an_optional_key(cli):
    with serving() as server:
        cli("eval", examples(1), *server.options, "--extra-body", '{"preserved_tokens": null}')
    assert "preserved_tokens" not in server.requests[0]


@pytest.mark.parametrize(
    ("key", "reply"),
    [
        ("temperature", refusal("temperature must be greater than 0", code="invalid_request")),
        ("stop", refusal("Invalid value", param="stop")),
        ("stop", refusal("'stop' is not supported with this model", 422)),
    ],
)
def test_a_refused_parameter_stops_the_run_with_a_fix_that_works(cli, key, reply):
    with serving(lambda request: reply if key in request else completion()) as server:
        command = "eval", examples(30), *server.options
        run = cli(*command)
        assert (run.status, run.err.count("\n")) == (1, 1)
        assert cli(*command, *shlex.split(run.err.partition("to fix that, give")[2])).status == 0


def test_a_token_limit_that_is_too_high_names_our_option(cli):
    reply = refusal("max_tokens is too large: 1024. This model supports at most 512")
    with serving(lambda _: reply) as server:
        assert "a lower --max-tokens" in cli("eval", examples(3), *server.options).err


@pytest.mark.parametrize(
    "message",
    [
        "'max_tokens' is too large: 1024. This model's maximum context length is 2048 tokens",
        "max_tokens must be at least 1, got -53.",
    ],
)
def test_long_prompts_cost_only_their_examples_even_if_they_come_first(cli, message):
    with serving(lambda asked: refusal(message) if number(asked) < 10 else completion()) as server:
        cli("score", examples(11), *server.options, "-o", "out.jsonl")
    assert scores() == [[]] * 10 + [[100]]


@pytest.mark.parametrize("count", [3, 100])
def test_an_error_that_every_request_gets_stops_the_run(cli, count):
    with serving(lambda _: (200, {"error": "Unexpected endpoint or method."}, {})) as server:
        url = server.url.removesuffix("/v1")
        run = cli("eval", examples(count), "--url", url, "--model", "m", "-o", "out.jsonl")
    assert run.status == 1
    assert run.err.count("\n") == 1
    assert not os.path.exists("out.jsonl")
    assert "adding /v1" in run.err
    assert len(set(map(number, server.requests))) < 50


def test_a_chat_through_ollamas_openai_api_stops_the_run(cli):
    reply = 200, completion("NO_EDITS")[1] | {"system_fingerprint": "fp_ollama"}, {}
    with serving(lambda _: reply) as server:
        run = cli("eval", examples(3), *server.options, "-p", "teacher")
        model, specs = ev.Server(server.url, "m"), [ExampleSpec.from_dict(RECORD)]
        with pytest.raises(ev.ServerError, match="--api ollama"):
            list(ev.evaluate(specs, model, provider="teacher"))
    assert (run.status, run.err.count("--api ollama")) == (1, 1)


def test_a_stop_string_that_the_code_contains_is_neither_sent_nor_cut_at(cli):
    record = RECORD | {"cursor_position": "</s>\na<|user_cursor|>\n"}
    with serving(lambda _: completion("</s>\nb\n<|file_sep|>more")) as server:
        run = cli("score", "-", *server.options, "-p", "sweep", stdin=json.dumps(record))
    assert server.requests[0]["stop"] == ["<|file_sep|>"]
    assert json.loads(run.out)["score"][0]["exact_match"]


@pytest.mark.parametrize("provider", ["sweep", "sweep2"])
def test_an_empty_sweep_answer_means_no_edit_even_if_it_was_stored_as_an_error(cli, provider):
    with serving(lambda _: completion("")) as server:
        cli("predict", examples(1), *server.options, "-p", provider, "-i")
    record = json.loads(read("in.jsonl"))
    (prediction,) = record["predictions"]
    assert prediction.pop("actual_patch") == ""

    del prediction["made_from"]["reader"]
    prediction["error"] = "the output is empty"
    (score,) = json.loads(cli("score", write("old.jsonl", json.dumps(record))).out)["score"]
    assert score["offers_edit"] is False
