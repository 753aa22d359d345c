"""A hint leads to the right repair, and a repair changes nothing else."""

import pytest

from edit_spec import ExampleSpec, check_markdown, fix_markdown

from ..support.data import REVISION, SOUND, STRAY, changed, example, read, section, write


@pytest.mark.parametrize(
    ("revision", "command"),
    [
        ("5205cd4^", "rev-parse '5205cd4^'`"),
        ("v1", "rev-parse 'v1^{commit}'`"),
        ("-x", "full hash"),
    ],
)
def test_the_hint_pins_the_revision_that_was_written(revision, command):
    (finding,) = check_markdown(changed(REVISION, revision))
    assert command in finding.hint


@pytest.mark.parametrize("marker", ["<|cursor|>", "<|user_cursor_is_here|>"])
def test_another_formats_cursor_is_named_and_fixed(marker):
    text = example(section("Cursor Position", f"a\npri{marker}\n", info="cart.py"))
    (finding,) = check_markdown(text)
    assert marker in finding.message
    assert fix_markdown(text) == text.replace(marker, "<|user_cursor|>")
    twice = text.replace("a\npri", marker)
    assert fix_markdown(twice) == twice


def test_a_language_is_fixed_into_the_one_file_that_the_diffs_name():
    text = changed("```cart.py", "```python")
    assert fix_markdown(text) == SOUND
    unclear = changed("a/cart.py\n+++ b/cart.py", "a/tax.py\n+++ b/tax.py", text)
    assert fix_markdown(unclear) == unclear


@pytest.mark.parametrize(
    "member", ['"x":1e400', '"x":[1e-400]', '"x":0.12345678901234567890123', '"x":1,"x":2']
)
def test_a_record_that_would_change_in_another_key_is_not_fixed(cli, member):
    line = ExampleSpec.from_markdown(STRAY).to_json()[:-1] + f",{member}}}\n"
    run = cli("check", "--fix", write("a.jsonl", line))
    assert read("a.jsonl") == line
    assert "`x`" in run.err
    assert bool(run.status)


@pytest.mark.parametrize("command", ["convert", "load-project"])
def test_nor_is_a_number_rounded_in_place(cli, command):
    line = ExampleSpec.from_markdown(SOUND).to_json()[:-1] + ',"x":1e-400}\n'
    run = cli(command, "-i", write("a.jsonl", line))
    assert read("a.jsonl") == line
    assert "`x`" in run.err
    assert run.status == 1
