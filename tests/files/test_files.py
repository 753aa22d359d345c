"""`read_examples` and `write_examples`."""

import gzip
import json
import os
from pathlib import Path

import attrs
import pytest

from edit_spec import EditSpecError, ExampleSpec, ParseError, read_examples, write_examples

from ..support.data import RECORD, SAMPLES, SOUND, json_lines, read, write
from ..support.platforms import needs_unix

ONE = ExampleSpec.from_dict(RECORD)
NAMELESS = RECORD | {"name": ""}


def names(*paths):
    return [spec.name for spec in read_examples(*paths)]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.jsonl.gz", "A.JSONL"])
@pytest.mark.parametrize("count", [0, 1, 4])
def test_what_is_written_is_read(name, count):
    specs = list(read_examples(SAMPLES))[:count]
    write_examples(iter(specs), Path(name))
    assert list(read_examples(Path(name))) == specs


def test_json_is_a_record_for_one_example_and_otherwise_an_array():
    for count, value in ((0, []), (1, RECORD), (2, [RECORD, RECORD])):
        write_examples([ONE] * count, "a.json")
        assert read("a.json") == json.dumps(value, indent=2) + "\n"


def test_an_empty_name_comes_from_the_file():
    write("d/one.json", json.dumps(NAMELESS, indent=2))
    write("d/array.json", json.dumps([RECORD, NAMELESS]))
    write("d/lines.json", json_lines(NAMELESS, NAMELESS))
    write("d/rows.jsonl.gz", gzip.compress(b"\n" + json_lines(NAMELESS).encode()))
    write("d/sub/café.md", SOUND.replace("\n# ", "\n### "))
    assert names("d") == ["one", "array-1", "lines-0", "lines-1", "one", "rows-1", "café"]


def test_a_folder_holds_more_than_examples():
    write("d/README.md", f"# About\n\n`````\n{SOUND}`````\n")
    write("d/package.json", '{"name": "x", "nested": {"cursor_position": 1}}')
    write("d/tsconfig.json", "{ // A comment.\n}")
    write("d/log.jsonl", '{"level": 1}\n')
    write("d/.hidden/a.md", SOUND)
    write("d/a.jsonl", json_lines(RECORD))
    assert names("d") == ["one"]


def test_reading_is_lazy_and_an_error_has_its_place():
    write("a.jsonl", json_lines(RECORD) + "\n" + json_lines(RECORD | {"tags": 1}))
    specs = read_examples("a.jsonl")
    assert next(specs) == ONE
    with pytest.raises(ParseError, match=r"^a\.jsonl:3: tags must be a list"):
        next(specs)


def test_a_bad_record_of_an_array_has_its_own_line():
    write("a.json", f"[\n{json.dumps(RECORD)},\n\n{{}}\n]")
    with pytest.raises(ParseError, match=r"^a\.json:4: this is not an example"):
        names("a.json")


def test_json_lines_are_split_on_lf_only():
    spec = attrs.evolve(ONE, name="a\u2028b\x85c")
    write("a.jsonl", spec.to_json())
    assert list(read_examples("a.jsonl")) == [spec]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff\n \n" + text.replace("\n", "\r\n") + "\r\n\r\n",
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("## Edit History", "## EDIT history"),
    ],
    ids=["bom", "crlf", "blank-lines", "no-final-newline", "case"],
)
@pytest.mark.parametrize(("suffix", "count"), [("md", 1), ("json", 1), ("json", 2), ("jsonl", 2)])
def test_a_file_as_people_save_it_reads_like_the_clean_one(save, suffix, count):
    specs = list(read_examples(SAMPLES))[:count]
    write_examples(specs, f"clean.{suffix}")
    write(f"d/Café.{suffix.upper()}", save(read(f"clean.{suffix}")))
    assert list(read_examples("d")) == specs


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", SOUND.replace("\n", "\r"), "lone CR"),
        ("a.jsonl", json_lines(RECORD, RECORD).replace("\n", "\r"), "lone CR"),
        ("a.jsonl", json.dumps([RECORD], indent=2), "each line is a whole record"),
        ("a.json", json.dumps(RECORD, indent=2)[:-2], "ends too early"),
        ("a.json", json.dumps(RECORD)[:-1] + ",\n}", "trailing comma"),
        ("a.json", f"[{json.dumps(RECORD)},\n]", "trailing comma"),
        ("a.json", "// mine\n" + json.dumps(RECORD, indent=2), "no comments"),
        ("a.json", f"```json\n{json.dumps(RECORD)}\n```", "Markdown fence"),
        ("a.json", repr(RECORD), "double quotes"),
    ],
    ids=lambda value: "" if len(value) > 50 else None,
)
def test_a_file_that_is_saved_wrongly_is_refused_with_the_cause(name, content, cause):
    with pytest.raises(ParseError, match=cause):
        names(write(name, content))


def test_names_in_a_folder_are_safe_and_distinct():
    write("d/a.md", "mine")
    wanted = ["a", "A", "", "..", "../up", "é", "e\u0301", "日" * 200, "日" * 201, "a\0\n"]
    write_examples([attrs.evolve(ONE, name=name) for name in wanted], "d", format="md")
    assert os.listdir() == ["d"]
    assert read("d/a.md") == "mine"
    assert {"a-2.md", "A-3.md", "example.md", "..-up.md"} < set(os.listdir("d"))
    assert sorted(names("d")) == sorted(name or "example" for name in wanted)


@needs_unix("links for every user")
def test_a_link_is_followed_and_the_mode_kept():
    write("real.jsonl", "old").chmod(0o640)
    os.symlink("real.jsonl", "link.jsonl")
    write_examples([ONE], "link.jsonl")
    assert os.path.islink("link.jsonl")
    assert (names("real.jsonl"), os.stat("real.jsonl").st_mode & 0o777) == (["one"], 0o640)


@pytest.mark.parametrize(("path", "format"), [("a.jsonl", None), ("new/folder", "md")])
def test_a_failed_write_leaves_things_as_they_were(path, format):
    write("a.jsonl", "old")
    with pytest.raises(EditSpecError, match="example 1: name has a lone surrogate"):
        write_examples([ONE, attrs.evolve(ONE, name="\ud800")], path, format=format)
    assert (os.listdir(), read("a.jsonl")) == (["a.jsonl"], "old")


@pytest.mark.parametrize(("path", "message"), [("a.md", "can store one"), ("a.txt", "must end in")])
def test_a_path_that_cannot_hold_the_examples_is_refused(path, message):
    with pytest.raises(EditSpecError, match=message):
        write_examples([ONE, ONE], path)
    assert os.listdir() == []
