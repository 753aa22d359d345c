"""Real processes that are killed, interrupted, or short of a disk, a reader or a locale."""

import errno
import os
import signal
import subprocess
import sys
import time

import pytest

from ..support.data import COMMAND, RECORD, SAMPLES, SOUND, STRAY, changed, json_lines, read, write
from ..support.platforms import needs_unix

JOBS = pytest.mark.parametrize(
    ("arguments", "content"),
    [
        (["convert", "--in-place", "a.jsonl"], json_lines(RECORD) * 3),
        (["check", "--fix", "a.md"], STRAY),
    ],
    ids=["convert", "check"],
)
# The command, with a signal that arrives when all is written but not yet renamed.
SIGNALLED = """
import os, runpy
os.fsync = lambda descriptor: os.kill(os.getpid(), {0})
unlink = os.unlink  # And a second one, during the cleaning.
os.unlink = lambda path: (os.kill(os.getpid(), {0}), unlink(path))
runpy.run_module("edit_spec", run_name="__main__")
"""


@JOBS
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP"])
@needs_unix("signals")
def test_a_signal_part_way_leaves_the_original(arguments, content, name):
    number = getattr(signal, name)
    path = write(arguments[-1], content)
    command = [sys.executable, "-c", SIGNALLED.format(int(number)), *arguments]
    done = subprocess.run(
        command,
        capture_output=True,
        preexec_fn=lambda: number == signal.SIGKILL or signal.signal(number, signal.SIG_DFL),
    )
    assert read(path) == content
    if number == signal.SIGKILL:
        assert done.returncode == -number
    else:
        assert (done.returncode, os.listdir()) == (128 + number, [path.name])
        assert done.stderr == b"edit-spec: interrupted\n"


@JOBS
def test_a_write_that_runs_out_of_room_leaves_the_original(arguments, content):
    resource = pytest.importorskip("resource")
    path = write(arguments[-1], content)
    done = subprocess.run(
        [*COMMAND, *arguments],
        capture_output=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert done.stderr.decode() == f"edit-spec: error: {path}: File too large\n"
    assert done.returncode == 2
    assert read(path) == content
    assert os.listdir() == [path.name]


@JOBS
def test_a_folder_that_denies_writing_is_an_error(cli, monkeypatch, arguments, content):
    def deny(path, *_):
        raise PermissionError(errno.EACCES, "Permission denied", path)

    path = write(arguments[-1], content)
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", deny)  # A mode would not stop root.
        run = cli(*arguments)
    assert (run.status, run.err) == (2, f"edit-spec: error: {path}: Permission denied\n")
    assert ("stray-diff-line" in run.out) == ("check" in arguments)
    assert (read(path), os.listdir()) == (content, [path.name])


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["convert", "check", "show"])
def test_a_full_standard_output_is_one_error(command):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*COMMAND, command, SAMPLES], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"edit-spec: error: No space left on device\n")


@pytest.mark.parametrize("command", ["convert", "check", "show"])
def test_a_closed_pipe_ends_quietly(command):
    write("a.jsonl", json_lines(RECORD) * 5000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, command, "a.jsonl"], **pipes) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("descriptor", [0, 1, 2])
@needs_unix("preexec_fn")
def test_a_stream_that_is_closed_from_the_start_is_empty(descriptor):
    command = [*COMMAND, "convert", SAMPLES, "-"]
    done = subprocess.run(
        command, input=b"", capture_output=True, preexec_fn=lambda: os.close(descriptor)
    )
    assert (done.returncode, done.stdout.count(b"\n")) == (0, 0 if descriptor == 1 else 4)


@pytest.mark.parametrize("arguments", ["convert .", "check .", "show .", "convert . -m -o out"])
def test_output_is_the_same_in_the_c_locale(arguments):
    def run(**env):
        done = subprocess.run(
            [*COMMAND, *arguments.split(), *["--force"] * ("-m" in arguments)],
            capture_output=True,
            env=os.environ | env,
        )
        return done.returncode, done.stdout, done.stderr

    write("a.md", changed("# finish", "# 日本", changed(" def total", "é total")))
    in_c = run(LC_ALL="C", PYTHONUTF8="0")
    for name in os.listdir("out") if "-m" in arguments else ():
        os.unlink(f"out/{name}")
    assert in_c == run(LC_ALL="C.UTF-8")
    assert b"Traceback" not in in_c[2]


def read_terminal(descriptor, until):
    seen = b""
    while until not in seen:
        seen += os.read(descriptor, 1000)
    return seen


@pytest.mark.parametrize("no_color", ["", "1"])
@needs_unix("pseudo-terminals")
def test_colour_is_for_terminals_and_honours_no_color(no_color):
    write("a.md", "\n" + SOUND)
    screen, terminal = os.openpty()
    env = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([*COMMAND, "check"], stdout=terminal, env=env)
    os.close(terminal)
    assert (b"\x1b[" in read_terminal(screen, b"Checked")) == (not no_color)
    os.close(screen)


@needs_unix("pseudo-terminals")
def test_a_long_run_shows_progress_on_a_terminal():
    screen, terminal = os.openpty()
    command = [*COMMAND, "convert", "-", "-o", "out.jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        # More than a pipe holds, so that the command is reading before the pause starts.
        process.stdin.write(json_lines(RECORD).encode() * 5000)
        time.sleep(0.3)
        process.communicate(json_lines(RECORD).encode())
    assert b"\r\x1b[Kread " in read_terminal(screen, b"wrote 5,001 examples")
    os.close(screen)
