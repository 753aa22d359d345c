"""The `duplicate-name` rule, which alone looks across examples."""

from ..._files.entries import Entry
from ..._formats.names import filename
from ..._text.display import printable, quote
from ..model import Fault
from ..run import Verdict


class Names:
    def __init__(self) -> None:
        self._first: dict[str, tuple[str, int]] = {}

    def add(self, verdict: Verdict, entry: Entry) -> list[Fault]:
        name = filename(verdict.name or entry.default_name)
        if name not in self._first:
            self._first[name] = entry.path, verdict.name_place.line or entry.line
            return []
        path, line = self._first[name]
        message = f"the example at {printable(path)}:{line} has the file name {quote(name)} too"
        hint = "rename one; an example with no name takes its file's"
        return [Fault("duplicate-name", verdict.name_place, message, hint)]
