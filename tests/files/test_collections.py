"""Editing a folder of examples loses nothing, and doubles nothing."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import attrs
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from edit_spec import (
    CursorText,
    EditSpecError,
    ExampleSpec,
    PatchError,
    RecentFile,
    edit_examples,
    fix_spec,
    read_examples,
    update_markdown,
    write_examples,
)
from edit_spec._cli.main import main

from ..support.data import (
    FRONT,
    HEADER,
    RECORD,
    ZED_EVALS,
    json_lines,
    needs_zed_evals,
    read,
    section,
    write,
)
from ..support.repository import git, make_clone, snapshot


def patch(answer):
    return f"{HEADER}-a\n+{answer}\n"


def labelled(labels, title="", own="a"):
    blocks = "".join(
        f"\n{label}\n" * bool(label) + f"\n```diff\n{patch(answer)}```\n"
        for answer, label in labels.items()
    )
    cursor = section("Cursor Position", f"{own}<|user_cursor|>\n", info="f")
    heading = title and f"# {title}\n\n"
    return f"{FRONT}\n{heading}About {own}.\n\n{cursor}\n## Expected Patch\n{blocks}"


def with_answers(text, answers):
    spec = ExampleSpec.from_markdown(text)
    return update_markdown(text, attrs.evolve(spec, expected_patches=list(map(patch, answers))))


@pytest.mark.parametrize("form", ["Answer {}", "### Answer {}", "### {0}\n\nWhy {0}:\n\n- it is"])
@pytest.mark.parametrize("answers", ["CBA", "BC", "AC", "AB", "CA", "B"])
def test_a_label_moves_or_goes_with_its_patch(form, answers):
    def text(answers):
        return labelled({answer: form.format(answer) for answer in answers})

    assert with_answers(text("ABC"), answers).rstrip() == text(answers).rstrip()


def test_changed_patches_keep_their_labels_and_new_ones_get_none():
    text = labelled({"A": "First.", "B": "Second."})
    assert with_answers(text, "BX") == labelled({"B": "Second.", "X": "First."})
    assert with_answers(text, "XAB") == labelled({"X": "", "A": "First.", "B": "Second."})


def test_the_only_paragraph_and_other_prose_stay():
    assert with_answers(labelled({"A": "Both.", "B": ""}), "B") == labelled({"B": "Both."})
    text = labelled({"A": "Intro.\n\nFirst.", "B": "Second."})
    assert with_answers(text, "B") == labelled({"B": "Intro.\n\nSecond."})


def test_a_renamed_example_keeps_its_prose_and_another_one_is_refused(cli):
    path = write("g.md", text := labelled({"A": ""}, "old"))
    (spec,) = read_examples(path)
    write("g.json", attrs.evolve(spec, name="new").to_json())
    assert cli("convert", "g.json", "-o", path, "--force").status == 0
    assert read(path) == text.replace("# old", "# new")
    write("other.json", json.dumps(RECORD | {"cursor_path": "g"}))
    run = cli("convert", "other.json", "-o", path, "--force")
    assert (run.status, "prose would be lost" in run.err) == (1, True)
    assert read(path) == text.replace("# old", "# new")


def test_new_captures_again_and_keeps_what_a_person_wrote(cli):
    make_clone(".", {"f.py": "a\nb\n"})
    cli("new", "f.py:1:1", "-o", "g.md", "--tag", "mine")
    write("g.md", text := read("g.md").replace("# g", "# My title\n\nSome prose."))
    assert cli("new", "f.py:2:1", "-o", "g.md", "--force").status == 0
    assert read("g.md") == text.replace("<|user_cursor|>a\n", "a\n<|user_cursor|>")


FILES = {"UP.MD": "", "change match arm.md": "", "sub/deep/x.md": "", "file.md": "Other title"}


def make_folder(folder):
    for number, (name, title) in enumerate(FILES.items()):
        labels = {answer: f"Label {number}{answer}." for answer in "ABC"}
        write(Path(folder, name), labelled(labels, title, own=f"a{number}"))


def test_a_folder_is_updated_where_its_examples_are(cli):
    make_folder("evals")
    write("evals/more.jsonl", json_lines(RECORD))
    before = snapshot("evals")
    cli("convert", "evals", "-o", "all.json")
    assert cli("convert", "all.json", "-o", "evals", "-m").status == 2
    assert cli("convert", "all.json", "-o", "evals", "-m", "--force").status == 0
    assert snapshot("evals") == before
    specs = [attrs.evolve(spec, tags=["easy"]) for spec in read_examples("evals")]
    write_examples(specs, "evals", format="md")
    assert (list(read_examples("evals")), snapshot("evals").keys()) == (specs, before.keys())
    run = cli("convert", "all.json", "--name", "UP", "-o", "evals", "-m", "--force")
    assert "left 4 other files" in run.err


def test_a_file_that_is_converted_into_its_own_folder_gives_new_files(cli):
    write("all.jsonl", json_lines(RECORD))
    assert cli("convert", "all.jsonl", "-o", ".", "-m").status == 0
    assert os.path.isfile("one.md")


def test_only_a_runs_copies_of_the_examples_beside_it_are_skipped():
    records = [
        RECORD | {"name": f"e{n}", "cursor_position": f"{n}<|user_cursor|>"} for n in range(100)
    ]
    write("evals/one.jsonl", json_lines(records[0]))
    records[70] |= {"predictions": [{"actual_patch": ""}]}
    write("evals/big.jsonl", json_lines(*records))
    assert sorted(spec.name for spec in read_examples("evals")) == sorted(
        r["name"] for r in records
    )


@pytest.mark.parametrize("name", ["all.jsonl", "all.json", "all.jsonl.gz"])
def test_nothing_is_never_written_over_something(cli, name):
    write_examples([ExampleSpec.from_dict(RECORD)], name)
    assert cli("convert", write("empty.json", "[]"), "-o", name, "--force").status == 1
    with pytest.raises(EditSpecError, match="no example to write"):
        write_examples([], name)
    assert len(list(read_examples(name))) == 1


@pytest.mark.parametrize("name", ["a.md", "a.json", "a.jsonl", "a.jsonl.gz", "a.parquet"])
def test_edit_examples_saves_every_format(name):
    write_examples([ExampleSpec.from_dict(RECORD | {"reasoning": "Why."})], name)
    with edit_examples(name) as specs:
        specs[0].tags.append("easy")
        specs[0].reasoning = None
    assert list(read_examples(name)) == [ExampleSpec.from_dict(RECORD | {"tags": ["easy"]})]


def test_edit_examples_leaves_the_rest_of_a_json_file_as_it_is():
    records = [RECORD | {"tags": ["a"], "rating": "Positive"}, RECORD | {"name": "two"}]
    write("a.json", json.dumps(records, indent=4))
    with edit_examples("a.json") as specs:
        specs[0].tags.append("b")
        specs[0].rating = None
        specs[1] = fix_spec(specs[1])
        specs.reverse()
    assert read("a.json") == json.dumps([RECORD | {"tags": ["a", "b"]}, records[1]], indent=4)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda specs: specs.pop(),
        lambda specs: specs.append(ExampleSpec()),
        lambda specs: specs.__setitem__(0, ExampleSpec.from_dict(RECORD)),
        lambda specs: specs[-1].tags.append(1),
        lambda specs: setattr(specs[-1], "cursor_path", ""),
        lambda specs: os.utime("evals/UP.MD", ns=(0, 0)),
        lambda specs: int("the block raises"),
    ],
)
def test_edit_examples_saves_all_or_nothing(spoil):
    make_folder("evals")
    before = {path: data for path, (data, _) in snapshot("evals").items()}
    with pytest.raises(ValueError), edit_examples("evals") as specs:
        specs[1].tags.append("easy")
        spoil(specs)
    assert {path: data for path, (data, _) in snapshot("evals").items()} == before


def test_rename_path_changes_only_headers_and_keeps_the_repositorys_name():
    rename = "diff --git a/{0} b/g\nrename from {0}\nrename to g\n--- a/{0}\n+++ b/g\n"

    def spec(path):
        return ExampleSpec(
            repository_url=RECORD["repository_url"],
            cursor_path=f"shop/{path}",
            edit_history=f"--- a/{path}\t2026\r\n+++ b/{path}\r\n-f\r\n+a/f\r\n",
            expected_patches=[rename.format(path), "--- a/ff\n+++ b/ff\n-a\n+b\n"],
            recently_opened_files=[RecentFile(path, 3)],
            extra={"more_rejected_patches": [f"--- a/{path}\n+++ /dev/null\n-a\n"]},
        )

    renamed = spec("f")
    renamed.rename_path("f", "src/h")
    assert renamed == spec("src/h")


def test_renaming_a_path_keeps_each_block_of_the_history():
    blocks = [f"\n```diff\n{patch(answer)}```\n" for answer in "ABC"]
    history = "## Edit History\n" + "\n// User accepted prediction:\n".join(blocks) + "\n## Cursor"
    path = write("a.md", text := labelled({"A": ""}).replace("## Cursor", history))
    with edit_examples(path) as (spec,):
        spec.rename_path("f", "g")
    assert read(path) == text.replace("/f\n", "/g\n").replace("```f\n", "```g\n")


def test_from_texts_makes_what_new_makes(cli):
    first = "".join(f"line {number}\n" for number in range(40))
    now = first.replace("line 20", "é 20")
    wanted = now.replace("line 21", "é 21")
    revision = make_clone(".", {"f.py": first})
    write("f.py", now)
    git(".", "add", "f.py")
    write("f.py", wanted)
    made = ExampleSpec.from_markdown(cli("new", "f.py:21:2", "--name", "n").out)
    fields = {"name": "n", "revision": revision, "repository_url": made.repository_url}
    cursor = now.index("é") + 2
    assert (
        ExampleSpec.from_texts("f.py", [first, now], cursor=cursor, expected=[wanted], **fields)
        == made
    )


def test_expected_excerpts_take_patches_that_go_past_the_excerpt():
    spec = ExampleSpec(cursor_path="f", cursor_position="two<|user_cursor|>\nthree\n")
    spec.expected_patches = [
        f"{HEADER} one\n-two\n+2<|user_cursor|>\n three\n-four\n+4\n",
        "--- a/g\n+++ b/g\n-two\n+2\n",
        "",
    ]
    unchanged = CursorText("two\nthree\n", None)
    assert spec.expected_excerpts() == [CursorText("2\nthree\n", 1), unchanged, unchanged]
    spec.expected_patches = [f"{HEADER}-too\n+2\n three\n"]
    with pytest.raises(PatchError, match=r"expected_patches\[0\]"):
        spec.expected_excerpts()


@needs_zed_evals
def test_every_patch_of_zeds_evals_changes_its_excerpt():
    for spec in read_examples(ZED_EVALS):
        for patch, after in zip(spec.expected_patches, spec.expected_excerpts(), strict=True):
            assert (after.text != spec.cursor_excerpt().text) == bool(patch), spec.name


class Collection(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.folder = self.root / "evals"
        make_folder(self.folder)
        self.answers = {f"a{number}": set("ABC") for number in range(len(FILES))}
        self.steps = 0

    def teardown(self):
        shutil.rmtree(self.root)

    def change(self, spec, move, order):
        if move == "rename":
            spec.name = f"name {self.steps}"
        elif move == "retag":
            spec.tags = [f"tag{number}" for number in order[: self.steps % 3]]
        elif move == "reorder":
            patches = spec.expected_patches
            spec.expected_patches = [patches[at] for at in order if at < len(patches)]
        elif move == "remove" and len(spec.expected_patches) > 1:
            gone = spec.expected_patches.pop(order[0] % len(spec.expected_patches))
            self.answers[spec.cursor_position[:2]].remove(gone[-2])

    @rule(
        way=st.sampled_from(["edit_examples", "write_examples", "json", "jsonl", "parquet", "md"]),
        move=st.sampled_from(["none", "rename", "retag", "reorder", "remove"]),
        index=st.integers(0, len(FILES) - 1),
        order=st.permutations(range(3)),
    )
    def edit(self, way, move, index, order):
        self.steps += 1
        if way == "write_examples":
            specs = list(read_examples(self.folder))
            self.change(specs[index], move, order)
            write_examples(specs, self.folder, format="md")
            return
        copy = self.folder if way == "edit_examples" else self.root / f"{self.steps}.{way}"
        if copy != self.folder:
            assert (
                main(["convert", str(self.folder), "-o", str(copy), *["-m"] * (way == "md")]) == 0
            )
        with edit_examples(copy) as specs:
            self.change(specs[index], move, order)
        if copy != self.folder:
            assert main(["convert", str(copy), "-o", str(self.folder), "-m", "--force"]) == 0
        assert sorted(map(repr, read_examples(self.folder))) == sorted(map(repr, specs))

    @invariant()
    def no_example_is_lost_or_doubled(self):
        assert len(list(read_examples(self.folder))) == len(FILES)

    @invariant()
    def each_paragraph_stays_with_its_patch(self):
        for number, name in enumerate(FILES):
            text = read(self.folder / name)
            assert f"About a{number}." in text
            pairs = re.findall(rf"Label {number}(.)\.\n\n```diff\n[^`]*\+(.)\n```", text)
            assert sorted(pairs) == [(each, each) for each in sorted(self.answers[f"a{number}"])]
            assert text.count("Label") == len(pairs)


TestCollection = Collection.TestCase
TestCollection.settings = settings(max_examples=15, stateful_step_count=12)
