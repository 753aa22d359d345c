"""Means, intervals and comparisons claim no more than the scores show."""

import itertools
import random

import pytest

from edit_spec import ExampleSpec
from edit_spec import evaluation as ev
from edit_spec.evaluation._reports.ranking import Ranking
from edit_spec.evaluation._reports.results import Results
from edit_spec.evaluation._reports.statistics import interval, percentile

NAMES = map("e{}".format, itertools.count())


def scored(*values, name=None, **fields):
    scores = [{"delta_chr_f": value} for value in values]
    return ExampleSpec(name=name or next(NAMES), extra={"score": scores}, **fields)


@pytest.mark.parametrize(
    ("count", "t"), [(2, 12.706), (4, 3.182), (5, 2.776), (30, 2.045), (5001, 1.960)]
)
def test_the_interval_is_students(count, t):
    values = [1, -1] + [0] * (count - 2)
    assert interval(values)[1] / (2 / (count - 1) / count) ** 0.5 == pytest.approx(t, abs=6e-4)


@pytest.mark.parametrize(("count", "is_normal"), [(5, True), (30, False), (300, False)])
def test_the_interval_holds_the_true_mean_95_times_in_100(count, is_normal):
    rng, hits = random.Random(0), 0
    for _ in range(2000):
        values = [
            rng.gauss(40, 10) if is_normal else 100 * (rng.random() < 0.4) for _ in range(count)
        ]
        low, high = interval(values)
        hits += low <= 40 <= high
    assert 0.93 < hits / 2000 < 0.97


def ranking_of(runs):
    """A ranking by made-up scores, which the public functions would replace with real ones."""
    results = [Results(name) for name in runs]
    for each, specs in zip(results, runs.values(), strict=True):
        for spec in specs:
            each.add_stored(spec)
    return Ranking(results), results


def rank(runs):
    return ranking_of(runs)[0].to_dict()


def compare(ours, theirs):
    ranking, results = ranking_of({"ours": ours, "theirs": theirs})
    return ranking.compare(*results).to_dict()


def test_an_example_with_many_predictions_counts_once():
    summary = ev.summarize([scored(*[100] * 100), *(scored(0) for _ in range(9))])
    assert (summary["delta_chr_f"], round(summary["avg_delta_chr_f"], 1)) == (10, 91.7)
    assert summary["delta_chr_f_interval"] == pytest.approx([0, 32.62], abs=0.01)


def test_the_order_of_examples_with_the_same_name_changes_no_comparison():
    run = [scored(100, name="e", edit_history="+a\n"), scored(0, name="e")]
    found = compare(run, run[::-1])
    assert found["pairs"] == 2
    assert found["better"] == []
    assert found["worse"] == []


def test_an_example_that_differs_between_runs_is_counted_and_not_paired():
    found = compare([scored(100, name="e", edit_history="+a\n")], [scored(0, name="e")])
    assert found["pairs"] == 0
    assert found["changed"] == ["e"]
    assert found["only_in_other_run"] == []


def test_the_latency_is_a_median_and_a_90th_percentile():
    run = [scored(0) for _ in range(11)]
    for number, spec in enumerate(run):
        spec.extra["predictions"] = [{"latency_ms": number**2}]
    assert ev.summarize(run)["latency_ms"] == {"p50": 25, "p90": 81}


def test_a_percentile_lies_between_the_two_nearest_values():
    assert (percentile([10, 20, 40, 30], 50), percentile([10, 20, 40, 30], 90)) == (25, 37)


def test_copies_of_a_run_do_not_narrow_its_interval():
    run = [scored(value) for value in (0, 30, 100, 100)]
    once, thrice = ev.summarize(run), ev.summarize(run * 3)
    assert once["delta_chr_f_interval"] == thrice["delta_chr_f_interval"]
    assert compare(run * 3, run)["pairs"] == 4


def noisy_run(rng, count, skill=0.4):
    def record(number):
        benefit = 100 if rng.random() < skill else rng.choice([0, -25])
        score = {"delta_chr_f": 0, "net_benefit": benefit}
        return ExampleSpec(name=f"e{number}", extra={"score": [score]})

    return list(map(record, range(count)))


def test_of_six_equal_runs_a_given_one_is_seldom_called_worse():
    rng, verdicts = random.Random(0), []
    for _ in range(200):
        ranking = rank({str(n): noisy_run(rng, 20) for n in range(6)})
        verdicts += [run["verdict"] for run in ranking["runs"]]
    assert verdicts.count("worse") / len(verdicts) <= 0.03
    ranking = rank({"weak": noisy_run(rng, 200, 0.2), "strong": noisy_run(rng, 200, 0.6)})
    assert [run["verdict"] for run in ranking["runs"]] == ["leader", "worse"]
