"""The requests to a model, and the hashes by which their answers are recognised later."""

import hashlib
import json
from typing import Any, NamedTuple

import attrs

from .._context.inputs import digest
from .._context.scene import Scene
from .._providers.answers import region_for, stop_strings
from .._providers.provider import Provider
from .._records import Prediction
from .plan import Model
from .replies import Answer
from .server import Server, request_body, request_hints


class Request(NamedTuple):
    """All that an answer depends on. That leaves out the URL, since a server's port may change."""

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

    @property
    def digest(self) -> str:
        return digest(self.provider.name, json.dumps(self.body, sort_keys=True))


@attrs.define(eq=False)
class Question:
    """One repetition of a request. `reuse.py` decides whether the model must be asked it."""

    request: Request
    name: str  # The example's.
    repetition: int
    outcome: Answer | BaseException | None = None
    was_saved: bool = False  # Whether the outcome is an answer that an earlier run saved.
    stored: Prediction | None = None  # The record's answer to it.
    replaces: str = ""  # That answer's fingerprint.
    keeps_stored: bool = False  # Whether that answer counts.
    passes_over_saved: bool = False  # Whether it counts in place of another, saved answer.

    @property
    def is_settled(self) -> bool:
        return self.keeps_stored or self.outcome is not None

    @property
    def has_answer(self) -> bool:
        return self.keeps_stored or isinstance(self.outcome, Answer)

    @property
    def key(self) -> str:
        """Its key among the saved answers. Released files have these, so it must never change."""
        asked = json.dumps([[self.name, self.repetition], self.request.body])
        return hashlib.sha256(asked.encode()).hexdigest()
