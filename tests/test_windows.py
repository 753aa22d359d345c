"""What differs on Windows. The tests without a mark run on every platform."""

import os
import shutil
import stat
import subprocess
from pathlib import Path
from types import SimpleNamespace

from edit_spec._cli.context import _language_server
from edit_spec._lock import try_to_lock
from edit_spec._paths import file_of, relative_path
from edit_spec.evaluation._context.folder import WorkFolder

from .support.data import COMMAND, RECORD, SOUND, json_lines, read, write
from .support.platforms import only_on_windows
from .support.server import serving


@only_on_windows
def test_patterns_are_expanded(cli):
    write("evals/a.md", SOUND)
    assert (
        cli("check", "evals\\*.md").out
        == "Checked 1 example: no findings; 1 not replayed (give a clone with --checkout DIR).\n"
    )
    assert cli("check", "evals\\*.json").status == 2


@only_on_windows
def test_a_servers_path_keeps_its_backslashes():
    _, command = _language_server(r'python="C:\Program Files\ty.exe" C:\x')
    assert command == [r"C:\Program Files\ty.exe", r"C:\x"]


@only_on_windows
def test_a_drives_colon_may_be_escaped():
    assert file_of("file:///c%3A/a%20b.py") == r"C:\a b.py"


@only_on_windows
def test_a_path_on_another_drive_stays_absolute():
    assert relative_path(r"D:\evals\a.md", r"C:\work") == "D:/evals/a.md"


@only_on_windows
def test_an_example_is_not_written_to_a_device(cli):
    cli("convert", write("a.jsonl", json_lines(RECORD | {"name": "nul"})), "-m", "-o", "out")
    assert os.listdir("out") == ["example-nul.md"]


def test_a_lock_is_held_until_its_file_is_closed():
    with open("lock", "ab") as second:
        with open("lock", "ab") as first:
            assert try_to_lock(first)
            assert not try_to_lock(second)
        assert try_to_lock(second)


def test_a_finished_run_lets_go_of_its_store(cli):
    write("a.jsonl", json_lines(RECORD))
    with serving() as server:
        assert cli("predict", "a.jsonl", *server.options, "-o", "b.jsonl").status == 0
    shutil.rmtree(".edit-spec")
    assert sorted(os.listdir()) == ["a.jsonl", "b.jsonl"]


def test_standard_input_is_not_the_output():
    with write("a.jsonl", json_lines(RECORD)).open("rb") as stream, open("a.jsonl", "ab") as output:
        command = [*COMMAND, "convert", "-"]
        done = subprocess.run(command, stdin=stream, stdout=output, stderr=subprocess.PIPE)
    assert b"also the output" in done.stderr


def test_of_names_that_differ_in_case_the_edited_one_is_kept():
    files = [("NOTES", (stat.S_IFREG, "id")), ("notes", (stat.S_IFREG, "id"))]
    files.append(("link", (stat.S_IFLNK, "id")))  # Windows may lack the privilege to make it.
    clone = SimpleNamespace(read=lambda *_: b"notes")
    revision = SimpleNamespace(name="HEAD", clone=clone, files=lambda: files)
    folder = WorkFolder()
    try:
        for text in ("edited", "edited again"):
            folder.lay_out(revision, {"notes": text})
            assert read(Path(folder.root, "notes")) == text
    finally:
        folder.close()
