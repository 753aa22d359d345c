"""`edit-spec convert`."""

import json
import os

import pytest

from edit_spec import ExampleSpec, read_examples, update_markdown, write_examples

from ..support.data import (
    RECORD,
    SAMPLES,
    SOUND,
    ZED_EVALS,
    changed,
    example,
    json_lines,
    needs_zed_evals,
    read,
    write,
)
from ..support.platforms import needs_unix

WITH_BAD_RECORDS = json_lines(RECORD) + "{\n" + json_lines({}, RECORD)


@pytest.mark.parametrize(
    ("folder", "count"), [(SAMPLES, 4), pytest.param(ZED_EVALS, 19, marks=needs_zed_evals)]
)
def test_there_and_back_gives_identical_json_lines(cli, folder, count):
    run = cli("convert", folder, "-o", "a.jsonl")
    assert run == (0, "", f"edit-spec: wrote {count} examples to a.jsonl\n")
    assert cli("convert", "a.jsonl", "--markdown", "-o", "md").status == 0
    assert cli("convert", "md", "-o", "b.jsonl").status == 0
    assert read("a.jsonl") == read("b.jsonl")


def test_standard_input_and_output(cli):
    spec = ExampleSpec.from_dict(RECORD)
    assert cli("convert", "-", stdin=json_lines(RECORD)).out == spec.to_json() + "\n"
    assert cli("convert", "-", "--to", "md", stdin=spec.to_json()).out == spec.to_markdown()
    assert json.loads(cli("convert", "-", "--to", "json", stdin=spec.to_markdown()).out) == RECORD


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--offset 1 --name a --limit 2", "a3 a4"),
        ("--limit 1 --repo other", "a4"),
        ("--offset 9", ""),
        ("--limit 0", ""),
    ],
)
def test_offset_then_filters_then_limit(cli, options, names):
    records = [RECORD | {"name": name} for name in ("a1", "b2", "a3", "a4", "a5")]
    records[3]["repository_url"] = "https://host/other/repo"
    out = cli("convert", "-", *options.split(), stdin=json_lines(*records)).out
    assert [json.loads(line)["name"] for line in out.splitlines()] == names.split()


@pytest.mark.parametrize("output", [["a.jsonl"], [".", "--markdown"]])
def test_an_existing_output_needs_force(cli, output):
    path = write("one.md" if len(output) > 1 else "a.jsonl", mine := "mine")
    if len(output) > 1:
        write(path, mine := ExampleSpec.from_dict(RECORD | {"tags": ["old"]}).to_markdown())
    run = cli("convert", "-", "-o", *output, stdin=json_lines(RECORD))
    assert (run.status, read(path)) == (2, mine)
    assert "--force" in run.err
    assert cli("convert", "-", "--force", "-o", *output, stdin=json_lines(RECORD)).status == 0
    assert [spec.name for spec in read_examples(".")] == ["one"]


@needs_unix("links for every user")
def test_a_link_in_the_folder_does_not_lead_the_output_out_of_it(cli):
    write("outside.md", "mine")
    os.mkdir("d")
    os.symlink("../outside.md", "d/one.md")
    assert cli("convert", "-", "-m", "-o", "d", "--force", stdin=json_lines(RECORD)).status == 0
    assert read("outside.md") == "mine"


def test_a_bad_record_stops_the_run_and_keeps_the_output(cli):
    write("in.jsonl", WITH_BAD_RECORDS)
    write("out.jsonl", "old")
    run = cli("convert", "in.jsonl", "-o", "out.jsonl", "--force", "--failfast")
    assert run.status == 1
    assert run.err.startswith("edit-spec: error: in.jsonl:2:2: invalid JSON")
    assert (read("out.jsonl"), sorted(os.listdir())) == ("old", ["in.jsonl", "out.jsonl"])


def test_skipping_reports_each_bad_record_and_the_count(cli):
    write("in.jsonl", WITH_BAD_RECORDS)
    run = cli("convert", "in.jsonl", "--failed", "skip")
    first, second, summary = run.err.splitlines()
    assert (run.status, len(run.out.splitlines())) == (0, 2)
    assert "in.jsonl:2:" in first
    assert "in.jsonl:3:" in second
    assert summary.endswith("wrote 2 examples to standard output, skipped 2 bad records")


def test_in_place_never_drops_a_bad_record(cli):
    write("in.jsonl", WITH_BAD_RECORDS)
    assert cli("convert", "in.jsonl", "--in-place", "--failed", "skip").status == 1
    assert read("in.jsonl") == WITH_BAD_RECORDS


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_in_place_keeps_json_lines(cli, name):
    write(name, json_lines(RECORD | {"tags": None}) * 2)
    assert cli("convert", name, "--in-place").status == 0
    assert read(name) == (ExampleSpec.from_dict(RECORD).to_json() + "\n") * 2


@pytest.mark.parametrize(
    ("before", "unheld"),
    [
        ("## Cursor", "Some prose.\n\n"),
        ("## Cursor", "### A comment\n"),
        ("## Cursor", "<!-- a comment -->\n\n"),
        ("## Cursor", "## Notes\n"),
        ("revision", "# A TOML comment\n"),
        ("revision", "author = 'me'\n"),
    ],
)
def test_writing_over_a_markdown_example_keeps_its_prose(cli, before, unheld):
    text = changed(before, unheld + before)
    assert cli("convert", write("a.md", text), "--in-place").status == 0
    assert read("a.md") == text

    (spec,) = read_examples("a.md")
    spec.tags = ["new"]
    path = write(f"out/{spec.filename()}.md", text)
    assert cli("convert", "-", "-m", "-o", "out", "--force", stdin=spec.to_json()).status == 0
    write_examples([spec], "a.md")
    assert read(path) == read("a.md") == update_markdown(text, spec)
    assert unheld in read(path)


def test_a_file_with_no_title_gets_none_and_a_broken_example_is_not_replaced(cli):
    write("out/one.md", example() + "\nProse.\n")
    command = "convert", write("a.jsonl", json_lines(RECORD)), "-m", "-o", "out", "--force"
    assert cli(*command).status == 0
    assert "Prose." in read("out/one.md") and "# one" not in read("out/one.md")
    write("out/one.md", broken := example().replace("## Expected Patch", "## Expected Patches"))
    assert (cli(*command).status, read("out/one.md")) == (1, broken)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.md --markdown", "needs -o"),
        ("a.md a.md --in-place", "one file"),
        ("a.md --in-place -o b.md", "be combined with"),
        ("a.md -o b.json --to md", "contradicts"),
        ("a.md -o b.txt", "add --to"),
        ("a.md -o .", "is a folder"),
        ("a.md --limit -1", "whole number"),
        ("missing.md", "missing.md: No such file"),
        ("a.md -o missing/b.json", "missing/b.json: No such file"),
    ],
)
def test_wrong_usage_is_status_2(cli, arguments, message):
    write("a.md", SOUND)
    run = cli("convert", *arguments.split())
    assert (run.status, os.listdir()) == (2, ["a.md"])
    assert message in run.err


def test_any_of_the_tags_keeps_an_example(cli):
    records = json_lines(*(RECORD | {"tags": tags} for tags in (["a"], ["ab"], [], ["c", "b"])))
    assert cli("convert", "-", "--tag", "a", "--tag", "b", stdin=records).out.count("\n") == 2


def test_a_folder_can_have_a_json_file_for_each_example(cli):
    assert cli("convert", SAMPLES, "-o", "out/", "--to", "json").status == 0
    assert sorted(os.listdir("out")) == sorted(f"{name.stem}.json" for name in SAMPLES.glob("*-*"))
    assert cli("convert", "out").out == cli("convert", SAMPLES).out
    assert cli("convert", SAMPLES, "-o", "out/", "--to", "json").status == 2
