"""Slips that people make when they write an example by hand."""

import pytest

from edit_spec import Clones, check_markdown, fix_markdown

from ..support.data import REVISION, SOUND, changed, example, read, section, write
from ..support.repository import git, make_clone

HEADER = "--- a/cart.py\n+++ b/cart.py\n"
BEFORE = "def total(items):\n    tax = 0\n    return sum(items)\n"
MARKED = BEFORE.replace("):", "):<|user_cursor|>")


def findings(history, excerpt=MARKED):
    text = example(
        section("Edit History", HEADER + history),
        section("Cursor Position", excerpt, info="cart.py"),
    )
    return check_markdown(text)


@pytest.mark.parametrize(
    "history",
    [
        pytest.param("-    tax = 0\n+    rate = 0\n", id="replaced"),
        pytest.param("     tax = 0\n+    rate = 0\n     return sum(items)\n", id="inserted"),
    ],
)
def test_an_excerpt_from_before_the_last_edit(history):
    (finding,) = findings(history)
    assert finding.rule == "excerpt-mismatch"
    assert "from before the last edit" in finding.message


def test_an_excerpt_may_end_just_above_the_last_edit():
    history = "     tax = 0\n     return sum(items)\n+\n+\n+def count():\n"
    assert findings(history, MARKED + "\n\n") == []


def test_a_tab_that_a_formatter_made_a_space_is_put_back():
    text = example(section("Recently Opened Files", "util.go 12\nChapter 12\n", info=""))
    assert [finding.rule for finding in check_markdown(text)] == ["offset-in-path"]
    assert fix_markdown(text) == text.replace("util.go 12", "util.go\t12")


def test_with_a_clone_a_short_hash_is_expanded(cli):
    revision = make_clone("shop", {"cart.py": "pri\n"})
    write("a.md", example().replace(REVISION, revision[:8]))
    cli("check", "--fix", "a.md")
    assert revision not in read("a.md")
    assert cli("check", "--strict", "--fix", "--checkout", "shop", "a.md").status == 0
    assert read("a.md") == example().replace(REVISION, revision)


def test_a_branch_that_looks_like_a_hash_is_not_expanded(cli):
    make_clone("shop", {"cart.py": "pri\n"})
    git("shop", "branch", "decade")
    text = example().replace(REVISION, "decade")
    cli("check", "--fix", "--checkout", "shop", write("a.md", text))
    assert read("a.md") == text


def test_a_file_that_is_not_found_is_looked_for_in_other_folders():
    files = {"src/flask/logging.py": "pri\n", "tests/logging.py": ""}
    text = example().replace(REVISION, make_clone("shop", files))
    with Clones("shop") as clones:
        (finding,) = check_markdown(text.replace("cart.py", "flask/logging.py"), clones=clones)
    assert finding.hint == "did you mean `src/flask/logging.py`?"


def test_the_hint_for_crlf_names_gitattributes():
    (finding,) = check_markdown(SOUND.replace("\n", "\r\n"))
    assert "`*.md text eol=lf` in .gitattributes" in finding.hint


def test_an_editor_can_name_the_text_that_it_pipes_in(cli):
    arguments = ["check", "--format", "concise", "--stdin-filename", "evals/a.md"]
    run = cli(*arguments, stdin=changed(" def total", "def total"))
    assert run.out.startswith("evals/a.md:")
    assert run.status == 1
    assert cli(*arguments, "--only-examples", stdin="# A note\n").status == 0


@pytest.mark.parametrize("command", ["check", "convert"])
def test_a_chat_transcript_is_not_an_example(cli, command):
    run = cli(command, write("chat.jsonl", '{"messages": []}\n'))
    assert "this is not an example" in run.out + run.err
    assert run.status == 1
