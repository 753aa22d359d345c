"""Files at and past the limits. Each has its name, a maker, and words of its refusal or None."""

import gzip
import json
import subprocess

import pytest

from .data import COMMAND, HEADER, RECORD, SOUND, changed, example, section

MIB = 2**20


def run_capped(*arguments):
    """The command line, in a process that may use 1 GiB."""
    resource = pytest.importorskip("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    return subprocess.run([*COMMAND, *arguments], capture_output=True, preexec_fn=cap, timeout=60)


def _prose(text):
    return changed("## Cursor", f"{text}\n\n## Cursor")


def _toml(text):
    return changed("+++\n", f"{text}\n+++\n")


def _extra(text):
    return json.dumps(RECORD)[:-1] + f', "score": {text}}}\n'


def _bomb(start, filler):
    """2 GiB from 2 MiB: gzip members can be repeated."""
    return gzip.compress(start) + gzip.compress(filler * (MIB // len(filler))) * 2048


EXTREMES = {
    "huge.md": (lambda: SOUND + "x" * 40 * MIB, "16 MiB"),
    "long-line.md": (lambda: changed("    pri\n", f"    pri{'é' * 7 * MIB}\n"), None),
    "many-lines.md": (lambda: changed("    pri\n", "\n" * 15 * MIB), "1,000,000 lines"),
    "many-blocks.md": (lambda: SOUND + "```\n```\n" * 400_000, "100,000"),
    "many-headings.md": (lambda: SOUND + "### a\n" * 900_000, "100,000"),
    "quotes-and-lists.md": (lambda: _prose("> q\n- a\n" * 5000), None),
    "nested-quotes.md": (lambda: _prose(">" * 10_000), "nested deeper"),
    "nested-lists.md": (lambda: _prose("- " * 100_000 + "a"), "limit"),
    "indented-paragraph.md": (lambda: _prose("a\n" + "    b\n" * 100_000), "prose is longer"),
    "lazy-quote.md": (lambda: _prose("> a\n" + "b\n" * 20_000), None),
    "long-list.md": (lambda: _prose("- a\n" * 20_000), None),
    "brackets.md": (lambda: _prose("[" * 500_000), None),
    "open-links.md": (lambda: _prose("[a\n\n" * 20_000), None),
    "open-titles.md": (lambda: _prose('[a]: b "c\n' * 20_000), None),
    "open-tags.md": (lambda: _prose("<a " + "b=c " * 200_000), None),
    "html-blocks.md": (lambda: _prose("<div>\n\n" * 20_000), None),
    "spaces.md": (lambda: _prose("a" + " " * 900_000 + "b"), None),
    "emphasis.md": (lambda: changed("finish-print", "*a **b " * 65_000), None),
    "near-misses.md": (lambda: SOUND + "### Expected Pitchy\n" * 90_000 + "```\n```\n", None),
    "big-toml.md": (lambda: _toml("a = 1\n" * 100_000), "64 KiB"),
    "deep-toml.md": (lambda: _toml("a = " + "[" * 30_000), "nested too deeply"),
    "dotted-toml.md": (lambda: _toml("a." * 30_000 + "a = 1"), "dots"),
    "number-toml.md": (lambda: _toml("a = " + "9" * 10_000), "digits"),
    "deep-extra.md": (lambda: example(section("Extra Fields", "[" * MIB + "\n")), "nested"),
    "long-diff.md": (lambda: SOUND + f"```\n{HEADER}" + "-a\n+b\n" * 50_000 + "```\n", None),
    "utf-16.md": (lambda: SOUND.encode("utf-16"), "UTF-16"),
    "utf-16.jsonl": (lambda: json.dumps(RECORD).encode("utf-16"), "UTF-16"),
    "binary.md": (lambda: bytes(range(256)) * 4000, "not UTF-8"),
    "binary.json": (lambda: bytes(range(255, -1, -1)) * 4000, "not UTF-8"),
    "deep.json": (lambda: "[" * 10 * MIB, "nested too deeply"),
    "deep.jsonl": (lambda: _extra("[" * 100_000 + "]" * 100_000), "nested too deeply"),
    "number.jsonl": (lambda: _extra("9" * MIB), "digits"),
    "huge.jsonl": (lambda: _extra(f'"{"x" * 40 * MIB}"'), "16 MiB"),
    "huge-item.json": (lambda: "[" + _extra(f'"{"x" * 60 * MIB}"') + "]", "16 MiB"),
    "many-values.jsonl": (lambda: _extra("[" + "[]," * 5 * MIB + "0]"), None),
    "many-patches.jsonl": (
        lambda: json.dumps(RECORD | {"expected_patches": [""] * MIB}),
        "100,000",
    ),
    "surrogate.jsonl": (lambda: _extra('"\\ud800"'), "lone surrogate"),
    "endless-line.jsonl.gz": (lambda: _bomb(b'{"name": "', b"x"), "16 MiB"),
    "endless-blanks.jsonl.gz": (lambda: _bomb(b"", b"\n"), "blank lines"),
    "endless-array.json.gz": (lambda: _bomb(b"[", b" "), "16 MiB"),
    "endless.md.gz": (lambda: _bomb(b"", b"a\n"), "16 MiB"),
    "cut-short.jsonl.gz": (lambda: gzip.compress(_extra("1").encode())[:-20], "damaged"),
    "not-gzip.jsonl.gz": (lambda: _extra("1"), "damaged"),
}
