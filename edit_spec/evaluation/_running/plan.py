"""The plan of a run: all that it is asked to do, whether by a command or from Python."""

import enum
import json
from typing import TYPE_CHECKING

import attrs

from ..._errors import EditSpecError
from ..._git.clones import Clones
from ..._text.digest import digest
from ..._text.private import Allowance
from .._asking.server import Model, Server, require_count
from .._baselines.table import BASELINES
from .._providers.provider import Provider
from .._providers.table import DEFAULT, find_provider, is_named
from .._records import BASELINE_PREFIX

if TYPE_CHECKING:
    from .._context.editor import Editor

DEFAULT_PARALLELISM = 10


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
        if self.require_clone and self.clones is None:
            raise EditSpecError("require_clone needs clones")

    def parallelism(self, *, has_delays: bool) -> int:
        """Return how many requests go at once. Scoring in time needs a latency with no queue."""
        default = DEFAULT_PARALLELISM if isinstance(self.model, Server) and not has_delays else 1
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
            provider=None,
            fallback_provider=self.provider,
        )
