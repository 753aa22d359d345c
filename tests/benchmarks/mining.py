"""The speed and memory of `from-commits --mix`.

For its time beside git's on a real history: python -m tests.benchmarks.mining CLONE RANGE
"""

import random
import sys

from ..support.data import COMMAND, URL
from ..support.generated import code
from ..support.repository import import_history
from .measure import compare, peak_memory, process


def report(folder):
    print("Mining")
    lines = code(random.Random(0), 360_000).split("\n")
    for row in range(1000, len(lines), 19_000):
        lines[row] = f"    total_{row} = cost({row})"
    text = "\n".join(lines)
    import_history(
        clone := folder / "large", [{"a.py": text}, {"a.py": text.replace("cost", "price")}]
    )
    size = len(text.encode()) / 2**20
    for option in ("--mix", "--all"):
        peak = peak_memory("from-commits", "main", "--checkout", clone, "--url", URL, option)
        print(f"  {option}, 19 edits in a file of {size:.1f} MiB: {peak / size:.0f}x its size")


def beside_git(clone, revisions):
    git_time, ratio = compare(
        5,
        process("git", "-C", clone, "log", "-p", "-U0", revisions),
        process(*COMMAND, "from-commits", revisions, "--mix", "--checkout", clone),
    )
    print(f"git log -p -U0 takes {git_time:.1f} s, and --mix {ratio:.1f}x that")


if __name__ == "__main__":
    beside_git(*sys.argv[1:])
