"""Score predictions, and mark those whose provider can't express the expected edit."""

from ..._errors import EditSpecError
from .._context.scene import Scene
from .._freshness import prediction_digest, score_digest
from .._metrics.scorer import Scorer
from .._providers.answers import region_for
from .._providers.prompts import outputs
from .._records import Prediction, Score
from .._saved.predictions import is_baseline
from . import stale
from .plan import Plan


def score_all(scene: Scene, predictions: list[Prediction], plan: Plan) -> list[Score]:
    """Return a score for each prediction. Raise if the example can't be scored."""
    scorer = Scorer(scene)
    scores = [scorer.score(each) for each in predictions]
    example = score_digest(scene.spec)
    reach: dict[str, bool] = {}
    for prediction, score in zip(predictions, scores, strict=True):
        score["made_from"] = {"example": example, "prediction": prediction_digest(prediction)}
        name = prediction.get("provider")
        if name and not is_baseline(prediction):
            if name not in reach:
                reach[name] = _is_in_reach(scene, name, plan)
            if not reach[name]:
                score["out_of_reach"] = True
    return scores


def _is_in_reach(scene: Scene, name: str, plan: Plan) -> bool:
    """Return whether the provider can express the expected patch.

    An unknown provider, such as a file that wasn't given, is assumed to.
    """
    if not scene.spec.expected_patches:
        return True
    if stale.has_current_outputs(scene, name):
        return scene.spec.extra["prompt"].get("expected_output") is not None
    if (provider := plan.provider_called(name)) is None:
        return True
    try:
        return outputs(region_for(scene, provider), provider)[0] is not None
    except EditSpecError:
        return False
