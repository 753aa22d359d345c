"""Write examples as Markdown, JSON or JSON Lines."""

import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import IO, cast

from .._errors import EditSpecError
from .._formats import json_text as _json
from .._formats.record import Record
from .._spec import ExampleSpec
from .atomic import replacing
from .find import STDIO, StrPath, format_of, is_gzip, split_name
from .folder import write_folder


def write_examples(
    specs: Iterable[ExampleSpec], path: StrPath, *, format: str | None = None
) -> None:
    """Write to a file, whole or not at all, or with `format="md"` to a folder.

    `format` is "md", "json" or "jsonl", and follows the suffix by default. A file is replaced.
    In a folder nothing is: an example whose name is taken gets a number.
    """
    path = os.fspath(path)
    if format is None:
        format = "jsonl" if path == STDIO else format_of(path)
    if format not in ENCODERS:
        raise EditSpecError(f'format must be "md", "json" or "jsonl", not {format!r}')
    items = _encode_specs(specs, ENCODERS[format], path)
    is_file = path == STDIO or (split_name(path)[1] == "md" and not os.path.isdir(path))
    if format == "md" and not is_file:
        write_folder(items, path, "rename")
    else:
        write_file(items, path, format)


def _encode_specs(
    specs: Iterable[ExampleSpec], encode: Callable[[Record], bytes], path: str
) -> Iterator[tuple[str, bytes]]:
    for index, spec in enumerate(specs):
        try:
            yield spec.name, encode(spec._writable_record())
        except EditSpecError as error:
            raise EditSpecError(f"example {index}: {error.message}", path=path) from None


def _encode_markdown(record: Record) -> bytes:
    from .._formats.markdown.writer import write_markdown

    return write_markdown(record).encode()


ENCODERS: dict[str, Callable[[Record], bytes]] = {
    "md": _encode_markdown,
    "json": lambda record: _json.dump(record, indented=True),
    "jsonl": _json.dump,
}


def write_file(items: Iterable[tuple[str, bytes]], path: str, format: str) -> None:
    """Write examples that `ENCODERS[format]` has encoded, each given with its name."""
    pieces = _frame((data for _, data in items), path, format)
    if path == STDIO:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
        return
    with replacing(path) as stream:
        if is_gzip(path):
            import gzip

            # No name and no time, so that equal records give equal files.
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as archive:
                cast(IO[bytes], archive).writelines(pieces)
        else:
            stream.writelines(pieces)


def _frame(encoded: Iterator[bytes], path: str, format: str) -> Iterator[bytes]:
    if format == "jsonl":
        for data in encoded:
            yield data + b"\n"
        return
    first = list(itertools.islice(encoded, 2))
    if len(first) == 1:
        yield first[0] if format == "md" else first[0] + b"\n"
    elif format == "md":
        count = "more: write them to a folder" if first else "none"
        message = f"a Markdown file holds one example, and there are {count}"
        raise EditSpecError(message, path=None if path == STDIO else path)
    else:
        yield b"["
        for index, data in enumerate(itertools.chain(first, encoded)):
            yield (b",\n  " if index else b"\n  ") + data.replace(b"\n", b"\n  ")
        yield b"\n]\n" if first else b"]\n"
