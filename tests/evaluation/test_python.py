"""Python can do what the commands can."""

import json

import pytest

from edit_spec import Clones, EditSpecError, ExampleSpec, read_examples, write_examples
from edit_spec import evaluation as ev

from ..support.data import RECORD, SAMPLES, read
from ..support.server import OUTPUT, serving

SPEC = ExampleSpec.from_dict(RECORD)
URL = "http://127.0.0.1:1/v1"


@pytest.mark.parametrize(
    "setting",
    [
        {"timeout": 0},
        {"timeout": 1e12},
        {"timeout": float("nan")},
        {"timeout": "1"},
        {"max_tokens": 0},
        {"max_tokens": 1.5},
        {"temperature": -1},
        {"api": "other"},
        {"extra_body": [1]},
        {"extra_body": {"a": float("nan")}},
    ],
    ids=str,
)
def test_a_server_checks_its_settings(setting):
    with pytest.raises(EditSpecError, match=next(iter(setting))):
        ev.Server(URL, "m", **setting)


@pytest.mark.parametrize(
    "options",
    [
        {"repetitions": 0},
        {"max_parallelism": "2"},
        {"baseline": "best"},
        {"baseline": "no-edit", "model": str},
        {"model": "zeta"},
        {"require_clone": True},
    ],
    ids=str,
)
def test_a_plan_is_checked_before_the_first_example(options):
    with pytest.raises(EditSpecError, match=next(iter(options))):
        ev.evaluate([], **options)


def test_a_clone_can_be_required():
    errors = []
    options = {"clones": Clones("."), "require_clone": True, "on_error": errors.append}
    (spec,) = ev.evaluate([SPEC], baseline="expected", **options)
    assert "score" not in spec.extra
    assert "no clone" in errors[0].message


def test_saved_answers_are_not_asked_for_again():
    asked = []
    with serving() as server:
        for model in (ev.Server(server.url, "m"), lambda prompt: asked.append(prompt) or OUTPUT):
            first, second = (list(ev.evaluate([SPEC], model, resume="saved")) for _ in range(2))
            assert first == second
    assert (len(server.requests), len(asked)) == (1, 1)


def test_comparing_and_reporting_give_what_the_command_gives(cli):
    specs = list(read_examples(SAMPLES))
    new, old = (list(ev.evaluate(specs, baseline=name)) for name in ("expected", "no-edit"))
    write_examples(old, "old.jsonl")
    options = "--baseline", "expected", "--compare", "old.jsonl", "--summary-json", "-"
    summary = json.loads(cli("eval", SAMPLES, *options, "--html", "a.html").out)
    assert ev.compare(iter(new), iter(old)) | {"run": "old.jsonl"} == summary["comparison"]
    ev.write_report(iter(new), "b.html", compare={"old.jsonl": iter(old)})
    assert read("a.html").count('class="added"') == read("b.html").count('class="added"') > 0


def test_no_provider_means_the_stored_one():
    spec = ExampleSpec.from_dict(RECORD | {"prompt": ev.format_prompt(SPEC, "zeta2")})
    assert ev.format_prompt(spec, None) == spec.extra["prompt"]
    assert ev.parse_output(spec, "b\n", None)["provider"] == "zeta2:V0211SeedCoder"
