"""Check files and folders of examples. This is all that the `check` command does."""

import collections
import contextlib
import functools
import itertools
import os
from collections.abc import Collection, Iterable, MutableMapping
from pathlib import Path
from typing import NamedTuple

from .._errors import EditSpecError
from .._files.entries import Entry
from .._files.find import STDIO, StrPath, find_files, format_of, split_name
from .._files.json_stream import ZedRefusals
from .._files.read import Opener, entries_of, open_input
from .._git.clones import Clones, with_unnamed
from .._text.private import Allowance
from .model import Finding
from .registry import RULES, require_rule
from .run import FindRevision, Report, check, entry_subject, finder, layout_subject
from .settings import read_settings


class Scope(NamedTuple):
    """What applies to every file of one check."""

    rules: set[str]
    find: FindRevision | None
    allow_secrets: Allowance


class Listener:
    """Takes the results of a check as they come. This one collects the findings."""

    stdin_name = STDIO  # The file that standard input stands for.

    def __init__(self) -> None:
        self.findings: list[Finding] = []

    def opener(self, path: str, stdin: Opener | None, scope: Scope, only_examples: bool) -> Opener:
        """Return the function that opens a file that is about to be checked."""
        return stdin or open_input

    def passed_over_stdin(self) -> None:
        """Note that standard input stands for a file that can have no examples."""

    def checked(self, report: Report, path: str, entry: Entry | None) -> None:
        """Take the report on an example or, with no entry, on a file's layout."""
        self.findings += report.findings(path, entry.line if entry else None)

    def failed(self, error: OSError | EditSpecError) -> None:
        """Take the reason why a file could not be checked."""
        raise error


def check_paths(
    *paths: StrPath,
    clones: Clones | None = None,
    select: Collection[str] | None = None,
    ignore: Collection[str] = (),
    only_examples: bool = False,
    no_checkout: bool = False,
    require_clone: bool = False,
    allow_secrets: Allowance = False,
    _listener: Listener | None = None,
) -> list[Finding]:
    """Check files and folders, and return exactly what `edit-spec check` finds.

    Like the command, this reads the project's settings, and replays examples against the clones
    that they name, those in `EDIT_SPEC_CHECKOUT` and the current repository. The other arguments
    mean what the command's options do.

    Args:
        paths: Files and folders. The default is the current folder.
        clones: Clones to try first, as with `--checkout`.

    Raises:
        EditSpecError: A rule or a setting is unknown, or a file's suffix is.
        OSError: A file can't be opened.
    """
    settings, listener = read_settings(), _listener or Listener()
    rules = _rules_named(RULES if select is None else select)
    rules -= _rules_named(ignore).union(settings.ignore)
    if not isinstance(allow_secrets, bool):
        allow_secrets = list(dict.fromkeys([*settings.allow_secrets, *_listed(allow_secrets)]))
    clones = clones or Clones()
    with clones if no_checkout else with_unnamed(clones, settings.clone_folders) as every:
        find = finder(every, required=require_clone)
        scope = Scope(rules, find, allow_secrets or settings.allow_secrets)
        _Checker([os.fspath(path) for path in paths or ["."]], scope, listener, only_examples).run()
    return listener.findings


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _rules_named(names: Iterable[str]) -> set[str]:
    return {require_rule(name).name for name in _listed(names)}


class _Checker:
    def __init__(
        self, paths: list[str], scope: Scope, listener: Listener, only_examples: bool
    ) -> None:
        self.paths, self.scope, self.listener = paths, scope, listener
        self.only_examples = only_examples
        named = [listener.stdin_name if path == STDIO else path for path in paths]
        self.named_files = set(map(os.path.realpath, named))
        self.names_beside = functools.cache(self._names_in)
        self.seen_names: dict[str, str] = {}
        self.seen_files: set[str] = set()

    def run(self) -> None:
        for path in self.paths:
            try:
                files = list(find_files([path]))
            except OSError as error:
                self.listener.failed(error)
                continue
            for file in files:
                try:
                    self._check_file(file.path, is_named=file.is_named)
                except (OSError, EditSpecError) as error:
                    self.listener.failed(error)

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
        only_examples = self.only_examples or not is_named
        stdin: Opener | None = None
        if path == STDIO:
            path, stdin = self.listener.stdin_name, lambda _: open_input(STDIO)
            if only_examples and path != STDIO and not split_name(path)[1]:
                self.listener.passed_over_stdin()
                return
        else:
            real_path = os.path.realpath(path)
            if real_path in self.seen_files or (only_examples and not split_name(path)[1]):
                return
            self.seen_files.add(real_path)
            os.stat(path)  # A missing file is the better complaint than its suffix.
            format_of(path)
        opener = self.listener.opener(path, stdin, self.scope, only_examples)
        self._check_entries(path, opener, only_examples, is_named)

    def _check_entries(
        self, path: str, opener: Opener, only_examples: bool, is_named: bool
    ) -> None:
        zed_refusals: ZedRefusals = {}
        entry, (rules, find, allow_secrets) = None, self.scope
        entries = entries_of(
            path, only_examples=only_examples, zed_refusals=zed_refusals, opener=opener
        )
        first = list(itertools.islice(entries, 2))
        seen: MutableMapping[str, str] = self.seen_names
        # The hook is given only the staged files, but a committed one may have the same name.
        if is_named and path != STDIO and len(first) == 1 and "duplicate-name" in rules:
            seen = collections.ChainMap(seen, self.names_beside(os.path.dirname(path)))
        for entry in itertools.chain(first, entries):
            report = check(entry_subject(entry, seen), rules, find, allow_secrets)
            if any(name == "no-repository" for name, _ in report.faults):
                rules = rules - {"no-repository"}  # It is reported once for each file.
            self.listener.checked(report, path, entry)
        if entry and zed_refusals and path != STDIO:
            self.listener.checked(check(layout_subject(zed_refusals), rules), path, None)
