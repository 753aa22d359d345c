"""How soon `record` answers, how long a change takes, and its memory as the changes go on."""

import re
import statistics
import subprocess
from pathlib import Path

from edit_spec._formats.lsp import framed, read_message

from ..support.data import COMMAND
from ..support.editor import INITIALIZE, changed, opened, replacing
from ..support.repository import git
from .measure import seconds

TEXT = "".join(f"value_{number} = compute({number})\n" for number in range(10_000))


class Server:
    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([*COMMAND, "record"], **pipes)
        self.handle(b"")

    def handle(self, data):
        """Send some messages, and wait until it answers a request that follows them."""
        self.process.stdin.write(data + framed(INITIALIZE))
        self.process.stdin.flush()
        assert "result" in read_message(self.process.stdout)

    def memory(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 2**10


def report(folder):
    print("The recorder")
    start = statistics.median(seconds(lambda: Server().process.kill()) for _ in range(9))
    print(f"  from its start to its answer to initialize: {start * 1000:.0f} ms")

    git(folder, "init", "recorded")
    server, path = Server(), folder / "recorded" / "a.py"
    server.handle(framed(opened(path, TEXT)))
    # The last line is the slowest, since the lengths of those above it are added up.
    pair = replacing((9999, 0), (9999, 0), "x"), replacing((9999, 0), (9999, 1), "")
    batch = b"".join(framed(changed(path, each)) for each in pair) * 5000
    times, sizes = [], []
    for _ in range(10):
        times.append(seconds(lambda: server.handle(batch)))
        sizes.append(server.memory())
    server.process.kill()
    print(f"  a change to a file of 10,000 lines: {statistics.median(times) / 10:.2f} ms")
    print(f"  memory after 10,000 and 100,000 changes: {sizes[0]:.1f} and {sizes[-1]:.1f} MiB")
