"""`edit-spec check`."""

import collections
import gzip
import json
import os
import shutil
import subprocess

import pytest

from ..support.data import (
    COMMAND,
    RECORD,
    REVISION,
    SAMPLES,
    SOUND,
    STRAY,
    ZED_EVALS,
    changed,
    example,
    json_lines,
    needs_zed_evals,
    read,
    section,
    write,
)
from ..support.platforms import needs_git, needs_unix

UNPINNED = changed(REVISION, "main")

HOW = " (give a clone with --checkout DIR).\n"


def findings(cli, *arguments):
    return json.loads(cli("check", "--format", "json", *arguments).out)


@needs_zed_evals
def test_zeds_evals_give_exactly_the_known_findings(cli):
    places = collections.defaultdict(list)
    for found in findings(cli, ZED_EVALS):
        places[found["rule"]].append((os.path.basename(found["path"]), found["line"]))
    legacy, stray = places.pop("legacy-patch-cursor"), places.pop("stray-diff-line")
    assert (len(legacy), len({name for name, _ in legacy})) == (17, 5)
    assert [name for name, _ in stray] == ["flask--add-test-function.md"] * 10
    past_end = [("flask--add-import-statement.md", 54), ("terraform--add-comment.md", 40)]
    assert places == {"cursor-past-line-end": past_end}


@needs_zed_evals
def test_fixing_zeds_evals_leaves_the_two_carets_past_a_lines_end(cli):
    def inline_cursors():
        records = map(json.loads, cli("convert", "evals").out.split("\n")[:-1])
        return sum("<|user_cursor|>" in patch for r in records for patch in r["expected_patches"])

    shutil.copytree(ZED_EVALS, "evals", copy_function=shutil.copyfile)
    os.chmod("evals", 0o755)
    before = inline_cursors()
    left = {os.path.basename(found["path"]) for found in findings(cli, "evals", "--fix")}
    assert left == {"flask--add-import-statement.md", "terraform--add-comment.md"}
    assert inline_cursors() - before == 16


def test_the_formats(cli):
    write("a.md", UNPINNED)
    message = "`main` is not a full commit hash, so its meaning can change"
    hint = "set revision to the hash that `git rev-parse 'main^{commit}'` prints"
    summary = "Checked 1 example: 1 warning; 0 fixable with --fix; 1 not replayed" + HOW
    assert cli("check").out == (
        f"warning[unpinned-revision]: {message}\n --> a.md:3:1\n  |\n"
        f'3 | revision = "main"\n  | ^\n  = hint: {hint}\n\n{summary}'
    )
    concise = f"a.md:3:1: warning[unpinned-revision] {message} (hint: {hint})\n"
    assert cli("check", "--format", "concise") == (0, concise, summary)
    assert cli("check", "--format", "github").out == (
        f"::warning file=a.md,line=3,col=1,title=unpinned-revision::{message}%0Ahint: {hint}\n"
    )
    assert findings(cli) == [
        {"path": "a.md", "line": 3, "column": 1, "rule": "unpinned-revision"}
        | {"severity": "warning", "message": message, "hint": hint, "fixable": False}
        | {"example": "finish-print"}
    ]


@pytest.mark.parametrize(
    ("before", "cells"),
    [("\t", 4), ("日本", 4), ("👩\u200d💻🇯🇵", 4), ("e\u0301", 1), ("\x1b", len("\\x1b"))],
)
def test_the_caret_stands_under_its_character(cli, before, cells):
    text = example(
        section("Cursor Position", f"<|user_cursor|>\n{before}<|user_cursor|>\n", info="f")
    )
    caret = cli("check", write("a.md", text)).out.split("\n")[4]
    assert caret == "   | " + " " * cells + "^"


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (SOUND, "--strict", 0),
        (UNPINNED, "", 0),
        (UNPINNED, "--strict", 1),
        (STRAY, "", 1),
        (STRAY, "--ignore syntax,stray-diff-line", 0),
        (STRAY, "--select syntax", 0),
        (STRAY, "--fix", 0),
        (STRAY, "--diff", 1),
        (SOUND, "--diff", 0),
        (SOUND, "--select sintax", 2),
        (STRAY, "missing.md", 2),
    ],
    ids=lambda value: "" if len(str(value)) > 50 else None,
)
def test_exit_status(cli, text, options, status):
    assert cli("check", write("a.md", text), *options.split()).status == status


def test_fix_repairs_in_place_and_leaves_a_clean_file_untouched(cli):
    write("flawed.md", STRAY)
    clean = write("clean.md", changed("# finish", "# other")).stat()
    assert (
        cli("check", "--fix").out
        == "Checked 2 examples: no findings left, 1 fixed; 2 not replayed" + HOW
    )
    assert read("flawed.md") == SOUND
    assert (os.stat("clean.md").st_ino, os.stat("clean.md").st_mtime_ns) == (
        clean.st_ino,
        clean.st_mtime_ns,
    )


def test_fix_keeps_a_file_compressed(cli):
    path = write("a.md.gz", gzip.compress(STRAY.encode()))
    assert cli("check", "--fix").status == 0
    assert gzip.decompress(path.read_bytes()).decode() == SOUND


def test_fix_leaves_an_ignored_rule(cli):
    cli("check", write("a.md", "\ufeff" + STRAY), "--fix", "--ignore", "stray-diff-line")
    assert read("a.md") == STRAY


@pytest.mark.parametrize(
    "text", [STRAY, "\ufeff" + STRAY.replace("\n", "\r\n")], ids=["lf", "crlf"]
)
@needs_git
def test_diff_changes_nothing_and_git_applies_it(cli, text):
    diff = cli("check", write("my a.md", text), "--diff").out
    assert read("my a.md") == text
    subprocess.run(["git", "apply"], input=diff.encode(), check=True)
    assert read("my a.md") == SOUND


def test_a_named_file_is_checked_unless_only_examples_is_given(cli):
    files = [write("README.md", "# Hello\n"), write("package.json", "{}")]
    assert {found["path"] for found in findings(cli, *files)} == {"README.md", "package.json"}
    assert findings(cli, "--only-examples", *files, write("a.txt", "")) == findings(cli) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", changed("+++\n", "---\n", SOUND.replace("+++\n", "---\n", 1))),
        ("a.md", SOUND.encode("utf-16")),
        ("a.md", changed("# finish", "# café").encode("latin-1")),
        ("a.jsonl", json_lines(RECORD)[:-9]),
        ("a.json", json.dumps([RECORD], indent=2).replace('"one"', "'one'")),
    ],
    ids=["yaml fences", "utf-16", "latin-1", "cut short", "bad array"],
)
def test_a_broken_example_in_a_folder_still_counts(cli, name, content):
    write(name, content)
    assert [found["rule"] for found in findings(cli) if found["severity"] == "error"] == ["syntax"]


def test_a_file_named_twice_is_not_its_own_duplicate(cli):
    assert findings(cli, write("a.md", SOUND), "./a.md", ".") == []


@pytest.mark.parametrize("format", ["full", "concise", "json", "github"])
@needs_unix("file names with control characters")
def test_a_files_text_stays_text(cli, format):
    text = changed(REVISION, "\\u001b[2J\\n::error::50% ##[group]\\r")
    out = cli("check", write("a,b:\x1b.md", text), "--format", format).out
    assert "\x1b" not in out
    assert "\r" not in out
    assert "\n::error" not in out
    if format == "github":
        assert out.startswith("::warning file=a%2Cb%3A\\x1b.md,")
        assert "50%25" in out
        assert "##[" not in out


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [(["check", SAMPLES], "regex"), (["convert", *SAMPLES.glob("*.json")], "mistune")],
)
def test_slow_imports_wait_until_they_are_needed(arguments, unneeded):
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, env=env, check=True)
    imported = done.stderr.decode().split()
    assert "attrs" in imported
    assert unneeded not in imported
