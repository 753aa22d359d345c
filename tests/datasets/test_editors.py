"""What real editors were seen to do, as a scripted client sends it or a log has it."""

import json
import os
import zipfile

import pytest

from edit_spec import datasets
from edit_spec._cli.editors import recipes
from edit_spec.datasets._recordings.recorder import Recorder

from ..support.data import json_lines, write
from ..support.editor import about, changed, entries_in, opened, replacing, replayed, serve
from ..support.keys import KEY
from ..support.platforms import needs_unix
from ..support.repository import git, make_clone

CODE = "".join(f"value_{number} = {number}\n" for number in range(60))


def examples_of(*edits):
    """Each edit is a time and a replacement, or else a time and a kind of entry."""
    log = [
        {"kind": "documentEncountered", "id": 0, "relativePath": "a.py", "time": edits[0][0]},
        {"kind": "setContent", "id": 0, "content": CODE},
        *(
            {"kind": "changed" if edit[1:] else edit[0], "id": 0, "time": time, "edit": [edit]}
            for time, *edit in edits
        ),
    ]
    return list(datasets.from_recording(write("a.jsonl", json_lines(*log)), all=True))


def typing(time, at, text):
    return [(time + 113 * n, at + n, at + n, char) for n, char in enumerate(text)]


def first_lines(specs):
    return {each.text.split("\n")[0] for spec in specs for each in spec.expected_excerpts()}


@pytest.mark.parametrize("delay", [1000, 9500])
def test_an_edit_that_is_undone_is_nobodys_answer(delay):
    edits = [*typing(0, 0, "ok "), *typing(1001, 3, "junk"), (1001 + delay, 3, 7, "")]
    assert first_lines(examples_of(*edits)) == {"ok value_0 = 0"}


def test_an_edit_that_is_undone_much_later_stays_an_answer():
    edits = [*typing(0, 0, "ok "), *typing(1001, 3, "junk"), (20_000, 3, 7, "")]
    assert "ok junkvalue_0 = 0" in first_lines(examples_of(*edits))


def test_a_burst_of_edits_in_distant_places_is_a_tools():
    starts = [CODE.index(f"value_{row} ") for row in range(44, -1, -4)]
    burst = [(5003 + n // 4, at, at, "formatted_") for n, at in enumerate(starts)]
    specs = examples_of(*typing(0, len(CODE), "abc"), *burst)
    assert specs and not any("formatted" in spec.to_json() for spec in specs)


def test_the_newline_that_is_added_on_saving_is_no_moment():
    end = len(CODE)
    specs = examples_of(
        *typing(0, end, "abc"), (900, end + 3, end + 3, "\n"), (905, "saved"), *typing(2000, 0, "x")
    )
    assert {each.text[-3:] for spec in specs for each in spec.expected_excerpts()} == {"abc"}


def test_a_clock_that_is_set_back_gives_no_steps_from_the_future():
    specs = examples_of(*typing(3_600_000, 0, "abc"), *typing(7, 3, "d" * 200))
    assert 0 < max(len(spec.extra["next_steps"]) for spec in specs) < 30


def test_a_file_that_is_opened_again_is_not_logged_again():
    make_clone(".", {"a.py": CODE})
    closed = about("a.py", "textDocument/didClose")
    typed = changed("a.py", replacing((0, 0), (0, 0), "x"))
    serve(
        *[opened("a.py", CODE), closed] * 30,
        opened("a.py", CODE),
        typed,
        closed,
        opened("a.py", CODE),
    )
    log = entries_in(".git")
    assert (sum(each["kind"] == "setContent" for each in log), replayed(log)) == (2, {"a.py": CODE})


@needs_unix("git's own switch for this")
def test_a_repository_of_another_user_is_named_once(cli, monkeypatch):
    make_clone(".", {"a.py": CODE, "b.py": CODE})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    (warning,) = serve(opened("a.py", CODE), opened("b.py", CODE))
    assert "safe.directory" in warning["params"]["message"]
    assert "safe.directory" in cli("from-recording").err


def test_the_logs_of_a_submodule_are_found(cli, monkeypatch):
    make_clone("library", {"a.py": CODE})
    make_clone("top", {})
    git(
        "top",
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        os.path.abspath("library"),
        "sub",
    )
    keys = [changed("top/sub/a.py", replacing((0, n), (0, n), "xyz"[n])) for n in range(3)]
    serve(opened("top/sub/a.py", CODE), *keys)
    monkeypatch.chdir("top")
    assert "xyzvalue_0" in cli("from-recording", "--all").out


def test_zeds_recipe_and_the_extension_have_the_programs_absolute_path(cli):
    assert cli("record", "--vsix", "notes.md").status == 2
    assert cli("record", "--vsix", "a.vsix", "--dir", "logs").status == 0
    with zipfile.ZipFile("a.vsix") as archive:
        manifest = json.loads(archive.read("extension/package.json"))
        assert f"extension/{manifest['main']}" in archive.namelist()
    program = manifest["contributes"]["configuration"]["properties"]["editSpec.path"]["default"]
    assert os.path.isabs(program) and json.dumps(program) in recipes()
    assert manifest["recorderArguments"] == ["record", "--dir", os.path.abspath("logs")]


@pytest.mark.parametrize(
    "keys", [[*KEY[:-1]], [f'"{KEY[4:]}"', *"token = "]], ids=["typed", "pasted"]
)
def test_what_was_written_before_a_key_showed_is_removed(keys):
    make_clone(".", {"a.py": CODE, "b.py": CODE})
    places = range(len(keys)) if len(keys[0]) == 1 else [0, *range(len(keys) - 1)]
    edits = [
        changed("a.py", replacing((0, n), (0, n), key)) for n, key in zip(places, keys, strict=True)
    ]
    later = changed("b.py", replacing((0, 0), (0, 0), "x"))
    (warning,) = serve(
        opened("b.py", CODE), opened("a.py", "\n"), *edits, opened("a.py", "\n"), later
    )
    log = entries_in(".git")
    assert "a.py has what looks like" in warning["params"]["message"]
    assert [each["kind"] for each in log if each.get("id") == 1] == [
        "documentEncountered",
        "private",
    ]
    assert replayed(log) == {"b.py": "x" + CODE}


def test_the_log_stays_whole_if_removing_the_text_fails(monkeypatch):
    make_clone(".", {"a.py": CODE, "b.py": CODE})
    recorder = Recorder(None, print, allow_secrets=False)
    recorder.take(**opened("b.py", CODE))
    monkeypatch.setattr(os, "replace", None)
    with pytest.raises(TypeError):
        recorder.take(**opened("a.py", KEY))
    log = entries_in(".git")
    assert (replayed(log), log[-1]["kind"]) == ({"b.py": CODE}, "private")


def test_half_a_token_in_an_old_log_gives_no_example():
    assert examples_of(*typing(0, 0, KEY[:-1]), (20_000, 0, len(KEY) - 1, "")) == []
