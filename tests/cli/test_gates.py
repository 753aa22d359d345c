"""The options that make `eval` fail on a bad score."""

import json
import subprocess

import pytest

from edit_spec import evaluation as ev
from edit_spec import read_examples

from ..evaluation.test_server import examples, number
from ..support.data import COMMAND, HEADER, RECORD, SAMPLES, json_lines, read, write
from ..support.server import completion, serving

RIGHT, WRONG, NO_EDIT = HEADER + "-a\n+b\n", HEADER + "-a\n+something else\n", ""


def run_file(path, *answers, **fields):
    """Write a run with one example for each list of predicted patches."""
    records = (
        RECORD | {"name": f"e{n}", "predictions": [{"actual_patch": p} for p in patches]} | fields
        for n, patches in enumerate(answers)
    )
    return write(path, json_lines(*records))


def test_a_gate_counts_each_example_once(cli):
    run_file("a.jsonl", [RIGHT] * 9, [HEADER + "-not there\n"])
    assert cli("eval", "a.jsonl", "--gate", "delta_chr_f>=49").status == 0
    assert cli("eval", "a.jsonl", "--gate", "delta_chr_f>=51").status == 1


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


def test_help_rate_counts_partial_help_among_the_offers_alone(cli):
    expected, partial = HEADER + "-a\n+b cde fgh\n", HEADER + "-a\n+b cde\n"
    answers = [expected], [partial], [partial], [WRONG], [NO_EDIT], [NO_EDIT], ["-absent\n"]
    run_file("a.jsonl", *answers, expected_patches=[expected])
    assert json.loads(cli("eval", "a.jsonl", "--summary-json", "-").out)["help_rate"] == 0.75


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
    with pytest.warns(UserWarning, match="disagree on the expected patches of 10 examples"):
        assert ev.compare(new, old)["interval"] == ev.compare(old, new)["interval"] == [0, 0]


def test_the_gate_fails_if_many_names_are_not_paired(cli):
    run_file("old.jsonl", *[[RIGHT]] * 10)
    changed = read("old.jsonl").replace('"edit_history": ""', '"edit_history": "+a\\n"', 2)
    write("new.jsonl", changed.replace('"actual_patch"', '"latency_ms": 1, "actual_patch"'))
    run = against(cli, "--fail-if-worse")
    assert run.status == 1
    assert "only 8 of the 10 examples" in run.err


def test_a_part_of_a_set_is_judged_on_its_own_examples(cli):
    run_file("old.jsonl", *[[RIGHT]] * 60)
    run_file("new.jsonl", *[[RIGHT + "\n"]] * 14)
    run = against(cli, "--fail-if-worse")
    assert run.status == 0
    assert "Ranked on 14 examples of the 60" in run.out
    assert against(cli, "--gate", "comparison.pairs>=60").status == 1


@pytest.mark.parametrize(("last", "status"), [(NO_EDIT, 1), (RIGHT + "\n", 0)])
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
        ("net_benefit_interval.1>=50", 0, ""),
        ("latency_ms.p90<=300", 1, "no such number"),
        ("slices>=0", 2, "is not a number"),
        ("net_benefit>10", 2, "KEY>=N"),
        ("net_benfit>=10", 2, "`net_benefit`"),
    ],
)
def test_a_gate_on_any_number_of_the_summary(cli, gate, status, message):
    run = cli("eval", run_file("a.jsonl", [RIGHT], [WRONG], tags=["v1.2"]), "--gate", gate)
    assert run.status == status
    assert message in run.err


@pytest.mark.parametrize(
    "gate",
    [
        *("miss_rate<=5", "help_rate>=0", "net_benefit<=100", "failed_predictions>=0"),
        *("comparison.mean_difference>=-200", "slices.place.none.exact_match_rate<=50"),
        *("latency_ms.p95<=1", "comparison.net_benefit.mean>=0", "net_benefit.x>=0"),
        *("slices.tags.a.net_benefit>=0", "slices.tag.quite.net_benefit>=0"),
        *("slices.place.abov.examples>=1", "comparisons.1.pairs>=1", "net_benefit_interval.2>=0"),
    ],
)
def test_a_misspelt_gate_or_one_that_cannot_fail_is_refused_before_any_request(cli, gate):
    run_file("a.jsonl", [RIGHT], [WRONG], tags=["quiet"])
    with serving() as server:
        run = cli("eval", "a.jsonl", *server.options, "--compare", "a.jsonl", "--gate", gate)
    assert (run.status, server.requests, server.asides) == (2, [], [])


def test_eval_and_compare_refuse_to_average_two_models(cli):
    for name in ("no-edit", "expected"):
        cli("predict", SAMPLES, "--baseline", name, "-o", f"{name}.jsonl")
    run = cli("eval", "no-edit.jsonl", "expected.jsonl")
    assert (run.status, run.out, "edit-spec compare" in run.err) == (2, "", True)
    write("both.jsonl", read("no-edit.jsonl") + read("expected.jsonl"))
    assert "several models" in cli("compare", "both.jsonl").err


def test_a_much_lower_mean_fails_even_if_chance_could_explain_it(cli):
    run_file("old.jsonl", *[[RIGHT]] * 13)
    run_file("new.jsonl", *[[RIGHT]] * 12, [NO_EDIT])
    run = against(cli, "--fail-if-worse")
    assert (run.status, "too close to tell" in run.err) == (1, True)
    assert "examples would settle it" in run.err
    assert against(cli, "--gate", "comparison.mean_difference>=-8").status == 0


@pytest.mark.parametrize("gate", ["comparison.mean_difference>=-2", "comparison.worse<=3"])
def test_a_gate_on_the_comparison_goes_by_net_benefit_against_every_run(cli, gate):
    run_file("new.jsonl", *[[WRONG]] * 8)
    run_file("old.jsonl", *[[NO_EDIT]] * 8)
    run_file("as-bad.jsonl", *[[WRONG + "\n"]] * 8)
    assert cli("eval", "new.jsonl", "--compare", "as-bad.jsonl", "--gate", gate).status == 0
    assert against(cli, "--compare", "as-bad.jsonl", "--gate", gate).status == 1


def test_a_gate_asks_the_model_and_never_compares_answers_with_themselves(cli):
    run_file("in.jsonl", *[[]] * 8)
    with serving() as server:
        cli("score", "in.jsonl", *server.options, "-o", "shipped.jsonl")
        gate = "--compare", write("copy.jsonl", read("shipped.jsonl")), "--fail-if-worse"
        assert cli("eval", "shipped.jsonl", *gate).status == 2
        assert cli("eval", "shipped.jsonl", *server.options, "--reuse", *gate).status == 2
        assert cli("eval", "shipped.jsonl", *server.options, *gate).status == 0
        server.respond = lambda _: completion("<|marker_1|>wrong\n<|marker_2|>")
        assert cli("eval", "shipped.jsonl", *server.options, *gate).status == 1
    assert cli("eval", "shipped.jsonl", "--baseline", "expected", *gate).status == 0


def test_a_gate_asks_everything_unless_it_resumes_an_unfinished_run(cli):
    with serving(lambda asked: (400, {}, {}) if number(asked) == 2 else completion()) as server:
        command = "eval", examples(4), *server.options, "-o", "a.jsonl", "--gate", "net_benefit>=50"
        found = []
        for flag in ("--force", "--force", "--resume", "--resume"):
            found.append((cli(*command, flag).status, len(server.requests)))
            server.requests = []
            if len(found) == 2:
                server.respond = lambda _: completion()
    assert found == [(1, 4), (1, 4), (0, 1), (2, 0)]


@pytest.mark.parametrize("key", ["comparison", "comparisons.0"])
def test_a_gate_on_a_comparison_fails_if_few_examples_pair(cli, key):
    cli("score", examples(20), "--baseline", "no-edit", "--limit", 2, "-o", "few.jsonl")
    gate = "--compare", "few.jsonl", "--gate", f"{key}.mean_difference>=-1"
    run = cli("eval", "in.jsonl", "--baseline", "expected", *gate)
    assert (run.status, "only 2 of the 20" in run.err) == (1, True)


@pytest.mark.parametrize("key", ["filtered.net_benefit", "in_time.net_benefit"])
def test_a_gate_that_the_settings_cannot_meet_costs_no_request(cli, key):
    with serving() as server:
        assert cli("eval", examples(2), *server.options, "--gate", f"{key}>=1").status == 2
    assert server.requests == server.asides == []
