"""Near-duplicates."""

import json
import random

import pytest

from edit_spec import ExampleSpec, datasets

from ..support.data import RECORD, SESSIONS, json_lines, needs_sessions, write
from ..support.generated import code

pytest.importorskip("rensa")


def words(rng, count):
    return ["".join(rng.choices("abcdefghij", k=8)) for _ in range(count)]


def kept(texts, most=1):
    specs = [ExampleSpec(name=str(n), cursor_position=text) for n, text in enumerate(texts)]
    return [int(spec.name) for spec in datasets.deduplicate(specs, max_duplicates=most)]


@pytest.mark.parametrize("grams", [18, 180])
@pytest.mark.parametrize(("similarity", "least", "most"), [(0.8, 0.99, 1), (0.2, 0, 0.009)])
def test_planted_pairs(grams, similarity, least, most):
    rng, pairs = random.Random(0), 1000
    shared = round(2 * grams * similarity / (1 + similarity))
    texts = []
    for _ in range(pairs):
        start = words(rng, shared + 4)
        texts += [" ".join(start + words(rng, grams - shared)) for _ in range(2)]
    assert least <= (2 * pairs - len(kept(texts))) / pairs <= most


def test_a_cluster_keeps_its_first_and_then_the_least_alike():
    rng = random.Random(0)
    base = words(rng, 200)
    variants = [" ".join(base[: 200 - change] + words(rng, change)) for change in (0, 2, 40, 1, 20)]
    texts = [*variants, "unrelated", variants[0]]
    assert kept(texts) == [0, 5]
    assert kept(texts, 2) == [0, 2, 5]
    assert kept(texts, 3) == [0, 2, 4, 5]
    assert kept(texts, 99) == [0, 1, 2, 3, 4, 5]


def test_white_space_does_not_count_and_a_short_text_is_one_gram():
    assert kept(["a b", "a  b\n", "a c", "", " ", "é\ud800"]) == [0, 2, 3, 5]


@pytest.mark.parametrize("command", [["convert"], ["score", "--baseline", "no-edit"]])
def test_the_filter_comes_after_the_name_and_before_the_limit(cli, command):
    named = [("other", "a"), ("e1", "a"), ("e2", "a "), ("e3", "b"), ("e4", "c")]
    records = [
        RECORD
        | {
            "name": name,
            "cursor_position": "<|user_cursor|>"
            + "".join(f"{text.strip()}{n} " for n in range(20))
            + text,
            "expected_patches": [],
        }
        for name, text in named
    ]
    write("a.jsonl", json_lines(*records[1:3]) + json_lines(*records[3:]))
    write("first.jsonl", json_lines(records[0] | {"name": "x"}))
    run = cli(
        *command, "first.jsonl", "a.jsonl", "--name", "e", "--max-duplicates", 1, "--limit", 2
    )
    assert [json.loads(line)["name"] for line in run.out.splitlines()] == ["e1", "e3"]
    assert "left out 1 duplicate\n" in run.err


@pytest.mark.parametrize("ending", ["", "more\n"])
def test_an_examples_no_edit_twin_stays(cli, ending):
    text = code(random.Random(0), 30) + "<|user_cursor|>"
    records = [
        RECORD | {"cursor_position": text},
        RECORD | {"cursor_position": text + ending, "expected_patches": [""]},
        RECORD | {"cursor_position": text + ending, "expected_patches": []},
    ]
    assert (
        cli("convert", "-", "--max-duplicates", 1, stdin=json_lines(*records)).out.count("\n") == 2
    )
    assert len(datasets.deduplicate(map(ExampleSpec.from_dict, records))) == 2


def test_keeping_many_of_a_large_cluster_still_leaves_out_the_most_alike():
    rng = random.Random(0)
    shared = code(rng, 30)
    texts = [shared + code(rng, 8) for _ in range(500)]
    specs = [ExampleSpec(cursor_position=text + end) for text in texts for end in ("", " ")]
    kept = datasets.deduplicate(specs, 450)
    assert len({spec.cursor_position.rstrip() for spec in kept}) == len(kept) == 450


def test_different_edits_in_one_text_are_no_duplicates_and_reworded_copies_are():
    rng = random.Random(0)
    text = words(rng, 60)
    patches = [f"-a\n+{' '.join(words(rng, 3))}\n" for _ in range(10)]
    different = [ExampleSpec(cursor_position=" ".join(text), expected_patches=[p]) for p in patches]
    assert len(datasets.deduplicate(different)) == 10
    copies = [" ".join([*text[:n], "other", *text[n + 1 :]]) for n in range(10)]
    copies = [ExampleSpec(cursor_position=each, expected_patches=patches[:1]) for each in copies]
    assert len(datasets.deduplicate(copies)) == 1


@needs_sessions
def test_most_edits_of_real_work_on_one_file_stay():
    specs = list(datasets.from_recording(SESSIONS / "svelte.workspaceRecording.jsonl.gz"))
    assert len(datasets.deduplicate(specs)) >= 0.75 * len(specs) > 500
