"""The records that `bench` wrote for a model before, which its new file carries on from."""

import collections
import contextlib
from collections.abc import Iterator
from typing import IO

import attrs

from ..._errors import EditSpecError
from ..._spec import ExampleSpec
from .._context.inputs import is_excerpt_only, is_loaded, task_of
from . import stale


def without_results(spec: ExampleSpec) -> ExampleSpec:
    """Return the example without any model's prompt, predictions and scores."""
    extra = {k: v for k, v in spec.extra.items() if k not in ("prompt", "predictions", "score")}
    spec = attrs.evolve(spec, extra=extra)
    if stale.awaits_clone(spec):  # Stored predictions would otherwise tie it to its excerpt.
        extra["prompt_inputs"] = stale.kept_by_loading(spec)
    return spec


class RunFile:
    """An earlier run's records. Only their positions in the file stay in memory."""

    def __init__(self, stream: IO[bytes], wanted_tasks: set[str]) -> None:
        self._stream = stream
        self._unused: dict[int, None] = {}  # The starts of the lines, in order.
        self._by_task: dict[str, int] = {}
        self._edited: dict[str, list[int]] = collections.defaultdict(list)  # By name.
        start = 0
        for line in stream:
            self._unused[start] = None
            with contextlib.suppress(EditSpecError, UnicodeDecodeError):
                spec = ExampleSpec.from_json(line.decode())
                if (task := task_of(spec)) in wanted_tasks:
                    self._by_task.setdefault(task, start)
                else:
                    self._edited[spec.name].append(start)
            start += len(line)
        self.count = len(self._unused)

    def continued(self, example: ExampleSpec) -> ExampleSpec:
        """Return the example with the file's predictions, which stay until there are new ones."""
        start = self._by_task.get(task_of(example))
        if start is None and len(same_name := self._edited[example.name]) == 1:
            start = same_name.pop()
        if start is None:
            return example
        del self._unused[start]
        old = ExampleSpec.from_json(self._line(start).decode())
        extra = example.extra | {k: old.extra[k] for k in ("predictions",) if k in old.extra}
        # Whole files are not given up for an excerpt, just because this call has no clone.
        inputs = old.extra.get("prompt_inputs")
        is_whole = is_loaded(inputs) and not (is_excerpt_only(old) or stale.context_keys(old))
        if is_whole and extra.get("prompt_inputs") in (None, {"related_files": None}):
            extra["prompt_inputs"] = inputs
        return attrs.evolve(example, extra=extra)

    def unused_lines(self) -> Iterator[bytes]:
        """Yield the records of the examples that this call left out, as they are."""
        return filter(None, (self._line(start).rstrip(b"\r\n") for start in self._unused))

    def _line(self, start: int) -> bytes:
        self._stream.seek(start)
        return self._stream.readline()
