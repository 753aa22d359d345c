"""What junk scores on a clone's `--mix`: python -m tests.benchmarks.fairness CLONE..."""

import collections
import sys

from edit_spec import Clones, check_spec, datasets
from edit_spec import evaluation as ev

from ..support.junk import JUNK, summary_of


def show(name, summary):
    typing = summary["slices"]["tag"]["typing"]["edit_progress"]
    means = f"{summary['edit_progress']:6.1f} {summary['delta_chr_f']:6.1f}"
    print(f"  {name:32}{means} {typing:6.1f}")


def report(folder):
    specs = list(datasets.from_commits(folder, mix=True))
    print(folder, len(specs), dict(collections.Counter(spec.tags[1] for spec in specs)))
    with Clones(folder) as clones:
        findings = sum(len(check_spec(spec, clones=clones)) for spec in specs)
        prompts = (ev.format_prompt(spec, "zeta2", clones.reader(spec)) for spec in specs)
        unreachable = sum(prompt["expected_output"] is None for prompt in prompts)
        print(f"  {findings} findings, {unreachable} out of zeta2's reach")
        print("  Edit progress, delta chrF, and edit progress on `typing` alone")
        for name in ("expected", "no-edit", "repeat"):
            show(name, ev.summarize(ev.evaluate(specs, baseline=name, clones=clones)))
        for name, junk in JUNK.items():
            show(name, summary_of(junk, specs, clones))


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        report(folder)
