"""Examples from a history."""

import os
import random

import pytest

from edit_spec import EditSpecError, apply_patch, datasets, read_examples

from ..support.data import URL, write
from ..support.generated import code, edited
from ..support.platforms import needs_git
from ..support.repository import commit, git, make_clone, snapshot

LINES = "".join(f"line {n}\n" for n in range(30))
TWICE = LINES.replace("line 5\n", "line five\n").replace("line 25\n", "line 25 more\n")


def examples(cli, *arguments):
    """Each passes the strict check, and is perfect with the expected patch."""
    run = cli("from-commits", "-o", "../out.jsonl", "--force", "--no-mix", *arguments)
    assert run.status == 0, run.err
    assert (
        cli("check", "../out.jsonl", "--strict", "--checkout", ".", "--require-clone").status == 0
    )
    assert (
        cli(
            "eval",
            "../out.jsonl",
            "--checkout",
            ".",
            "--baseline",
            "expected",
            "--gate",
            "delta_chr_f>=100",
        ).status
        == 0
    )
    return list(read_examples("../out.jsonl")), run.err


@pytest.fixture(autouse=True)
def in_a_subfolder(own_folder_and_git_settings, monkeypatch):
    os.mkdir("shop")
    monkeypatch.chdir("shop")


def test_an_example(cli):
    parent = make_clone(".", {"a": "old_name()\n", "b": LINES + "x = old_name\n", "c": "other\n"})
    head = commit(".", {"a": "new_name()\n", "b": LINES + "x = new_name\n", "c": "thing\n"})
    write("a", "not committed")
    before = snapshot(".")
    (spec,), notes = examples(cli)
    assert snapshot(".") == before
    assert spec.name == f"shop-{head[:7]}"
    assert spec.revision == parent
    assert spec.repository_url == URL
    assert (spec.tags, spec.reasoning) == (["from-commit"], "Change files")
    assert [event.path for event in spec.edit_events()] == ["a"]
    assert spec.cursor_position.endswith("line 29\nx = <|user_cursor|>old_name\n")
    assert apply_patch(spec.expected_patches[0], spec.cursor_excerpt().text).text.endswith(
        "x = new_name\n"
    )
    assert "example.invalid" not in spec.to_json()
    assert "skipped 1 commit: no parent" in notes
    assert list(datasets.from_commits(".", mix=False)) == [spec]


@pytest.mark.parametrize(
    ("before", "after", "history"),
    [
        ({"f": LINES}, {"f": None, "moved": TWICE}, [("f", "moved")]),
        (
            {"a": "gone\n", "f": LINES},
            {"a": None, "b": "", "c": "new\n", "f": LINES + "x\n"},
            [("c", "c")],
        ),
        ({"f": LINES.replace("\n", "\r\n")}, {"f": TWICE.replace("\n", "\r\n")}, [("f", "f")]),
        ({"f": "\ufeff" + LINES + "end"}, {"f": "\ufefffirst\n" + LINES + "the end"}, [("f", "f")]),
        ({"f": LINES + "end"}, {"f": "first\n" + LINES + "end\n"}, [("f", "f")]),
        (
            {"a": b"\0", "b": b"\xe9", "f": LINES},
            {"a": b"\0\0", "b": b"\xe8", "f": TWICE},
            [("f", "f")],
        ),
        ({'a b/café "x"': LINES}, {'a b/café "x"': TWICE}, [('a b/café "x"',) * 2]),
        ({"f": "x\n", "shop/f": LINES}, {"shop/f": TWICE}, [("shop/shop/f",) * 2]),
        ({"a": "a\n", "f": ""}, {"a": "b\n", "f": "b\n"}, [("a", "a")]),
        ({"f": "a\nb\n" * 40}, {"f": ("a\nb\n" * 10 + "c\n") * 2 + "a\nb\n" * 20}, [("f", "f")]),
    ],
    ids=[
        "rename",
        "deletion",
        "crlf",
        "bom",
        "newline",
        "binary",
        "path",
        "name",
        "empty",
        "repeats",
    ],
)
def test_awkward_commits(cli, before, after, history):
    make_clone(".", before)
    commit(".", after)
    (spec,), _ = examples(cli)
    assert [(event.old_path, event.path) for event in spec.edit_events()] == history


def test_what_is_skipped_is_counted(cli):
    first = make_clone(".", {"f": LINES})
    os.chmod("f", 0o755)
    commit(".", {})
    commit(".", {str(n): "x\n" for n in range(21)})
    commit(".", {"new": "a\n", "newer": "b\n", "image": b"\0"})
    commit(".", {"f": TWICE})
    merge = git(".", "commit-tree", "HEAD^{tree}", "-p", "HEAD", "-p", first, "-m", "Merge").strip()
    specs, notes = examples(cli, merge)
    assert len(specs) == 1
    for reason in ("a merge", "fewer than 2", "more than 20", "no short edit", "no parent"):
        assert f"skipped 1 commit: {reason}" in notes
    assert "skipped 1 file: not UTF-8 text" in notes


def test_a_long_history_with_any_settings_by_range_by_path_and_shallow(cli, monkeypatch):
    rng = random.Random(0)
    files = {name: code(rng, 80) for name in ("a.py", "src/b.py")}
    make_clone(".", files)
    for _ in range(30):
        files = {name: edited(rng, edited(rng, text, 60), 10) for name, text in files.items()}
        commit(".", files)
    specs, _ = examples(cli)
    assert len(specs) == 30

    for setting in ("diff.noprefix", "diff.mnemonicPrefix", "diff.relative", "log.showSignature"):
        git(".", "config", setting, "true")
    git(".", "config", "color.ui", "always")
    git(".", "config", "diff.external", "false")
    git(".", "config", "diff.orderFile", write("../order", "src/*\n").resolve())
    assert examples(cli, "HEAD~9..HEAD~2", "--limit", 5)[0] == specs[2:7]
    assert {spec.cursor_path for spec in examples(cli, "--", "src")[0]} == {"src/b.py"}
    assert list(datasets.from_commits("src", mix=False)) == specs

    git("..", "clone", "-q", "--depth=4", f"file://{os.getcwd()}", "shallow/shop")
    monkeypatch.chdir("../shallow/shop")
    assert "--url" in cli("from-commits").err
    found, notes = examples(cli, "--url", URL)
    assert found == specs[:3]
    assert "shallow clone" in notes


@needs_git
def test_what_is_no_clone_or_range_is_an_error():
    with pytest.raises(EditSpecError, match="not inside a clone"):
        list(datasets.from_commits("."))
    make_clone(".", {"f": LINES})
    for revisions in ("typo", "--output=x"):
        with pytest.raises(EditSpecError, match="can't list"):
            list(datasets.from_commits(".", revisions))
    assert not os.path.exists("x")
