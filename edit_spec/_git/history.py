"""A clone's commits and what each changed, from git's plumbing, which no diff setting affects."""

import re
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from .._errors import EditSpecError
from .._text.display import quote
from . import process
from .changes import RAW, RawEntry, parse_raw
from .clone import Clone


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    subject: str
    entries: list[RawEntry]


def commits(clone: Clone, revisions: str, paths: Sequence[str]) -> Iterator[Commit]:
    """Newest first. With `paths`, only the commits and the changes that touch them."""
    walk = ("--full-history", "--end-of-options", revisions, "--", *paths)
    try:
        clone.git("rev-list", "--max-count=1", *walk)
    except process.GitError as error:
        raise EditSpecError(f"git can't list {quote(revisions)}: {error.message}") from None
    compare = ("diff-tree", "--stdin", "--always", "-r", "-M", "-l200", *RAW, "--", *paths)
    with (
        process.start(clone.folder, *clone.options, "rev-list", *walk) as lister,
        process.start(clone.folder, *clone.options, *compare, stdin=lister.stdout) as differ,
    ):
        try:
            assert differ.stdout
            for commit_hash, listing in _listings(differ.stdout):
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
