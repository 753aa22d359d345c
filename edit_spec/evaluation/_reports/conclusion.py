"""Put a ranking into words, for someone who reads nothing else."""

from collections.abc import Iterator

from ..._text.display import plural
from .columns import IN_TIME
from .comparison import LEAST_CHANGE, TOO_CLOSE, TOO_FEW, WORSE
from .ranking import Ranking, Standing, listed
from .statistics import FEWEST_FOR_A_VERDICT, interval


def conclusion(ranking: Ranking) -> list[str]:
    """Return the result as sentences. The first says whether any model is worth having."""
    sentences = ["No run can be ranked, since fewer than two examples are common to all."]
    if len(ranking.common) > 1 and "net_benefit" in ranking.ranked[0].summary:
        sentences = [*_against_no_model(ranking), *_among_runs(ranking)]
    for each in ranking.incomplete:
        scored = f"{ranking.scored_count(each):,} of {plural(ranking.scorable_count, 'example')}"
        sentences.append(f"{each.name} is not ranked, since it scored only {scored}.")
    return sentences


def _against_no_model(ranking: Ranking) -> Iterator[str]:
    # Nobody can install a baseline.
    if not (models := [each for each in ranking.ranked if not each.run.is_baseline]):
        return
    best, origins = models[0], [models[0].rows[index].origin for index in ranking.common]
    # Any of the models might have come first by luck, so the interval allows for them all.
    bounds = interval(best.benefits(ranking.common), origins, comparisons=len(models))
    low, high = bounds if bounds and len(set(origins)) >= FEWEST_FOR_A_VERDICT else (0, 0)
    score = ranking.score(best)
    if low > LEAST_CHANGE:
        verdict = "surely beats having no model"
    elif score > LEAST_CHANGE:
        verdict = "does not surely beat having no model"
    elif score < -LEAST_CHANGE:
        verdict = f"is {'surely ' * (high < -LEAST_CHANGE)}worse than having no model"
    else:
        verdict = "is no better than having no model"
    subject = f"The best model, {best.name}," if len(models) > 1 else best.name
    yield f"{subject} {verdict}: its {ranking.headline.title.lower()} is {score:.1f}, against 0."
    if ranking.headline is IN_TIME and best.summary["net_benefit"] < min(score, 0):
        yield "Being slow only hides its faults, since a wrong answer that is late is never shown."
    elif ranking.headline is IN_TIME and best.summary["in_time"].get("shown_rate") == 0:
        yield "None of its edits arrives in time."
    yield from _unwanted(best)


def _unwanted(standing: Standing) -> Iterator[str]:
    if share := standing.summary.get("unwanted_edit_rate"):
        yield f"Where no edit is wanted, it makes one {share:.0%} of the time."


def _among_runs(ranking: Ranking) -> Iterator[str]:
    leader, *others = ranking.ranked
    if leader.run.is_baseline:
        title = ranking.headline.title.lower()
        yield f"{leader.name} leads, with a {title} of {ranking.score(leader):.1f}."
        yield from _unwanted(leader)
    elif others:
        yield f"{leader.name} leads."
    if behind := [each.name for each in others if each.verdict == WORSE]:
        yield f"{listed(behind)} {'is' if len(behind) == 1 else 'are'} surely behind."
    if any(each.verdict == TOO_FEW for each in others):
        count = plural(len(ranking.common), "example")
        yield f"{count} are too few to tell: it takes at least {FEWEST_FOR_A_VERDICT}."
    if close := [each for each in others if each.verdict == TOO_CLOSE]:
        yield from _too_close(ranking, close)
    by_answers = sorted(ranking.ranked, key=lambda each: -each.summary["net_benefit"])
    for ahead, overtaken in zip(ranking.ranked, by_answers, strict=True):
        if ahead is not overtaken:
            plain = (f"{each.summary['net_benefit']:.1f}" for each in (overtaken, ahead))
            yield (
                f"Speed has changed the order: by plain net benefit, {overtaken.name} would be "
                f"ahead of {ahead.name}, with {' against '.join(plain)}."
            )
            break


def _too_close(ranking: Ranking, close: list[Standing]) -> Iterator[str]:
    nearest = close[0].against_leader
    assert nearest
    names, settles = listed([each.name for each in close]), nearest.benefit.what_settles()
    if len(close) == 1:
        yield f"{names} is too close to tell: {settles}."
    else:
        yield f"{names} are too close to tell. For {close[0].name}, {settles}."
    timed = [each for each in (ranking.ranked[0], *close) if "latency_ms" in each.summary]
    if len(timed) > 1:
        fastest = min(timed, key=lambda each: each.summary["latency_ms"]["p50"])
        latency = fastest.summary["latency_ms"]["p50"]
        yield f"Of these, {fastest.name} is the fastest, at {latency:,.0f} ms."
