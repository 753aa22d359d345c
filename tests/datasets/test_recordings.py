"""Examples from recordings of real editing."""

import gzip
import json
import os

import pytest

from edit_spec import ParseError, apply_patch, check_spec, datasets, read_examples
from edit_spec import evaluation as ev

from ..support.data import SESSIONS, json_lines, needs_sessions, read, vectors, write
from ..support.sessions import SECRET, Session

NAME = "a.workspaceRecording.jsonl"


def examples_of(log, **options):
    return list(datasets.from_recording(write(NAME, json_lines(*log)), **options))


def described(spec):
    excerpt = spec.cursor_excerpt()
    history = [
        {
            "path": event.path,
            "predicted": event.predicted,
            "lines": [line for line in event.diff.split("\n") if line.startswith(("+", "-"))],
        }
        for event in spec.edit_events()
    ]
    return {
        "name": spec.name,
        "tags": spec.tags,
        "path": spec.cursor_path,
        "before": excerpt.before,
        "after": excerpt.after,
        "history": history,
        "expected": [apply_patch(patch, excerpt.text).text for patch in spec.expected_patches],
    }


@vectors("recording")
def test_vector(case):
    assert list(map(described, examples_of(case["log"], all=True))) == case["examples"]


def assert_sound(specs):
    assert {each.severity for spec in specs for each in check_spec(spec)} == {"warning"}
    summary = ev.summarize(ev.evaluate(specs, baseline="expected", on_error=pytest.fail))
    assert summary["edit_progress"] == 100


@pytest.mark.parametrize("seed", range(25))
def test_an_example_shows_its_moment_and_expects_a_text_that_followed(seed):
    session = Session(seed)
    specs = examples_of(session.log, all=True)
    assert_sound(specs)
    for spec in specs:
        number, found = int(spec.name.removeprefix("a-")), described(spec)
        path, text, cursor = session.states[number]
        assert found["path"] == path
        assert found["before"] == text[:cursor]
        assert found["after"] == text[cursor:]
        later = {state[:2] for n, state in session.states.items() if n >= number}
        assert {(path, expected) for expected in found["expected"]} <= later
        assert SECRET not in spec.to_json() and ".env" not in spec.to_json()


@pytest.mark.parametrize("seed", range(10))
def test_the_default_is_a_sample_that_stays_as_the_log_grows(seed):
    log = Session(seed, 120).log
    sample, every = examples_of(log), examples_of(log, all=True)
    assert all(spec in every for spec in sample)
    assert len(sample) < len(every) / 2 and sample != examples_of(log, seed=1)

    shorter = log[: len(log) * 3 // 4]
    settled = [
        spec
        for spec in examples_of(shorter)
        if log[int(spec.name.removeprefix("a-"))]["time"] < shorter[-1]["time"] - 360_000
    ]
    assert settled == sample[: len(settled)] != []


LOG = Session(0).log
LINES = json_lines(*LOG)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
        ("a.jsonl", LINES + '{"kind": "chan'),
        ("a.jsonl.gz", gzip.compress(LINES.encode())),
        ("a.json", json.dumps({"log": LOG}, indent=1)),
    ],
    ids=["as Windows saves it", "still being written", "gzipped", "one object"],
)
def test_each_form_of_a_log_gives_the_same_examples(name, content):
    assert list(datasets.from_recording(write(name, content))) == examples_of(LOG)


@pytest.mark.parametrize(
    "bad",
    [
        "broken",
        '{"name": "an example"}',
        '{"kind": "changed", "id": 0, "edit": [[0, "1", ""]]}',
        '{"kind": "setContent", "id": [], "content": ""}',
        '{"kind": "setContent", "id": 0, "time": NaN, "content": ""}',
    ],
)
def test_a_bad_line_is_an_error_with_its_number(bad):
    with pytest.raises(ParseError) as raised:
        list(datasets.from_recording(write(NAME, f"{json_lines(*LOG[:2])}{bad}\n")))
    assert (raised.value.path, raised.value.line) == (NAME, 3)


def test_a_torn_line_and_an_empty_log_are_reported_and_the_rest_is_read(cli):
    later = [each | {"time": each["time"] + LOG[-1]["time"]} for each in LOG]
    write(f"logs/{NAME}", json_lines(*LOG[:4]) + '{"kind":"chan' + json_lines(*later))
    write("logs/empty.workspaceRecording.jsonl", "")
    run = cli("from-recording", "logs", "--all")
    assert run.status == 0 and run.out.count("\n") >= len(examples_of(LOG, all=True))
    assert f"{NAME}:5: this line is torn" in run.err and "the recording is empty" in run.err


def typing(*entries, path="a.py"):
    """Return a log in which a line is typed at once, and the entries follow."""
    return [
        {"kind": "documentEncountered", "id": 0, "time": 0, "relativePath": path},
        {"kind": "setContent", "id": 0, "time": 0, "content": "x = 1\n"},
        {"kind": "changed", "id": 0, "time": 0, "edit": [[6, 6, "y = 2\n"]]},
        *entries,
    ]


def change(time, *edit, **more):
    return {"kind": "changed", "id": 0, "time": time, "edit": [list(edit)], **more}


def test_a_path_is_decoded():
    (spec,) = examples_of(typing(change(900, 12, 12, "z"), path="my%20caf%C3%A9.py"), all=True)
    assert spec.cursor_path == "my café.py"


@pytest.mark.parametrize("kind", ["applicationStart", "closed", "documentEncountered"])
def test_time_away_from_a_file_is_not_silence(kind):
    away = {"kind": kind, "id": 0, "time": 1000, "relativePath": "a.py"}
    back = change(60_000, 12, 12, "z")
    assert ["quiet" in spec.tags for spec in examples_of(typing(back), all=True)] == [True]
    assert examples_of(typing(away, back), all=True) == []


@pytest.mark.parametrize(
    "name", ["MainThreadTextEditor", "pushEditOperation", "editSessionUndoRedo"]
)
def test_a_change_that_nobody_typed_is_no_answer(name):
    made = change(900, 12, 12, "z = 3\n", metadata={"source": "unknown", "name": name})
    assert examples_of(typing(made), all=True) == []


def test_an_undo_is_no_answer_but_one_retyped_character_is():
    def names(start, text):
        log = typing(change(900, start, 11, ""), change(20_000, start, start, text))
        return [spec.name for spec in examples_of(log, all=True)]

    assert "a-4" not in names(8, "= 2") and "a-4" in names(10, "2")


@pytest.mark.parametrize(("name", "content"), [("a.json", "[]"), ("a.md", "# A\n")])
def test_another_file_is_not_a_recording(cli, name, content):
    run = cli("from-recording", write(name, content))
    assert run.status == 1
    assert "not a workspace recording" in run.err


def test_a_document_is_ignored_from_an_entry_that_does_not_fit_until_it_is_set(cli):
    misfit = {"kind": "changed", "id": 0, "time": 0, "edit": [[0, 10**6, ""]]}
    broken = [*LOG[:6], misfit, *LOG[6:]]
    run = cli("from-recording", write(NAME, json_lines(*broken)), "--all")
    assert run.status == 0
    assert run.err.count("warning:") == 1
    assert f"{NAME}:7:" in run.err
    assert "b.rs" in run.out and "a.py" not in run.out
    with pytest.warns(UserWarning, match="does not fit"):
        repaired = examples_of([*LOG[:6], misfit, LOG[1], *LOG[6:]], all=True)
    assert len(repaired) == len(examples_of(LOG, all=True))


@pytest.mark.parametrize("path", ["/home/a.py", "C:\\a.py", "..\\a.py", "file:/a.py", None])
def test_no_path_outside_the_workspace_gives_an_example(path):
    specs = examples_of([LOG[0] | {"relativePath": path}, *LOG[1:]], all=True)
    assert {event.path for spec in specs for event in spec.edit_events()} == {"b.rs"}


def test_a_folder_is_searched_and_its_examples_pass_check_with_one_warning(cli):
    logs = {"one": LOG, ".two": Session(1).log}
    for folder, log in logs.items():
        write(os.path.join("storage", folder, "current.workspaceRecording.jsonl"), json_lines(*log))
    assert cli("from-recording", "storage", "-o", "evals.jsonl").status == 0
    assert len(list(read_examples("evals.jsonl"))) == sum(map(len, map(examples_of, logs.values())))
    checked = cli("check", "evals.jsonl", "--format", "concise")
    assert (checked.status, checked.out.count("[no-repository]")) == (0, 1)


def test_the_output_never_replaces_a_recording(cli):
    run = cli("from-recording", write(NAME, LINES), "-o", NAME, "--force")
    assert (run.status, read(NAME)) == (2, LINES)


@needs_sessions
@pytest.mark.parametrize("name", ["typescript", "svelte"])
def test_a_real_recording(name):
    specs = list(datasets.from_recording(SESSIONS / f"{name}.workspaceRecording.jsonl.gz"))
    assert len(specs) > 100
    assert_sound(specs)
    reachable = sum(ev.format_prompt(spec)["expected_output"] is not None for spec in specs)
    assert reachable >= 0.95 * len(specs)
