"""Splits."""

import itertools
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edit_spec import EditSpecError, ExampleSpec, datasets, read_examples

from ..support.data import RECORD, json_lines, read, write


def specs_in(group_sizes):
    paths = [f"f{group}" for group, size in enumerate(group_sizes) for _ in range(size)]
    return [ExampleSpec(name=f"{n:03}", cursor_path=path) for n, path in enumerate(paths)]


group_sizes = st.lists(st.integers(1, 9), min_size=1, max_size=10)


@given(
    group_sizes, st.sampled_from([(0.8, 0.1, None), (0.1, 0.2, 0.7), (None, 0.5, 0)]), st.integers()
)
def test_groups_stay_whole_and_nothing_is_lost_or_doubled(groups, sizes, seed):
    specs, sizes = specs_in(groups), dict(enumerate(sizes))
    try:
        parts = datasets.split(specs, sizes, seed=seed)
    except EditSpecError as error:
        assert "would be empty" in error.message
        return
    names = [[spec.name for spec in part] for part in parts.values()]
    assert sorted(itertools.chain(*names)) == [spec.name for spec in specs]
    assert names == list(map(sorted, names))
    assert sum(len({spec.cursor_path for spec in part}) for part in parts.values()) == len(groups)
    assert datasets.split(specs, sizes, seed=seed) == parts


@given(group_sizes, st.data())
def test_a_size_is_as_near_as_whole_groups_allow(groups, data):
    wanted = data.draw(st.integers(min(groups), sum(groups)))
    sums = {
        sum(chosen) for n in range(len(groups) + 1) for chosen in itertools.combinations(groups, n)
    }
    size = len(datasets.split(specs_in(groups), {"a": wanted})["a"])
    assert abs(size - wanted) == min(abs(each - wanted) for each in sums)


@pytest.mark.parametrize(
    "sizes", [{"a": 4}, {"a": 0.6, "b": 0.6}, {"a": None, "b": None}, {"a": -1}, {"a": "1"}]
)
def test_sizes_that_cannot_be_are_an_error(sizes):
    with pytest.raises(EditSpecError, match="size|share|rest"):
        datasets.split(specs_in([3]), sizes)


@pytest.fixture
def source():
    fields = (
        {
            "name": f"e{n}",
            "expected_patches": [f"-a\n+b{n}\n"],
            "cursor_path": f"p{n % 5}/f{n % 50}",
            "repository_url": f"https://host/a/r{n % 2}",
        }
        for n in range(100)
    )
    return write("in.jsonl", json_lines(*(RECORD | each for each in fields)))


@pytest.mark.parametrize(
    ("stratify", "size"), [("none", 33), ("cursor-path", 32), ("project", 40), ("repo", 50)]
)
def test_the_command(cli, source, stratify, size):
    run = cli("split", source, "a.jsonl=33%", "b.parquet=rest", "--stratify", stratify)
    assert f"wrote {size} examples to a.jsonl" in run.err
    assert f"wrote {100 - size} examples to b.parquet" in run.err
    parts = datasets.split(
        read_examples(source), {"a.jsonl": 0.33, "b.parquet": None}, stratify=stratify
    )
    assert {path: list(read_examples(path)) for path in parts} == parts


def test_the_seed_chooses_and_what_is_left_over_is_counted(cli, source):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        assert (
            "90 examples left over" in cli("split", source, f"{name}.jsonl=10", "--seed", seed).err
        )
    assert read("a.jsonl") == read("b.jsonl") != read("c.jsonl")


@pytest.mark.parametrize(
    ("last", "status"),
    [
        ("b.jsonl=91", 1),
        ("b.md=rest", 1),
        ("absent/b.jsonl=rest", 2),
        ("./a.jsonl=1", 2),
        ("in.jsonl=1", 2),
        ("b.jsonl=x", 2),
    ],
)
def test_all_outputs_appear_or_none(cli, source, last, status):
    assert (cli("split", source, "a.jsonl=10", last).status, os.listdir()) == (status, ["in.jsonl"])


@pytest.mark.parametrize(("seed", "drawn"), [(0, [6, 8, 11, 14]), (1, [6, 12, 16, 19])])
def test_a_seed_gives_the_split_that_it_always_gave(seed, drawn):
    specs = [ExampleSpec(name=str(n), cursor_path=f"f{n}") for n in range(20)]
    parts = datasets.split(specs, {"a": 4, "b": None}, seed=seed)
    assert [int(spec.name) for spec in parts["a"]] == drawn


def edit(number):
    return f"--- a/f\n+++ b/f\n-a\n+b{number}\n"


def test_a_commit_stays_together_by_default():
    specs = [
        ExampleSpec(tags=["from-commit"], revision=str(n // 5), cursor_path=str(n))
        for n in range(100)
    ]
    parts = datasets.split(specs, {"train": 0.8, "test": None})
    train, test = ({spec.revision for spec in part} for part in parts.values())
    assert (len(train), len(test), train & test) == (16, 4, set())


def test_each_recording_is_cut_in_order_of_time():
    names = [f"{pattern.format(n)}" for pattern in ("a-{}", "a-{}-2", "b-1-{}") for n in range(20)]
    specs = [ExampleSpec(name=name, tags=["from-recording"]) for name in sorted(names)]
    parts = datasets.split(specs, {"train": 0.8, "test": 0.1})
    assert len(parts["train"]) == 48
    late = ["a-16", "a-16-2", "a-17", "a-17-2", "b-1-16", "b-1-17"]
    assert [spec.name for spec in parts["test"]] == late


@pytest.mark.parametrize("stratify", [[], ["--stratify", "none"]])
def test_an_answer_that_an_earlier_output_has_is_left_out_unless_told_otherwise(cli, stratify):
    fields = [{"edit_history": edit("h"), "expected_patches": [edit("e"), ""]}] * 6
    fields += [{"expected_patches": [each]} for each in (edit("h"), edit("e"), edit("new"), "")]
    records = [RECORD | {"name": f"r-{n}", "tags": ["from-recording"]} for n in range(10)]
    write("in.jsonl", json_lines(*map(dict.__or__, records, fields)))
    run = cli("split", "in.jsonl", "a.jsonl=6", "b.jsonl=rest", *stratify)
    names = [spec.name for spec in read_examples("b.jsonl")]
    if stratify:
        assert len(names) == 4 and "kept " in run.err
    else:
        assert names == ["r-8", "r-9"] and "left out 2 examples" in run.err


def test_an_empty_output_is_an_error_that_says_why(cli):
    write("in.jsonl", json_lines(*(RECORD | {"name": str(n)} for n in range(10))))
    run = cli("split", "in.jsonl", "a.jsonl=80%", "b.jsonl=rest")
    assert (run.status, os.listdir()) == (1, ["in.jsonl"])
    assert "b.jsonl would be empty: the examples make 1 group" in run.err
