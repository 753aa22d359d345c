"""`Clones`, `--fetch` and `--require-clone`."""

import os
import pickle
from concurrent import futures
from unittest import mock

import pytest

from edit_spec import Clones, EditSpecError, ExampleSpec, check_markdown, check_spec, load_example

from ..support.data import RECORD, json_lines, write
from ..support.repository import commit, git, make_clone, serve_as


def spec_at(revision, **fields):
    return ExampleSpec.from_dict(RECORD | {"revision": revision} | fields)


def test_a_program_reads_and_checks_through_clones():
    spec = spec_at(make_clone("all/shop", {"f": "x\na\n"}))
    with Clones("all") as clones:
        assert load_example(spec, clones.reader(spec)) == ("x\na\n", 3)
        assert clones.reader(spec_at("main", repository_url="https://host/a/b")) is None
        with pytest.raises(EditSpecError, match="fetch origin"):
            clones.reader(spec_at("1" * 40))
        spec.cursor_position = "b<|user_cursor|>\n"
        for found in (
            check_spec(spec, clones=clones),
            check_markdown(spec.to_markdown(), clones=clones),
        ):
            assert "excerpt-not-found" in [finding.rule for finding in found]
        with pickle.loads(pickle.dumps(clones)) as copy:
            assert copy.reader(spec)("f") == "x\na\n"


def test_a_cursor_path_loses_a_first_component_that_is_not_there():
    spec = spec_at(make_clone("shop", {"f": "a\n"}), cursor_path="shop-fork/f")
    with Clones("shop") as clones:
        assert check_spec(spec, clones=clones) == []


def test_a_link_that_is_retargeted_in_the_uncommitted_diff_applies():
    os.mkdir("shop")
    os.symlink("f", "shop/link")
    revision = make_clone("shop", {"f": "a\n", "g": "b\n"})
    os.unlink("shop/link")
    os.symlink("g", "shop/link")
    with Clones("shop") as clones:
        assert (
            check_spec(spec_at(revision, uncommitted_diff=git("shop", "diff")), clones=clones) == []
        )


def test_a_clone_can_be_required(cli):
    write("a.jsonl", json_lines(RECORD))
    os.mkdir("empty")
    assert cli("check", "a.jsonl", "--checkout", "empty").status == 0
    run = cli("check", "a.jsonl", "--checkout", "empty", "--require-clone")
    assert run.status == 1
    assert "no clone of `acme/shop`" in run.out
    assert cli("check", "a.jsonl", "--require-clone").status == 1
    assert cli("check", "a.jsonl", "--checkout", "absent").status == 2


def test_fetch_gets_each_revision_once_and_shallow(monkeypatch):
    make_clone("origin", {"f": "0\n"})
    revisions = [commit("origin", {"f": f"{n}\n"}) for n in (1, 2, 3)]
    serve_as("origin", RECORD["repository_url"], monkeypatch)
    wanted = {revisions[0]: "1\n", revisions[2] + "~1": "2\n"}
    for _ in range(2):
        with Clones(fetch="cache") as clones:
            assert {name: clones.reader(spec_at(name))("f") for name in wanted} == wanted
            with pytest.raises(EditSpecError, match="could not be fetched"):
                clones.reader(spec_at("1" * 40))
        os.renames("origin", "gone") if os.path.exists("origin") else None
    assert os.path.exists("cache/acme/shop.git/shallow")


@pytest.mark.parametrize(
    ("url", "revision"),
    [
        ("file://host/acme/shop", "main"),
        ("ssh://-oProxyCommand=x/acme/shop", "main"),
        ("http://host/acme/shop", "main"),
        (RECORD["repository_url"], "--upload-pack=touch x"),
        (RECORD["repository_url"], "main:refs/heads/x"),
    ],
)
def test_fetch_refuses_what_is_no_url_or_revision(url, revision):
    with Clones(fetch="cache") as clones, pytest.raises(EditSpecError, match="fetched"):
        clones.reader(spec_at(revision, repository_url=url))
    assert os.listdir() == []


def test_fetch_stays_inside_its_folder(monkeypatch):
    url = "https://host/../../shop"
    spec = spec_at(make_clone("origin", {"f": "a\n"}), repository_url=url)
    serve_as("origin", url, monkeypatch)
    with Clones(fetch="deep/cache") as clones:
        assert clones.reader(spec)("f") == "a\n"
    assert (sorted(os.listdir()), os.listdir("deep")) == (["deep", "origin"], ["cache"])


@pytest.fixture
def served(monkeypatch):
    """An example at each of twelve commits, whose file holds the commit's number."""
    make_clone("origin", {})
    serve_as("origin", RECORD["repository_url"], monkeypatch)
    return [spec_at(commit("origin", {"f": f"{n}\n" * 5000})) for n in range(12)]


def first_line(clones, spec):
    return int(clones.reader(spec)("f").split()[0])


def test_fetch_allows_no_protocol_that_the_user_forbids(served, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write("c", "[protocol]\nallow=never\n").resolve()))
    for variable in ({}, {"GIT_ALLOW_PROTOCOL": "https"}):
        with mock.patch.dict(os.environ, variable), Clones(fetch="cache") as clones:  # noqa: SIM117
            with pytest.raises(EditSpecError, match="'file' not allowed"):
                clones.reader(served[0])


@pytest.mark.parametrize("setting", [("GIT_CONFIG", os.devnull), ("GIT_DEFAULT_HASH", "sha256")])
def test_the_environment_breaks_neither_reading_nor_fetching(served, monkeypatch, setting):
    monkeypatch.setenv(*setting)
    for clones in (Clones("origin"), Clones(fetch="cache")):
        with clones:
            assert first_line(clones, served[3]) == 3


@pytest.mark.parametrize("pool", [futures.ThreadPoolExecutor, futures.ProcessPoolExecutor])
def test_workers_share_clones_and_a_folder_to_fetch_into(served, pool):
    for clones in (Clones("origin"), Clones(fetch="cache")):
        with clones, pool(4) as workers:
            assert list(workers.map(first_line, [clones] * 48, served * 4)) == [*range(12)] * 4


def test_a_clone_of_another_owner_costs_only_its_own_examples(cli, monkeypatch):
    revision = make_clone("all/shop", {"f": "a\n"})
    make_clone("all/theirs", {"f": "a\n"}, url=None)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    trusted = write("c", f"[safe]\ndirectory={os.path.realpath('all/shop')}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(trusted.resolve()))
    write("a.jsonl", json_lines(RECORD | {"revision": revision}))
    run = cli("check", "a.jsonl", "--checkout", "all", "--require-clone")
    assert run.status == 0
    assert "safe.directory" in run.err
    with Clones("all") as clones, pytest.raises(EditSpecError, match="safe.directory"):
        clones.reader(spec_at(revision, repository_url="https://host/acme/theirs"))
