"""Mistakes that need no clone, a project's settings, and `check_paths`."""

import json
import os

import attrs
import pytest

import edit_spec
from edit_spec import Clones, ExampleSpec, ParseError, check_markdown, check_paths, fix_markdown

from ..support.data import (
    HEADER,
    RECORD,
    REVISION,
    ROOT,
    SOUND,
    changed,
    example,
    json_lines,
    read,
    section,
    write,
)
from ..support.keys import KEY
from ..support.repository import commit, git, make_clone

CONFLICT = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> other\n"


def rules(findings):
    return [(finding.rule, finding.severity) for finding in findings]


@pytest.mark.parametrize("before", ["revision", "# finish", "## Cursor", "-    pri", "```diff"])
def test_a_merge_conflict_is_the_one_finding(before):
    text = changed(before, CONFLICT.format("ours", "theirs") + before)
    (finding,) = check_markdown(text)
    assert (finding.rule, finding.severity, finding.fixable) == ("merge-conflict", "error", False)
    assert "merge conflict" in finding.message


def test_a_conflict_in_prose_never_becomes_the_name():
    with pytest.raises(ParseError, match="merge conflict"):
        ExampleSpec.from_markdown(changed("## Cursor", CONFLICT.format("a", "b") + "## Cursor"))


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_conflict_in_json_is_named(name):
    write(name, CONFLICT.format(json.dumps(RECORD), json.dumps(RECORD | {"name": "two"})))
    assert "merge conflict" in check_paths(only_examples=True)[0].message


def test_an_example_about_a_conflict_is_possible():
    code = CONFLICT.format("x = 1", "x = 2")
    spec = ExampleSpec.from_texts("f.py", [code], cursor=0, expected=["x = 2\n"], name="resolve")
    spec.repository_url, spec.revision = RECORD["repository_url"], REVISION
    assert check_markdown(spec.to_markdown()) == []


@pytest.mark.parametrize(
    ("typed", "meant", "value"),
    [
        ("tag", "tags", ["a"]),
        ("rejected_pach", "rejected_patch", ""),
        ("cursor_postion", "cursor_position", RECORD["cursor_position"]),
    ],
)
def test_a_misspelt_json_key_is_found_and_fixed(cli, typed, meant, value):
    write("a.json", json.dumps({k: v for k, v in RECORD.items() if k != meant} | {typed: value}))
    assert ("unknown-key", "error") in rules(check_paths("a.json", only_examples=True))
    assert cli("check", "--fix", "--only-examples", "a.json").status == 0
    assert json.loads(read("a.json")) == RECORD | {meant: value}


def test_an_unfenced_diff_is_fixed_unless_prose_follows():
    fenced = example(section("Edit History", diff := HEADER + "@@ -1 +1 @@\n-a\n+    b\n c\n"))
    bare = fenced.replace(f"```diff\n{diff}```\n", diff)
    assert fix_markdown(bare) == fenced
    (finding,) = check_markdown(bare.replace(diff, diff + "\nA remark.\n"))
    assert (finding.rule, finding.fixable) == ("unfenced-diff", False)
    assert check_markdown(example("## Edit History\n\n- one\n- two\n")) == []


@pytest.mark.parametrize("path", ["src/f:12", "src/f:12:3", "src\\f", "src/f#L4"])
def test_a_cursor_path_from_an_editor_is_fixed(path):
    patch = section("Expected Patch", "--- a/src/f\n+++ b/src/f\n-a\n+b\n")
    right = example(section("Cursor Position", "a<|user_cursor|>\n", info="src/f"), patch)
    assert rules(check_markdown(wrong := right.replace("```src/f", f"```{path}"))) == [
        ("cursor-path", "error")
    ]
    assert fix_markdown(wrong) == right


def in_clone(revision):
    return json_lines(RECORD | {"revision": revision})


def test_a_clone_that_lacks_the_revision_says_so(cli):
    revision = make_clone(".", {"f": "a\n"})
    slip = revision[:9] + "01"[revision[9] == "0"] + revision[10:]
    write("a.jsonl", in_clone(slip))
    assert rules(check_paths()) == [("revision-not-found", "error")]
    spec = next(edit_spec.read_examples("a.jsonl"))
    with Clones(".") as clones:
        assert edit_spec.fix_spec(spec, clones=clones).revision == revision
    write("a.jsonl", in_clone(REVISION))
    run = cli("check")
    assert (run.status, "warning[revision-not-found]" in run.out) == (0, True)
    assert "the clone lacks the revision" in run.out and "--checkout" not in run.out


def test_a_shallow_clone_is_named_once(cli):
    revision = make_clone("full", {"f": "a\n"})
    commit("full", {"f": "b\n"})
    git(".", "clone", "-q", "--depth=1", f"file://{os.path.abspath('full')}", "clones/shop")
    write("a.jsonl", in_clone(revision) * 2)
    write("edit-spec.toml", 'checkouts = ["clones", "missing"]')
    assert cli("check", "a.jsonl").err.count("--unshallow") == 1


def test_check_paths_finds_what_the_command_does(cli):
    write("a.md", SOUND.replace("\n", "\r\n"))
    write("b.md", changed(REVISION, "main") + "\n<!-- edit-spec: ignore unpinned-revision -->\n")
    findings = check_paths()
    assert [finding.rule for finding in findings] == ["front-matter-layout", "duplicate-name"]
    assert list(map(attrs.asdict, findings)) == json.loads(cli("check", "--format", "json").out)
    assert list(map(str, findings)) == cli("check", "--format", "concise").out.splitlines()


@pytest.mark.parametrize(
    ("name", "head"), [("pyproject.toml", "[tool.edit-spec]\n"), ("edit-spec.toml", "\ufeff")]
)
def test_the_nearest_settings_apply(cli, monkeypatch, name, head):
    write(name, head + 'ignore = ["unpinned-revision"]\n')
    write("sub/pyproject.toml", "[project]\n")
    write("sub/a.md", changed(REVISION, "main"))
    monkeypatch.chdir("sub")
    assert (check_paths(), cli("check", "--strict").status) == ([], 0)
    for wrong in ('ignore = ["nothing"]', "ignores = []", 'ignore = "secret"', "["):
        write(f"../{name}", head + wrong)
        run = cli("check")
        assert (run.status, name in run.err) == (2, True)


def test_the_hint_gives_the_setting_that_allows_a_key_in_every_command(cli):
    make_clone(".", {"tests/f.py": f'token = "{KEY}"\n', "src/f.py": f'token = "{KEY}"\n'})
    line = 'allow-secrets = ["tests/f.py"]'
    assert line in cli("new", "tests/f.py:1:1", "-o", "a.md", "--allow-secrets").err
    assert line in check_paths()[0].hint
    assert cli("format-prompt", "a.md").status == 1
    write("edit-spec.toml", line)
    assert check_paths() == []
    assert cli("format-prompt", "a.md", "-o", "a.jsonl").status == 0
    assert cli("eval", "a.jsonl", "--baseline", "no-edit").status == 0
    assert cli("new", "tests/f.py:1:2").status == 0
    assert cli("new", "src/f.py:1:1").status == 1


def test_show_names_a_misplaced_cursor_and_takes_a_name(cli):
    patch = HEADER + " b<|user_cursor|>\n-a\n+c\n"
    write("a.jsonl", json_lines(RECORD, RECORD | {"name": "two", "expected_patches": [patch]}))
    assert "misplaced" not in cli("show", "a.jsonl", "--name", "one").out
    assert "misplaced cursor" in cli("show", "a.jsonl", "--name", "two").out
    assert cli("show", "a.jsonl", "--name", "three").status == 1


def test_the_version_is_the_packages():
    assert f'\nversion = "{edit_spec.__version__}"\n' in read(ROOT / "pyproject.toml")
