"""The `new` command: write an example from a clone's staged and unstaged changes."""

import argparse
import io
import itertools
import os
import re

from .._checks.record_fields import record_subject
from .._checks.registry import ERROR, RULES
from .._checks.run import check
from .._checks.settings import read_settings
from .._errors import EditSpecError, UsageError
from .._files.atomic import Transaction, refuse_existing
from .._files.entries import Entry
from .._files.find import STDIO, split_name
from .._files.read import entries_of
from .._files.rewrite import rewrite_records
from .._files.write import ENCODERS, write_file
from .._formats.names import branch_name, is_unsafe
from .._formats.record import Record
from .._git.capture import CAPTURED_FIELDS, capture
from .._git.changes import FileChange
from .._git.remote import public_url
from .._git.worktree import WorkTree
from .._patch.diff import Diff
from .._paths import relative_path
from .._spec import ExampleSpec
from .._text.display import quote
from .terminal import add_allow_secrets, note


def _position(text: str) -> tuple[str, int, int]:
    match = re.fullmatch(r"(?s)(.+):([1-9][0-9]{0,17}):([1-9][0-9]{0,17})", text)
    if not match:
        raise argparse.ArgumentTypeError(f"expected PATH:LINE:COL, counted from 1, not {text!r}")
    return match[1], int(match[2]), int(match[3])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "the cursor, in the staged file; after `--`, the only other files to take"
    add("position", type=_position, metavar="PATH:LINE:COL", help=about)
    parser.set_defaults(pathspec=[])
    add(
        "-o",
        "--output",
        default=STDIO,
        metavar="FILE",
        help="in the format of its suffix (default: Markdown on standard output)",
    )
    add("--name", help="the example's name (default: from FILE, or else from the position)")
    add("--tag", action="append", default=[], help="give the example this tag; may be repeated")
    add("--url", help="the repository's URL (default: that of the remote)")
    add(
        "--force",
        action="store_true",
        help="capture again into FILE, keeping its title, tags and prose",
    )
    add_allow_secrets(parser)


def run(options: argparse.Namespace) -> int:
    typed_path, line, column = options.position
    output = options.output
    stem, format = ("", "md") if output == STDIO else split_name(output)
    if format is None:
        raise UsageError(f"{output} does not end in .md, .json or .jsonl")
    if output != STDIO and not options.force:
        refuse_existing(output)

    tree = WorkTree(".")
    try:
        path = _path_in(tree, typed_path)
        url = public_url(tree.clone, options.url)
        chosen = tree.matching(options.pathspec) if options.pathspec else None

        def is_wanted(change: FileChange) -> bool:
            return (chosen is None or change.path in chosen) and not _is_example(change)

        spec, left_out = capture(
            tree, url, path, line, column, allow_secrets=options.allow_secrets, is_wanted=is_wanted
        )
        spec.name = options.name or branch_name(stem or f"{os.path.basename(path)}-{line}")
        spec.tags = list(dict.fromkeys(options.tag))
        for other in left_out:
            note(f"left out {other}")
        _verify(spec, tree, is_forced=options.allow_secrets is True)
    finally:
        tree.clone.close()
    if taken := _files_of(spec.edit_history):
        note(f"the history has the staged changes to {taken}")
    else:
        note("nothing is staged, so the history is empty")
    if taken := _files_of(spec.expected_patches[0]):
        note(f"the expected patch has the unstaged changes to {taken}")
    else:
        note("nothing is unstaged, so the example expects no edit")
    if len(set(Diff(spec.expected_patches[0]).paths())) > 1 and not options.pathspec:
        note("to take only some files, name them after `--`")
    if not tree.is_published():
        note("HEAD is on no remote branch: push it, or nobody else can replay the example")
    with Transaction(replace=options.force) as transaction:
        if output != STDIO:
            transaction.make_folder(os.path.dirname(output) or ".")
        if old := _only_example_in(output):
            rewrite_records(output, {old.index: _recaptured(old, spec, options)}, transaction)
        else:
            write_file([ENCODERS[format](spec._writable_record())], output, format, transaction)
    if output != STDIO:
        note(f"wrote {output}")
    return 0


def _only_example_in(path: str) -> Entry | None:
    is_file = path != STDIO and os.path.isfile(path)
    found = list(itertools.islice(entries_of(path, only_examples=True), 2)) if is_file else []
    return found[0] if len(found) == 1 else None


def _recaptured(old: Entry, new: ExampleSpec, options: argparse.Namespace) -> Record:
    """Return an example's record with the fields that were captured, and its others as they are."""
    spec = ExampleSpec._from_record(old.record())
    for field in CAPTURED_FIELDS:
        setattr(spec, field, getattr(new, field))
    spec.name = options.name or spec.name
    spec.tags = list(dict.fromkeys([*spec.tags, *new.tags]))
    return spec._writable_record()


def _is_example(change: FileChange) -> bool:
    """Return whether a changed file has examples, which are no part of the code."""
    name = change.path.lower().removesuffix(".gz")
    if split_name(name)[1] in (None, "parquet"):
        return False
    data = (change.new or change.old or "").encode()
    return any(entries_of(name, only_examples=True, opener=lambda _: io.BytesIO(data)))


def _files_of(diff: str) -> str:
    return ", ".join(dict.fromkeys(file.path for file in Diff(diff).files if file.path))


def _path_in(tree: WorkTree, typed_path: str) -> str:
    path = relative_path(os.path.realpath(typed_path), os.path.realpath(tree.root))
    if is_unsafe(path):
        raise EditSpecError(f"{quote(typed_path)} is outside the clone")
    return path


def _verify(spec: ExampleSpec, tree: WorkTree, *, is_forced: bool) -> None:
    """Check and replay the new example, and raise if it has an error.

    Some changes can't be written as an example, such as a line that contains a cursor marker.
    """
    settings = read_settings()
    subject, rules = record_subject(spec.to_dict()), RULES.keys() - settings.ignore
    report = check(subject, rules, lambda _, name: tree.clone.find(name), settings.allow_secrets)
    for finding in report.findings():
        if finding.rule == "secret" and is_forced:
            note(f"`check` will reject this example: {finding.message}; {finding.hint}")
            continue
        if finding.severity == ERROR:
            raise EditSpecError(f"these changes don't make a valid example: {finding.message}")
        note(f"warning[{finding.rule}] {finding.message}")
