"""`edit-spec show`, `edit-spec rules` and the overview. The README has a whole `show`."""

import json
import shlex

import pytest

from edit_spec._checks.registry import RULES
from edit_spec._cli.commands import COMMANDS

from ..support.data import RECORD, SAMPLES, SOUND, changed, write


def test_show_draws_both_cursors_and_counts_bytes(cli):
    out = cli("show", SAMPLES / "add-a-translation.md").out
    assert "row 2, column 22" in out
    assert '        farewell: "さよう▌\n' in out
    assert '    +   farewell: "さようなら",▌\n' in out
    assert "Rejected patch" in out


def test_show_marks_an_accepted_prediction_and_an_empty_patch(cli):
    out = cli("show", SAMPLES).out
    assert out.count("src/circle.rs (accepted prediction)") == out.count("(no edit)") == 1


def test_show_goes_on_after_a_broken_example_and_escapes_controls(cli):
    run = cli("show", write("a.md", "# a"), write("b.md", SOUND.replace("items", "\x1b[2J")))
    assert run.status == 1
    assert "a.md:1:1: Missing cursor position codeblock" in run.err
    assert "def total(\\x1b[2J):" in run.out


def test_show_says_why_a_cursor_is_missing(cli):
    run = cli("show", write("a.md", changed("#  ^[", "#  [")))
    assert run.status == 1
    assert "! cursor position marker line must contain" in run.out


def test_rules_lists_and_explains(cli):
    assert [line.split()[0] for line in cli("rules").out.splitlines()] == list(RULES)
    out = cli("rules", "unknown-key").out
    assert out.index("Wrong:") < out.index("tag =") < out.index("Right:") < out.index("tags =")
    assert "did you mean unknown-key?" in cli("rules", "unknown-keys").err


def test_the_overview(cli):
    assert cli().status == cli("frobnicate").status == 2
    assert "convert" in cli("--help").out
    assert cli("--version").out.startswith("edit-spec 0.")


def test_help_lists_every_command_under_its_job(cli):
    text = cli("--help").out
    assert text.index("write and check examples:") < text.index("  check ") < text.index("  bench ")
    assert all(f"\n  {name} " in text for name in COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example_that_it_accepts(cli, monkeypatch, name):
    example = cli(name, "--help").out.rpartition("example:\n  edit-spec ")[2]
    monkeypatch.setattr(f"edit_spec._cli.{COMMANDS[name].module}.run", lambda _: 0)
    assert cli(*shlex.split(example.partition(">")[0])).status == 0


def test_a_misspelt_command_gets_a_suggestion(cli):
    run = cli("chekc")
    assert run.status == 2
    assert "did you mean check?" in run.err


def test_a_stale_score_is_not_shown_as_current(cli):
    scored = json.loads(cli("score", "-", "--baseline", "expected", stdin=json.dumps(RECORD)).out)
    assert "net benefit 100.0" in cli("show", "-", stdin=json.dumps(scored)).out
    shown = cli("show", "-", stdin=json.dumps(scored | {"expected_patches": [""]})).out
    assert "net benefit" not in shown and "stale" in shown
