"""Real Zed on a virtual screen, which is sent real keys."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from .data import write


def require_offline(*programs):
    """Editors try to reach their makers, so they only run where there is nothing but loopback."""
    if missing := [each for each in programs if not shutil.which(each)]:
        pytest.skip(f"{missing[0]} is absent: .ci/release installs it")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("this needs a network namespace with only loopback: .ci/release makes one")


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return holds


@contextlib.contextmanager
def running(command, env):
    quiet = {
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
        "stdin": subprocess.DEVNULL,
    }
    with subprocess.Popen(command, env=env, start_new_session=True, **quiet) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def own_home():
    (home := Path("home").absolute()).mkdir(exist_ok=True)
    homes = {f"XDG_{name}_HOME": str(home / name) for name in ("CONFIG", "DATA", "STATE", "CACHE")}
    return os.environ | homes | {"HOME": str(home)}


class Zed:
    def __init__(self, env):
        self.env = env

    def xdotool(self, *arguments):
        return subprocess.run(["xdotool", *arguments], env=self.env, capture_output=True).stdout

    def wake_until(self, condition):
        """Resize the window until the condition is true, and return whether it became so.

        With no window manager, about one start in twenty draws nothing until the next resize.
        """
        for height in range(600, 580, -1):
            window = self.xdotool("search", "--onlyvisible", "--class", "zed").split()
            if window:
                self.xdotool("windowsize", window[0], "900", str(height), "windowfocus", window[0])
            if eventually(condition, 3) and window:
                return True
        return False

    def press(self, *keys):
        for key in keys:
            self.xdotool("key", key)
            time.sleep(0.4)

    def type(self, text):
        """Zed asks a model at most once in 300 ms, so this is slow enough for every keystroke."""
        self.xdotool("type", "--delay", "1000", text)


@contextlib.contextmanager
def zed(folder, path, settings):
    require_offline("zed", "Xvfb", "xdotool")
    plain = {"session": {"trust_all_worktrees": True}, "show_completions_on_input": False}
    # We make a tool's edit an event of its own, where Zed joins it to the typing before it.
    plain |= {"ensure_final_newline_on_save": False, "format_on_save": "off"}
    write("home/CONFIG/zed/settings.json", json.dumps(plain | settings))
    program = Path(shutil.which("zed")).resolve().parents[1] / "lib/zed/zed-editor"
    with contextlib.ExitStack() as stack:
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "900x600x24"]
        screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        stack.callback(screen.terminate)
        # Its home is thrown away, so running as root in a container can't spoil anyone's.
        allowed = {"ZED_ALLOW_EMULATED_GPU": "1", "ZED_ALLOW_ROOT": "true"}
        editor = Zed(own_home() | allowed | {"DISPLAY": f":{int(screen.stdout.readline())}"})
        stack.enter_context(running([program, folder, Path(folder, path)], editor.env))
        yield editor
