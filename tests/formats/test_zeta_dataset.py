"""Records in the layout of Zeta's first dataset."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from edit_spec import ExampleSpec, ParseError, apply_patch, read_examples

from ..support.data import json_lines, write

START, END, CURSOR = (
    "<|editable_region_start|>",
    "<|editable_region_end|>",
    "<|user_cursor_is_here|>",
)


def fenced(region):
    return f"```src/a b.py\n<|start_of_file|>\ntop\n{START}\n{region}{END}\nbottom\n\n```"


THEIRS = {
    "events": 'User edited "old.py":\n```diff\n@@ -1 +1 @@\n-x\n+```\n\n```\n\n'
    'User edited "src/a b.py":\n```diff\n@@ -1,2 +1,2 @@\n top\n-cost = 1\n+é = 1\n```',
    "input": fenced(f"é{CURSOR} = 1\nprint(cost)\n"),
    "output": fenced("é = 1\nprint(é)\n"),
    "rejected": fenced("é = 1\nprint(cost)\n"),
    "labels": "local-edit, rename",
    "assertions": "It prints é.",
}


def test_each_key_finds_its_place():
    spec = ExampleSpec.from_dict(THEIRS)
    assert spec.repository_url == ""
    assert spec.revision == ""
    assert spec.cursor_path == "src/a b.py"
    assert spec.cursor_position == "top\né<|user_cursor|> = 1\nprint(cost)\nbottom\n\n"
    assert [(event.path, event.diff[-6:]) for event in spec.edit_events()] == [
        ("old.py", "\n+```\n"),
        ("src/a b.py", "é = 1\n"),
    ]
    assert (spec.rejected_patch, spec.tags) == ("", ["local-edit", "rename"])
    assert spec.extra == {"assertions": "It prints é."}


@pytest.mark.parametrize(
    ("output", "cursor"),
    [
        (THEIRS["output"], None),
        (f"{START}\né = 1\nprint(é{CURSOR})\n{END}", 19),
        (f"é{CURSOR} = 1\nprint(é)\n{END}\n", None),
        ("é = 1\nprint(é)", None),
        ("```\né = 1\r\nprint(é)\r\n```", None),
        ("top\né = 1\nprint(é)\nbottom\n\n", None),
    ],
)
def test_an_output_with_or_without_the_text_around_it(output, cursor):
    spec = ExampleSpec.from_dict(THEIRS | {"output": output})
    applied = apply_patch(spec.expected_patches[0], spec.cursor_excerpt().text)
    assert applied == ("top\né = 1\nprint(é)\nbottom\n\n", cursor)


def test_an_input_with_no_fence_takes_the_last_events_path():
    spec = ExampleSpec.from_dict(THEIRS | {"input": f"a {START}b{CURSOR}{END} c", "output": "d\n"})
    assert (spec.cursor_path, spec.cursor_position) == ("src/a b.py", "a b<|user_cursor|> c")
    assert apply_patch(spec.expected_patches[0], "a b c").text == "a d c"


def test_events_that_are_no_edits_are_kept():
    assert (
        ExampleSpec.from_dict(THEIRS | {"events": "User ran a test"}).extra["events"]
        == "User ran a test"
    )


@pytest.mark.parametrize(
    ("change", "lack"),
    [
        ({"input": fenced("a\n")}, "no cursor"),
        ({"input": f"{END}{CURSOR}{START}"}, "no editable region"),
        ({"output": ""}, "output is missing"),
        ({"events": 1}, "events must be a string"),
    ],
)
def test_what_a_record_lacks_is_named(change, lack):
    with pytest.raises(ParseError, match=lack):
        ExampleSpec.from_dict(THEIRS | change)


def test_they_are_found_converted_and_scored(cli):
    write("data/a.jsonl", json_lines(THEIRS, THEIRS | {"labels": ["x"], "rejected": None}))
    pq.write_table(pa.Table.from_pylist([THEIRS]), "data/b.parquet")
    assert cli("convert", "data", "-m", "-o", "out").status == 0
    assert list(read_examples("out")) == list(read_examples("data"))
    run = cli("eval", "data", "--baseline", "expected")
    assert run.status == 0
    assert "Exact match 100% of 3" in run.out
    assert "does not read a record in this layout" in cli("check", "data").out


@pytest.mark.parametrize(("label", "path"), [("", "untitled"), ("a.py", "a.py")])
def test_a_record_with_ground_truth_and_an_event_that_names_no_file(label, path):
    record = {
        "events": "User edited file:\n```diff\n-x\n+a\n```",
        "input": f"```{label}\n{START}\na{CURSOR}\n{END}\n```",
    }
    with pytest.raises(ParseError, match="no answer"):
        ExampleSpec.from_dict(record)
    spec = ExampleSpec.from_dict(record | {"ground_truth": "ab\n"})
    assert spec.cursor_path == path
    assert spec.edit_events()[0].path == path
    assert spec.extra == {}
    assert apply_patch(spec.expected_patches[0], "a\n").text == "ab\n"
