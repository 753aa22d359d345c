"""Tell where examples came from, and which of them would give a later part's answers away."""

import collections
import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from .._formats.names import COMMIT_TAG, RECORDING_TAG, split_repository_url
from .._formats.paths import normal
from .._formats.record import Record
from ._changes import changed_runs


class Member(NamedTuple):
    """What a split needs to know of an example. Edits are hashes of their runs of changed lines."""

    group: str
    recorded_name: str  # Its name, if it is cut by its place in a recording.
    answers: list[list[bytes]]
    history: list[bytes]


def member_of(record: Record, index: int, stratify: str | None) -> Member:
    tags, path = record.get("tags", ()), record["cursor_path"]
    is_recorded = RECORDING_TAG in tags and re.search(r"-[0-9]{1,18}\Z", record["name"])
    way = stratify or ("commit" if COMMIT_TAG in tags else "cursor-path")

    def hashes(patch: str) -> list[bytes]:
        texts = (ascii(run).encode() for run in changed_runs(patch, path))
        return [hashlib.blake2b(text, digest_size=8).digest() for text in texts]

    return Member(
        _group_of(record, index, way),
        record["name"] if is_recorded and stratify is None else "",
        list(filter(None, map(hashes, record["expected_patches"]))),
        hashes(record["edit_history"]),
    )


def _group_of(record: Record, index: int, stratify: str) -> str:
    if stratify == "none":
        return str(index)
    if stratify == "commit":
        return str(record["revision"])
    if stratify == "repo":
        url = record["repository_url"]
        return "/".join(split_repository_url(url) or [url]).casefold()
    path = normal(record["cursor_path"])
    return path.partition("/")[0] if stratify == "project" else path


def recordings_in(members: Sequence[Member]) -> list[list[int]]:
    """Return the indexes of each recording's examples, in order of time.

    A name is `ID-ENTRY`, or `ID-ENTRY-N` if an earlier recording had the same id.
    """
    names = {index: each.recorded_name for index, each in enumerate(members) if each.recorded_name}
    ids = {name.rpartition("-")[0] for name in names.values()}
    found = collections.defaultdict(list)
    for index, name in names.items():
        recording, _, entry = name.rpartition("-")
        if (longer := re.fullmatch(r"(?s)(.*)-([0-9]{1,18})", recording)) and longer[1] in ids:
            recording, entry = f"{longer[1]} {entry}", longer[2]
        found[recording].append((int(entry), index))
    return [[index for _, index in sorted(found[recording])] for recording in sorted(found)]


def given_away(
    members: Sequence[Member], places: Sequence[int | None], *, are_left_out: bool
) -> list[int]:
    """Return the examples whose expected edit an earlier part has, as an answer or in a history."""
    parts = collections.defaultdict(list)
    for index, place in enumerate(places):
        if place is not None:
            parts[place].append(index)
    known: set[bytes] = set()
    found: list[int] = []
    for _, part in sorted(parts.items()):
        leaking = {n for n in part if any(map(known.issuperset, members[n].answers))}
        found += leaking
        for index in set(part) - leaking if are_left_out else part:
            known.update(members[index].history, *members[index].answers)
    return found
