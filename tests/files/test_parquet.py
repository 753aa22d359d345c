"""Parquet and the JSON Schema, with the tools that people hand them to."""

import decimal
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edit_spec import (
    EditSpecError,
    ExampleSpec,
    ParseError,
    RecentFile,
    datasets,
    read_examples,
    write_examples,
)
from edit_spec._files import parquet

from ..support import strategies
from ..support.data import RECORD, SAMPLES, SOUND, STRAY, json_lines, write

spec_lists = st.lists(strategies.specs.filter(lambda spec: spec.name), max_size=4)
PLAIN = ExampleSpec.from_dict(RECORD)
RICH = ExampleSpec.from_dict(
    RECORD
    | {
        "tags": ["t"],
        "recently_opened_files": [{"path": "a", "cursor_position": 3}, {"path": "b"}],
        "uncommitted_diff_contains_edit_history": True,
        "telemetry": {},
        "score": [{"a": None}, {"b": 1.0}],
        "extra_json": '{"not": "the column"}',
    }
)


def validator():
    return pytest.importorskip("jsonschema", exc_type=ImportError).Draft202012Validator


@given(spec_lists)
def test_the_round_trip(specs):
    write_examples(specs, "a.parquet")
    assert list(read_examples("a.parquet")) == specs
    table = datasets.to_arrow(specs)
    assert table.schema == pq.read_schema("a.parquet") == datasets.to_arrow([]).schema
    assert list(map(ExampleSpec.from_dict, table.to_pylist())) == specs


@settings(max_examples=25)
@given(spec_lists)
def test_the_round_trip_through_pandas_and_datasets(specs):
    pandas, hub = pytest.importorskip("pandas"), pytest.importorskip("datasets")
    specs = [PLAIN, *specs, RICH]
    for spec in specs:
        for file in spec.recently_opened_files + spec.recently_viewed_files:
            # pandas holds an integer beside a gap as a float.
            file.cursor_position = file.cursor_position and file.cursor_position % 2**53
    write_examples(specs, "a.parquet")
    frame = pandas.read_parquet("a.parquet")
    assert list(map(ExampleSpec.from_dict, frame.to_dict("records"))) == specs
    frame.iloc[list(range(len(specs)))].to_parquet("pandas.parquet", index=True)
    frame.to_json("pandas.jsonl", orient="records", lines=True)
    dataset = hub.Dataset(pq.read_table("a.parquet"))
    assert list(map(ExampleSpec.from_dict, dataset)) == specs
    dataset.to_parquet("hub.parquet")
    for path in ("pandas.parquet", "pandas.jsonl", "hub.parquet"):
        assert list(read_examples(path)) == specs


def test_dask_sees_a_column_that_only_a_late_row_group_has(monkeypatch):
    frames = pytest.importorskip("dask.dataframe")
    monkeypatch.setattr(parquet, "_GROUP_SIZE", 10_000)
    write_examples([PLAIN] * 50 + [RICH], "a.parquet")
    assert pq.read_metadata("a.parquet").num_row_groups > 5
    rows = frames.read_parquet("a.parquet").compute(scheduler="sync").to_dict("records")
    assert list(map(ExampleSpec.from_dict, rows)) == [PLAIN] * 50 + [RICH]


def test_an_extra_key_with_a_columns_name_is_no_column():
    assert ExampleSpec.from_json(RICH.to_json()) == ExampleSpec.from_dict(RICH.to_dict()) == RICH


def test_another_tools_parquet_reads_like_its_json():
    records = [RECORD | {"note": 1}, RECORD | {"tags": ["late"], "note": None}]
    pq.write_table(pyarrow.json.read_json(write("a.jsonl", json_lines(*records))), "a.parquet")
    assert list(read_examples("a.parquet")) == list(read_examples("a.jsonl"))


def test_every_command_takes_it(cli):
    write_examples([ExampleSpec.from_markdown(STRAY)], "a.parquet")
    assert "a.parquet:1:1: error[stray-diff-line]" in cli("check", "--format", "concise").out
    assert cli("check", "--fix").status == 0
    assert list(read_examples(".")) == [ExampleSpec.from_markdown(SOUND)]
    assert cli("score", "a.parquet", "-i", "--baseline", "expected").status == 0
    assert "delta chrF 100.0" in cli("show", "a.parquet").out


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-20],
        lambda _: b"",
        lambda _: b"{}\n",
        lambda data: data[:4] + bytes(200) + data[204:],
    ],
)
def test_a_damaged_file_is_an_error_even_in_a_folder(damage):
    write_examples(read_examples(SAMPLES), "a.parquet")
    write("a.parquet", damage(Path("a.parquet").read_bytes()))
    with pytest.raises(ParseError, match="a.parquet:1: this is not Parquet, or is cut short"):
        list(read_examples("."))


def test_other_tables_in_a_folder_are_passed_over_and_a_bad_row_costs_one():
    pq.write_table(pa.table({"price": [1]}), "prices.parquet")
    pq.write_table(
        pa.Table.from_pylist([RECORD | {"extra_json": text} for text in ("{", None)]), "a.parquet"
    )
    errors = []
    assert list(read_examples(".", on_error=errors.append)) == [PLAIN]
    assert [str(error)[:37] for error in errors] == ["a.parquet:1: extra_json: invalid JSON"]


def test_an_offset_that_the_column_cannot_hold_is_refused():
    with pytest.raises(EditSpecError, match=r"recently_opened_files\[0\]"):
        write_examples([ExampleSpec(recently_opened_files=[RecentFile("a", 2**64)])], "a.parquet")


@given(strategies.specs)
def test_what_we_write_passes_the_schema(spec):
    validator()(datasets.json_schema()).validate(json.loads(spec.to_json()))


def test_the_schema_is_one_and_refuses_what_is_wrong(cli):
    schema = json.loads(cli("schema").out)
    assert schema == datasets.json_schema()
    validator().check_schema(schema)
    for wrong in (
        {},
        RECORD | {"tags": "a"},
        RECORD | {"rating": "Good"},
        RECORD | {"human_feedback": [{}]},
    ):
        assert not validator()(schema).is_valid(wrong)


@pytest.mark.parametrize(
    "column",
    [
        pa.array([decimal.Decimal("0.10")]),
        pa.array([[([1], 2)]], pa.map_(pa.list_(pa.int8()), pa.int8())),
        pa.array([[(1, 2)]], pa.map_(pa.int8(), pa.int8())),
        pa.array([[("a", 1), ("a", 2)]], pa.map_(pa.string(), pa.int8())),
        pa.array([[1]], pa.list_(pa.time64("ns"))),
        pa.array([b"\xff"]),
    ],
    ids=lambda column: str(column.type),
)
def test_a_column_that_json_would_change_is_refused_by_name(column):
    pq.write_table(pa.Table.from_pylist([RECORD]).append_column("odd", column), "a.parquet")
    with pytest.raises(ParseError, match="the column `odd` can't be kept exactly"):
        list(read_examples("a.parquet"))


@pytest.mark.parametrize("command", [["check", "--fix"], ["convert", "-i"]])
def test_another_tools_columns_are_not_moved(cli, command):
    record = ExampleSpec.from_markdown(STRAY).to_dict() | {"mine": 1}
    pq.write_table(pa.Table.from_pylist([record]), "a.parquet")
    run = cli(*command, "a.parquet")
    assert bool(run.status)
    assert "the column `mine`" in run.err
    assert pq.read_table("a.parquet").to_pylist() == [record]
