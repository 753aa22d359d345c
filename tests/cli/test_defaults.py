"""The shortest form of a command finds the clone, and loses and doubles nothing."""

import json
import os
import shutil

import pytest

from edit_spec import EditSpecError, read_examples
from edit_spec import evaluation as ev

from ..support.data import RECORD, SAMPLES, json_lines, read, write
from ..support.repository import commit, git, make_clone
from ..support.sessions import Session

WRONG = RECORD | {"expected_patches": ["--- a/f\n+++ b/f\n-absent\n+b\n"]}


@pytest.mark.parametrize(
    ("url", "revision", "is_used"),
    [
        ("https://host/acme/shop", "HEAD", True),
        ("https://host/other/fork", "{}", True),
        ("https://host/other/fork", "HEAD", False),
        ("https://host/acme/shop", "0" * 40, False),
    ],
)
def test_the_current_repository_is_used_if_the_example_is_from_it(
    cli, monkeypatch, url, revision, is_used
):
    revision = revision.format(make_clone("work", {"f": "a\n", "sub/g": ""}))
    monkeypatch.chdir("work/sub")
    write("a.json", json.dumps(WRONG | {"repository_url": url, "revision": revision}))
    run = cli("check")
    assert ("hunk-does-not-apply" in run.out, run.status) == (is_used, is_used)
    assert ("1 not replayed" in run.out.splitlines()[-1]) != is_used
    assert "1 not replayed" in cli("check", "--no-checkout").out


def test_the_variable_names_clones_and_without_git_they_are_passed_over(cli, monkeypatch):
    write("a.json", json.dumps(WRONG | {"revision": make_clone("all/shop", {"f": "a\n"})}))
    monkeypatch.setenv("EDIT_SPEC_CHECKOUT", os.pathsep.join(["absent", "all"]))
    assert cli("check", "a.json").status == 1
    monkeypatch.setenv("PATH", "")
    assert cli("check", "a.json").status == 0


def test_a_partial_clone_that_lacks_the_files_is_passed_over(cli, monkeypatch):
    revision = make_clone("origin", {"f": "a\n"})
    commit("origin", {"f": "b\n"})
    git("origin", "config", "uploadpack.allowFilter", "true")
    git(".", "clone", "-q", "--filter=blob:none", f"file://{os.path.abspath('origin')}", "shop")
    monkeypatch.chdir("shop")
    run = cli("check", write("a.json", json.dumps(RECORD | {"revision": revision})))
    assert (run.status, "1 not replayed" in run.out) == (0, True)


def test_every_report_says_how_many_examples_had_no_clone(cli):
    no_repository = {"name": "two", "repository_url": "", "revision": ""}
    write("a.jsonl", json_lines(RECORD, RECORD | no_repository))
    remark = "1 example loaded from the excerpt alone"
    assert remark in cli("eval", "a.jsonl", "--baseline", "copy", "--html", "a.html").out
    assert remark in cli("bench", SAMPLES / "models.toml", "a.jsonl", "-o", "runs").out
    assert remark in cli("compare", "runs/copy.jsonl", "runs/repeat.jsonl").out
    assert remark in read("a.html") and remark in read("runs/report.html")


@pytest.mark.parametrize("option", ["--html", "--summary-json"])
def test_a_report_replaces_only_a_report(cli, option):
    first, second = (write(f"{name}.json", json.dumps(RECORD, indent=2)) for name in "ab")
    for command in ["eval", "--baseline", "copy"], ["compare"]:
        assert cli(*command, option, first, second).status == 2
    assert read(first) == read(second)
    write("report", "")
    for _ in range(2):
        assert cli("eval", first, "--baseline", "copy", option, "report").status == 0
    write("runs/summary.json", "{}")
    assert cli("bench", SAMPLES / "models.toml", first, "-o", "runs").status == 2
    with pytest.raises(EditSpecError, match="not a report"):
        ev.write_report([], first)


@pytest.mark.parametrize("command", [["predict", "--baseline", "no-edit"], ["load-project"]])
def test_a_run_in_the_folder_does_not_take_the_place_of_its_examples(cli, command):
    write("evals/z.jsonl", json_lines(RECORD, RECORD | {"name": "deleted"}))
    assert cli(*command, "evals", "-o", "evals/a.jsonl").status == 0
    write("evals/z.jsonl", json_lines(RECORD | {"tags": ["new"]}))
    found = [(spec.name, spec.tags) for spec in read_examples("evals")]
    assert found == [("deleted", []), ("one", ["new"])]
    assert "skipped 1 record of evals" in cli("convert", "evals").err
    os.remove("evals/z.jsonl")
    assert len(list(read_examples("evals"))) == 2


def test_review_never_writes_into_a_run(cli):
    write("evals/a.jsonl", json_lines(RECORD))
    run = json_lines(RECORD | {"predictions": [{"actual_patch": "--- a/f\n+++ b/f\n-a\n+c\n"}]})
    write("evals/run.jsonl", run)
    assert cli("review", "evals", "--run", "evals/run.jsonl", stdin="a\n").status == 0
    assert read("evals/run.jsonl") == run
    assert "+c" in read("evals/a.jsonl")


def add_lines(folder, start, stop):
    for number in range(start, stop):
        lines = (f"total_{each} = tax_rate * price_of(cart)\n" for each in range(number))
        commit(folder, {"a.py": "".join(lines)})


def test_a_clone_or_a_recording_that_is_given_twice_is_read_once(cli):
    make_clone("shop", {"sub/x": ""})
    add_lines("shop", 0, 30)
    shutil.copytree("shop", "copy")
    once = cli("from-commits", "--checkout", "shop")
    assert '"from-commit","' in once.out  # The mix is the default.
    for other in "shop/sub", "copy":
        assert cli("from-commits", "--checkout", "shop", "--checkout", other).out == once.out
    make_clone("nameless", {}, url=None)
    assert "nameless: " in cli("from-commits", "--checkout", "shop", "--checkout", "nameless").err

    for name in "a.jsonl", "b.jsonl":
        write(name, json_lines(*Session(0).log))
    once = cli("from-recording", "a.jsonl")
    assert once.out == cli("from-recording", "a.jsonl", "./a.jsonl", "b.jsonl").out != ""


def test_append_adds_only_what_is_missing_and_leaves_the_rest_as_it_is(cli):
    make_clone(".", {".gitignore": "*.jsonl"})
    add_lines(".", 0, 30)
    assert cli("from-commits", "--append", "-o", "a.jsonl").status == 0
    write("a.jsonl", reviewed := read("a.jsonl").replace('"name":"', '"name": "mine-', 1).rstrip())
    add_lines(".", 30, 60)
    assert cli("from-commits", "--append", "-o", "a.jsonl").status == 0
    assert read("a.jsonl").startswith(reviewed + "\n")
    assert read("a.jsonl").count("\n") == cli("from-commits").out.count("\n")
    assert read("a.jsonl").count("\n") > reviewed.count("\n") + 1
    assert cli("from-commits", "--append", "-o", "a.json").status == 2
