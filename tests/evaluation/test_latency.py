"""Latency is an editor's, and the page says how to get the same model in Zed."""

import html
import json
import re

import pytest

from edit_spec import ExampleSpec, write_examples
from edit_spec import evaluation as ev

from ..support.data import read
from ..support.keys import KEY
from ..support.server import completion, serving
from .test_server import examples, short_waits_and_a_key  # noqa: F401

CODE = "a = 1\n{}\nb = 2\n"


def typed(before, after, column):
    texts = [CODE.format(before), CODE.format(after)]
    return ExampleSpec.from_texts("f.py", texts, cursor=6 + column, extra={"next_steps": []})


@pytest.mark.parametrize("provider", ["fim:qwen", "zeta2.1"])
@pytest.mark.parametrize(
    ("before", "after", "column"), [("", "pré", 4), ("f()", "f(xx)", 4), ("", "p", 1)]
)
def test_the_previous_keystrokes_prompt_comes_first(provider, before, after, column):
    index = len(after.encode()[:column].decode())
    earlier = typed(before, after[: index - 1] + after[index:], len(after[: index - 1].encode()))
    with serving() as server:
        list(
            ev.evaluate(
                [typed(before, after, column)], ev.Server(server.url, "m"), provider=provider
            )
        )
    first, timed = server.requests
    assert first["prompt"] == ev.format_prompt(earlier, provider)["input"]
    assert (first["max_tokens"], first["cache_prompt"], timed["cache_prompt"]) == (1, False, True)
    assert (first["id_slot"], timed["id_slot"], first["cache_salt"]) == (0, 0, timed["cache_salt"])


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        (typed("print", "pri", 3), {}),
        (typed("x = y", "xs = y", 6), {}),
        (typed("", "pri", 3), {"max_parallelism": 2}),
        (typed("", "pri", 3), {"provider": "teacher"}),
    ],
)
def test_otherwise_nothing_is_cached(spec, options):
    with serving() as server:
        list(ev.evaluate([spec], ev.Server(server.url, "m"), **options))
    assert ([each["cache_prompt"] for each in server.requests], len(server.asides)) == ([False], 1)


def test_examples_with_delays_are_asked_one_at_a_time(cli):
    write_examples([typed("x", "", 0)] * 5, "in.jsonl")
    with serving() as server:
        run = cli("predict", "in.jsonl", *server.options)
    assert set(re.findall(r'"requests_at_once":(\d+)', run.out)) == {"1"}


def test_retries_and_cached_prompts_are_reported(cli):
    usage = {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 99}}
    replies = [(200, completion()[1] | {"usage": usage}, {}), (503, {}, {})]
    with serving(lambda _: replies.pop()) as server:
        out = cli("eval", examples(1), *server.options).out
    assert "1 request needed more than one try" in out and "latency is too good" in out


@pytest.mark.parametrize(
    ("tokens", "remark"),
    [(None, "gave no log probabilities"), ([-0.9, 0.0, 0.0], "speculated tokens")],
)
def test_no_filter_is_reported_without_real_log_probabilities(cli, tokens, remark):
    content = tokens and [{"logprob": each, "top_logprobs": [{}] * bool(each)} for each in tokens]
    choice = completion()[1]["choices"][0] | {"logprobs": {"content": content}}
    with serving(lambda _: (200, {"choices": [choice]}, {})) as server:
        run = cli("eval", examples(6), *server.options, "--logprobs", "--summary-json", "s.json")
    assert remark in run.err and "filtered" not in json.loads(read("s.json"))


def settings_on(page):
    return json.loads(html.unescape(re.search(r"(?s)<pre>\s*(\{.*?)</pre>", read(page))[1]))


@pytest.mark.parametrize(
    ("provider", "format", "tokens"),
    [("zeta2.1", "zeta2_1", 256), ("fim:starcoder", "star_coder", 64)],
)
def test_the_page_gives_zeds_settings(cli, provider, format, tokens):
    with serving() as server:
        cli("score", examples(2), *server.options, "-p", provider, "-o", "run.jsonl")
    cli("compare", "run.jsonl", "--html", "page.html")
    table = {"api_url": f"{server.url}/completions", "model": "m", "prompt_format": format}
    assert settings_on("page.html")["edit_predictions"] == {
        "provider": "open_ai_compatible_api",
        "open_ai_compatible_api": table | {"max_output_tokens": tokens},
    }
    assert "--temp 0" in read("page.html")


def test_zeds_settings_have_no_part_of_a_url_that_could_be_a_key(cli):
    with serving() as server:
        url = f"{server.url}/{KEY[4:]}?key={KEY[4:]}"
        cli(
            "eval",
            examples(2),
            "--url",
            url,
            "--model",
            "m",
            "--html",
            "page.html",
            "-o",
            "run.jsonl",
        )
    assert "/PATH/completions" in read("page.html")
    assert KEY[4:] not in read("page.html") + read("run.jsonl")
