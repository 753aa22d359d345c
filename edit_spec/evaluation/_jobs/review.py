"""Let someone accept or reject the edits that models offered, and save each answer."""

import contextlib
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import attrs

from ..._checks.run import check, entry_subject
from ..._errors import EditSpecError, UsageError
from ..._files.derived import Contents, contents_of
from ..._files.entries import Entry
from ..._files.find import StrPath, split_name
from ..._files.read import entries_of, read_entries, read_examples
from ..._files.rewrite import locked, replace_entry, with_record
from ..._formats.record import MORE_REJECTED, normalize
from ..._spec import ExampleSpec
from ..._streams.console import Console
from ..._streams.inputs import find_examples
from ..._text.display import plural, quote
from .._context.inputs import task_of
from .offers import is_scorable_alone, more_rejected, new_offers


class Proposal(NamedTuple):
    """An edit that a model offered. It is number `number`, from 1, of `total`."""

    example: ExampleSpec
    patch: str
    number: int
    total: int


@attrs.define(eq=False)
class _Example:
    entry: Entry
    offers: dict[str, str] = attrs.Factory(dict)  # A patch for each distinct edit.


class _Answer(NamedTuple):
    letter: str
    change: tuple[Entry, Entry] | None = None  # The entry before and after, if it was written.


class _GoneError(EditSpecError):
    """An example is no longer in its file."""


def review(
    examples: Sequence[StrPath],
    runs: Sequence[StrPath],
    ask: Callable[[Proposal], str],
    *,
    _console: Console | None = None,
) -> dict[str, int]:
    """Ask about each edit that runs offer and the examples don't list, as `edit-spec review` does.

    Each answer is written to the example's own file at once. Return how many edits were
    "accepted", "rejected" and "left".

    Args:
        examples, runs: Lists of files and folders.
        ask: Returns "a" to accept, "r" to reject, "s" to skip, "u" to undo or "q" to stop.
    """
    console = _console or Console()
    found = list(find_examples([os.fspath(each) for each in examples], console))
    files = [file for file in found if contents_of(entries_of(file.path)) is not Contents.PREDICTED]
    if found and not files:
        raise UsageError(
            f"{found[0].path} is a run, which review never writes into: "
            "give the examples that it was made from"
        )
    for path, _, _ in files:
        if split_name(path)[1] == "parquet":
            raise UsageError(f"review can't change one row of {path}: convert it to .jsonl first")
    stored = [_Example(entry) for entry in read_entries(files)]
    _collect_offers(stored, [os.fspath(each) for each in runs], console)
    # The order of the keys says nothing about which run an edit came from.
    offers = [(each, each.offers[key]) for each in stored for key in sorted(each.offers)]
    letters = [answer.letter for answer in _review(offers, ask, console)]
    accepted, rejected = letters.count("a"), letters.count("r")
    return {"accepted": accepted, "rejected": rejected, "left": len(offers) - accepted - rejected}


def _review(
    offers: list[tuple[_Example, str]], ask: Callable[[Proposal], str], console: Console
) -> list[_Answer]:
    """Ask about each offer and carry out the answers, until the last one or `q`."""
    answers: list[_Answer] = []
    gone: set[_Example] = set()
    while len(answers) < len(offers):
        example, patch = offers[len(answers)]
        if example in gone:
            answers.append(_Answer(""))
            continue
        letter = ask(Proposal(_spec_of(example.entry), patch, len(answers) + 1, len(offers)))
        if letter == "q":
            break
        if letter not in ("a", "r", "s", "u") or (letter == "u" and not answers):
            raise UsageError(f"{letter!r} is no possible answer")
        try:
            if letter == "u":
                _undo(answers)
            else:
                change = None if letter == "s" else _save(example, letter, patch, console)
                answers.append(_Answer(letter, change))
        except (_GoneError, FileNotFoundError) as error:
            cause = (
                f"{example.entry.path}: {error.strerror}" if isinstance(error, OSError) else error
            )
            console.warn(f"skipped: {cause}")
            gone.update([example] if letter != "u" else [])
        except EditSpecError as error:
            console.warn(f"refused: {error}")
    return answers


def _spec_of(entry: Entry) -> ExampleSpec:
    return ExampleSpec._from_record(entry.record())


def _moment_of(spec: ExampleSpec) -> str:
    """Identify an example whatever its name is."""
    return task_of(attrs.evolve(spec, name=""))


def _collect_offers(examples: list[_Example], runs: list[str], console: Console) -> None:
    # Where a run was named beside its examples, they are what is reviewed.
    ordered = sorted(examples, key=lambda each: -contents_of([each.entry]))
    specs = {each: _spec_of(each.entry) for each in ordered}
    by_task = {task_of(spec): each for each, spec in specs.items()}
    by_moment = {_moment_of(spec): each for each, spec in specs.items()}
    names = {spec.name for spec in specs.values()}
    is_matched, renamed = False, {}
    changed, absent = set[str](), set[str]()
    for record in read_examples(*runs):
        example = by_task.get(task_of(record))
        if record.name not in names and (example := by_moment.get(_moment_of(record))):
            renamed[record.name] = specs[example].name
        if example:
            is_matched = True
            try:
                for key, patch in new_offers(specs[example], record):
                    example.offers.setdefault(key, patch)
            except EditSpecError as error:
                console.note(f"skipped {quote(record.name)}: {error.message}")
        else:
            (changed if record.name in names else absent).add(record.name)
    for old, new in renamed.items():
        console.note(f"{quote(old)} has been renamed to {quote(new)} since a run")
    if changed:
        count = plural(len(changed), "example")
        console.note(f"skipped {count} whose history or cursor changed since a run")
    elif not is_matched:
        raise EditSpecError("the runs have no record of any of these examples")
    if absent:
        console.note(
            f"the runs have {plural(len(absent), 'other example')}, such as {quote(min(absent))}"
        )


def _undo(answers: list[_Answer]) -> None:
    """Take back the last answer, unless someone else has changed its example since."""
    while len(answers) > 1 and not answers[-1].letter:
        answers.pop()
    if change := answers[-1].change:
        with locked(change[0].path):
            replace_entry(change[1], change[0])
    answers.pop()


def _save(example: _Example, letter: str, patch: str, console: Console) -> tuple[Entry, Entry]:
    """Add an answer to the example as it is in its file now, unless that would make it worse."""
    with locked(example.entry.path):
        spec = _spec_of(old := _read_again(example.entry, console))
        new = with_record(old, normalize(old.record() | _fields_for(spec, letter, patch)))
        known = [rule for rule, _ in check(entry_subject(old)).faults]
        for finding in check(entry_subject(new)).findings():
            if finding.rule not in known:
                raise EditSpecError(f"`check` would report {finding.rule}: {finding.message}")
            known.remove(finding.rule)
        if is_scorable_alone(spec) and not is_scorable_alone(_spec_of(new)):
            raise EditSpecError(
                "the edit reaches outside the excerpt, so the example could no longer be scored "
                "without a clone; widen the excerpt first"
            )
        replace_entry(old, new)
    return old, new


def _fields_for(spec: ExampleSpec, letter: str, patch: str) -> dict[str, Any]:
    """Return the fields that an answer changes. Another review may have answered first."""
    rejected = [spec.rejected_patch, *more_rejected(spec)]
    if patch in (rejected if letter == "a" else spec.expected_patches):
        raise EditSpecError("another review has just given the opposite answer")
    if patch in (*rejected, *spec.expected_patches):
        return {}
    if letter == "a":
        return {"expected_patches": [*(spec.expected_patches or [""]), patch]}
    if spec.rejected_patch is None:
        return {"rejected_patch": patch}
    return {MORE_REJECTED: [*rejected[1:], patch]}


def _read_again(old: Entry, console: Console) -> Entry:
    """Find an example in its file, where others may have changed, moved or renamed it."""
    spec, renamed = _spec_of(old), None
    for entry in entries_of(old.path):
        with contextlib.suppress(EditSpecError):
            if _moment_of(now := _spec_of(entry)) == _moment_of(spec):
                if now.name == spec.name:
                    return entry
                renamed = renamed or entry
    if renamed is None:
        raise _GoneError(f"{quote(spec.name)} has changed or is no longer there", path=old.path)
    console.note(f"{quote(spec.name)} has been renamed to {quote(_spec_of(renamed).name)}")
    return renamed
