"""What a run would score if its unsure answers were hidden.

A threshold always looks good on the examples that chose it, so each is scored on other examples.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from ..._text.digest import digest
from .._records import Filtered
from .rows import CONFIDENCES, Row

_FOLDS = 5
_HIDES_ALL = 1.0  # No log probability reaches it.


class Offer(NamedTuple):
    fold: int
    benefit: float  # What it adds to the sum over the examples.
    confidences: tuple[float, ...]  # NaN where it has none, and then it is never hidden.


class Rule(NamedTuple):
    gain: float
    threshold: float
    kind: int

    def hides(self, offer: Offer) -> bool:
        return offer.confidences[self.kind] < self.threshold


def filtered(rows: Sequence[Row], net_benefit: float) -> Filtered | None:
    """Return the figures for scored rows with this mean, or None if no offer has a confidence."""
    if not any(row.has_optional_fields for row in rows):
        return None
    if any(row.value("was_speculated") for row in rows):  # The others would be no fair sample.
        return None
    offers = _offers(rows)
    best = _best_rule(offers)
    known = [each.confidences[best.kind] for each in offers]
    if not (known := [each for each in known if not math.isnan(each)]):
        return None
    hidden = []
    for fold in range(_FOLDS):
        rule = _best_rule([each for each in offers if each.fold != fold])
        hidden += [each.benefit for each in offers if each.fold == fold and rule.hides(each)]
    return {
        "confidence": CONFIDENCES[best.kind],
        "threshold": max(best.threshold, min(known)),
        "kept_rate": 1 - sum(map(best.hides, offers)) / len(offers),
        "net_benefit": net_benefit - math.fsum(hidden) / len(rows),
    }


def _offers(rows: Sequence[Row]) -> list[Offer]:
    # Related examples share a fold, and the order of the examples plays no part.
    origins = sorted({row.origin for row in rows}, key=lambda origin: digest(repr(origin)))
    folds = dict(zip(origins, itertools.cycle(range(_FOLDS))))
    offers = []
    for row in rows:
        columns = [row.column(key) for key in ("offers_edit", "net_benefit", *CONFIDENCES)]
        offers += [
            Offer(folds[row.origin], benefit / len(columns[0]), tuple(confidences))
            for offers_edit, benefit, *confidences in zip(*columns, strict=True)
            if offers_edit == 1
        ]
    return offers


def _best_rule(offers: Sequence[Offer]) -> Rule:
    """Return the rule that gains most by what it hides, and of equals the one that hides least."""
    rules = []
    for kind in range(len(CONFIDENCES)):
        pairs = ((each.confidences[kind], each.benefit) for each in offers)
        known = sorted(pair for pair in pairs if not math.isnan(pair[0]))
        gain = 0.0
        for number, (value, equals) in enumerate(itertools.groupby(known, lambda pair: pair[0])):
            rules.append(Rule(gain, value if number else -math.inf, kind))
            gain -= math.fsum(benefit for _, benefit in equals)
        rules += [Rule(gain, _HIDES_ALL, kind)] if known else []
    return max(rules, key=lambda rule: rule.gain, default=Rule(0, -math.inf, 0))
