"""`edit-spec new`, in real repositories."""

import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edit_spec import ExampleSpec, apply_patch, load_example

from ..support import strategies
from ..support.data import SOUND, URL, read, write
from ..support.platforms import needs_git
from ..support.repository import commit, git, make_clone, snapshot, stage

LINES = "".join(f"line {number}\n" for number in range(20))


def new(cli, *arguments):
    run = cli("new", *arguments)
    assert run.status == 0, run.err
    assert cli("check", "-", "--checkout", ".", stdin=run.out).status == 0
    return ExampleSpec.from_markdown(run.out)


@settings(max_examples=settings.default.max_examples // 3)
@given(strategies.file_texts, st.data())
def test_the_example_gives_back_the_staged_text_the_position_and_the_work_tree(cli, old, data):
    staged = data.draw(strategies.edits_of(old))
    saved = data.draw(strategies.edits_of(staged))
    before = staged[: data.draw(st.integers(0, len(staged)))]
    if not os.path.exists(".git"):
        make_clone(".", {})
    commit(".", {"f": old})
    stage(".", {"f": staged})
    write("f", saved)

    *above, start = before.split("\n")
    spec = new(cli, f"f:{len(above) + 1}:{len(start) + 1}")
    assert load_example(spec, {"f": old}.get) == (staged, len(before.encode()))
    assert apply_patch(spec.expected_patches[0], staged).text == saved


def test_a_history_of_many_files(cli, monkeypatch):
    files = {"gone": "g\n", "old name": LINES, "src/café.py": "é = 1\r\n", "image": b"\0"}
    revision = make_clone(".", files)
    moved = {"old name": None, "new name": LINES}
    stage(".", {"gone": None, "made": "m", "src/café.py": "é日 = 2\r\n", "image": b"\0\1"} | moved)
    write("made", "n")
    before = snapshot(".")
    spec = new(cli, "src/café.py:1:3", "--name", "my name")
    assert snapshot(".") == before

    assert spec.name == "my name"
    assert spec.repository_url == URL
    assert spec.revision == revision
    assert [(event.old_path, event.path) for event in spec.edit_events()] == [
        ("made", "made"),
        ("old name", "new name"),
        ("src/café.py", "src/café.py"),
    ]
    assert load_example(spec, files.get) == ("é日 = 2\n", 5)
    assert apply_patch(spec.expected_patches[0], "m").text == "n"

    monkeypatch.chdir("src")
    run = cli("new", "café.py:1:3", "--name", "my name")
    assert run.out == spec.to_markdown()
    assert "left out image" in run.err


def test_the_excerpt_grows_until_it_is_unique(cli):
    make_clone(".", {"f": LINES + "middle\n" + LINES + "end\n" + LINES})
    excerpt = new(cli, "f:31:1").cursor_excerpt()
    assert read("f").count(excerpt.text) == 1
    assert excerpt.after.startswith("line 9\n")
    assert len(excerpt.text) < len(read("f"))


def test_the_users_git_settings_change_nothing(cli):
    make_clone(".", {"café": LINES, ".gitattributes": "* diff=mine\n"})
    stage(".", {"café": LINES + "a\n"})
    write("café", LINES + "b\n")
    plain = new(cli, "café:1:1")
    for setting in (
        *["diff.noprefix=true", "diff.mnemonicPrefix=true", "color.ui=always", "diff.context=0"],
        *["diff.external=false", "diff.mine.textconv=rev", "diff.relative=true"],
    ):
        git(".", "config", *setting.split("="))
    assert new(cli, "café:1:1") == plain


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("https://me:secret@host/acme/shop.git", "https://host/acme/shop.git"),
        ("https://secret@host/acme/shop?token=secret", "https://host/acme/shop"),
        ("ssh://git:secret@host/acme/shop", "git@host:acme/shop"),
        ("git@host:acme/shop.git", "git@host:acme/shop.git"),
    ],
)
def test_credentials_are_taken_out(cli, remote, url):
    make_clone(".", {"f": "a\n"}, remote)
    assert new(cli, "f:1:1").repository_url == url


def test_the_output_names_the_example_and_is_not_replaced(cli):
    make_clone(".", {"f": "a\n"})
    assert cli("new", "f:1:1", "-o", "first.json").status == 0
    assert ExampleSpec.from_json(read("first.json")).name == "first"
    assert cli("new", "f:1:1", "-o", "first.json").status == 2


@pytest.mark.parametrize(
    ("position", "status", "message"),
    [
        ("f:3:1", 1, "no line 3"),
        ("f:1:3", 1, "no column 3"),
        ("untracked:1:1", 1, "git add"),
        ("../f:1:1", 1, "outside the clone"),
        ("f:0:1", 2, "counted from 1"),
    ],
)
def test_a_bad_position_says_why(cli, position, status, message):
    make_clone(".", {"f": "a\n"})
    Path("untracked").touch()
    run = cli("new", position)
    assert (run.status, run.out) == (status, "")
    assert message in run.err


@needs_git
def test_it_needs_a_clone_with_a_remote(cli):
    assert "inside a clone" in cli("new", "f:1:1").err
    make_clone(".", {"f": "a\n"}, url=None)
    assert "add --url" in cli("new", "f:1:1").err
    assert new(cli, "f:1:1", "--url", URL).repository_url == URL


def test_it_says_when_nobody_else_has_the_revision(cli):
    make_clone(".", {"f": "a\n"})
    assert "no remote branch" in cli("new", "f:1:1").err
    git(".", "update-ref", "refs/remotes/origin/main", "HEAD")
    assert "no remote branch" not in cli("new", "f:1:1").err


def test_it_sees_the_files_as_git_does(cli):
    make_clone(".", {".gitattributes": "f filter=secret ident\n", "f": "$Id$\na\n"})
    git(".", "config", "filter.secret.clean", "grep -v SECRET")
    git(".", "remote", "set-url", "--add", "origin", "https://host/mirror/shop")
    stage(".", {os.fsdecode(b"caf\xe9"): "x\n"})
    write("f", "$Id: 1234 $\nSECRET\nb\n")
    spec = new(cli, "f:2:1")
    assert apply_patch(spec.expected_patches[0], "$Id$\na\n").text == "$Id$\nb\n"
    assert (spec.repository_url, spec.edit_history) == (URL, "")


def test_what_it_writes_zed_can_load(cli):
    make_clone(".", {".gitignore": "a\n", "gone": "g\n"}, url="ssh://git@host/acme/shop/")
    stage(".", {"gone": None, "empty": "", "filled": "", ".gitignore": "b\n"})
    write("filled", "x\n")
    write("a.md", cli("new", ".gitignore:1:1").out)
    assert cli("check", "a.md", "--strict", "--checkout", ".", "--require-clone").status == 0


def test_a_change_that_is_too_large_is_named(cli):
    make_clone(".", {"f": "a\n"})
    stage(".", {"huge.txt": "x\n" * 3_000_000})
    run = cli("new", "f:1:1")
    assert run.status == 1
    assert "`huge.txt` is over the limit" in run.err


def test_tags(cli):
    make_clone(".", {"f": "a\n"})
    write("f", "b\n")
    assert new(cli, "f:1:1", "--tag", "easy", "--tag", "rename").tags == ["easy", "rename"]


def test_it_leaves_out_examples_lists_its_files_and_takes_paths(cli):
    make_clone(".", dict.fromkeys(["a.py", "b.py", "lib/c.py"], LINES))
    stage(".", {"a.py": LINES + "x\n", "evals/old.md": SOUND, "notes.md": "Prose.\n"})
    for path in "a.py", "b.py", "lib/c.py":
        write(path, read(path) + "y\n")
    run = cli("new", "a.py:1:1", "-o", "evals/more/new.md")
    assert "staged changes to notes.md, a.py\n" in run.err
    assert "unstaged changes to a.py, b.py, lib/c.py\n" in run.err
    assert "old.md" not in read("evals/more/new.md")
    assert "unstaged changes to a.py, lib/c.py\n" in cli("new", "a.py:1:1", "--", "lib").err
    assert cli("new", "a.py:1:1", "--", "absent").status == 1
