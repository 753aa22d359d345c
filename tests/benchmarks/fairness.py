"""How fair a clone's mix is: python -m tests.benchmarks.fairness CLONE..."""

import collections
import sys

from edit_spec import Clones, check_spec, datasets
from edit_spec import evaluation as ev

from ..support.fairness import by_kind, share_expecting_an_edit_when_outside
from ..support.trivial import TRIVIAL, summary_of


def show(name, summary):
    kinds = " ".join(f"{kind} {value:5.1f}" for kind, value in by_kind(summary).items())
    print(f"  {name:30}{summary['net_benefit']:6.1f} {summary['edit_progress']:6.1f}   {kinds}")


def report(folder):
    specs = list(datasets.from_commits(folder, mix=True))
    counts = collections.Counter(spec.tags[1] for spec in specs)
    print(folder, len(specs), *(f"{kind} {n / len(specs):.0%}" for kind, n in counts.most_common()))
    print(f"  --all gives {sum(1 for _ in datasets.from_commits(folder, all=True)):,}")
    with Clones(folder) as clones:
        findings = sum(len(check_spec(spec, clones=clones)) for spec in specs)
        prompts = (ev.format_prompt(spec, "zeta2", clones.reader(spec)) for spec in specs)
        unreachable = sum(prompt["expected_output"] is None for prompt in prompts)
        print(f"  {findings} findings, {unreachable} out of zeta2's reach")
        share = share_expecting_an_edit_when_outside(specs, clones)
        print(f"  With the cursor outside the last edit, {share:.0%} expect an edit")
        both = [
            ev.score_prediction(spec, spec.expected_patches[1], clones.reader(spec))["net_benefit"]
            for spec in specs
            if len(spec.expected_patches) > 1
        ]
        print(f"  {len(both)} have a later edit in range; making both scores at least {min(both)}")
        runs = [
            list(ev.evaluate(specs, baseline=name, clones=clones)) for name in ("copy", "repeat")
        ]
        for key in ("net_benefit", "edit_progress"):
            low, high = ev.compare(*runs)[key]["interval"]
            needed = len(specs) * ((high - low) / 2 / 5) ** 2
            print(f"  {needed:.0f} examples give copy against repeat ±5 points of {key}")
        print("  Net benefit, edit progress, and net benefit by kind")
        for name in ("expected", "no-edit", "repeat", "copy"):
            show(name, ev.summarize(ev.evaluate(specs, baseline=name, clones=clones)))
        others = [spec for spec in specs if "writing" not in spec.tags]
        show(
            "copy, without writing",
            ev.summarize(ev.evaluate(others, baseline="copy", clones=clones)),
        )
        for name, predictor in TRIVIAL.items():
            show(name, summary_of(predictor, specs, clones))


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        report(folder)
