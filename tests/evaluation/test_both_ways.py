"""Each job gives the same result from Python and from the command line."""

import json
import pickle
import re
import shutil
from pathlib import Path

import pytest

from edit_spec import EditSpecError, read_examples, write_examples
from edit_spec import evaluation as ev

from ..support.data import HEADER, json_lines, read, write
from ..support.keys import KEY
from ..support.server import serving
from .test_server import examples, records

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def steady(text):
    return re.sub(r'"(latency_ms|asked_at|requests_at_once|p50|p90)": ?[^,}{]+', "", text)


@pytest.mark.parametrize(
    "step", ["load-project", "format-prompt", "predict", "score", "eval", "distill"]
)
def test_a_step(cli, step):
    with serving() as server:
        asks = step not in ("load-project", "format-prompt")
        run = cli(step, examples(3), *server.options * asks, "--limit", 2, "-o", "a.jsonl")
        model = ev.Server(server.url, "m") if asks else None
        outcome = ev.run("in.jsonl", model, step=step, limit=2, output="b.jsonl")
    assert (run.status, outcome.passed) == (0, True)
    assert steady(read("a.jsonl")) == steady(read("b.jsonl"))


def test_gates(cli):
    cli("score", examples(8), "--baseline", "expected", "-o", "good.jsonl")
    options = "--compare", "good.jsonl", "--fail-if-worse", "--gate", "net_benefit>=1"
    run = cli("eval", "in.jsonl", "--baseline", "no-edit", *options, "--summary-json", "a.json")
    for inputs in ("in.jsonl", read_examples("in.jsonl")):
        gates = {"gates": ["net_benefit>=1"], "fail_if_worse": True}
        outcome = ev.run(inputs, baseline="no-edit", compare=["good.jsonl"], **gates)
        assert (run.status, outcome.passed, len(outcome.failed_gates)) == (1, False, 2)
        assert all(cause in run.err for cause in outcome.failed_gates)
        assert outcome.summary == json.loads(read("a.json"))
    assert pickle.loads(pickle.dumps(outcome)) == outcome


def test_bench(cli):
    with serving() as server:
        models = write("m.toml", f'[m]\nurl = "{server.url}"\n[floor]\nbaseline = "no-edit"\n')
        assert cli("bench", models, examples(6), "-o", "a").status == 0
        outcome = ev.bench(models, "in.jsonl", "b")
    assert outcome.passed and outcome.summary == json.loads(read("b/summary.json"))
    for name in ("m.jsonl", "floor.jsonl", "summary.json"):
        assert steady(read(Path("a", name))) == steady(read(Path("b", name)))


@pytest.mark.parametrize("allows", [False, True])
def test_ranking_edited_predictions_and_records_with_a_key(cli, allows):
    first, *others = records(20)
    write("in.jsonl", json_lines(first | {"reasoning": KEY}, *others))
    specs = list(ev.evaluate(read_examples("in.jsonl"), baseline="expected", allow_secrets=True))
    specs[1].extra["predictions"][0]["actual_patch"] = ""
    specs[0].extra = {"predictions": [{"actual_patch": specs[0].expected_patches[0]}]}
    write_examples(specs, "run.jsonl")
    flags = "--examples", "in.jsonl", "--summary-json", "a.json", *["--allow-secrets"] * allows
    cli("compare", "run.jsonl", *flags)
    ranking = ev.rank({"run": specs}, examples=read_examples("in.jsonl"), allow_secrets=allows)
    assert ranking == json.loads(read("a.json"))
    assert ranking["runs"][0]["summary"]["exact_match_rate"] == (19 / 20 if allows else 18 / 19)


def test_allowed_keys_in_the_examples_count_against_an_incomplete_run(cli):
    with_keys = [each | {"reasoning": KEY} for each in records(10)[2:]]
    write("all.jsonl", json_lines(*records(2), *with_keys))
    cli("score", examples(2), "--baseline", "expected", "-o", "run.jsonl")
    run = cli("compare", "run.jsonl", "--examples", "all.jsonl", "--allow-secrets")
    assert (run.status, "incomplete" in run.out) == (1, True)


def test_the_predictions_of_two_models_are_refused(cli):
    first, second = read_examples(examples(2))
    mixed = [*ev.evaluate([first], baseline="expected"), *ev.evaluate([second], baseline="copy")]
    write_examples(mixed, "run.jsonl")
    assert cli("eval", "run.jsonl").status == 2
    for job in (ev.summarize, ev.run, lambda run: ev.rank({"run": run})):
        with pytest.raises(EditSpecError, match="several models"):
            job(mixed)


def test_review(cli):
    predicted = {"predictions": [{"actual_patch": HEADER + "-a\n+c\n"}]}
    write("run.jsonl", json_lines(*(each | predicted for each in records(2))))
    shutil.copy(examples(2), "copy.jsonl")
    run = cli("review", "in.jsonl", "--run", "run.jsonl", stdin="a\nr\n")
    counts = ev.review(["copy.jsonl"], ["run.jsonl"], lambda offer: "ar"[offer.number - 1])
    assert (counts, read("copy.jsonl")) == (
        {"accepted": 1, "rejected": 1, "left": 0},
        read("in.jsonl"),
    )
    command = run.err.rpartition("edit-spec ")[2].split()
    assert (command[0], cli(*command).status) == ("compare", 0)
