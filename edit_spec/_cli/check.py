"""The `check` command: run the rules on files, and repair them with `--fix`."""

import argparse
import collections
import contextlib
import functools
import itertools
import os
import sys
from collections.abc import Callable, Iterable, MutableMapping
from pathlib import Path

from .._checks.model import Finding
from .._checks.registry import ERROR, RULES, WARNING
from .._checks.run import FindRevision, check, entry_subject, finder, layout_subject
from .._errors import EditSpecError
from .._files.entries import BrokenEntry, Entry
from .._files.find import STDIO, find_files, format_of, split_name
from .._files.json_stream import ZedRefusals
from .._files.read import Opener, entries_of, open_input
from .._formats.names import repo_name
from .._limits import MAX_LINES
from .._text.display import plural
from .._text.offsets import BOM, to_lf
from .._text.private import masked
from .checkouts import add_checkouts, open_clones
from .findings import FORMATS, Reporter
from .rules import require_rule
from .terminal import PATH_HELP, UsageError, add_allow_secrets, describe, is_closed_pipe, note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help=f"{PATH_HELP} (default: .)")
    add(
        "--fix",
        action="store_true",
        help="repair the files in place, or print standard input repaired",
    )
    add("--diff", action="store_true", help="print the repairs as a diff, and change nothing")
    add("--select", action="append", metavar="RULES", help="run only these rules, comma-separated")
    add("--ignore", action="append", metavar="RULES", help="skip these rules, comma-separated")
    add("--strict", action="store_true", help="fail on warnings too")
    add(
        "--format", choices=FORMATS, default="full", help="how findings are printed (default: full)"
    )
    add("--only-examples", action="store_true", help="skip named files that are not examples")
    about = "read standard input as if it were this file, as an editor does"
    add("--stdin-filename", metavar="NAME", help=about)
    add_checkouts(parser)
    add_allow_secrets(parser)


def run(options: argparse.Namespace) -> int:
    if options.stdin_filename and options.paths and STDIO not in options.paths:
        raise UsageError("--stdin-filename names standard input: give `-` as a path, or no path")
    selected = _rule_names(options.select) if options.select else set(RULES)
    rules = selected - _rule_names(options.ignore or [])
    if options.allow_secrets:
        rules.discard("secret")
    with open_clones(options) as clones:
        checker = _Checker(options, rules, finder(clones, required=options.require_clone))
        for path in checker.paths:
            checker.check_path(path)
    return checker.finish()


def _rule_names(arguments: list[str]) -> set[str]:
    return {require_rule(name).name for name in ",".join(arguments).replace(",", " ").split()}


class _Checker:
    def __init__(
        self, options: argparse.Namespace, rules: set[str], find: FindRevision | None
    ) -> None:
        self.options = options
        self.rules = rules
        self.find = find
        self.paths = options.paths or [STDIO if options.stdin_filename else "."]
        # Standard output is then the diff or the repaired text alone.
        is_taken = options.diff or (options.fix and STDIO in self.paths)
        self.reporter = Reporter(options.format, sys.stderr if is_taken else sys.stdout)
        named = [options.stdin_filename or path if path == STDIO else path for path in self.paths]
        self.named_files = set(map(os.path.realpath, named))
        self.names_beside = functools.cache(self._names_in)
        self.seen_names: dict[str, str] = {}
        self.seen_files: set[str] = set()
        self.counts: collections.Counter[str] = collections.Counter()

    def check_path(self, path: str) -> None:
        try:
            files = list(find_files([path]))
        except OSError as error:
            self._report_file_error(describe(error))
            return
        for file, named in files:
            try:
                self._check_file(file, is_named=named)
            except OSError as error:
                if is_closed_pipe(error):
                    raise
                self._report_file_error(describe(error))
            except EditSpecError as error:
                self._report_file_error(str(error))

    def _report_file_error(self, message: str) -> None:
        self.counts["unopened"] += 1
        note(f"error: {message}")

    def _names_in(self, folder: str) -> dict[str, str]:
        """Return the names in a folder's files of one example, except those that are checked."""
        names: dict[str, str] = {}
        for name in sorted(os.listdir(folder or ".")) if os.path.isdir(folder or ".") else ():
            path = os.path.join(folder, name)
            real_path = os.path.realpath(path)
            is_checked = not self.named_files.isdisjoint(
                [real_path, *map(str, Path(real_path).parents)]
            )
            if (
                split_name(name)[1] not in (None, "parquet")
                and os.path.isfile(path)
                and not is_checked
            ):
                with contextlib.suppress(OSError):
                    first = list(itertools.islice(entries_of(path, only_examples=True), 2))
                    if len(first) == 1:
                        entry_subject(first[0], names)
        return names

    def _check_file(self, path: str, *, is_named: bool) -> None:
        only_examples = self.options.only_examples or not is_named
        stdin: Opener | None = None
        if path == STDIO:
            path, stdin = self.options.stdin_filename or STDIO, lambda _: open_input(STDIO)
            if only_examples and path != STDIO and not split_name(path)[1]:
                if self.options.fix and not self.options.diff:  # An editor needs its text back.
                    sys.stdout.buffer.writelines(sys.stdin.buffer)
                return
        else:
            real_path = os.path.realpath(path)
            if real_path in self.seen_files or (only_examples and not split_name(path)[1]):
                return
            self.seen_files.add(real_path)
            os.stat(path)  # A missing file is the better complaint than its suffix.
            format_of(path)
        opener = stdin or open_input
        if self.options.fix or self.options.diff:
            from .repair import repair  # See docs/performance.md on start-up.

            count, opener = repair(
                path,
                self.rules,
                self.options,
                self._report_file_error,
                only_examples=only_examples,
                find=self.find,
                stdin=stdin,
            )
            self.counts["repaired"] += count
        self._check_entries(path, opener, only_examples, is_named)

    def _check_entries(
        self, path: str, opener: Opener, only_examples: bool, is_named: bool
    ) -> None:
        zed_refusals: ZedRefusals = {}
        entry, rules = None, self.rules
        entries = entries_of(
            path, only_examples=only_examples, zed_refusals=zed_refusals, opener=opener
        )
        first = list(itertools.islice(entries, 2))
        seen: MutableMapping[str, str] = self.seen_names
        # The hook is given only the staged files, but a committed one may have the same name.
        if is_named and path != STDIO and len(first) == 1 and "duplicate-name" in rules:
            seen = collections.ChainMap(seen, self.names_beside(os.path.dirname(path)))
        for entry in itertools.chain(first, entries):
            self.counts["examples"] += 1
            report = check(entry_subject(entry, seen), rules, self.find)
            if any(name == "no-repository" for name, _ in report.faults):
                rules = rules - {"no-repository"}  # It is reported once for each file.
            self.counts["no clone"] += report.lacks_clone
            if report.lacks_clone and self.options.checkout:
                name = "/".join(repo_name(report.subject.url))
                note(f"{path}:{entry.line}: no clone of {name}, so not replayed")
            is_shown = report.subject.has_lines and not isinstance(entry, BrokenEntry)
            self._report(report.findings(path, entry.line), entry if is_shown else None)
        if entry and zed_refusals and path != STDIO:
            self._report(check(layout_subject(zed_refusals), self.rules).findings(path), None)

    def _report(self, findings: Iterable[Finding], entry: Entry | None) -> None:
        source_line = _source_lines(entry)
        for finding in findings:
            self.counts[finding.severity] += 1
            self.counts["fixable"] += finding.fixable
            self.reporter.add(finding, source_line)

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
            parts.append(f"{counts['no clone']:,} not replayed (give a clone with --checkout DIR)")
        if counts["unopened"]:
            parts.append(f"{plural(counts['unopened'], 'file')} could not be read or written")
        return "; ".join(parts) + "."


def _source_lines(entry: Entry | None) -> Callable[[int], str | None]:
    @functools.cache
    def lines(data: bytes) -> list[str]:
        # The start is enough, and a file over the limits may be nothing but line ends.
        text = to_lf(data.decode(errors="replace").removeprefix(BOM))
        return masked(text).split("\n", MAX_LINES)

    def line(number: int) -> str | None:
        if entry and 0 <= number - entry.line < len(lines(entry.data)):
            return lines(entry.data)[number - entry.line]
        return None

    return line
