"""Mistakes that people really make are found, and what is right raises no alarm."""

import json
import random

import pytest

from edit_spec import Clones, ExampleSpec, check_markdown, check_spec, fix_spec, make_patch

from ..support.data import HEADER, RECORD, SOUND, changed, example, section
from ..support.repository import commit, git, make_clone


def rules(**fields):
    return [found.rule for found in check_spec(ExampleSpec.from_dict(RECORD | fields))]


def edit(path, old="a", new="b"):
    return f"--- a/{path}\n+++ b/{path}\n@@ ... @@\n one\n two\n-{old}\n+{new}\n three\n"


@pytest.mark.parametrize("path", ["f", "./f", "b/f", "b/./f"])
def test_every_spelling_of_a_path_is_the_same_file(path):
    fields = {
        "repository_url": "https://host/a/b",
        "cursor_position": "one\ntwo\na<|user_cursor|>\nthree\n",
    }
    assert rules(**fields, expected_patches=[edit(path, "x")]) == ["excerpt-mismatch"]
    assert rules(**fields, expected_patches=[edit("f")], rejected_patch=edit(path)) == [
        "rejected-is-expected"
    ]
    assert "repeated-edit" in rules(**fields, edit_history=edit("f") + edit(path))


def test_a_recent_files_line_is_read_once():
    text = example(section("Recently Opened Files", "a/.. \t3\n", info=""))
    found = check_markdown(text) + check_spec(ExampleSpec.from_markdown(text))
    assert [finding.rule for finding in found] == ["unsafe-path"] * 2


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"repository_url": "ssh://git@host/acme/shop"}, "zed-cannot-check-out"),
        ({"repository_url": "https://host/acme/group/shop"}, "zed-cannot-check-out"),
        ({"repository_url": "https://host/acme/shop/"}, "zed-cannot-check-out"),
        ({"name": ".gitignore-1"}, "zed-cannot-check-out"),
        ({"repository_url": "https://github.com/acme/shop/tree/main"}, "missing-repository"),
        ({"edit_history": "--- a/g\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"}, "zed-misreads-diff"),
        ({"expected_patches": ["--- a/f\n+++ b/g\n-a\n+b\n"]}, "accidental-rename"),
        ({"cursor_position": "<|marker_1|>a<|user_cursor|>\n"}, "leftover-marker"),
    ],
)
def test_a_mistake_is_found(fields, rule):
    assert rule in rules(**fields)


def test_an_ancestor_of_a_hash_is_pinned():
    assert rules(revision=RECORD["revision"] + "~1") == []


def test_a_cursor_move_alone_is_explained():
    spec = ExampleSpec.from_dict(
        RECORD | {"expected_patches": [HEADER + "-a\n+<|user_cursor|>a\n"]}
    )
    (finding,) = check_spec(spec)
    assert "cursor move alone" in f"{finding.message} {finding.hint}"


def test_a_record_is_repaired_like_its_markdown():
    spec = ExampleSpec.from_markdown(changed(" def total", "def total"))
    before = spec.to_json()
    assert fix_spec(spec) == ExampleSpec.from_markdown(SOUND)
    assert spec.to_json() == before


def repetitive_code(rng):
    body = ["    app = make()\n", "    with app.context():\n", "        check(app)\n", "\n", "\n"]
    return [line for n in range(12) for line in [f"def test_{n}():\n", *body[rng.randrange(2) :]]]


def test_a_history_of_repetitive_code_raises_no_alarm():
    rng = random.Random(0)
    lines = repetitive_code(rng)
    revision = make_clone("shop", {"src/f": "".join(lines)})
    specs = []
    for number in range(60):
        # One change, made in three places: uncommitted, in the history, and expected.
        texts = ["".join(lines)]
        new = [f"        check(app, {number})\n"] * rng.randrange(1, 3)
        for _ in range(3):
            row = rng.choice([n for n, line in enumerate(lines[:-4]) if line.startswith(" ")])
            lines[row : row + rng.randrange(2)] = new
            texts.append("".join(lines))
        uncommitted, history, patch = (
            make_patch(*texts[n : n + 2], path="src/f") for n in range(3)
        )
        before = texts[2].splitlines(keepends=True)
        excerpt = "".join(before[max(row - 9, 0) : row]), "".join(before[row : row + 9])
        if patch and texts[2].count("".join(excerpt)) == 1:
            fields = {
                "revision": revision,
                "uncommitted_diff": uncommitted,
                "edit_history": history,
                "cursor_path": "src/f",
                "cursor_position": "<|user_cursor|>".join(excerpt),
                "expected_patches": [patch],
            }
            specs.append(ExampleSpec.from_dict(RECORD | fields))
        revision = commit("shop", {"src/f": texts[-1]})
    assert len(specs) > 50
    with Clones("shop") as clones:
        assert [found for spec in specs for found in check_spec(spec)] == []
        assert [found for spec in specs for found in check_spec(spec, clones=clones)] == []


def test_a_folder_whose_mode_has_a_leading_zero_is_a_folder(tmp_path):
    make_clone("shop", {"src/f": "a\n"})
    inner = bytes.fromhex(git("shop", "rev-parse", "HEAD:src").strip())
    (tmp_path / "tree").write_bytes(b"040000 src\0" + inner)
    tree = git("shop", "hash-object", "-w", "--literally", "-t", "tree", tmp_path / "tree").strip()
    revision = git("shop", "commit-tree", "-m", "Pad", tree).strip()
    with Clones("shop") as clones:
        assert (
            clones.reader(ExampleSpec.from_dict(RECORD | {"revision": revision}))("src/f") == "a\n"
        )


def test_a_finding_in_json_lines_names_its_example(cli):
    record = json.dumps(RECORD | {"name": "the one", "revision": "main"})
    (finding,) = json.loads(cli("check", "-", "--format", "json", stdin=record).out)
    assert finding["example"] == "the one"
    assert "`the one`" in finding["message"]
