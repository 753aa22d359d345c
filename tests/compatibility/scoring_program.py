"""A program written against the first `evaluation` and `datasets`. It prints all that it gets."""

import json
import subprocess
import sys
from pathlib import Path

from edit_spec import Clones, ExampleSpec, datasets
from edit_spec import evaluation as ev

URL = "https://github.com/acme/shop"


def make_history():
    def git(*arguments):
        subprocess.run(["git", "-C", "shop", *arguments], check=True, capture_output=True)

    Path("shop").mkdir()
    git("init")
    for name in ("cost", "price"):
        Path("shop/f.py").write_text(f"{name} = 1\n" + "pass\n" * 3 + f"print({name})\n")
        git("add", "-A")
        git("commit", "-m", "Rename")


def results():
    make_history()
    (spec,) = datasets.from_commits(
        "shop", "HEAD", paths=["f.py"], url=URL, mix=False
    )  # 0.5's step.
    yield spec.tags, spec.cursor_position, spec.edit_history, spec.expected_patches
    with Clones("shop") as clones:
        yield ev.load_project(spec, clones.reader(spec))
        for provider in ("zeta2", "zeta2.1", "teacher:any"):
            yield (prompt := ev.format_prompt(spec, provider=provider, read_file=None))
            yield (prediction := ev.parse_output(spec, prompt["expected_output"], provider, None))
            yield ev.score_prediction(spec, prediction, read_file=None)
        options = {"provider": "teacher", "repetitions": 2, "max_parallelism": 1, "on_error": print}
        (scored,) = ev.evaluate([spec], lambda _: "NO_EDITS", clones=clones, **options)
    yield scored.extra, ev.summarize([scored]), ev.delta_chr_f("pri", "print()", "print(x)")
    server = ev.Server("http://127.0.0.1:1/v1", "m", temperature=1, max_tokens=2, timeout=3)
    yield server.url, server.model, server.temperature, server.max_tokens, server.timeout

    specs = [ExampleSpec(cursor_path=f"{n}", cursor_position=f"w{n % 5}") for n in range(10)]
    yield [each.cursor_path for each in datasets.deduplicate(specs, max_duplicates=1)]
    parts = datasets.split(specs, {"a": 0.3, "b": None}, seed=2, stratify="cursor-path")
    yield [each.cursor_path for each in parts["a"]]
    yield datasets.to_arrow(specs).column_names, datasets.json_schema()["required"]

    flags = ["--provider", "zeta2", "--max-parallelism", "2", "--failed", "skip-no-files"]
    for command in ("load-project", "format-prompt", "parse-output", "score"):
        done = subprocess.run(
            [sys.executable, "-m", "edit_spec", command, "-", *flags],
            input=scored.to_json().replace("NO_EDITS", "").encode(),
            capture_output=True,
        )
        yield done.returncode, list(json.loads(done.stdout))


if __name__ == "__main__":
    for result in results():
        print(json.dumps(result))
