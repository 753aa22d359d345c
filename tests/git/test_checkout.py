"""`edit-spec check --checkout`, on real repositories."""

import json
import os
import subprocess

import pytest

from ..support.data import HEADER, RECORD, json_lines, write
from ..support.repository import commit, git, make_clone, snapshot

FILES = {"f": "a\n", "dir/mon café.txt": "x = 1\r\nsame\r\nsame\r\ncode\r\nde\r\n"}
CAFE = '--- "a/dir/mon café.txt"\n+++ "b/dir/mon café.txt"\n'


@pytest.fixture
def revision():
    return make_clone("clones/shop", FILES)


@pytest.fixture
def check(cli, revision):
    def run(folder="clones/shop", **fields):
        write("a.jsonl", json_lines(RECORD | {"revision": revision} | fields))
        run = cli("check", "a.jsonl", "--checkout", folder, "--format", "json")
        assert "no clone" not in run.err
        return [found for found in json.loads(run.out) if found["severity"] == "error"]

    return run


def test_the_revision_is_read_and_the_clone_left_alone(check):
    commit("clones/shop", {"f": "later\n"})
    write("clones/shop/f", "unsaved\n")
    before = snapshot("clones")
    renamed = "diff --git a/new b/g\nrename from new\nrename to g\n--- a/new\n+++ b/g\n-n\n+m\n"
    assert (
        check(
            uncommitted_diff="--- a/f\n+++ b/f\n@@ -1 +1,2 @@\n+é\n a\n",
            edit_history=CAFE + "-x = 1\n+x = 2\n--- /dev/null\n+++ b/new\n+n\n",
            expected_patches=["--- a/new\n+++ /dev/null\n-n\n", renamed],
        )
        == []
    )
    assert snapshot("clones") == before


@pytest.mark.parametrize(
    ("fields", "rule", "message"),
    [
        ({"revision": "1" * 40}, "revision-not-found", "has no revision"),
        ({"cursor_path": "dir"}, "file-not-found", "no file `dir`"),
        ({"rejected_patch": "--- a/g\n+++ b/g\n-a\n"}, "file-not-found", "rejected_patch, line 1"),
        (
            {"edit_history": CAFE + " x = 1\n-sane\n" + CAFE + "-also wrong\n"},
            "hunk-does-not-apply",
            "nearest place is line 1, but it has `sane` where line 2 has `same`",
        ),
        ({"expected_patches": ["", CAFE + "-same\n"]}, "hunk-does-not-apply", "lines 2, 3"),
        ({"expected_patches": [CAFE + "-de\n"]}, "hunk-does-not-apply", "lines 4, 5 (Zed also"),
        (
            {"uncommitted_diff": CAFE + "@@ -1 +1 @@\n-x = 1\n+x = 2\n"},
            "hunk-does-not-apply",
            "`git apply` refuses",
        ),
        (
            {"cursor_path": "dir/mon café.txt", "cursor_position": "same<|user_cursor|>\n"},
            "excerpt-not-found",
            "more than once",
        ),
        ({"cursor_position": "b<|user_cursor|>\n"}, "excerpt-not-found", "is not in `f`"),
    ],
)
def test_one_mistake_is_one_finding(check, fields, rule, message):
    (found,) = check(**fields)
    assert found["rule"] == rule
    assert message in found["message"]


def test_a_replay_clears_a_hunk_for_look_alike_code(cli):
    first, second = "one()\ntwo()\nthree()\n", "one()\ntwo()\nfour()\n"
    fields = {
        "revision": make_clone("shop", {"f": first + second}),
        "cursor_position": "<|user_cursor|>" + first,
        "expected_patches": [HEADER + " one()\n two()\n-four()\n"],
    }
    write("a.jsonl", json_lines(RECORD | fields))
    assert "excerpt-mismatch" in cli("check", "a.jsonl").out
    assert cli("check", "a.jsonl", "--checkout", "shop", "--strict").status == 0


def test_the_hint_is_the_fetch_command(check):
    assert f"git -C clones/shop fetch origin {'1' * 40}" in check(revision="1" * 40)[0]["hint"]


@pytest.mark.parametrize("place", ["all/shop.git", "all/acme/Shop", "all/by-remote"])
def test_a_bare_clone_is_found_in_a_folder_of_clones(check, place):
    git(".", "clone", "-q", "--bare", "clones/shop", place)
    if "remote" in place:
        git(place, "remote", "set-url", "origin", "git@github.com:acme/shop.git")
    make_clone("all/other", {}, "https://host/acme/other")
    assert check("all") == []


def test_examples_with_no_clone_are_named(cli, revision):
    write("a.jsonl", json_lines(RECORD | {"repository_url": "https://host/acme/other"}))
    run = cli("check", "a.jsonl", "--checkout", "clones")
    assert run.status == 0
    assert "a.jsonl:1: no clone of acme/other" in run.err
    assert "1 not replayed" in run.out


def test_a_partial_clone_fetches_nothing(check):
    git("clones/shop", "config", "uploadpack.allowFilter", "true")
    source = f"file://{os.getcwd()}/clones/shop"
    git(".", "clone", "-q", "--no-checkout", "--filter=blob:none", source, "partial/shop")
    before = snapshot("partial")
    assert "partial and lacks its files" in check("partial")[0]["message"]
    assert check("partial", revision="1" * 40)[0]["rule"] == "revision-not-found"
    assert snapshot("partial") == before


@pytest.mark.parametrize("text", ["--output=made", "HEAD\nHEAD", ":/Change", "HEAD:dir", "$(x)"])
def test_a_revision_is_only_data(check, text):
    before = snapshot("clones")
    (found,) = check(revision=text)
    assert found["rule"] == "revision-not-found"
    assert "--output" not in found["hint"]
    assert snapshot("clones") == before


def test_a_link_is_followed_only_inside_the_repository(check):
    write("clones/outside", "a\n")
    os.symlink("../outside", "clones/shop/out")
    os.symlink("f", "clones/shop/in")
    revision = commit("clones/shop", {})
    assert check(revision=revision, cursor_path="in") == []
    assert check(revision=revision, cursor_path="out")[0]["rule"] == "file-not-found"


def test_one_process_reads_all_of_a_clones_objects(cli, revision, monkeypatch):
    commands, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess,
        "Popen",
        lambda command, **rest: commands.append(command) or popen(command, **rest),
    )
    rows = json_lines(*(RECORD | {"name": str(n), "revision": revision} for n in range(20)))
    assert cli("check", "-", "--checkout", "clones", stdin=rows).status == 0
    assert ["cat-file" in command for command in commands] == [False, True]


def test_a_git_hooks_variables_do_not_redirect_it(check, monkeypatch):
    make_clone("committing", {})
    monkeypatch.setenv("GIT_DIR", os.path.abspath("committing/.git"))
    assert check() == []


def test_no_git_is_a_clear_error(cli, revision, monkeypatch):
    monkeypatch.setenv("PATH", "")
    run = cli("check", "--checkout", "clones")
    assert run.status == 2
    assert "needs git" in run.err
