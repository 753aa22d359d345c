"""`edit-spec compare`."""

import json

import pytest

from edit_spec import evaluation as ev
from edit_spec import read_examples

from ..support.data import HEADER, RECORD, json_lines, read, write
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
        "best leads, with a net benefit of 100.0. dead is surely behind. "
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


@pytest.mark.parametrize(("failures", "is_marked"), [(20, True), (11, False)])
def test_a_slice_is_marked_only_if_it_is_surely_weak(cli, failures, is_marked):
    python = read(run_file("a.jsonl", *[[RIGHT], [NO_EDIT]] * 20, tags=["all", "python"]))
    answers = [[NO_EDIT]] * failures + [[RIGHT]] * (20 - failures)
    go = read(run_file("a.jsonl", *answers, tags=["all", "go"], edit_history="+a\n"))
    out = cli("compare", write("a.jsonl", python + go)).out
    assert ("*0.0" in out) == is_marked
    assert "tag go" in out
    assert "tag all" not in out


def test_runs_that_were_loaded_differently_get_a_warning(cli):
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
    assert "2 examples from excerpts" in cli("compare", "a.jsonl", "b.jsonl").err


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
