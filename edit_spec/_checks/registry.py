"""The table of rules, which `@rule` fills. `edit-spec rules` and docs/checks.md come from it.

A wrong or right example shows only the part of a file that matters. The tests complete each one
and check that the wrong one trips its rule and the right one does not.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .._errors import EditSpecError
from .._text.display import quote
from .._text.fuzzy import most_alike
from .model import Fault, Subject

ERROR, WARNING = "error", "warning"
Find = Callable[[Subject], Iterable[Fault]]


class Rule(NamedTuple):
    find: Find
    name: str
    severity: str
    summary: str
    explanation: str
    wrong: str
    right: str
    fixable: bool
    needs_checkout: bool


RULES: dict[str, Rule] = {}


def rule(
    name: str,
    severity: str,
    summary: str,
    explanation: str,
    wrong: str,
    right: str,
    *,
    fixable: bool = False,
    needs_checkout: bool = False,
) -> Callable[[Find], Find]:
    def register(find: Find) -> Find:
        texts = summary, explanation, wrong, right
        RULES[name] = Rule(find, name, severity, *texts, fixable, needs_checkout)
        return find

    return register


def require_rule(name: str) -> Rule:
    """Return the rule of this name. Raise `EditSpecError` if there is none."""
    from . import rules  # noqa: F401, since importing it fills the table.

    if name not in RULES:
        nearest = most_alike(name[:100], RULES)
        advice = f"did you mean {nearest}?" if nearest else "`edit-spec rules` lists them"
        raise EditSpecError(f"there is no rule {quote(name)}; {advice}")
    return RULES[name]
