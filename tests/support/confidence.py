"""Summaries of offers whose worth and confidence are given."""

from edit_spec import ExampleSpec
from edit_spec import evaluation as ev

from .data import RECORD


def summary_of_offers(offers):
    """Sum up pairs of a net benefit and the keys of its confidence."""
    scores = (
        {"delta_chr_f": 0, "net_benefit": benefit, "offers_edit": True, **confidence}
        for benefit, confidence in offers
    )
    return ev.summarize(
        ExampleSpec.from_dict(RECORD | {"name": f"e{n}", "score": [score]})
        for n, score in enumerate(scores)
    )
