"""What a model is asked, and the digests by which its answer is known again."""

import hashlib
import json
from typing import Any, NamedTuple

import attrs

from .._context.inputs import digest
from .._context.scene import Scene
from .._providers.answers import region_for, stop_strings
from .._providers.provider import Provider
from .plan import Model
from .replies import Answer
from .server import Server, request_body


class Request(NamedTuple):
    """All that an answer depends on. The URL is not: a server may come back on another port."""

    provider: Provider
    prompt: str
    body: dict[str, Any]

    @staticmethod
    def of(scene: Scene, provider: Provider, model: Model | None) -> "Request":
        """For the prompt that the example has."""
        prompt = scene.spec.extra["prompt"]
        body = {"prompt": prompt["input"]}
        if isinstance(model, Server):
            stop = stop_strings(region_for(scene, provider), provider)
            body = request_body(model, provider, prompt, stop)
        return Request(provider, prompt["input"], body)

    @property
    def digest(self) -> str:
        return digest(self.provider.name, json.dumps(self.body, sort_keys=True))


@attrs.define(eq=False)
class Question:
    request: Request
    name: str  # The example's.
    repetition: int
    outcome: Answer | BaseException | None = None
    was_saved: bool = False

    @property
    def key(self) -> str:
        """Its key among the saved answers. Released files have these, so it must never change."""
        asked = json.dumps([[self.name, self.repetition], self.request.body])
        return hashlib.sha256(asked.encode()).hexdigest()
