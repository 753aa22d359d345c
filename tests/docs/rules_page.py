"""docs/checks.md, from the table of rules. To renew it: python -m tests.rules_page"""

import textwrap

from edit_spec._checks.registry import RULES
from edit_spec._cli.rules import traits

from ..support.data import ROOT, write

PATH = ROOT / "docs" / "checks.md"
INTRODUCTION = """\
<!-- Made from edit_spec/_checks/rules.py by `python -m tests.rules_page`. -->

# Checks

[`edit-spec check`](command-line.md#check) answers one question: will Zed read this example as its
author meant? Wrong hunk counts, empty context lines, a first hunk with no `@@`, prose, a hunk
outside the excerpt and a missing H1 are all correct.

`--fix` marks a rule that has a repair, and `checkout` one that needs `--checkout`. The examples
show only the part of a file that matters.

| Rule | Kind | Reports |
|---|---|---|
"""


def page():
    parts = [INTRODUCTION]
    for rule in RULES.values():
        parts.append(f"| [`{rule.name}`](#{rule.name}) | {traits(rule)} | {rule.summary} |\n")
    for rule in RULES.values():
        explanation = textwrap.fill(rule.explanation, 100, break_on_hyphens=False)
        parts.append(f"\n## {rule.name}\n\n{explanation}\n")
        for title, example in (("Wrong", rule.wrong), ("Right", rule.right)):
            parts.append(f"\n{title}:\n\n````text\n{example}````\n")
    return "".join(parts)


if __name__ == "__main__":
    write(PATH, page())
