"""The speed and memory of `from-commits`, and the time of the hook with replay.

For its time beside git's on a real history: python -m tests.benchmarks.mining CLONE RANGE
"""

import contextlib
import itertools
import random
import sys

from edit_spec import datasets, write_examples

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
    for name, options in [("the mix", []), ("--all", ["--all"])]:
        peak = peak_memory("from-commits", "main", "--checkout", clone, "--url", URL, *options)
        print(f"  {name}, 19 edits in a file of {size:.1f} MiB: {peak / size:.0f}x its size")
    hook(folder)


def hook(folder):
    """Time `check` on 20 examples inside their clone, where it replays them."""
    rng = random.Random(0)
    commits = [{"a.py": (text := code(rng, 1000))}]
    for number in range(100):
        text = text.replace("\n", f"\n    total_{number} = tax_rate * price_of(cart)\n", 1)
        commits.append({"a.py": text})
    import_history(clone := folder / "hook", commits)
    specs = itertools.islice(datasets.from_commits(clone, "main", url=URL), 20)
    write_examples(specs, clone / "evals", format="md")
    with contextlib.chdir(clone):
        command = *COMMAND, "check", "--only-examples", *(clone / "evals").iterdir()
        time, ratio = compare(9, process(*command), process(*command, "--no-checkout"))
    print(f"  The hook on 20 examples: {time:.2f} s with replay, and {ratio:.1f}x that without")


def beside_git(clone, revisions):
    git_time, ratio, unguarded = compare(
        5,
        process("git", "-C", clone, "log", "-p", "-U0", revisions),
        process(*COMMAND, "from-commits", revisions, "--checkout", clone),
        process(*COMMAND, "from-commits", revisions, "--checkout", clone, "--allow-secrets"),
    )
    print(f"git log -p -U0 takes {git_time:.1f} s, and from-commits {ratio:.1f}x that")
    print(f"Looking for keys adds {ratio / unguarded - 1:.0%}")


if __name__ == "__main__":
    beside_git(*sys.argv[1:])
