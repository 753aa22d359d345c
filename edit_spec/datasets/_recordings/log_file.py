"""Recognise a recording's file, and split it into entries, even after a crash."""

import codecs
import contextlib
import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from ..._errors import ParseError
from ..._files.find import split_name
from ..._limits import MAX_LOG_LINE_SIZE

SUFFIX = ".workspaceRecording.jsonl"
NOT_A_RECORDING = "this is not a workspace recording"
TORN = {"kind": "a torn line"}


def is_recording(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(SUFFIX.lower())


def entries_of(stream: IO[bytes], path: str) -> Iterator[tuple[int | None, Any]]:
    """Yield each entry with its line, if it has one. `TORN` stands for a line that is cut short."""
    if split_name(path)[1] == "json":
        return _entries_of_json(stream.read())
    return _entries_of_lines(iter(lambda: stream.readline(MAX_LOG_LINE_SIZE), b""))


def _entries_of_lines(lines: Iterable[bytes]) -> Iterator[tuple[int | None, Any]]:
    for number, line in enumerate(lines, 1):
        if len(line) == MAX_LOG_LINE_SIZE:
            raise ParseError(f"the line is over {MAX_LOG_LINE_SIZE // 2**20} MiB", line=number)
        try:
            if line.strip():
                yield number, json.loads(line.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            if not line.endswith(b"\n"):  # The editor may still be writing it.
                return
            if not line.removeprefix(codecs.BOM_UTF8).startswith((b"{", b"\0")):
                raise ParseError(f"{NOT_A_RECORDING}'s entry: {error}", line=number) from None
            yield number, TORN
            # After a crash, the editor appends its next entry to the half that it had written.
            with contextlib.suppress(ValueError, RecursionError):
                start = max(line.rfind(b'{"kind":'), line.rfind(b'{"documentType":'), 0)
                yield number, json.loads(line[start:])


def _entries_of_json(data: bytes) -> Iterator[tuple[int | None, Any]]:
    try:
        value = json.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise ParseError(f"{NOT_A_RECORDING}: {error}", line=line) from None
    if not (isinstance(value, dict) and isinstance(value.get("log"), list)):
        raise ParseError(f'{NOT_A_RECORDING}, which in a .json file is {{"log": [...]}}', line=1)
    return ((None, entry) for entry in value["log"])
