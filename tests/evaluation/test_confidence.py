"""The threshold below which offers are hidden."""

import random
import statistics

from ..benchmarks.evidence import with_threshold
from ..support.confidence import summary_of_offers
from ..support.data import needs_sessions


def test_the_confidence_that_separates_best_is_chosen():
    good = 100, {"avg_logprob": -0.1, "cumulative_logprob": -1.0}
    bad = -25, {"avg_logprob": -0.1, "cumulative_logprob": -9.0}
    assert summary_of_offers([good, bad] * 10)["filtered"] == {
        "confidence": "cumulative_logprob",
        "threshold": -1,
        "kept_rate": 0.5,
        "net_benefit": 50,
    }


def test_an_offer_with_no_confidence_is_never_hidden():
    found = summary_of_offers([(-25, {}), (-25, {"avg_logprob": -1.0})] * 10)["filtered"]
    assert (found["kept_rate"], found["net_benefit"]) == (0.5, -12.5)
    assert "filtered" not in summary_of_offers([(-25, {})])


def test_a_random_confidence_gains_nothing_over_offering_all_or_nothing():
    chance, gains = random.Random(0), []
    for _ in range(30):
        offers = [(each, {"avg_logprob": -chance.random()}) for each in [100, *[-25] * 4] * 10]
        gains.append(summary_of_offers(offers)["filtered"]["net_benefit"])
    assert statistics.mean(gains) <= 0  # A threshold scored on its own examples would gain.


@needs_sessions
def test_real_confidences_gain_and_shuffled_ones_do_not():
    plain, real, shuffled = with_threshold(shuffles=3)
    assert real["net_benefit"] > max(plain, 0) + 1 > shuffled
