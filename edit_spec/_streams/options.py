"""What a job reads and writes."""

from collections.abc import Sequence
from typing import NamedTuple

from .._spec import ExampleSpec


class Streams(NamedTuple):
    """A job's inputs, filters and output. The fields have the names of the commands' options."""

    inputs: Sequence[str | ExampleSpec] = ()
    offset: int = 0
    name: str = ""
    repo: str = ""
    tag: Sequence[str] = ()
    max_duplicates: int | None = None
    limit: int | None = None
    output: str | None = None
    to: str | None = None
    markdown: bool = False
    force: bool = False
    in_place: bool = False
    failed: str | None = None
    failfast: bool = False

    @property
    def paths(self) -> list[str]:
        return [each for each in self.inputs if isinstance(each, str)]
