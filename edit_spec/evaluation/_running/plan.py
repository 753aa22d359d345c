"""The plan of a run: all that it is asked to do, whether by a command or from Python."""

import enum
import json
from collections.abc import Callable
from typing import TYPE_CHECKING

import attrs

from ..._errors import EditSpecError
from ..._git.clones import Clones
from ..._text.digest import digest
from ..._text.private import Allowance
from .._providers.provider import Provider
from .._providers.table import DEFAULT, find_provider, is_named
from .baselines import BASELINES
from .server import Server, require_count

if TYPE_CHECKING:
    from .._context.editor import Editor

Model = Server | Callable[[str], str]
DEFAULT_PARALLELISM = 10
BASELINE_PREFIX = "baseline:"  # Of the model's name.


class Stage(enum.IntEnum):
    LOAD = enum.auto()
    PROMPT = enum.auto()
    PARSE = enum.auto()
    SCORE = enum.auto()


@attrs.frozen(kw_only=True)
class Plan:
    last: Stage = Stage.SCORE
    editor: "Editor | None" = None  # It adds the context, after loading.
    parses_again: bool = False
    distills: bool = False
    distills_all: bool = False  # Whether predictions that don't help are kept too.
    provider: Provider | None = None
    fallback_provider: Provider | None = None  # For a record that names none.
    model: Model | None = None
    baseline: str | None = None
    repetitions: int = 1
    max_parallelism: int | None = None
    refresh: bool = False
    reuse: bool = False  # Whether stored answers are used without checking the server.
    is_gated: bool = False  # Whether the result decides a gate, and so needs new answers.
    shares_address: bool = False  # Whether other models are asked at the same address.
    may_replace: bool = True
    clones: Clones | None = None
    require_clone: bool = False
    allow_secrets: Allowance = False

    def __attrs_post_init__(self) -> None:
        require_count("repetitions", self.repetitions)
        if self.max_parallelism is not None:
            require_count("max_parallelism", self.max_parallelism)
        if not (self.model is None or isinstance(self.model, Server) or callable(self.model)):
            raise EditSpecError("a model is a Server, or a function from a prompt to an output")
        if self.baseline is not None and self.baseline not in list(BASELINES):
            raise EditSpecError(f"baseline must be one of {', '.join(BASELINES)}")
        if self.baseline and self.model is not None:
            raise EditSpecError("give a model or a baseline, not both")
        if self.refresh and self.reuse:
            raise EditSpecError("refresh asks again and reuse does not, so give only one")
        if self.require_clone and self.clones is None:
            raise EditSpecError("require_clone needs clones")

    @property
    def parallelism(self) -> int:
        """How many requests go at once. A function gets one, unless the caller allows more."""
        default = DEFAULT_PARALLELISM if isinstance(self.model, Server) else 1
        return self.max_parallelism or default

    @property
    def needs_files(self) -> bool:
        """Whether the run needs the clone even for an example that is already loaded."""
        return self.last is Stage.SCORE or self.distills or self.require_clone

    @property
    def makes_predictions(self) -> bool:
        return self.last > Stage.PROMPT and (self.model is not None or self.baseline is not None)

    @property
    def model_name(self) -> str | None:
        if self.baseline:
            return BASELINE_PREFIX + self.baseline
        return self.model.model if isinstance(self.model, Server) else None

    @property
    def settings_digest(self) -> str:
        """A hash of how a server is asked, which is the same for every example."""
        if not isinstance(model := self.model, Server):
            return ""
        settings = float(model.temperature), model.max_tokens, model.api, model.logprobs
        extra = json.dumps(model.extra_body or {}, sort_keys=True)
        return digest((self.provider or DEFAULT).name, *settings, extra)

    def provider_called(self, name: str) -> Provider | None:
        """Return the provider for a stored name. It is a file only if the user gave that file."""
        given = self.provider or self.fallback_provider
        return given if given and is_named(given, name) else find_provider(name)

    def for_another_run(self) -> "Plan":
        """Return the plan that scores the stored predictions of a run to compare with."""
        return attrs.evolve(
            self,
            model=None,
            baseline=None,
            refresh=False,
            reuse=False,
            provider=None,
            fallback_provider=self.provider,
        )
