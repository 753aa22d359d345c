"""Scores and prompts beside Zed's own code, how scoring grows, and how busy a server is kept.

For prompts on a real history: python -m tests.benchmarks.scoring CLONE
"""

import contextlib
import random
import sys
import time

import attrs
import zeta_bindings

from edit_spec import Clones, ExampleSpec, datasets, make_patch, read_examples, write_examples
from edit_spec import evaluation as ev

from ..support.data import COMMAND, RECORD, SESSIONS
from ..support.generated import Case, code
from ..support.server import completion, serving
from .measure import CORPUS, compare, peak_memory, process, seconds

FORMAT = "V0318SeedMultiRegions"


def report(folder):
    print("Scoring, as a multiple of the speed of zed-zeta-bindings")
    real_records()
    for lines in (15, 60, 600):
        beside_zed([Case(seed, lines) for seed in range(100)], lines)
    in_time()
    growth(folder)
    busy_server(folder)


def real_records():
    """The examples that both score with no clone. The last expected patch is the prediction."""
    specs = []
    for spec in read_examples(CORPUS):
        spec.expected_patches = [p for p, _ in spec.expected_patches_with_cursor_positions()]
        spec.extra["prompt_inputs"] = ev.load_project(spec)
        answer = {"actual_patch": spec.expected_patches[-1], "actual_output": ""}
        spec.extra["predictions"] = [answer]
        specs.append(spec)
    scored = ev.evaluate(specs, on_error=lambda _: None)
    names = {spec.name for spec in scored if "score" in spec.extra}
    records = [spec.to_dict() for spec in specs if spec.name in names]
    names = {record["name"] for record in zeta_bindings.score_examples(records)}
    specs = [spec for spec in specs if spec.name in names]
    records = [spec.to_dict() for spec in specs]
    time_taken, ratio = compare(
        30, lambda: list(ev.evaluate(specs)), lambda: zeta_bindings.score_examples(records)
    )
    each = time_taken / len(specs) * 1e6
    print(f"  {len(specs)} records of {CORPUS.name}: {each:.0f} µs {ratio:5.2f}x")


def predicted(case, count=1):
    case.spec.extra = {"prompt_inputs": ev.load_project(case.spec)}
    patches = [case.patch(case.edit(case.expected)) for _ in range(count)]
    case.spec.extra["predictions"] = [{"actual_patch": p, "actual_output": ""} for p in patches]
    return ExampleSpec.from_dict(case.spec.to_dict())


def beside_zed(cases, lines):
    def show(title, ours, theirs):
        time_taken, ratio = compare(7, ours, theirs)
        print(f"  {title:26} {lines:3} lines {time_taken / len(cases) * 1e6:6.0f} µs {ratio:5.2f}x")

    texts = [(case.text, case.expected, case.edit(case.expected)) for case in cases]
    show(
        "delta_chr_f",
        *(
            lambda m=module: [m.delta_chr_f(*each) for each in texts]
            for module in (ev, zeta_bindings)
        ),
    )
    show(
        "edit_progress, beside that",
        lambda: [ev.edit_progress(*each) for each in texts],
        lambda: [zeta_bindings.delta_chr_f(*each) for each in texts],
    )
    for count in (1, 8):
        specs = [predicted(case, count) for case in cases]
        records = [spec.to_dict() for spec in specs]
        show(
            f"a record, {count} predictions",
            lambda s=specs: list(ev.evaluate(s)),
            lambda r=records: zeta_bindings.score_examples(r),
        )
    show("format_prompt", *prompting(specs))


def prompting(specs):
    """Our job and theirs: each loaded example's prompt, and its expected output."""
    read = zeta_bindings.Zeta2PromptInput.from_dict
    pairs = [(read(spec.extra["prompt_inputs"]), spec.expected_patches[0]) for spec in specs]

    def theirs():
        for inputs, patch in pairs:
            zeta_bindings.format_prompt(inputs, FORMAT)
            zeta_bindings.format_expected_output(inputs, FORMAT, patch)

    return lambda: [ev.format_prompt(spec) for spec in specs], theirs


def real_prompts(clone):
    specs = []
    with Clones(clone) as clones:
        for spec in datasets.from_commits(clone):
            spec.extra["prompt_inputs"] = ev.load_project(spec, clones.reader(spec))
            with contextlib.suppress(RuntimeError):  # The bindings can't place every hunk.
                prompting([spec])[1]()
                specs.append(spec)
    time_taken, ratio = compare(31, *prompting(specs))
    each = time_taken / len(specs) * 1e6
    print(f"  format_prompt, {len(specs)} examples: {each:.0f} µs {ratio:5.2f}x")


def in_time():
    """Perfect answers take longest, since every keystroke agrees with them."""
    if not (path := SESSIONS / "typescript.workspaceRecording.jsonl.gz").exists():
        return
    specs = list(datasets.from_recording(path))
    for spec in specs:
        answer = {"actual_patch": spec.expected_patches[0], "actual_output": "", "latency_ms": 2900}
        spec.extra["predictions"] = [answer]
    plain = [attrs.evolve(spec, extra=spec.extra | {"next_steps": None}) for spec in specs]
    _, ratio = compare(
        15, *(lambda s=each: ev.summarize(ev.evaluate(s)) for each in (plain, specs))
    )
    print(f"  scoring in time takes {ratio:.2f}x as long as scoring without it")


def whole_file(lines, rewrite):
    text = code(random.Random(0), lines)
    patches = (make_patch(text, new, path="f") for new in (f"a\n{text}b\n", rewrite(text)))
    fields = {
        "cursor_position": "<|user_cursor|>" + text[:300],
        "expected_patches": [next(patches)],
    }
    spec, patch = ExampleSpec.from_dict(RECORD | fields), next(patches)
    return lambda: ev.score_prediction(spec, patch, {"f": text}.get)


def growth(folder):
    jobs = [whole_file(lines, lambda text: f"a\n{text}c\n") for lines in (450, 4500, 45_000)]
    print(
        "  edits at both ends of 10 kB, at 10x and 100x:",
        *(f"{x:.1f}x" for x in compare(5, *jobs)[1:]),
    )
    rewrites = {
        "other text": lambda _: code(random.Random(1), 45_000),
        "shuffled": lambda text: "".join(random.Random(1).sample(text.splitlines(True), 45_000)),
        "indented": lambda text: text.replace("\n", "\n "),
    }
    for name, rewrite in rewrites.items():
        print(f"  a 1 MB file rewritten, {name}: {seconds(whole_file(45_000, rewrite)):.1f} s")
    specs = [predicted(Case(seed, 60)) for seed in range(100)]
    for count in (2_000, 20_000):
        copies = (attrs.evolve(specs[n % 100], name=f"e{n}") for n in range(count))
        write_examples(copies, path := folder / "run.jsonl")
        print(f"  eval of {count:,} records: {peak_memory('eval', path):.0f} MiB")


def busy_server(folder):
    write_examples((Case(seed, 60).spec for seed in range(400)), path := folder / "ask.jsonl")
    times = []

    def respond(_):
        times.append(time.perf_counter())
        time.sleep(0.1)
        return completion()

    with serving(respond) as server:
        process(*COMMAND, "eval", path, *server.options, "--max-parallelism", "20")()
    print(
        f"  400 answers of 100 ms, 20 at once: {(max(times) + 0.1 - min(times)) / 2:.2f}x the ideal"
    )


if __name__ == "__main__":
    real_prompts(sys.argv[1])
