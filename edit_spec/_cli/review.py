"""The `review` command: let a person accept or reject the edits that models offered."""

import argparse
import shlex
import sys

import attrs

from .._errors import UsageError
from .._files.find import STDIO
from .._text.display import plural
from ..evaluation import Proposal, review
from .terminal import Painter, Terminal, note
from .view import View


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a .md, .json or .jsonl file of examples, or a folder; your answers are written there"
    parser.add_argument("inputs", nargs="+", metavar="EXAMPLES", help=about)
    about = "a run whose predictions are shown; may be repeated"
    parser.add_argument("--run", action="append", required=True, metavar="RUN", help=about)


def run(options: argparse.Namespace) -> int:
    if STDIO in (*options.inputs, *options.run):
        raise UsageError("review reads your answers from standard input, so it takes only files")
    view, shown = View(Painter(sys.stdout)), None

    def ask(proposal: Proposal) -> str:
        nonlocal shown
        if shown:
            print()
        if proposal.example != shown:
            shown = proposal.example
            print(*view.example(attrs.evolve(shown, extra={})), sep="\n")
        title = view.title(f"Offered edit {proposal.number} of {proposal.total}")
        print(title, *view.patch(proposal.patch), sep="\n")
        return _ask(may_undo=proposal.number > 1)

    counts = review(options.inputs, options.run, ask, _console=Terminal())
    if not any(counts.values()):
        note("there is nothing to review: the runs offer no edit that the examples do not list")
        return 0
    print()
    accepted, rejected, left = counts.values()
    note(f"accepted {plural(accepted, 'edit')}, rejected {rejected:,}, and left {left:,}")
    examples = [word for path in options.inputs for word in ("--examples", path)]
    command = shlex.join(["edit-spec", "compare", *options.run, *examples])
    note(f"this ranks the runs against the new patches, and asks no model: {command}")
    return 0


def _ask(*, may_undo: bool) -> str:
    while True:
        print(
            f"\n[a]lso right, [r]eject, [s]kip{', [u]ndo' * may_undo} or [q]uit? ",
            end="",
            flush=True,
        )
        line = sys.stdin.buffer.readline().decode(errors="replace")
        letter = (line.strip().lower() or "s") if line else "q"
        if letter in ("a", "r", "s", "q") or (letter == "u" and may_undo):
            return letter
