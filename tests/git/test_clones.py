"""`Clones`, `--fetch` and `--require-clone`."""

import os
import pickle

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
    assert (run.status, "no clone of `acme/shop`" in run.out) == (1, True)
    assert cli("check", "a.jsonl", "--require-clone").status == 2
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
