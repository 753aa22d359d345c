"""A clone's commits and what each changed, from git's plumbing, which no diff setting affects."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from .._errors import EditSpecError
from .._text.display import quote
from . import process
from .changes import RAW, RawEntry, parse_raw
from .clone import Clone

_RENAMES = ("-M", "-l200")


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    subject: str
    entries: list[RawEntry]


class Span(NamedTuple):
    """Which commits: git's range, paths and dates."""

    revisions: str
    paths: Sequence[str] = ()
    since: str | None = None
    until: str | None = None

    def arguments(self) -> list[str]:
        dates = []
        for flag, date, time in (
            ("since", self.since, "00:00:00"),
            ("until", self.until, "23:59:59"),
        ):
            # To a bare day git adds the present time of day, so no two runs would agree.
            if re.fullmatch(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}", str(date)):
                dates.append(f"--{flag}={date} {time}")
            elif date is not None:
                dates.append(f"--{flag}={date}")
        return [*dates, "--full-history", "--end-of-options", self.revisions, "--", *self.paths]


def is_empty(clone: Clone, span: Span) -> bool:
    try:
        return not clone.git("rev-list", "--max-count=1", *span.arguments())
    except process.GitError as error:
        raise EditSpecError(f"git can't list {quote(span.revisions)}: {error.message}") from None


def commits(clone: Clone, span: Span) -> Iterator[Commit]:
    """Newest first. With paths, only the commits and the changes that touch them."""
    if is_empty(clone, span):
        return
    walk = span.arguments()
    # Finding renames reads files, and in a partial clone git would stop at the first that it lacks.
    is_partial = bool(re.search(r"\.(?:promisor|partialclone)=", clone.git("config", "--list")))
    renames = ("--no-renames",) if is_partial else _RENAMES
    compare = ("diff-tree", "--stdin", "--always", "-r", *renames, *RAW, "--", *span.paths)
    with (
        process.start(clone.folder, *clone.options, "rev-list", *walk) as lister,
        process.start(clone.folder, *clone.options, *compare, stdin=lister.stdout) as differ,
    ):
        try:
            assert differ.stdout
            for commit_hash, listing in _listings(differ.stdout):
                if is_partial and " D\0" in listing and " A\0" in listing:
                    again = ("diff-tree", "-r", *_RENAMES, *RAW, commit_hash, "--", *span.paths)
                    with contextlib.suppress(process.GitError):
                        listing = clone.git(*again)
                yield _commit(commit_hash, clone.read(commit_hash), parse_raw(listing))
            if differ.wait() or lister.wait():
                raise EditSpecError("git could not read the whole history: is the clone partial?")
        finally:
            lister.terminate()
            differ.terminate()


def _listings(stream: IO[bytes]) -> Iterator[tuple[str, str]]:
    fields = _fields(stream)
    commit_hash, parts = None, []
    for field in fields:
        if field.startswith(":"):
            is_rename = field.rpartition(" ")[2].startswith("R")
            parts += [field, *(next(fields, "") for _ in range(1 + is_rename))]
            continue
        if commit_hash:
            yield commit_hash, "\0".join([*parts, ""])
        commit_hash, parts = field, []
    if commit_hash:
        yield commit_hash, "\0".join([*parts, ""])


def _fields(stream: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := stream.read(2**14):
        *fields, rest = (rest + chunk).split(b"\0")
        yield from (field.decode(errors="surrogateescape") for field in fields)


def _commit(commit_hash: str, data: bytes, entries: list[RawEntry]) -> Commit:
    raw_header, _, message = data.partition(b"\n\n")
    header = raw_header.decode(errors="replace")
    try:
        text = message.decode(
            "".join(re.findall(r"(?m)^encoding (\S+)$", header)) or "utf-8", "replace"
        )
    except (LookupError, ValueError):
        text = message.decode(errors="replace")
    subject = re.sub(r"\s*\n", " ", re.split(r"\n[ \t\r]*\n", text.strip(), maxsplit=1)[0]).strip()
    return Commit(commit_hash, re.findall(r"(?m)^parent (\w+)$", header), subject, entries)
