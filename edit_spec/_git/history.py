"""List a clone's commits and what each changed. The user's diff settings have no effect."""

import contextlib
import re
import tempfile
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from .._errors import EditSpecError
from .._text.display import quote
from . import process
from .changes import RAW, RawEntry, parse_raw
from .clone import Clone

_RENAMES = ("-M", "-l200")
_UNREADABLE = "git could not read the whole history: is the clone partial?"


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    subject: str
    entries: list[RawEntry]


class Span(NamedTuple):
    """The commits to take: git's range, and limits by path and date."""

    revisions: str
    paths: Sequence[str] = ()
    since: int | None = None  # In seconds since 1970.
    until: int | None = None

    def contains(self, authored: int, committed: int) -> bool:
        """Return whether a commit with these dates is in range.

        People use `since` to stay clear of a model's training data, so both dates must be late.
        """
        is_late_enough = self.since is None or min(authored, committed) >= self.since
        return is_late_enough and (self.until is None or committed <= self.until)

    def arguments(self) -> list[str]:
        return ["--full-history", "--end-of-options", self.revisions, "--", *self.paths]


def is_empty(clone: Clone, span: Span) -> bool:
    try:
        return not clone.git("rev-list", "--max-count=1", *span.arguments())
    except process.GitError as error:
        raise EditSpecError(f"git can't list {quote(span.revisions)}: {error.message}") from None


def commits(clone: Clone, span: Span) -> Iterator[Commit]:
    """Yield the span's commits, newest first. With paths, only changes to those are included."""
    if is_empty(clone, span):
        return
    # Finding renames reads files, and in a partial clone git would stop at the first that it lacks.
    renames = ("--no-renames",) if clone.is_partial else _RENAMES
    compare = ("diff-tree", "--stdin", "--always", "-r", *renames, *RAW, "--", *span.paths)
    with (
        _hashes(clone, span) as hashes,
        process.start(clone.folder, *clone.options, *compare, stdin=hashes) as differ,
    ):
        try:
            assert differ.stdout
            for commit_hash, listing in _listings(differ.stdout):
                if clone.is_partial and " D\0" in listing and " A\0" in listing:
                    again = ("diff-tree", "-r", *_RENAMES, *RAW, commit_hash, "--", *span.paths)
                    with contextlib.suppress(process.GitError):
                        listing = clone.git(*again)
                yield _commit(commit_hash, clone.read(commit_hash), parse_raw(listing))
            if differ.wait():
                raise EditSpecError(_UNREADABLE)
        finally:
            differ.terminate()


@contextlib.contextmanager
def _hashes(clone: Clone, span: Span) -> Iterator[IO[bytes] | None]:
    """Open a stream with the hash of each commit of the span on a line."""
    if span.since is None and span.until is None:
        with process.start(clone.folder, *clone.options, "rev-list", *span.arguments()) as lister:
            try:
                yield lister.stdout
                if lister.wait():
                    raise EditSpecError(_UNREADABLE)
            finally:
                lister.terminate()
        return
    # git's own --since would end the walk at the first commit with an old date.
    listing = clone.git("rev-list", "--encoding=UTF-8", "--format=%H %at %ct", *span.arguments())
    with tempfile.TemporaryFile() as chosen:
        for commit_hash, authored, committed in re.findall(r"(?m)^(\w+) (\d+) (\d+)$", listing):
            if span.contains(int(authored), int(committed)):
                chosen.write(f"{commit_hash}\n".encode())
        chosen.seek(0)
        yield chosen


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
