"""The requests to a model, and the hashes by which their answers are recognised later."""

import functools
import json
from typing import Any

import attrs

from ..._checks.freshness import made_from
from ..._text.digest import digest
from .._context.scene import Scene
from .._providers.answers import region_for, stop_strings
from .._providers.provider import Provider
from .._providers.table import is_named
from .._records import Prediction
from .plan import Model
from .replies import Answer
from .server import Server, request_body, request_hints


@attrs.frozen(slots=False)
class Request:
    """All that an answer depends on, apart from the server's weights."""

    provider: Provider
    prompt: str
    body: dict[str, Any]
    # Keys that only help some servers. They are in no digest, so stored answers stay valid.
    hints: dict[str, Any] | None = None

    @staticmethod
    def of(scene: Scene, provider: Provider, model: Model | None) -> "Request":
        """Build the request for the example's stored prompt."""
        prompt = scene.spec.extra["prompt"]
        if not isinstance(model, Server):
            return Request(provider, prompt["input"], {"prompt": prompt["input"]})
        stop = stop_strings(region_for(scene, provider), provider)
        body = request_body(model, provider, prompt, stop)
        return Request(provider, prompt["input"], body, request_hints(model, provider))

    @functools.cached_property
    def digest(self) -> str:
        """Its hash. Run files and stores have it, so it must never change."""
        return digest(self.provider.name, json.dumps(self.body, sort_keys=True))

    @property
    def is_cold(self) -> bool:
        """Whether it asks at temperature 0, so that the same weights should repeat their answer."""
        options = self.body.get("options")
        settings = options if isinstance(options, dict) and "temperature" in options else self.body
        return bool(settings.get("temperature") == 0)


@attrs.define(eq=False)
class Question:
    """One repetition of a request."""

    request: Request
    name: str  # The example's.
    repetition: int
    model: str | None = None
    inputs: str = ""  # The hash of the example's `prompt_inputs`.
    outcome: Answer | BaseException | None = None
    is_reused: bool = False  # Whether the outcome is an answer from the store.
    weights: str = ""  # The id of the set that its answer belongs to.

    @property
    def has_answer(self) -> bool:
        return isinstance(self.outcome, Answer)

    def for_model(self, model: str) -> "Question":
        """Return the same question as it would be put to a model of another name."""
        if self.model in (None, model):
            return self
        body = self.request.body | {"model": model}
        return attrs.evolve(self, request=attrs.evolve(self.request, body=body))

    def has_made(self, prediction: Prediction) -> bool:
        """Return whether a stored prediction is an answer to this request."""
        sources = made_from(prediction)
        # A function has no name, so nothing shows that a stored prediction is its own.
        if not self.model or prediction.get("model") != self.model:
            return False
        if sources.get("request"):
            return bool(sources["request"] == self.request.digest)
        # Version 0.2 stored no request.
        is_same_format = is_named(self.request.provider, prediction.get("provider"))
        return is_same_format and sources.get("inputs") in (None, self.inputs)
