"""The `check` command: run the rules on files, and repair them with `--fix`."""

import argparse
import collections
import functools
import sys
from collections.abc import Callable

from .._checks.files import Listener, Scope, check_paths
from .._checks.registry import ERROR, WARNING, require_rule
from .._checks.run import Report
from .._errors import EditSpecError, UsageError, as_wrong_usage
from .._files.entries import BrokenEntry, Entry
from .._files.find import STDIO
from .._files.read import Opener
from .._formats.names import repo_name
from .._limits import MAX_LINES
from .._text.display import plural
from .._text.offsets import BOM, to_lf
from .._text.private import masked
from .checkouts import add_checkouts, named_clones
from .findings import FORMATS, Reporter
from .terminal import PATH_HELP, add_allow_secrets, describe, is_closed_pipe, note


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
    select, ignore = _rule_names(options.select or []), _rule_names(options.ignore or [])
    paths = options.paths or [STDIO if options.stdin_filename else "."]
    printer = _Printer(options, reads_stdin=STDIO in paths)
    with named_clones(options) as clones:
        check_paths(
            *paths,
            clones=clones,
            select=select if options.select else None,
            ignore=ignore,
            only_examples=options.only_examples,
            no_checkout=options.no_checkout,
            require_clone=options.require_clone,
            allow_secrets=options.allow_secrets,
            _listener=printer,
        )
    return printer.finish()


def _rule_names(arguments: list[str]) -> set[str]:
    with as_wrong_usage():
        return {require_rule(name).name for name in ",".join(arguments).replace(",", " ").split()}


class _Printer(Listener):
    """Repairs each file first if the options say so, and prints and counts the findings."""

    def __init__(self, options: argparse.Namespace, *, reads_stdin: bool) -> None:
        super().__init__()
        self.options = options
        self.stdin_name = options.stdin_filename or STDIO
        # Standard output is then the diff or the repaired text alone.
        is_taken = options.diff or (options.fix and reads_stdin)
        self.reporter = Reporter(options.format, sys.stderr if is_taken else sys.stdout)
        self.counts: collections.Counter[str] = collections.Counter()

    def opener(self, path: str, stdin: Opener | None, scope: Scope, only_examples: bool) -> Opener:
        if not (self.options.fix or self.options.diff):
            return super().opener(path, stdin, scope, only_examples)
        from .repair import repair  # See docs/performance.md on start-up.

        count, opener = repair(
            path,
            scope.rules,
            self.options,
            self._report_file_error,
            only_examples=only_examples,
            find=scope.find,
            stdin=stdin,
        )
        self.counts["repaired"] += count
        return opener

    def passed_over_stdin(self) -> None:
        if self.options.fix and not self.options.diff:  # An editor needs its text back.
            sys.stdout.buffer.writelines(sys.stdin.buffer)

    def checked(self, report: Report, path: str, entry: Entry | None) -> None:
        subject = report.subject
        self.counts["examples"] += entry is not None
        self.counts["no clone"] += report.lacks_clone
        self.counts["no revision"] += bool(
            subject.trial and subject.trial.missing and subject.trial.missing.clone
        )
        if entry and report.lacks_clone and self.options.checkout:
            name = "/".join(repo_name(subject.url))
            note(f"{path}:{entry.line}: no clone of {name}, so not replayed")
        is_shown = subject.has_lines and not isinstance(entry, BrokenEntry)
        source_line = _source_lines(entry if is_shown else None)
        for finding in report.findings(path, entry.line if entry else None):
            self.counts[finding.severity] += 1
            self.counts["fixable"] += finding.fixable
            self.reporter.add(finding, source_line)

    def failed(self, error: OSError | EditSpecError) -> None:
        if isinstance(error, OSError) and is_closed_pipe(error):
            raise error
        self._report_file_error(describe(error) if isinstance(error, OSError) else str(error))

    def _report_file_error(self, message: str) -> None:
        self.counts["unopened"] += 1
        note(f"error: {message}")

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
        if counts["no revision"]:
            parts.append(f"{counts['no revision']:,} not replayed (the clone lacks the revision)")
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
