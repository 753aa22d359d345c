"""The `review` command: let a person accept or reject the edits that models offered."""

import argparse
import collections
import sys
from typing import Any

import attrs

from .._checks.run import check, entry_subject
from .._errors import EditSpecError
from .._files.derived import Stage, stage_of
from .._files.entries import Entry
from .._files.find import STDIO, split_name
from .._files.read import entries_of, read_entries, read_examples
from .._files.rewrite import replace_entry, with_fields
from .._spec import ExampleSpec
from .._text.display import plural, quote
from ..evaluation._context.inputs import task_of
from ..evaluation._running.offers import is_scorable_alone, new_offers
from .streams import find_examples
from .terminal import Painter, UsageError, note
from .view import View


@attrs.define
class _Example:
    entry: Entry
    offers: dict[str, str] = attrs.Factory(dict)  # A patch for each distinct edit.

    @property
    def spec(self) -> ExampleSpec:
        return ExampleSpec._from_record(self.entry.record())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a .md, .json or .jsonl file of examples, or a folder; your answers are written there"
    parser.add_argument("inputs", nargs="+", metavar="EXAMPLES", help=about)
    about = "a run whose predictions are shown; may be repeated"
    parser.add_argument("--run", action="append", required=True, metavar="RUN", help=about)


def run(options: argparse.Namespace) -> int:
    found = find_examples(options.inputs)
    # A run that lies in a folder is never written to.
    files = [
        (path, is_named)
        for path, is_named in found
        if is_named or stage_of(entries_of(path)) is not Stage.PREDICTED
    ]
    if STDIO in (*options.inputs, *options.run):
        raise UsageError("review reads your answers from standard input, so it takes only files")
    for path, _ in files:
        if split_name(path)[1] == "parquet":
            raise UsageError(f"review can't change one row of {path}: convert it to .jsonl first")
    examples = [_Example(entry) for entry in read_entries(files)]
    _collect_offers(examples, options.run)

    # The order of the keys says nothing about which run an edit came from.
    offers = [(each, each.offers[key]) for each in examples for key in sorted(each.offers)]
    view, counts = View(Painter(sys.stdout)), collections.Counter[str]()
    for number, (example, patch) in enumerate(offers, 1):
        shown = view.example(attrs.evolve(example.spec, extra={}))
        print(
            *shown,
            view.title(f"Offered edit {number} of {len(offers)}"),
            *view.patch(patch),
            sep="\n",
        )
        if (answer := _ask(example, patch)) == "q":
            break
        counts[answer] += 1
        print()
    left = len(offers) - counts["a"] - counts["r"]
    if offers:
        note(f"accepted {plural(counts['a'], 'edit')}, rejected {counts['r']:,}, and left {left:,}")
    else:
        note("there is nothing to review: the runs offer no edit that the examples do not list")
    return 0


def _collect_offers(examples: list[_Example], runs: list[str]) -> None:
    # Where a run was named beside its examples, they are what is reviewed.
    ordered = sorted(examples, key=lambda each: -stage_of([each.entry]))
    by_task = {task_of(each.spec): each for each in ordered}
    names = {each.spec.name for each in examples}
    matched, changed = set(), set()
    for record in read_examples(*runs):
        if example := by_task.get(task_of(record)):
            matched.add(record.name)
            try:
                for key, patch in new_offers(example.spec, record):
                    example.offers.setdefault(key, patch)
            except EditSpecError as error:
                note(f"skipped {quote(record.name)}: {error.message}")
        elif record.name in names:
            changed.add(record.name)
    if changed:
        note(
            f"skipped {plural(len(changed), 'example')} whose history or cursor changed since a run"
        )
    elif not matched:
        raise EditSpecError("the runs have no record with the name of one of these examples")


def _ask(example: _Example, patch: str) -> str:
    """Ask until an answer is carried out, and return its letter."""
    spec = example.spec
    changes: dict[str, dict[str, Any]] = {
        "a": {"expected_patches": [*(spec.expected_patches or [""]), patch]}
    }
    if spec.rejected_patch is None:
        changes["r"] = {"rejected_patch": patch}
    choices = "[a]lso right, " + "[r]eject, " * ("r" in changes) + "[s]kip or [q]uit"
    while True:
        print(f"\n{choices}? ", end="", flush=True)
        line = sys.stdin.buffer.readline().decode(errors="replace")
        answer = (line.strip().lower() or "s") if line else "q"
        if answer in ("s", "q"):
            return answer
        if answer in changes:
            try:
                _save(example, changes[answer])
                return answer
            except EditSpecError as error:
                note(f"refused: {error}")


def _save(example: _Example, fields: dict[str, Any]) -> None:
    """Write new fields to the example's file, unless they would make the example worse."""
    changed = _Example(with_fields(example.entry, fields))
    known = collections.Counter(rule for rule, _ in check(entry_subject(example.entry)).faults)
    for finding in check(entry_subject(changed.entry)).findings():
        known[finding.rule] -= 1
        if known[finding.rule] < 0:
            raise EditSpecError(f"`check` would report {finding.rule}: {finding.message}")
    if is_scorable_alone(example.spec) and not is_scorable_alone(changed.spec):
        raise EditSpecError(
            "the edit reaches outside the excerpt, so the example could no longer be scored "
            "without a clone; widen the excerpt first"
        )
    replace_entry(example.entry, changed.entry)
    example.entry = changed.entry
