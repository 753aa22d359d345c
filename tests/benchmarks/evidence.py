"""The figures of docs/evidence.md: python -m tests.benchmarks.evidence CLONE..."""

import collections
import gzip
import json
import random
import statistics
import sys
from pathlib import Path

from edit_spec import Clones, datasets
from edit_spec import evaluation as ev

from ..support.confidence import summary_of_offers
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
    study = rows_of("completions")
    print_row("AUC", "One session", "21 people", "Ratings, by scenario", "Ratings, by pair")
    for name, metric in METRICS.items():
        figures = [auc(metric, [rows], "accepted") for rows in (offers, study)]
        figures.append(statistics.mean(auc(metric, [rows], "good") for rows in mixed))
        figures.append(auc(metric, scenarios.values(), "good"))
        print_row(name, *(f"{each:.2f}" for each in figures))


def with_threshold(shuffles):
    """Return the study's net benefit, its `filtered`, and the mean of that when it is shuffled."""
    rows = [row for row in rows_of("completions") if row["avg_logprob"] is not None]
    values = [best_score(ev.net_benefit, row) for row in rows]
    confidences = [
        {
            "avg_logprob": row["avg_logprob"],
            "cumulative_logprob": row["avg_logprob"] * row["tokens"],
        }
        for row in rows
    ]
    real, shuffled = summary_of_offers(zip(values, confidences, strict=True)), []
    for seed in range(shuffles):
        random.Random(seed).shuffle(confidences)
        shuffled.append(summary_of_offers(zip(values, confidences, strict=True))["filtered"])
    by_chance = statistics.mean(each["net_benefit"] for each in shuffled)
    return real["net_benefit"], real["filtered"], by_chance


def benefits(folders, suggestions, clones):
    sets = {Path(folder).name: (list(datasets.from_commits(folder)), clones) for folder in folders}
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
    perfect = ev.summarize(ev.evaluate(sets["typescript"][0], baseline="expected"))
    print("A perfect model in time, on the TypeScript session:", perfect["in_time"]["at_ms"])
    copilot = statistics.mean(best_score(ev.net_benefit, row) for row in shared)
    print_row("Copilot", *[""] * (len(sets) - 1), copilot)


if __name__ == "__main__":
    suggestions = rows_of("suggestions")
    agreement(suggestions)
    print("Net benefit, with a threshold, and with a shuffled one:", *with_threshold(shuffles=100))
    with Clones(*sys.argv[1:]) as clones:
        benefits(sys.argv[1:], suggestions, clones)
