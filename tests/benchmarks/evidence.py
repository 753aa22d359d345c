"""The figures of docs/evidence.md: python -m tests.benchmarks.evidence CLONE..."""

import collections
import gzip
import json
import statistics
import sys
from pathlib import Path

from edit_spec import Clones, datasets
from edit_spec import evaluation as ev

from ..support.data import SESSIONS
from ..support.trivial import TRIVIAL, summary_of

METRICS = {
    "Edit progress": ev.edit_progress,
    "Delta chrF": ev.delta_chr_f,
    "Net benefit": ev.net_benefit,
}


def rows_of(name):
    with gzip.open(SESSIONS / f"{name}.jsonl.gz") as lines:
        return list(map(json.loads, lines))


def best_score(metric, row):
    return max(metric(row["original"], text, row["actual"]) for text in row["expected"])


def auc(metric, groups, verdict):
    """Return how often a liked edit scores above a disliked one of its group. A tie counts half."""
    wins = []
    for rows in groups:
        liked, disliked = (
            [best_score(metric, row) for row in rows if row[verdict] is wanted]
            for wanted in (True, False)
        )
        wins += [(good > bad) + (good == bad) / 2 for good in liked for bad in disliked]
    return statistics.mean(wins)


def print_row(*cells):
    print("|", " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in cells), "|")


def agreement(suggestions):
    offers = [row for row in suggestions if row["actual"] != row["original"]]
    scenarios = collections.defaultdict(list)
    for row in rows_of("ratings"):
        scenarios[row["scenario"]].append(row)
    mixed = [rows for rows in scenarios.values() if len({row["good"] for row in rows}) == 2]
    print(f"{len(mixed)} of {len(scenarios)} scenarios have both good and bad edits")
    accepted = sum(row["accepted"] for row in offers)
    print(f"{len(offers)} offers at {len(suggestions)} moments, of which {accepted} were accepted")
    print_row("AUC", "Accepted suggestions", "Ratings, by pair", "Ratings, by scenario")
    for name, metric in METRICS.items():
        figures = auc(metric, [offers], "accepted"), auc(metric, scenarios.values(), "good")
        by_scenario = statistics.mean(auc(metric, [rows], "good") for rows in mixed)
        print_row(name, *(f"{each:.2f}" for each in (*figures, by_scenario)))


def benefits(folders, suggestions, clones):
    sets = {
        Path(folder).name: (list(datasets.from_commits(folder, mix=True)), clones)
        for folder in folders
    }
    for name in ("svelte", "typescript"):
        path = SESSIONS / f"{name}.workspaceRecording.jsonl.gz"
        sets[name] = list(datasets.from_recording(path)), None
    by_entry = {int(s.name.rpartition("-")[2]): s for s in datasets.from_recording(path, all=True)}
    shared = [row for row in suggestions if row["entry"] in by_entry]
    sets["Copilot's moments"] = [by_entry[row["entry"]] for row in shared], None

    print_row("Net benefit", *sets)
    print_row("Examples", *(len(specs) for specs, _ in sets.values()))
    for name in ("expected", "no-edit", "repeat", "copy"):
        runs = (ev.evaluate(specs, baseline=name, clones=each) for specs, each in sets.values())
        print_row(name, *(ev.summarize(run)["net_benefit"] for run in runs))
    for name, predictor in TRIVIAL.items():
        print_row(name, *(summary_of(predictor, *each)["net_benefit"] for each in sets.values()))
    copilot = statistics.mean(best_score(ev.net_benefit, row) for row in shared)
    print_row("Copilot", *[""] * (len(sets) - 1), copilot)


if __name__ == "__main__":
    suggestions = rows_of("suggestions")
    agreement(suggestions)
    with Clones(*sys.argv[1:]) as clones:
        benefits(sys.argv[1:], suggestions, clones)
