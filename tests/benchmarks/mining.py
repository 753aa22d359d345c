"""The speed and memory of `from-commits`, and the time of the hook with replay.

For its time beside git's on a real history: python -m tests.benchmarks.mining CLONE RANGE
"""

import contextlib
import itertools
import random
import sys

from edit_spec import ExampleSpec, datasets, write_examples

from ..support.data import COMMAND, URL
from ..support.generated import code
from ..support.repository import git, import_history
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
    moving(folder)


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


def moving(folder):
    """Time `rebase` on 100 examples, whose file has other edits at the new revision."""
    lines = [f"total_{row} = cost({row})\n" for row in range(1000)]
    texts = ["".join(lines), "".join(lines).replace("8 = cost", "8 = price")]
    import_history(clone := folder / "moving", [{"a.py": text} for text in texts])
    specs = []
    for row in range(0, 1000, 10):  # Each has three edits and an answer, with new context.
        steps = [texts[0]]
        for each in (row + 10, row + 6, row + 4, row):
            steps.append(steps[-1].replace(f"_{each % 1000} = cost", f"_{each % 1000} = tax"))
        cursor = steps[-2].index(f"total_{row} =")
        fields = {"name": f"row-{row}", "repository_url": URL, "revision": "main^"}
        specs.append(
            ExampleSpec.from_texts("a.py", steps[:-1], cursor=cursor, expected=steps[-1:], **fields)
        )
    git(clone, "remote", "add", "origin", URL)
    write_examples(specs, evals := folder / "moving-evals", format="md")
    command = *COMMAND, "rebase", evals, "--checkout", clone, "--to", "main", "--diff"
    time, ratio = compare(
        3, process(*COMMAND, "check", evals, "--checkout", clone), process(*command)
    )
    print(f"  rebase on {len(specs)} examples: {time * ratio:.1f} s, and {ratio:.1f}x check")


def beside_git(clone, revisions):
    log_time, ratio, unguarded = compare(
        5,
        process("git", "-C", clone, "log", "-p", "-U0", revisions),
        process(*COMMAND, "from-commits", revisions, "--checkout", clone),
        process(*COMMAND, "from-commits", revisions, "--checkout", clone, "--allow-secrets"),
    )
    print(f"git log -p -U0 takes {log_time:.1f} s, and from-commits {ratio:.1f}x that")
    print(f"Looking for keys adds {ratio / unguarded - 1:.0%}")


if __name__ == "__main__":
    beside_git(*sys.argv[1:])
