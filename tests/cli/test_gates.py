"""The options that make `eval` fail on a bad score."""

import json
import subprocess

import pytest

from ..support.data import COMMAND, HEADER, RECORD, SAMPLES, json_lines, write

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
    assert (summary["best_net_benefit"], summary["help_rate"], summary["miss_rate"]) == (
        80,
        0.5,
        0.4,
    )
