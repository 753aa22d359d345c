"""Run the `console` blocks of a page, as a reader would type them.

A code block is saved to a file if the paragraph above it ends in "as `NAME`:", and appended to
one if that ends in "end of `NAME`:".
In a block's output, a line of `...` stands for any lines.

To renew a page's output: python -m tests.docs.transcripts PAGE [FOLDER_TO_START_IN]
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from ..support.data import SAMPLES, SCRIPTS, read, write

BLOCK = re.compile(
    r"(?ms)(?:(?P<how>as|end of) `(?P<name>[^`\n]+)`:\n\n)?"
    r"^(?P<fence>`{3,})(?P<kind>\w+)\n(?P<text>.*?)^(?P=fence)$"
)
# With these, the commits that a page makes always get the same hashes.
GIT_SETTINGS = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in [("NAME", "test"), ("EMAIL", "test@example.invalid"), ("DATE", "@0 +0000")]
}


class Step(NamedTuple):
    command: str
    shown: str
    printed: str
    status: int

    def is_as_shown(self):
        pattern = "(?s:.*)".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", self.shown)))
        return re.fullmatch(pattern, self.printed) is not None


def follow(page, folder="."):
    """Run a page's commands one at a time, and yield a `Step` for each."""
    folder = Path(folder)
    env = os.environ | GIT_SETTINGS | {"PATH": SCRIPTS + os.pathsep + os.environ["PATH"]}
    for block in BLOCK.finditer(page):
        if block["name"]:
            path = folder / block["name"]
            write(path, ("" if block["how"] == "as" else read(path)) + block["text"])
        for step in re.split(r"(?m)^\$ ", block["text"])[1:] if block["kind"] == "console" else ():
            command, _, shown = step.partition("\n")
            if command.startswith("cd "):
                folder /= command.removeprefix("cd ")
                continue
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            done = subprocess.run(command, shell=True, cwd=folder, env=env, **pipes)
            yield Step(command, shown, done.stdout.decode(), done.returncode)


def renew(path, folder):
    page, at = read(path), 0
    for step in follow(page, folder):
        at = page.index(f"$ {step.command}\n{step.shown}", at) + len(step.command) + 3
        if not step.is_as_shown():
            page = page[:at] + step.printed + page[at + len(step.shown) :]
    write(path, page)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        shutil.copytree(SAMPLES, Path(temporary, "docs", "examples"))
        renew(sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else temporary)
