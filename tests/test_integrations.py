"""The package with real neighbours. Needs the extra `test-integrations` and a package index."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import attrs
import pytest

from edit_spec import (
    ExampleSpec,
    HumanFeedback,
    ParseError,
    RecentFile,
    read_examples,
    write_examples,
)

from .docs.transcripts import follow
from .support.data import RECORD, ROOT, SAMPLES, SOUND, STRAY, json_lines, read, write
from .support.repository import make_clone, stage

pytest.importorskip("pre_commit")
pandas = pytest.importorskip("pandas")
datasets = pytest.importorskip("datasets")


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def specs():
    """Records that leave gaps in each other's columns."""
    first, *others = read_examples(SAMPLES)
    full = attrs.evolve(
        first,
        recently_opened_files=[RecentFile("a", 120), RecentFile("b")],
        uncommitted_diff_contains_edit_history=True,
        human_feedback=[HumanFeedback("fine")],
        rating="Positive",
        zed_version="1.0.0",
    )
    write_examples([full, *others], "in.jsonl")
    return [full, *others]


def test_what_pandas_exports_reads_like_the_original(specs):
    table = pandas.read_json("in.jsonl", lines=True)
    table.to_json("out.jsonl", orient="records", lines=True)
    table.to_json("out.json", orient="records")
    table.to_parquet("out.parquet")
    assert list(read_examples("out.jsonl")) == list(read_examples("out.json")) == specs
    rows = pandas.read_parquet("out.parquet").iterrows()
    assert [ExampleSpec.from_dict(row) for _, row in rows] == specs


def test_what_datasets_exports_reads_like_the_original(specs):
    table = datasets.Dataset.from_json("in.jsonl", cache_dir="cache")
    table.to_json("out.json")
    assert list(read_examples("out.json")) == specs
    assert list(map(ExampleSpec.from_dict, table.with_format("numpy"))) == specs


def test_an_error_leaves_a_datasets_worker_whole():
    table = datasets.Dataset.from_dict({"path": [str(write("a.jsonl", "\n{"))] * 2})
    with pytest.raises(ParseError) as caught:
        table.map(lambda row: next(read_examples(row["path"])).to_dict(), num_proc=2)
    assert caught.value.path == "a.jsonl"
    assert caught.value.line == 2
    assert caught.value.column == 2


@pytest.fixture
def project(tmp_path):
    """A repository with the package as it is in this work tree."""
    shutil.copytree(ROOT / "edit_spec", "edit-spec/edit_spec", ignore=lambda *_: ["__pycache__"])
    names = ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml")
    make_clone("edit-spec", {name: read(ROOT / name) for name in names}, url=None)
    return tmp_path / "edit-spec"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_converts_a_file(project, source):
    subprocess.run([sys.executable, "-m", "venv", "env"], check=True)
    requirement = f"git+file://{project}"
    if source == "wheel":
        subprocess.run(["env/bin/pip", "wheel", "--no-deps", project], check=True)
        (requirement,) = Path().glob("*.whl")
    subprocess.run(["env/bin/pip", "install", requirement], check=True)
    data_files = ("edit_spec/py.typed", "editors/recipes.txt", "editors/extension.js")
    assert all(list(Path("env").rglob(name)) for name in data_files)
    output = run("env/bin/edit-spec", "convert", write("a.md", SOUND)).stdout
    assert output == ExampleSpec.from_markdown(SOUND).to_json() + "\n"
    for extra, *arguments in (
        ("eval", "eval", "a.md"),
        ("data", "convert", "a.md", "-o", "a.parquet"),
        ("data", "convert", "a.md", "--max-duplicates", "1"),
    ):
        refused = run("env/bin/edit-spec", *arguments)
        assert refused.returncode == 2
        assert refused.stderr.endswith(f"pip install 'edit-spec[{extra}]'\n")
        assert refused.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("name", "result"), [("check", "Checked 4 examples: no findings;"), ("eval", "Delta chrF 25.0")]
)
def test_the_readmes_commands_install_and_run(project, name, result):
    shutil.copytree(SAMPLES, project / "docs" / "examples")
    command = re.search(rf"```sh\n(python3 .*edit-spec {name} .*)", read(ROOT / "README.md"))[1]
    done = subprocess.run(command, shell=True, cwd=project, capture_output=True, text=True)
    assert result in done.stdout, done.stderr


def test_the_first_tutorial_to_its_end(project, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", os.path.abspath("cache"))
    steps = list(follow(read(ROOT / "docs" / "first-example.md")))
    assert "Passed" in steps[-1].printed
    for step in steps:
        assert step.is_as_shown(), step.printed


def test_the_pre_commit_hook_checks_examples_and_nothing_else(project, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", os.path.abspath("cache"))
    make_clone("user", {}, url=None)
    monkeypatch.chdir("user")
    others = {"README.md": "# Hi\n", "package.json": "{}\n", "log.jsonl": '{"a": 1}\n'}
    stage(".", others | {"a.md": SOUND, "data.jsonl": json_lines(RECORD)})
    configuration = re.search(r"(?s)```yaml\n(.*?)```", read(ROOT / "docs" / "checking.md"))[1]
    stage(".", {".pre-commit-config.yaml": configuration})
    command = (sys.executable, "-m", "pre_commit", "run")
    passed = run(*command)
    assert passed.returncode == 0, passed.stdout
    assert "Checked 2 examples: no findings;" in passed.stdout

    stage(".", {"-b.md": STRAY})
    failed = run(sys.executable, "-m", "pre_commit", "try-repo", project)  # With no --fix.
    assert failed.returncode == 1
    assert "error[stray-diff-line]" in failed.stdout
    assert "error[duplicate-name]" in failed.stdout
    assert "1 fixed" in run(*command).stdout
