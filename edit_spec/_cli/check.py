"""`edit-spec check`."""

import argparse
import collections
import functools
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from .._checks.registry import ERROR, RULES, WARNING
from .._checks.rules.naming import Names
from .._checks.run import Verdict, judge_document, judge_record, judge_unreadable, repair
from .._errors import EditSpecError, ParseError
from .._files.entries import BrokenEntry, Entry, MarkdownEntry
from .._files.find import STDIO, find_files, format_of, split_name
from .._files.read import entries_of
from .._files.write import write_file
from .._formats.names import split_repository_url
from .._limits import MAX_LINES
from .._patch.headers import spell
from .._text.display import plural, printable
from .._text.offsets import BOM, to_lf
from .report import FORMATS, Reporter
from .rules import require_rule
from .terminal import UsageError, describe, note

if TYPE_CHECKING:
    from .._git.clones import Checkouts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a .md, .json or .jsonl file, a folder, or - (default: .)",
    )
    add("--fix", action="store_true", help="repair Markdown files in place")
    add("--diff", action="store_true", help="print the repairs as a diff, and change nothing")
    add("--select", action="append", metavar="RULES", help="only these rules, comma-separated")
    add("--ignore", action="append", metavar="RULES", help="not these rules, comma-separated")
    add("--strict", action="store_true", help="fail on warnings too")
    add(
        "--format", choices=FORMATS, default="full", help="how findings are printed (default: full)"
    )
    add("--only-examples", action="store_true", help="skip named files that are not examples")
    add(
        "--checkout",
        action="append",
        metavar="DIR",
        help="replay against a clone, or a folder of clones",
    )


def run(options: argparse.Namespace) -> int:
    rules = (_rule_names(options.select) if options.select else set(RULES)) - _rule_names(
        options.ignore or []
    )
    checkouts = None
    if options.checkout:
        from .._git.clones import Checkouts

        checkouts = Checkouts(options.checkout)
    checker = _Checker(options, rules, checkouts)
    try:
        for path in options.paths or ["."]:
            checker.check_path(path)
    finally:
        if checkouts:
            checkouts.close()
    return checker.finish()


def _rule_names(arguments: list[str]) -> set[str]:
    return {require_rule(name).name for name in ",".join(arguments).replace(",", " ").split()}


class _Checker:
    def __init__(
        self, options: argparse.Namespace, rules: set[str], checkouts: "Checkouts | None"
    ) -> None:
        self.options = options
        self.rules = rules
        self.checkouts = checkouts
        # With --diff, standard output is the diff alone.
        self.reporter = Reporter(options.format, sys.stderr if options.diff else sys.stdout)
        self.names = Names()
        self.seen_files: set[str] = set()
        self.counts: collections.Counter[str] = collections.Counter()

    def check_path(self, path: str) -> None:
        try:
            files = list(find_files([path]))
        except OSError as error:
            self._note_trouble(describe(error))
            return
        for file, named in files:
            try:
                self._check_file(file, only_examples=self.options.only_examples or not named)
            except BrokenPipeError:
                raise
            except OSError as error:
                self._note_trouble(describe(error))
            except EditSpecError as error:
                self._note_trouble(str(error))

    def _note_trouble(self, message: str) -> None:
        self.counts["unopened"] += 1
        note(f"error: {message}")

    def _check_file(self, path: str, *, only_examples: bool) -> None:
        if path != STDIO:
            real_path = os.path.realpath(path)
            if real_path in self.seen_files or (only_examples and not split_name(path)[1]):
                return
            self.seen_files.add(real_path)
            os.stat(path)  # A missing file is the better complaint than its suffix.
            format_of(path)
        for entry in entries_of(path, only_examples=only_examples):
            self._check_entry(entry)

    def _check_entry(self, entry: Entry) -> None:
        self.counts["examples"] += 1
        text = None
        try:
            if isinstance(entry, MarkdownEntry):
                text, verdict = self._judge_markdown(entry)
            else:
                verdict = judge_record(entry.value())
        except ParseError as error:
            verdict = judge_unreadable(entry.place(error))
        if verdict.example:
            verdict.faults += self.names.add(verdict, entry)
            if self.checkouts:
                self._replay(self.checkouts, verdict, entry)

        source_line = _source_lines(entry, text, verdict)
        for finding in verdict.findings(entry.path, entry.line, self.rules):
            self.counts[finding.severity] += 1
            self.counts["fixable"] += finding.fixable
            self.reporter.add(finding, source_line)

    def _judge_markdown(self, entry: MarkdownEntry) -> tuple[str, Verdict]:
        original = entry.document.text
        if not (self.options.fix or self.options.diff):
            return original, judge_document(entry.document)
        if entry.path == STDIO and not self.options.diff:
            raise UsageError("--fix can't write to standard input: use --diff")
        text, verdict, repaired = repair(entry.document, self.rules)
        if text != original:
            if self.options.diff:
                _print_diff(entry.path, original, text)
            else:
                try:
                    write_file([(verdict.name, text.encode())], entry.path, "md")
                except OSError as error:
                    self._note_trouble(describe(error))
                    return original, judge_document(entry.document)
            self.counts["repaired"] += repaired
        return text, verdict

    def _replay(self, checkouts: "Checkouts", verdict: Verdict, entry: Entry) -> None:
        from .._checks.verify import replay

        example = verdict.example
        if not (example and example.repository_url and example.revision and example.revision.text):
            return
        if names := split_repository_url(example.repository_url.text):
            if clones := checkouts.matching(*names):
                verdict.faults += replay(verdict, example, example.revision, clones)
            else:
                self.counts["no clone"] += 1
                note(f"{entry.path}:{entry.line}: no clone of {'/'.join(names)}, so not replayed")

    def finish(self) -> int:
        self.reporter.finish()
        counts, options = self.counts, self.options
        print(
            self._summary(), file=self.reporter.stream if options.format == "full" else sys.stderr
        )
        if counts["unopened"]:
            return 2
        failures = (
            counts[ERROR] + options.strict * counts[WARNING] + options.diff * counts["repaired"]
        )
        return 1 if failures else 0

    def _summary(self) -> str:
        counts = self.counts
        found = " and ".join(
            plural(counts[kind], kind) for kind in (ERROR, WARNING) if counts[kind]
        )
        parts = [f"Checked {plural(counts['examples'], 'example')}: {found or 'no findings'}"]
        if counts["repaired"]:
            parts[0] += (
                f" left, {counts['repaired']:,} {'would be ' if self.options.diff else ''}fixed"
            )
        elif found:
            parts.append(f"{counts['fixable']:,} fixable with --fix")
        if counts["no clone"]:
            parts.append(f"{counts['no clone']:,} had no clone")
        if counts["unopened"]:
            parts.append(f"{plural(counts['unopened'], 'file')} could not be read or written")
        return "; ".join(parts) + "."


def _source_lines(entry: Entry, text: str | None, verdict: Verdict) -> Callable[[int], str | None]:
    """The file's lines by number. A sound line of JSON is not worth showing."""

    @functools.cache
    def lines() -> list[str]:
        # The start is enough, and a file over the limits may be nothing but line ends.
        whole = entry.data.decode(errors="replace") if text is None else text
        return to_lf(whole.removeprefix(BOM)).split("\n", MAX_LINES)

    def line(number: int) -> str | None:
        row = number - entry.line
        is_placed = verdict.has_lines and not isinstance(entry, BrokenEntry)
        return lines()[row] if is_placed and 0 <= row < len(lines()) else None

    return line


def _print_diff(path: str, old: str, new: str) -> None:
    from .._patch.write import unified_hunks

    path = path.lstrip("/")
    diff = f"--- {spell('a/' + path)}\n+++ {spell('b/' + path)}\n{unified_hunks(old, new)}"
    if sys.stdout.isatty():
        sys.stdout.write(printable(diff, "\t\n"))
    else:
        # What ordinary files have stays, so that `git apply` takes the diff.
        parts = (printable(part, f"\t\n\f{BOM}") for part in diff.split("\r\n"))
        sys.stdout.write("\r\n".join(parts))
