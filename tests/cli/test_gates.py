"""The options that make `eval` fail on a bad score."""

import json
import subprocess

import pytest

from edit_spec import evaluation as ev
from edit_spec import read_examples

from ..support.data import COMMAND, HEADER, RECORD, SAMPLES, json_lines, read, write

RIGHT, WRONG, NO_EDIT = HEADER + "-a\n+b\n", HEADER + "-a\n+something else\n", ""


def run_file(path, *answers, **fields):
    """Write a run with one example for each list of predicted patches."""
    records = (
        RECORD | {"name": f"e{n}", "predictions": [{"actual_patch": p} for p in patches]} | fields
        for n, patches in enumerate(answers)
    )
    return write(path, json_lines(*records))


def test_fail_under_counts_each_example_once_and_goes_by_delta_chr_f(cli):
    run_file("a.jsonl", [RIGHT] * 9, [HEADER + "-not there\n"])
    assert cli("eval", "a.jsonl", "--fail-under", 49).status == 0
    assert cli("eval", "a.jsonl", "--fail-under", 51).status == 1


def test_fail_if_worse_sees_a_loss_that_delta_chr_f_does_not(cli):
    run_file("silent.jsonl", *[[NO_EDIT]] * 8)
    run_file("wrong.jsonl", *[[WRONG]] * 8)
    assert cli("eval", "wrong.jsonl", "--compare", "silent.jsonl", "--fail-if-worse").status == 1
    assert cli("eval", "silent.jsonl", "--compare", "wrong.jsonl", "--fail-if-worse").status == 0


@pytest.mark.parametrize("room", [1000, 25_000], ids=["for the examples", "for the page"])
def test_a_full_disk_names_the_page(room):
    resource = pytest.importorskip("resource")
    done = subprocess.run(
        [*COMMAND, "eval", SAMPLES, "--baseline", "no-edit", "--html", "run.html"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "run.html: " in done.stderr


def test_a_dead_model_is_worse_than_one_that_is_right_half_the_time(cli):
    run_file("useful.jsonl", *[[RIGHT], [WRONG]] * 20)
    run_file("dead.jsonl", *[[NO_EDIT]] * 40)
    assert cli("eval", "dead.jsonl", "--compare", "useful.jsonl", "--fail-if-worse").status == 1


def test_the_summary_of_net_benefit(cli):
    run_file("a.jsonl", [RIGHT], [WRONG], [NO_EDIT], [HEADER + "-not there\n"])
    run_file("quiet.jsonl", [NO_EDIT], expected_patches=[""], name="quiet")
    summary = json.loads(cli("eval", "a.jsonl", "quiet.jsonl", "--summary-json", "-").out)
    assert (
        summary["net_benefit"] == summary["slices"]["repository"]["acme/shop"]["net_benefit"] == 10
    )
    assert summary["best_net_benefit"] == 80
    assert summary["help_rate"] == 0.5
    assert summary["miss_rate"] == 0.4


def against(cli, *options):
    return cli("eval", "new.jsonl", "--compare", "old.jsonl", *options)


def test_another_spelling_of_the_expected_patches_unpairs_nothing(cli):
    run_file("old.jsonl", *[[RIGHT]] * 10)
    run_file("new.jsonl", *[[WRONG]] * 10, expected_patches=[RIGHT + "\n"])
    run = against(cli, "--fail-if-worse")
    assert run.status == 1
    assert "10 pairs): worse" in run.err


def test_a_right_answer_that_was_added_counts_for_the_compared_run_too(cli):
    run_file("old.jsonl", *[[WRONG]] * 10)
    run_file("new.jsonl", *[[RIGHT]] * 10, expected_patches=[RIGHT, WRONG])
    assert against(cli, "--gate", "comparison.net_benefit.mean_difference<=0").status == 0
    new, old = (list(ev.evaluate(read_examples(name))) for name in ("new.jsonl", "old.jsonl"))
    assert ev.compare(new, old)["net_benefit"]["interval"] == [0, 0]


def test_the_gate_fails_if_many_names_are_not_paired(cli):
    run_file("old.jsonl", *[[RIGHT]] * 10)
    changed = read("old.jsonl").replace('"edit_history": ""', '"edit_history": "+a\\n"', 2)
    write("new.jsonl", changed)
    run = against(cli, "--fail-if-worse")
    assert run.status == 1
    assert "only 8 of the 10 names" in run.err


def test_a_part_of_a_set_passes_with_a_warning_that_names_a_gate(cli):
    run_file("old.jsonl", *[[RIGHT]] * 60)
    run_file("new.jsonl", *[[RIGHT]] * 14)
    run = against(cli, "--fail-if-worse")
    assert run.status == 0
    assert "--gate 'comparison.pairs>=N'" in run.err
    assert against(cli, "--gate", "comparison.pairs>=60").status == 1


@pytest.mark.parametrize(("last", "status"), [(NO_EDIT, 1), (RIGHT, 0)])
def test_with_too_few_pairs_the_gate_goes_by_the_mean(cli, last, status):
    run_file("old.jsonl", *[[RIGHT]] * 5)
    run_file("new.jsonl", *[[RIGHT]] * 4, [last])
    run = against(cli, "--fail-if-worse")
    assert run.status == status
    assert "too few to tell" in run.out


@pytest.mark.parametrize(
    ("gate", "status", "message"),
    [
        ("net_benefit>=37.5", 0, ""),
        ("net_benefit >= 38", 1, "the value is 37.5"),
        ("slices.tag.v1.2.net_benefit<=37.5", 0, ""),
        ("net_benefit_interval.0>=-25", 0, ""),
        ("latency_ms.p90<=300", 1, "no such number"),
        ("slices>=0", 1, "no such number"),
        ("net_benefit>10", 2, "KEY>=N"),
        ("net_benfit>=10", 2, "`net_benefit`"),
    ],
)
def test_a_gate_on_any_number_of_the_summary(cli, gate, status, message):
    run = cli("eval", run_file("a.jsonl", [RIGHT], [WRONG], tags=["v1.2"]), "--gate", gate)
    assert run.status == status
    assert message in run.err


def test_eval_warns_that_it_averages_two_models(cli):
    for name in ("no-edit", "expected"):
        cli("predict", SAMPLES, "--baseline", name, "-o", f"{name}.jsonl")
    assert "edit-spec compare" in cli("eval", "no-edit.jsonl", "expected.jsonl").err
