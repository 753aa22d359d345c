"""Every command runs on the project's own samples, which use more of the format than most tests."""

import shutil

import pytest

from edit_spec._cli.commands import COMMANDS

from ..support.data import SAMPLES

ARGUMENTS = {
    **dict.fromkeys(["check", "show", "convert", "read", "load-project", "format-prompt"], "evals"),
    **dict.fromkeys(["predict", "score", "eval"], "evals --baseline copy"),
    **dict.fromkeys(["parse-output", "distill", "compare"], "runs/repeat.jsonl"),
    **dict.fromkeys(["rules", "schema", "providers"], ""),
    "review": "evals --run runs/copy.jsonl --run runs/repeat.jsonl",
    "split": "evals a.jsonl=50% b.jsonl=rest",
    "bench": "evals/models.toml evals -o runs",
}
# These need a clone or an editor, which the samples don't have.
OTHERS = {"new", "context", "from-commits", "from-recording", "record", "rebase"}


@pytest.mark.parametrize("command", sorted(set(COMMANDS) - OTHERS))
def test_a_command_runs_on_the_samples(cli, command):
    shutil.copytree(SAMPLES, "evals", copy_function=shutil.copyfile)
    cli("bench", "evals/models.toml", "evals", "-o", "runs")
    run = cli(command, *ARGUMENTS[command].split(), stdin="a\nu\nr\n" * 9)
    assert run.status == 0, run.err
    assert cli("check", "--strict", "evals").status == 0
