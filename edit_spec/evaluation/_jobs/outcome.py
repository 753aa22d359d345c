"""The result of a whole job."""

from typing import Any

import attrs


@attrs.frozen(kw_only=True)
class Outcome:
    """What `run` or `bench` found.

    Attributes:
        summary: What the command writes with `--summary-json`. It is empty before the last step.
        errors: Why examples, models or comparisons have failed.
        failed_gates: Why gates have failed.
    """

    summary: dict[str, Any] = attrs.Factory(dict)
    errors: list[str] = attrs.Factory(list)
    failed_gates: list[str] = attrs.Factory(list)

    @property
    def passed(self) -> bool:
        """Whether the command would exit with status 0."""
        return not (self.errors or self.failed_gates)
