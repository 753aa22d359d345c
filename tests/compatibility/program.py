"""A program written against the first release. It prints all that it gets."""

import json
import subprocess
import sys

import edit_spec as es

FIELDS = ("path", "line", "column", "rule", "severity", "fixable")
PATCH = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b<|user_cursor|>é\n"


def full_spec(name):
    return es.ExampleSpec(
        name=name,
        repository_url="https://github.com/acme/shop",
        revision="0" * 40,
        tags=["é"],
        reasoning="Why.",
        recently_opened_files=[es.RecentFile("f", 1), es.RecentFile("g")],
        cursor_path="f",
        cursor_position="a<|user_cursor|>\n",
        edit_history="--- a/g\n+++ b/g\n-x\r\n+y",
        expected_patches=[PATCH],
        rejected_patch="",
        human_feedback=[es.HumanFeedback("No.")],
        rating="Negative",
        extra={"note": [1.5, None]},
        zed_version="0.200.0",
    )


def command(*arguments):
    done = subprocess.run([sys.executable, "-m", "edit_spec", *arguments], capture_output=True)
    return done.returncode, done.stdout.decode()


def results():
    spec = full_spec("one")
    yield spec.to_json(), spec.to_markdown(), spec.to_dict(), spec.filename(), spec.repo_name()
    yield spec.cursor_excerpt(), spec.expected_patches_with_cursor_positions()
    yield [(e.path, e.old_path, e.diff, e.predicted) for e in spec.edit_events()]
    applied = es.apply_patch(PATCH, "a\n", path="f")
    yield applied, applied.before, applied.after, applied.row, applied.column
    yield es.encode_cursor_in_patch(*es.extract_cursor_from_patch(PATCH), strict=True)
    yield es.byte_offset("éa", 1), es.char_index("éa", 2)
    yield es.load_example(spec, {"f": "a\n", "g": "x\n"}.get)
    broken = spec.to_markdown().replace("-a\n", "-a\nstray\n")
    yield [[getattr(f, key) for key in FIELDS] for f in es.check_markdown(broken, path="a.md")]
    yield es.fix_markdown(broken), es.check_spec(spec)
    try:
        es.ExampleSpec.from_json("{\n,")
    except es.ParseError as error:
        yield error.path, error.line, error.column

    es.write_examples([spec, full_spec("two")], "all.jsonl")
    yield [each.name for each in es.read_examples("all.jsonl")]
    yield command("convert", "all.jsonl", "--to", "json", "--offset", "1", "--failed", "skip")
    yield command(
        "convert", "all.jsonl", "-m", "-o", "out", "--name", "o", "--repo", "a", "--force"
    )
    yield command("convert", "out", "--limit", "1", "--failfast")
    with open("a.md", "w", encoding="utf-8", newline="") as file:
        file.write(broken)
    status, out = command("check", "a.md", "--format", "json", "--strict", "--ignore", "syntax")
    yield status, [[found[key] for key in FIELDS] for found in json.loads(out)]
    yield command("check", "a.md", "--fix", "--only-examples", "--select", "stray-diff-line")


if __name__ == "__main__":
    for result in results():
        print(json.dumps(result))
