"""The step `context`, on a Python project's clone: python -m tests.benchmarks.context CLONE"""

import shlex
import sys
import tempfile
from pathlib import Path

from edit_spec import Clones, datasets, write_examples
from edit_spec import evaluation as ev

from ..support.data import COMMAND, SCRIPTS, URL
from ..support.repository import import_history
from .measure import compare, peak_memory, process

TY = [f"{SCRIPTS}/ty", "server"]


def with_ty(title, clone, specs):
    with Clones(clone) as clones:

        def add(some):
            return list(ev.add_context(some, clones, language_servers={"python": TY}))

        time_taken, ratio = compare(3, lambda: add(specs), lambda: [add([each]) for each in specs])
    each = time_taken / len(specs)
    print(
        f"  with ty, {title}: {each:.2f} s an example, {1 / ratio:.2f}x a fresh folder and server"
    )


def report(folder, clone):
    specs = [spec for spec in datasets.from_commits(clone) if spec.cursor_path.endswith(".py")]
    write_examples(specs, path := folder / "all.jsonl")
    jobs = (
        process(*COMMAND, name, path, "--checkout", clone) for name in ("load-project", "context")
    )
    _, ratio = compare(5, *jobs)
    print(f"  syntax ranges, {len(specs)} examples: {ratio:.1f}x the time of load-project")
    with_ty("that project", clone, specs[:30])
    for count in (20, 200):
        write_examples((specs * 10)[:count], path)
        server = "--language-server", f"python={shlex.join(TY)}"
        peak = peak_memory("context", path, "--checkout", clone, *server)
        print(f"  {count} examples: {peak:.0f} MiB, or the server's if that is more")

    many = {f"pkg{n % 100}/m{n}.py": f"def f():\n    return {n}\n" for n in range(5000)}
    edits = [{"a.py": f"from pkg1.m1 import f\nx{n} = f()\n\nprint(x{n})\n"} for n in range(9)]
    import_history(folder / "shop", [many, *edits])
    with_ty(
        "5,000 files",
        folder / "shop",
        list(datasets.from_commits(folder / "shop", "main", url=URL, mix=False)),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        report(Path(folder), sys.argv[1])
