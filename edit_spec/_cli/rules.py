"""The `rules` command: list the rules, or explain one."""

import argparse
import sys
import textwrap

from .._checks.registry import RULES, Rule, require_rule
from .._errors import as_wrong_usage
from .terminal import Painter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the rule to explain")


def run(options: argparse.Namespace) -> int:
    paint = Painter(sys.stdout)
    if options.name is None:
        for rule in RULES.values():
            print(f"{paint(f'{rule.name:22}', 'bold')} {traits(rule):16} {rule.summary}")
        return 0
    with as_wrong_usage():
        rule = require_rule(options.name)
    print(f"{paint(rule.name, 'bold')} ({traits(rule)})\n")
    print(textwrap.fill(f"{rule.summary}. {rule.explanation}", 88, break_on_hyphens=False))
    for title, colour, example in (("Wrong", "red", rule.wrong), ("Right", "green", rule.right)):
        print(
            f"\n{paint(title + ':', 'bold', colour)}\n\n{textwrap.indent(example, '    ')}", end=""
        )
    return 0


def traits(rule: Rule) -> str:
    found = [rule.severity]
    if rule.fixable:
        found.append("--fix")
    if rule.needs_checkout:
        found.append("checkout")
    return ", ".join(found)
