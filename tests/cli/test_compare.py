"""`edit-spec compare`."""

import itertools
import json
import random
import re
import warnings

import pytest

from edit_spec import ExampleSpec, read_examples
from edit_spec import evaluation as ev

from ..support.data import HEADER, RECORD, json_lines, read, read_json_lines, write
from ..support.repository import make_clone
from .test_gates import NO_EDIT, RIGHT, WRONG, run_file


def ranking_of(cli, *arguments):
    run = cli("compare", *arguments, "--summary-json", "ranking.json")
    return run, json.loads(read("ranking.json"))


def verdicts(ranking):
    return [(each["name"], each["verdict"]) for each in ranking["runs"]]


def test_runs_are_ranked_and_the_last_sentence_sums_it_up(cli):
    paths = [
        run_file("dead.jsonl", *[[NO_EDIT]] * 20),
        run_file("close.jsonl", *[[RIGHT]] * 18, [WRONG], [NO_EDIT]),
        run_file("best.jsonl", *[[RIGHT]] * 20),
    ]
    run, ranking = ranking_of(cli, *paths)
    assert (run.status, ranking["examples"]) == (0, 20)
    assert verdicts(ranking) == [
        ("best", "leader"),
        ("close", "too close to tell"),
        ("dead", "worse"),
    ]
    assert run.out.endswith(
        "The best model, best, surely beats having no model: its net benefit is 100.0, against 0. "
        "best leads. dead is surely behind. "
        "close is too close to tell: about 57 examples would settle it.\n"
    )
    assert ranking == ev.rank({path.stem: read_examples(path) for path in paths})


def test_a_run_that_lacks_the_hard_examples_does_not_remove_them_for_the_others(cli):
    whole = run_file("whole.jsonl", *[[RIGHT]] * 10, *[[NO_EDIT]] * 10)
    nearly = run_file("nearly.jsonl", *[[NO_EDIT]] * 19)
    run, ranking = ranking_of(cli, whole, nearly, run_file("easy.jsonl", *[[RIGHT]] * 10))
    assert run.status == 1
    assert ranking["examples"] == 19
    assert verdicts(ranking)[-1] == ("easy", "incomplete")
    assert ranking["runs"][0]["summary"]["net_benefit"] == pytest.approx(1000 / 19)
    assert "leaving out 1 " in run.out and "scored only 10 of 20 examples" in run.out


def test_an_example_whose_own_patch_does_not_apply_counts_against_no_run(cli):
    broken = RECORD | {"name": "broken", "expected_patches": [HEADER + "-x\n"]}
    for name in ("a.jsonl", "b.jsonl"):
        records = read(run_file(name, [RIGHT], [RIGHT]))
        write(name, records + json_lines(broken | {"predictions": [{"actual_patch": ""}]}))
    run, ranking = ranking_of(cli, "a.jsonl", "b.jsonl")
    assert verdicts(ranking) == [("a", "leader"), ("b", "too few to tell")]
    assert run.status == 0
    assert "leaving out 1 " in run.out


def test_examples_give_the_expected_patches_and_filters_choose_among_them(cli):
    runs = run_file("a.jsonl", *[[RIGHT]] * 12), run_file("b.jsonl", *[[WRONG]] * 12)
    examples = run_file("examples.jsonl", *[[]] * 12, expected_patches=[WRONG])
    _, ranking = ranking_of(cli, *runs, "--examples", examples, "--name", "e1")
    assert (ranking["runs"][0]["name"], ranking["examples"]) == ("b", 3)


def test_of_each_kind_the_slice_furthest_from_its_perfect_score_is_marked(cli):
    parts = [
        read(run_file("a.jsonl", *answers, tags=["all", tag], edit_history=f"+{tag}\n", **fields))
        for tag, answers, fields in [
            ("quiet", [[WRONG]] * 6, {"expected_patches": [""]}),
            ("typing", [[RIGHT], [NO_EDIT]] * 3, {}),
            ("lone", [[WRONG]], {}),
        ]
    ]
    out = cli("compare", write("a.jsonl", "".join(parts))).out
    assert re.findall(r"(?m)^(\w+ \w+) +\d+ +\*", out) == ["tag typing", "place cursor"]
    assert "tag all" not in out and "tag lone" not in out
    assert "Where no edit is wanted, it makes one 100% of the time." in out


def test_runs_that_were_loaded_differently_are_not_paired(cli):
    revision = make_clone("shop", {"f": "top\na\n"})
    run_file("examples.jsonl", [], [], revision=revision)
    cli("predict", "examples.jsonl", "--baseline", "no-edit", "-o", "a.jsonl")
    cli(
        "predict",
        "examples.jsonl",
        "--baseline",
        "no-edit",
        "-o",
        "b.jsonl",
        "--refresh",
        "--checkout",
        "shop",
    )
    for arguments in ["a.jsonl", "b.jsonl"], ["b.jsonl", "a.jsonl", "--name", "e"]:
        run, ranking = ranking_of(cli, *arguments)
        assert (run.status, ranking["examples"]) == (1, 0)
        assert "a loaded 2 examples from excerpts" in run.err and "inside the clone" in run.err


@pytest.mark.parametrize("seed", range(12))
def test_no_order_changes_a_result_and_every_report_agrees(cli, seed):
    rng, records = random.Random(seed), {}
    for name in "abc":
        skill = rng.random()
        answers = [[RIGHT if rng.random() < skill else rng.choice([WRONG, ""])] for _ in range(24)]
        lines = read(run_file("x.jsonl", *answers, tags=[name])).splitlines(keepends=True)
        records[f"{name}.jsonl"] = rng.sample(lines, rng.choice([24, 24, 23, 12]))
        if rng.random() < 0.3:  # This run knows another right answer.
            first = json.loads(records[f"{name}.jsonl"][0]) | {"expected_patches": [RIGHT, WRONG]}
            records[f"{name}.jsonl"][0] = json_lines(first)

    def results():
        for path, lines in records.items():
            write(path, "".join(rng.sample(lines, len(lines))))
        run = cli(
            "compare", *rng.sample(list(records), 3), "--html", "r.html", "--summary-json", "-"
        )
        flags = [["--compare", "b.jsonl"], ["--compare", "c.jsonl"], ["--fail-if-worse"]]
        flags += [["--gate", "comparison.pairs>=23"], ["--html", "e.html"], ["--summary-json", "-"]]
        gated = cli("eval", "a.jsonl", *itertools.chain(*rng.sample(flags, len(flags))))
        return run, read("r.html"), gated.status, json.loads(gated.out), gated.err

    run, page, status, summary, terminal = results()
    assert results()[:4] == (run, page, status, summary)
    ranking = json.loads(run.out)
    with warnings.catch_warnings(action="ignore"):
        assert ranking == ev.rank({name: read_examples(f"{name}.jsonl") for name in "cab"})
    expected = [verdict for _, verdict in verdicts(ranking)]
    assert re.findall(r'<td class="words"><b[^>]*>(.*?)<', page) == expected
    assert re.findall(r"(?m)^[abc] +- +- +([a-z ]+?)  ", run.err) == expected

    expected = [each["verdict"] for each in summary["comparisons"]]
    assert re.findall(r"(?m)^  Net benefit .*: (.*)", terminal) == expected
    assert re.findall(r'comparison">.*?: (.*?)\.</p>', read("e.html")) == expected
    shown = dict(re.findall(r"(?s)</span> (\w.jsonl)<br>.*?<b class=[^>]*>(.*?)<", read("e.html")))
    for each in summary["comparisons"]:
        if shown[each["run"]] == "leader":
            assert shown["a.jsonl"] == each["verdict"]


def test_a_run_with_scores_from_before_net_benefit_is_scored_again():
    records = read_json_lines(run_file("a.jsonl", *[[RIGHT]] * 3))
    old = [ExampleSpec.from_dict(each | {"score": [{"delta_chr_f": 100}]}) for each in records]
    assert ev.compare(ev.evaluate(old, baseline="no-edit"), old)["mean_difference"] == -100


def test_examples_from_one_commit_do_not_narrow_the_interval():
    def run(copies):
        for commit, number in itertools.product(range(8), range(copies)):
            score = {"delta_chr_f": 0, "net_benefit": 10 * commit}
            name = f"shop-abcdef{commit}-{number}"
            yield ExampleSpec(name=name, tags=["from-commit"], extra={"score": [score]})

    once, many = (ev.summarize(run(n))["net_benefit_interval"] for n in (1, 10))
    assert many == pytest.approx(once)


def test_in_markdown_a_name_stays_text(cli):
    run_file("a.jsonl", [], [], predictions=[{"actual_patch": "", "model": "<b>|[x](y)"}])
    row = cli("compare", "a.jsonl", "--format", "markdown").out.split("\n")[2]
    assert row.startswith(r"| a | \<b\>\|\[x\](y) |")


@pytest.mark.parametrize(
    "other", [None, "{bad\n", json_lines(RECORD)], ids=["absent", "bad", "unrelated"]
)
def test_a_run_that_can_not_be_used_fails(cli, other):
    if other:
        write("b.jsonl", other)
    assert cli("compare", run_file("a.jsonl", [RIGHT], [RIGHT]), "b.jsonl").status == 1


def test_failures_are_not_called_edits_and_a_tiny_slice_is_no_rival(cli):
    quiet = RECORD | {"expected_patches": [""]}
    answers = [{"actual_patch": HEADER + "-a\n+b\n"}, {"error": "no"}, *[{"actual_patch": ""}] * 8]
    run = [
        quiet | {"name": f"e{n}", "tags": ["ab"[n > 7]], "predictions": [answer]}
        for n, answer in enumerate(answers)
    ]
    out = cli("compare", write("run.jsonl", json_lines(*run))).out
    assert "it makes one 10% of the time" in out and "*" not in out
