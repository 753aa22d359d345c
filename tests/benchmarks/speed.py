"""Each job beside its yardstick."""

import compileall
import shutil
import sys
import tomllib

import mistune
import pyromark
import zeta_bindings
from markdown_it import MarkdownIt

from edit_spec import (
    INLINE_CURSOR_MARKER,
    ExampleSpec,
    encode_cursor_in_patch,
    extract_cursor_from_patch,
    read_examples,
)

from ..support.data import ROOT, SCRIPTS, read
from .measure import CORPUS, compare, dataset, process

SCRIPT = shutil.which("edit-spec", path=SCRIPTS)
BARE_LOOP = """
import json, sys
with open(sys.argv[1], encoding="utf-8") as lines, open(sys.argv[2], "w", encoding="utf-8") as out:
    for line in lines:
        out.write(json.dumps(json.loads(line)) + "\\n")
"""


def report(folder):
    # As after an install, or a process might compile the package each time it starts.
    compileall.compile_dir(ROOT / "edit_spec", quiet=1)
    print(f"Speed, on {CORPUS.name}")
    from_markdown()
    extract_cursor()
    convert(folder)
    check()


def over(items, function, times=20):
    return lambda: [function(item) for item in items * times]


def from_markdown():
    def with_front_matter(parse):
        def read_both(text):
            _, toml, body = text.split("+++\n", 2)
            return tomllib.loads(toml), parse(body)

        return read_both

    texts = list(map(read, sorted(CORPUS.glob("*.md"))))
    others = {
        "mistune": mistune.create_markdown(renderer=None),
        "markdown-it-py": MarkdownIt().parse,
        "pyromark": pyromark.events,
    }
    functions = [ExampleSpec.from_markdown, *map(with_front_matter, others.values())]
    ours, *ratios = compare(30, *(over(texts, function) for function in functions))
    print(f"  from_markdown: {ours / 20 / len(texts) * 1e6:.0f} µs a file")
    for name, ratio in zip(others, ratios, strict=True):
        print(f"    {ratio:.2f}x the speed of tomllib + {name}")


def extract_cursor():
    encoded = [
        encode_cursor_in_patch(*pair, strict=False)
        for spec in read_examples(CORPUS)
        for pair in spec.expected_patches_with_cursor_positions()
    ]
    patches = [patch for patch in encoded if INLINE_CURSOR_MARKER in patch]
    functions = (extract_cursor_from_patch, zeta_bindings.extract_cursor_from_patch)
    ours, rust = compare(100, *(over(patches, function) for function in functions))
    print(f"  extract_cursor_from_patch: {ours / 20 / len(patches) * 1e6:.1f} µs a patch")
    print(f"    {rust:.2f}x the speed of zed-zeta-bindings")


def convert(folder):
    source, output = dataset(folder, 50_000), folder / "out.jsonl"

    def afresh(job):
        return lambda: (job(), output.unlink())

    ours, bare = compare(
        11,
        afresh(process(SCRIPT, "convert", source, "-o", output)),
        afresh(process(sys.executable, "-c", BARE_LOOP, source, output)),
    )
    print(f"  convert: {ours:.2f} s for 50,000 records, {source.stat().st_size / 1e6:.0f} MB")
    print(f"    {1 / bare:.2f}x the time of a json.loads and json.dumps loop")


def check():
    files = sorted(CORPUS.glob("*.md"))
    ours, imports = compare(
        30,
        process(SCRIPT, "check", *files, allowed=(0, 1)),
        process(sys.executable, "-c", "import mistune, attrs, tomllib, argparse, json"),
    )
    print(f"  check: {ours * 1e3:.0f} ms for {len(files)} files, whole process")
    print(f"    {1 / imports:.2f}x the time of importing mistune, attrs, tomllib, argparse, json")
