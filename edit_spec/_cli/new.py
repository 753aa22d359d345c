"""`edit-spec new`."""

import argparse
import os
import re

from .._checks.registry import ERROR
from .._checks.run import judge_record
from .._checks.verify import replay
from .._errors import EditSpecError
from .._files.atomic import refuse_existing
from .._files.find import STDIO, split_name
from .._files.write import write_examples
from .._formats.names import is_unsafe
from .._git.capture import capture
from .._git.worktree import WorkTree
from .._spec import ExampleSpec
from .._text.display import quote
from .terminal import UsageError, note


def _position(text: str) -> tuple[str, int, int]:
    match = re.fullmatch(r"(?s)(.+):([1-9][0-9]{0,17}):([1-9][0-9]{0,17})", text)
    if not match:
        raise argparse.ArgumentTypeError(f"expected PATH:LINE:COL, counted from 1, not {text!r}")
    return match[1], int(match[2]), int(match[3])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("position", type=_position, metavar="PATH:LINE:COL", help="the cursor, in the staged file")
    add(
        "-o",
        "--output",
        default=STDIO,
        metavar="FILE",
        help="in the format of its suffix (default: Markdown on standard output)",
    )
    add("--name", help="the example's name (default: from FILE, or else from the position)")
    add("--force", action="store_true", help="replace FILE if it exists")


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
        spec, left_out = capture(tree, path, line, column)
        spec.name = options.name or stem or f"{os.path.basename(path)}-{line}"
        for other in left_out:
            note(f"left out {other}, which is not UTF-8 text")
        _verify(spec, tree)
    finally:
        tree.clone.close()
    if not spec.edit_history:
        note("nothing is staged, so the history is empty")
    if spec.expected_patches == [""]:
        note("nothing is unstaged, so the example expects no edit")
    write_examples([spec], output, format=format)
    if output != STDIO:
        note(f"wrote {output}")
    return 0


def _path_in(tree: WorkTree, typed_path: str) -> str:
    path = os.path.relpath(os.path.realpath(typed_path), os.path.realpath(tree.root))
    if is_unsafe(path):
        raise EditSpecError(f"{quote(typed_path)} is outside the clone")
    return path.replace(os.sep, "/")


def _verify(spec: ExampleSpec, tree: WorkTree) -> None:
    """The format can't say everything: a changed line may hold a cursor marker, for one."""
    verdict = judge_record(spec.to_dict())
    if verdict.example and verdict.example.revision:
        verdict.faults += replay(verdict, verdict.example, verdict.example.revision, [tree.clone])
    for finding in verdict.findings(None):
        if finding.severity == ERROR:
            raise EditSpecError(f"these changes make no valid example: {finding.message}")
        note(f"warning[{finding.rule}] {finding.message}")
