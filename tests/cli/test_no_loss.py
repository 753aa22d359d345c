"""Runs that could lose data or pass falsely end with a message, and leave the files alone."""

import gzip
import json
import os
import subprocess

import pytest

from edit_spec import ExampleSpec, read_examples, write_examples
from edit_spec._checks import fix
from edit_spec._files import select

from ..support.data import COMMAND, HEADER, RECORD, SOUND, STRAY, json_lines, read, write
from ..support.repository import git, make_clone

LINE = json_lines(RECORD)


def shell(line):
    command = subprocess.list2cmdline(COMMAND)
    return subprocess.run(
        line.replace("edit-spec", command), shell=True, capture_output=True, timeout=60
    )


@pytest.mark.parametrize("output", [["-i"], ["-o", "a.jsonl", "--force"]])
@pytest.mark.parametrize("choice", [["--name", "typo"], ["--offset", "9"], ["--limit", "0"]])
def test_a_filter_that_keeps_nothing_replaces_nothing(cli, output, choice):
    run = cli("convert", write("a.jsonl", LINE), *output, *choice)
    assert run.status == 1
    assert "no example to write" in run.err
    assert read("a.jsonl") == LINE


def test_the_file_is_finished_when_nobody_reads_the_notes():
    write("bad.jsonl", "{\n" * 5000 + LINE)
    shell("edit-spec convert bad.jsonl --failed skip -o out.jsonl 2>&1 | head -1")
    assert len(list(read_examples("out.jsonl"))) == 1


@pytest.mark.parametrize("source", ["a.jsonl", ".", "a.jsonl -o /dev/stdout"])
def test_an_input_is_not_the_output(source):
    write("a.jsonl", LINE)
    done = shell(f"edit-spec convert {source} >> a.jsonl")
    assert done.returncode == 1
    assert b"also the output" in done.stderr
    assert read("a.jsonl") == LINE


def test_the_name_of_standard_output_appends():
    write("a.jsonl", LINE)
    write("log", "before\n")
    shell("edit-spec convert a.jsonl -o /dev/stdout --to jsonl --force >> log")
    assert read("log") == f"before\n{ExampleSpec.from_dict(RECORD).to_json()}\n"


@pytest.mark.parametrize("command", ["convert", "check"])
@pytest.mark.parametrize(
    ("name", "data"), [("a.jsonl.gz", ""), ("a.jsonl", LINE[:30]), ("a.json", LINE[:150])]
)
def test_a_file_that_is_cut_short_is_not_passed_over(cli, command, name, data):
    write(f"evals/{name}", data)
    run = cli(command, "evals")
    assert run.status == 1
    assert name in run.out + run.err


def meanwhile(monkeypatch, module, name, action):
    original = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args: (action(), original(*args))[1])


@pytest.mark.parametrize(
    ("output", "made"), [(["out.jsonl"], "out.jsonl"), (["out", "-m"], "out/one.md")]
)
def test_of_two_runs_that_make_one_file_the_second_fails(cli, monkeypatch, output, made):
    meanwhile(monkeypatch, os, "link", lambda: write(made, "theirs"))
    run = cli("convert", write("a.jsonl", LINE), "-o", *output)
    assert run.status == 2
    assert "exists" in run.err
    assert read(made) == "theirs"


def test_an_edit_that_is_saved_meanwhile_stays(cli, monkeypatch):
    meanwhile(monkeypatch, fix, "_fix_entry", lambda: write("a.md", STRAY + "More.\n"))
    run = cli("check", "--fix", write("a.md", STRAY))
    assert run.status == 2
    assert "changed while" in run.err
    assert read("a.md") == STRAY + "More.\n"
    meanwhile(monkeypatch, select.Entry, "record", lambda: write("a.jsonl", LINE * 2))
    run = cli("convert", "-i", write("a.jsonl", LINE))
    assert run.status == 1
    assert "changed while" in run.err
    assert read("a.jsonl") == LINE * 2


@pytest.mark.parametrize(("step", "options"), [("link", []), ("replace", ["--force"])])
def test_an_interrupt_in_the_last_step_takes_every_file_back(cli, monkeypatch, step, options):
    write("a.jsonl", json_lines(*(RECORD | {"name": str(n)} for n in range(9))))
    write("out/1.md" if options else "out/other.md", "mine")
    before = {name: read(f"out/{name}") for name in os.listdir("out")}
    calls = iter(range(100))

    def interrupt():
        if next(calls) == 5:
            raise KeyboardInterrupt

    meanwhile(monkeypatch, os, step, interrupt)
    run = cli("convert", "a.jsonl", "-m", "-o", "out", *options)
    assert (run.status, run.err) == (130, "edit-spec: interrupted\n")
    assert {name: read(f"out/{name}") for name in os.listdir("out")} == before


def test_a_bad_line_is_kept_as_it_is(cli):
    write("a.jsonl", b"{bad \xff\r\n" + LINE.encode())
    run = cli("convert", "-i", "a.jsonl", "--failed", "keep")
    assert run.status == 0
    assert "kept a.jsonl:1" in run.err
    errors = []
    assert [spec.name for spec in read_examples("a.jsonl", on_error=errors.append)] == ["one"]
    assert [error.line for error in errors] == [1]
    assert open("a.jsonl", "rb").readline() == b"{bad \xff\r\n"  # noqa: SIM115
    assert cli("convert", "a.jsonl", "--failed", "keep", "--to", "json").status == 1
    assert cli("convert", "a.jsonl", "--failed", "skip-no-files").out.count("\n") == 1


def test_what_convert_writes_the_library_writes(cli):
    write("a.jsonl", LINE[:-2] + f', "score": {"[" * 300}{"]" * 300}}}\n')
    assert cli("convert", "a.jsonl", "-o", "b.jsonl").status == 0
    write_examples(read_examples("b.jsonl"), "c.jsonl")
    assert read("c.jsonl") == read("b.jsonl")


BROKEN = RECORD | {
    "name": "two",
    "cursor_position": "a<|user_cursor|>\nstray\n",
    "expected_patches": [HEADER + "-a\nstray\n+b\n"],
}
FIXED = BROKEN | {"expected_patches": [HEADER + "-a\n stray\n+b\n"]}


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        (
            "a.jsonl",
            lambda record: f"\ufeff{LINE}\n{{bad\n{json.dumps(record, separators=(',', ':'))}\r\n",
        ),
        ("a.json", lambda record: json.dumps([RECORD, record], indent=2)),
        ("a.json", lambda record: json.dumps(record, indent=2) + "\n"),
    ],
)
def test_a_repair_of_json_leaves_every_other_byte(cli, name, layout):
    cli("check", "--fix", write(name, layout(BROKEN)))
    assert read(name) == layout(FIXED)


def test_a_repair_of_an_archive_is_an_archive(cli):
    cli("check", "--fix", write("a.jsonl.gz", gzip.compress(json_lines(BROKEN).encode())))
    assert [spec.to_dict() for spec in read_examples("a.jsonl.gz")] == [FIXED]


@pytest.mark.parametrize("spelling", ["./a.md", "{}/a.md"])
def test_git_takes_the_diff_of_the_repairs(cli, tmp_path, spelling):
    def awkward(text):
        return text.replace("def total", "def total\u2028\x1b")

    make_clone(".", {"a.md": awkward(STRAY)})
    write("repairs.diff", cli("check", "--diff", spelling.format(tmp_path)).out)
    git(".", "apply", "repairs.diff")
    assert read("a.md") == awkward(SOUND)


def test_a_diff_for_githubs_log_holds_no_command(cli):
    write("a.md", STRAY.replace("def total", "def ##[error]total"))
    run = cli("check", "--diff", "--format", "github", "a.md")
    assert "error]total" in run.out
    assert "##[" not in run.out + run.err


def test_a_file_whose_name_starts_with_a_dash_is_a_file(cli):
    assert "stray-diff-line" in cli("check", "--only-examples", write("-notes.md", STRAY)).out
