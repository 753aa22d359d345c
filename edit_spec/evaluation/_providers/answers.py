"""The one reader of answers, for any provider."""

import re

from ..._errors import EditSpecError
from .._context.scene import Scene
from .._records import Prediction
from .prompts import region_for
from .provider import Provider

CUT_OFF = "the output was cut off at the token limit"


def parse(scene: Scene, provider: Provider, output: str, *, hit_limit: bool = False) -> Prediction:
    """Only the example's faults raise. The output's are the prediction's `error`."""
    region = region_for(scene, provider)
    # A reply that ends in the middle of an emoji can hold half of one, which no file can.
    output = re.sub("[\ud800-\udfff]", "\ufffd", output)
    try:
        if hit_limit and not re.search(provider.ending, output):
            raise EditSpecError(CUT_OFF)
        prediction = region.prediction(provider.read(region, output))
    except EditSpecError as error:
        prediction = {"error": error.message}
    return prediction | {"actual_output": output, "provider": provider.name}
