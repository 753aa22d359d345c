"""The requests to a model, and the hashes by which their answers are recognised later."""

import functools
import json
import re
import urllib.parse
from typing import Any

import attrs

from ..._text.digest import digest
from .._context.scene import Scene
from .._providers.answers import region_for, stop_strings
from .._providers.provider import Provider
from .._records import Settings
from .keystroke import previous_prompt
from .replies import Answer
from .server import Model, Server, address_for, request_body, request_hints


@attrs.frozen(slots=False)
class Request:
    """What a model is sent."""

    provider: Provider
    prompt: str
    body: dict[str, Any]
    # Keys that only help some servers. They are in no digest, so stored answers stay valid.
    hints: dict[str, Any] | None = None
    address: str = ""  # A hash of where it goes, since a URL may be secret.
    previous_prompt: str | None = None  # What an editor would have sent a keystroke earlier.

    @staticmethod
    def of(scene: Scene, provider: Provider, model: Model | None) -> "Request":
        """Build the request for the example's stored prompt."""
        prompt = scene.spec.extra["prompt"]
        if not isinstance(model, Server):
            return Request(provider, prompt["input"], {"prompt": prompt["input"]})
        stop = stop_strings(region_for(scene, provider), provider)
        body = request_body(model, provider, prompt, stop)
        hints, address = request_hints(model, provider), address_digest(model, provider)
        is_typing = scene.spec.extra.get("next_steps") is not None and not provider.is_chat
        previous = previous_prompt(scene, provider) if is_typing else None
        return Request(provider, prompt["input"], body, hints, address, previous)

    def for_one_token(self, prompt: str) -> "Request":
        """Return a request with the same settings, for one token after another prompt."""
        body = self.body.copy()
        if "messages" in body:
            body["messages"] = [{"role": "user", "content": prompt}]
        else:
            body["prompt"] = prompt
        for key in body.keys() & {"max_tokens", "max_completion_tokens"}:
            body[key] = 1
        if isinstance(body.get("options"), dict):
            body["options"] = body["options"] | {"num_predict": 1}
        return attrs.evolve(self, prompt=prompt, body=body)

    def with_hints(self, **hints: object) -> "Request":
        return attrs.evolve(self, hints=(self.hints or {}) | hints)

    @functools.cached_property
    def digest(self) -> str:
        """Its hash. Run files and logs have it, so it must never change."""
        return digest(self.provider.name, json.dumps(self.body, sort_keys=True))


def settings_of(request: Request, server: Server) -> Settings:
    """Return what a report needs in order to say how an editor can ask in the same way."""
    settings: Settings = {"api": server.api}
    path = urllib.parse.urlsplit(address_for(server, request.provider)).path
    if re.fullmatch(r"(?:/(?:api|openai|v[0-9]))*/(?:completions|generate)", path):
        settings["path"] = path
    options = request.body.get("options")
    sent = request.body | (options if isinstance(options, dict) else {})
    if type(limit := sent.get("num_predict", sent.get("max_tokens"))) is int and limit > 0:
        settings["max_tokens"] = limit
    if type(sent.get("temperature")) in (int, float):
        settings["temperature"] = sent["temperature"]
    return settings


def address_digest(server: Server, provider: Provider) -> str:
    return digest(address_for(server, provider))


@attrs.define(eq=False)
class Question:
    """One repetition of a request."""

    request: Request
    name: str  # The example's.
    repetition: int
    task: str = ""  # The example's hash.
    inputs: str = ""  # The hash of the example's `prompt_inputs`.
    outcome: Answer | BaseException | None = None
    is_reused: bool = False  # Whether the outcome is an answer that was saved.

    @property
    def has_answer(self) -> bool:
        return isinstance(self.outcome, Answer)
