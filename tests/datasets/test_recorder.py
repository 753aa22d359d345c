"""`edit-spec record`, with messages that the tests make."""

import os
import re
import stat
import sys
import tempfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edit_spec.datasets._recordings.recorder import Recorder

from ..support.data import write
from ..support.editor import (
    INITIALIZE,
    about,
    changed,
    entries_in,
    logs_in,
    opened,
    replacing,
    replayed,
    serve,
)
from ..support.repository import make_clone

KEY = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
SHUTDOWN = {"id": 2, "method": "shutdown"}
TEXTS = st.text("ab \n\r\f\u2028é😀😁", max_size=12)


@pytest.fixture(autouse=True)
def clone():
    make_clone(".", {"a.py": "x = 1\n", ".gitignore": "built*.py\n!built_by_hand.py\n"})


def recorded(*messages):
    with tempfile.TemporaryDirectory() as folder:
        recorder = Recorder(folder, print, allow_secrets=False)
        for message in messages:
            recorder.take(message["method"], message["params"])
        recorder.close()
        return entries_in(folder)


def position(text, index):
    lines = re.split(r"\r\n|\r|\n", text[:index])
    return len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2


@given(TEXTS, st.data())
def test_replaying_the_log_gives_the_editors_text(text, data):
    messages = [opened("a.py", text)]
    for count in data.draw(st.lists(st.integers(1, 3), max_size=6)):
        changes = []
        for _ in range(count):
            new = data.draw(TEXTS)
            places = [
                n for n in range(len(text) + 1) if text[max(n - 1, 0) : n + 1] != "\r\n" or not n
            ]
            if data.draw(st.integers(0, 5)):
                start, stop = sorted(data.draw(st.sampled_from(places)) for _ in "ab")
                changes.append(replacing(position(text, start), position(text, stop), new))
                text = text[:start] + new + text[stop:]
            else:
                changes.append({"text": (text := new)})
        messages.append(changed("a.py", *changes))
    assert replayed(recorded(*messages)) == {"a.py": text}


def test_a_change_is_trimmed_and_distant_ones_are_a_tools():
    text = "x = 1\n" * 40
    distant = [replacing((row, 0), (row, 1), "y") for row in (30, 0)]
    whole = {"text": "z = 1\n" + "x = 1\n" * 38 + "z = 1\n"}
    line = replacing((1, 0), (2, 0), "x = 12\n")
    steps = [changed("a.py", *each) for each in ([line], distant, [whole])]
    log = [each for each in recorded(opened("a.py", text), *steps) if each["kind"] == "changed"]
    assert log[0]["edit"] == [[11, 11, "2"]]
    assert ["metadata" in each for each in log] == [False, True, True, True]


def test_a_save_sets_the_text_only_if_it_differs():
    saves = [about("a.py", "textDocument/didSave", text=text) for text in ("a\n", "b\n")]
    log = recorded(opened("a.py", "a\n"), *saves, about("a.py", "textDocument/didClose"))
    kinds = [
        "header",
        "documentEncountered",
        "setContent",
        "saved",
        "saved",
        "setContent",
        "closed",
    ]
    assert [each["kind"] for each in log] == kinds and replayed(log) == {"a.py": "b\n"}


@pytest.mark.parametrize("path", [".env", "built.py", "../outside.py", ".git/a.py", "notes.bin"])
def test_nothing_is_written_of_a_document_that_is_not_to_be_recorded(path):
    assert recorded(opened(path, "x = 1\n"), changed(path, {"text": "y\n"})) == []


@pytest.mark.parametrize("path", ["built_by_hand.py", "not/saved/100% é.py"])
def test_other_source_files_are_recorded(path):
    assert replayed(recorded(opened(path, "x = 1\n"))) == {path: "x = 1\n"}


def test_a_document_is_private_from_when_it_has_a_key():
    paste, later = {"text": f'x = "{KEY}"\n'}, {"text": "later\n"}
    start = opened("a.py", "x = 1\n")
    log = recorded(start, changed("a.py", paste), changed("a.py", later), opened("a.py", "again"))
    assert log[-1]["kind"] == "private" and replayed(log) == {}


@pytest.mark.parametrize(
    "bad",
    [
        b"no header\r\n",
        b"Content-Length: 3\r\n\r\n[1]",
        b"Content-Length: 2\r\n\r\n\xff{",
        b"\r\n",
        {"method": 7, "params": []},
        {"id": 9, "result": None},
        {"method": "textDocument/didOpen", "params": {"textDocument": {"uri": "\0", "text": ""}}},
        {
            "method": "textDocument/didOpen",
            "params": {"textDocument": {"uri": "file://[", "text": ""}},
        },
    ],
)
def test_a_malformed_message_stops_neither_the_server_nor_the_recording(bad):
    wrong = changed("a.py", {"range": {"start": {"line": "0"}}, "text": "c"})
    good = changed("a.py", {"text": "b\n"})
    replies = serve(INITIALIZE, opened("a.py", "a\n"), bad, wrong, good, SHUTDOWN)
    assert [each["id"] for each in replies] == [1, 2]
    assert replayed(entries_in(".git/edit-spec/recordings")) == {"a.py": "b\n"}


def test_a_fault_is_reported_once_and_requests_are_still_answered():
    hover = {"id": 3, "method": "textDocument/hover"}
    opening = opened("a.py", "a\n")
    replies = serve(opening, opening, hover, SHUTDOWN, options=["--dir", write("a file", "")])
    assert [each.get("id", each.get("method")) for each in replies] == ["window/showMessage", 3, 2]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_each_process_has_a_log_that_only_its_owner_can_read():
    for _ in "ab":
        serve(opened("a.py", "a\n"))
    assert [stat.S_IMODE(os.stat(log).st_mode) for log in logs_in(".git")] == [0o600, 0o600]


def test_in_a_terminal_it_says_how_to_set_up_an_editor(capsys, monkeypatch):
    from edit_spec._cli.main import main

    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert main(["record"]) == 0
    said = capsys.readouterr().out
    assert "vim.lsp.enable" in said and os.path.join(".git", "edit-spec", "recordings") in said
