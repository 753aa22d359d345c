"""How time and memory grow with the input."""

import contextlib
import functools
import random

from edit_spec import (
    Clones,
    ExampleSpec,
    PatchError,
    apply_patch,
    check_markdown,
    check_spec,
    fix_markdown,
    make_patch,
)

from ..support.data import HEADER, RECORD, example, section
from ..support.repository import make_clone
from .measure import compare, dataset, peak_memory


def each(count, template):
    return "".join(template.replace("%", str(n)) for n in range(count))


def with_patch(hunks, lines=""):
    excerpt = section("Cursor Position", lines + "<|user_cursor|>\n", info="f")
    return example(excerpt, section("Expected Patch", HEADER + hunks))


def four_distinct_lines(count):
    rng = random.Random(0)
    runs = [[rng.choice("abcd") for _ in range(24)] for _ in range(count)]
    hunks = ("@@ ... @@\n" + "".join(f" {line}\n" for line in run) + "+a\n" for run in runs)
    return "".join(hunks), "".join(f"{line}\n" for run in runs for line in run)


def checkout(folder, size):
    """`size` patches, on 25 lines for each."""
    clone = folder / f"clone-{size}"
    revision = make_clone(clone, {"f": each(size * 25, "line %;\n")})
    patches = [f"{HEADER}@@ ... @@\n-line {n * 25};\n+new\n" for n in range(size)]
    fields = {"revision": revision, "cursor_position": "<|user_cursor|>line 0;\n"}
    spec = ExampleSpec.from_dict(RECORD | fields | {"expected_patches": patches})
    return functools.partial(check_spec, spec, clones=Clones(clone))


DOCUMENTS = {
    "blocks": lambda n: example("## Edit History\n" + each(n, f"```\n{HEADER}-a%\n+b%\n```\n")),
    "patches": lambda n: example("## Expected Patch\n" + each(n, f"```\n{HEADER}-a%\n```\n")),
    "hunks": lambda n: with_patch(
        each(n, "@@ ... @@\n one %\n two %\n-a\n+b\n"), each(n, "one %\ntwo %\na\n")
    ),
    "findings": lambda n: with_patch(each(n, "-a\nline %\n"), each(n, "line %\n")),
    "legacy markers": lambda n: with_patch(each(n, "+a%\n#^[CURSOR_POSITION]\n")),
    "repeated lines": lambda n: with_patch(" same\n" * n + "-a\n", "same\n" * n),
    "long lines": lambda n: with_patch(f"-{'é ' * n * 50}\n+b\n", f"{'é ' * n * 50}\n"),
    "prose": lambda n: example(each(n, "Some text %.\n\n- an item\n\n")),
}
PATCHES = {
    "hunks": lambda n: (each(n, "@@ -1 +1 @@\n-a%\n+b\n+c\n"), each(n, "a%\nsame\n")),
    "repeated lines": lambda n: (" same\n" * n + "-a\n", "same\n" * n * 2 + "a\n"),
    "no match": lambda n: (each(n, " a%\n") + "-b\n", each(n * 2, "a%\n")),
    "long lines": lambda n: (f"-{'é ' * n * 50}\n+<|user_cursor|>\n", f"{'é ' * n * 50}\n"),
    "inserts": lambda n: (
        "".join(f"@@ -{4 * k},0 +{5 * k + 1} @@\n+new\n" for k in range(n * 7)),
        each(n * 28, "a%\n"),
    ),
    "at one line": lambda n: (each(n, "@@ ... @@\n+a%\n end\n"), each(n, "b%\n") + "end\n"),
    "four lines": four_distinct_lines,
}
DIFFS = {
    "every tenth": lambda n: (each(n * 17, "a%\n"), each(n * 17, "a%\n").replace("0\n", "x\n")),
    "seven lines": lambda n: (
        "0\n1\n2\n3\n4\n5\n6\n" * n,
        "a\n" + "0\n1\n2\n3\n4\n5\n6\n" * n + "b\n",
    ),
}
SIZES = (30, 300, 3000)


def report(folder):
    print(f"Growth: the time for 10x and 100x the size, from {SIZES[0]} items")
    for function in (ExampleSpec.from_markdown, check_markdown, fix_markdown):
        for shape, make in DOCUMENTS.items():
            show(function, shape, [functools.partial(function, make(n)) for n in SIZES])
    for shape, make in PATCHES.items():
        show(apply_patch, shape, [functools.partial(try_to_apply, *make(n)) for n in SIZES])
    for shape, make in DIFFS.items():
        show(make_patch, shape, [functools.partial(make_patch, *make(n)) for n in SIZES])
    show(check_spec, "checkout", [checkout(folder, size) for size in (20, 200, 2000)])

    print("Peak memory, for 5,000 and 50,000 records")
    for command in ("convert", "check"):
        peaks = [peak_memory(command, dataset(folder, count)) for count in (5_000, 50_000)]
        print(f"  {command:8}", *(f"{peak:5.1f} MiB" for peak in peaks))


def try_to_apply(patch, text):
    with contextlib.suppress(PatchError):
        apply_patch(patch, text)


def show(function, shape, jobs):
    _, *ratios = compare(5, *jobs)
    print(f"  {function.__name__:15} {shape:15}", *(f"{ratio:6.1f}x" for ratio in ratios))
