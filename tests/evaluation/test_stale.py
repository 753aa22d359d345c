"""Nothing stale is used, and nothing that is up to date is paid for again."""

import json
import random

import pytest

from edit_spec import ExampleSpec, read_examples, write_examples
from edit_spec import evaluation as ev

from ..support.data import HEADER, RECORD, json_lines, read, read_json_lines, write
from ..support.repository import make_clone
from ..support.server import completion, serving

EXAMPLE = RECORD | {"cursor_position": "x\na<|user_cursor|>\n"}
OTHER_EXCERPT = {"cursor_position": "y\na<|user_cursor|>\n"}
OTHER_PATCH = {"expected_patches": [f"{HEADER}-a\n+c\n"]}
OTHER_LABELS = {"name": "other", "tags": ["new"]}
EDITS = [
    {"cursor_position": EXAMPLE["cursor_position"]},
    OTHER_EXCERPT,
    {"cursor_position": "long line\na<|user_cursor|>\n"},
    *({"edit_history": f"--- a/g\n+++ b/g\n+{line}\n"} for line in "12"),
    {"expected_patches": EXAMPLE["expected_patches"]},
    OTHER_PATCH,
    OTHER_LABELS,
]


def model(request):
    """Its answer depends on all that it is sent."""
    prompt = request["prompt"]
    is_newer = "<|marker_1|>" in prompt
    top = prompt.partition("<|marker_1|>" if is_newer else "CURRENT\n")[2].partition("\n")[0]
    region = f"{top}\n{'c' if '+2' in prompt or request['temperature'] else 'b'}\n"
    return completion(f"<|marker_1|>{region}<|marker_2|>" if is_newer else region)


@pytest.fixture
def server():
    with serving(model) as server:
        yield server


def change(path, **fields):
    (record,) = read_json_lines(path)
    write(path, json_lines({k: v for k, v in (record | fields).items() if v is not None}))


def score_of(run):
    return json.loads(run.out).get("score")


@pytest.mark.parametrize("seed", range(40))
def test_after_any_steps_and_edits_a_score_is_fresh_or_withheld(cli, server, seed):
    rng, example, asked = random.Random(seed), EXAMPLE, None
    path = write("a.jsonl", json_lines(example))

    def settings():
        provider, temperature = rng.choice(["zeta2", "zeta2.1"]), rng.choice([0, 1])
        return [*server.options, "--reuse", "-p", provider, "--temperature", temperature]

    for _ in range(8):
        match rng.randrange(5):
            case 0 | 1:
                example = example | (edit := rng.choice(EDITS))
                change(path, **edit)
            case 2:
                change(path, **{rng.choice(["prompt_inputs", "prompt", "score"]): None})
            case 3:
                cli(
                    rng.choice(["load-project", "format-prompt", "parse-output", "score"]),
                    path,
                    "-i",
                )
            case 4:
                cli("predict", path, "-i", "--force", *(asked := settings()))
    fresh = write("fresh.jsonl", json_lines(example))
    if asked:
        run = cli("score", path)
        assert "stale" in run.err or score_of(run) == score_of(cli("score", fresh, *asked))
    options = settings()
    assert score_of(cli("score", path, *options)) == score_of(cli("score", fresh, *options))


@pytest.mark.parametrize(
    ("edit", "options", "requests"),
    [
        ({}, [], 0),
        (OTHER_PATCH | OTHER_LABELS, [], 0),
        (OTHER_EXCERPT, [], 1),
        ({}, ["--temperature", 1], 1),
        ({}, ["--max-tokens", 4000], 1),
        ({}, ["--refresh"], 0),
    ],
)
def test_only_a_change_to_the_request_costs_one(cli, server, edit, options, requests):
    cli("score", path := write("a.jsonl", json_lines(EXAMPLE)), "-i", *server.options)
    change(path, **edit)
    run = cli("score", path, "-o", "b.jsonl", "--reuse", *server.options, *options)
    assert (run.status, len(server.requests) - 1) == (0, requests)
    assert ("reused 1 stored answer" in run.err) == (not requests)


def test_with_no_model_an_edited_example_stays_unscored(cli, server):
    cli("score", path := write("a.jsonl", json_lines(EXAMPLE)), "-i", *server.options)
    change(path, **OTHER_EXCERPT)
    for _ in range(2):
        run = cli("eval", path, "-i")
        assert run.status == 1
        assert "stale" in run.err
        assert '"score"' not in read(path)


def test_a_users_own_prompt_is_sent_and_outlasts_a_corrected_patch(cli, server):
    cli("format-prompt", path := write("a.jsonl", json_lines(EXAMPLE)), "-i")
    prompt = read_json_lines(path)[0]["prompt"] | {"input": "mine"}
    change(path, prompt=prompt, **OTHER_PATCH)
    record = json.loads(cli("predict", path, *server.options).out)
    assert server.requests[0]["prompt"] == "mine"
    assert "\nc\n" in record["prompt"]["expected_output"]


@pytest.mark.parametrize(
    ("first", "text"),
    [(["load-project"], "top\na\n"), (["predict", "--baseline", "no-edit"], "a\n")],
)
def test_a_clone_replaces_an_excerpt_that_no_prediction_rests_on(cli, first, text):
    write("a.jsonl", json_lines(RECORD | {"revision": make_clone("shop", {"f": "top\na\n"})}))
    cli(*first, "a.jsonl", "-i")
    cli("load-project", "a.jsonl", "-i", "--checkout", "shop")
    loaded = json.loads(cli("load-project", "a.jsonl", "--refresh").out)
    assert loaded["prompt_inputs"]["cursor_excerpt"] == text


def test_python_does_not_use_stale_inputs_either():
    spec = ExampleSpec.from_dict(EXAMPLE)
    spec.extra["prompt_inputs"] = ev.load_project(spec)
    spec.cursor_position = "new\na<|user_cursor|>\n"
    assert "new" in ev.format_prompt(spec)["input"]
    assert ev.load_project(spec)["cursor_excerpt"] == "new\na\n"


@pytest.mark.parametrize("provider", ["zeta2:V0318SeedMultiRegions", "zeta2:V0131Other", "mercury"])
def test_what_ep_stored_is_scored_and_survives_parsing_again(cli, provider):
    patch = HEADER + "-a\n+b\n"
    predictions = [
        {"actual_output": "x\na\n", "provider": provider},
        {"actual_output": "x\nb\n", "actual_patch": patch, "provider": provider},
        {"actual_output": "<|marker_1|>", "actual_patch": patch, "provider": "teacher:gpt52:V0131"},
        {"actual_output": "NO_EDITS", "provider": "teacher:gpt52:V0131"},
    ]
    spec = ExampleSpec.from_dict(EXAMPLE | {"expected_patches": [""], "predictions": predictions})
    write_examples([spec], "a.jsonl")
    assert "left 2 predictions unchanged" in cli("parse-output", "a.jsonl", "-i").err
    (scored,) = ev.evaluate(read_examples("a.jsonl"))
    assert [score["delta_chr_f"] for score in scored.extra["score"]] == [100, 0, 0, 100]
    assert scored.extra["predictions"][1:3] == predictions[1:3]
    assert scored.extra["predictions"][3]["provider"] == "teacher:gpt52:V0131"


def test_a_baseline_does_not_change_the_stored_provider(cli, server):
    cli("format-prompt", path := write("a.jsonl", json_lines(EXAMPLE)), "-i", "-p", "zeta2")
    cli("predict", path, "-i", "--baseline", "no-edit")
    cli("predict", path, *server.options)
    assert "<<<<<<< CURRENT" in server.requests[0]["prompt"]
