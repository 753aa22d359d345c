"""docs/checks.md, from the table of rules. To renew it: python -m tests.docs.rules_page"""

from edit_spec._checks.registry import RULES
from edit_spec._cli.rules import traits

from ..support.data import ROOT, write

PATH = ROOT / "docs" / "checks.md"
INTRODUCTION = """\
<!-- Made from edit_spec/_checks/rules by `python -m tests.docs.rules_page`. -->

# Checks

[`edit-spec check`](checking.md) tells you whether Zed will read an example as its
author meant. So it doesn't report what Zed handles well: wrong hunk counts, empty context lines,
a first hunk with no `@@`, prose, a hunk outside the excerpt, or a missing H1.

In the table, `--fix` marks a rule that has a repair, and `checkout` one that needs a clone.
`edit-spec rules NAME` explains a rule, with a wrong and a right example.

| Rule | Kind | Reports |
|---|---|---|
"""


def page():
    parts = [INTRODUCTION]
    for rule in RULES.values():
        parts.append(f"| `{rule.name}` | {traits(rule)} | {rule.summary} |\n")
    return "".join(parts)


if __name__ == "__main__":
    write(PATH, page())
