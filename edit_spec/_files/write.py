"""Write examples as Markdown, JSON, JSON Lines or Parquet."""

import contextlib
import gzip
import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import IO, cast

from .._errors import EditSpecError
from .._formats import json_text
from .._formats.markdown.writer import write_markdown
from .._formats.record import Record
from .._spec import ExampleSpec
from .atomic import Transaction
from .find import STDIO, StrPath, format_of, is_gzip, split_name
from .folder import names_folder, write_folder
from .parquet import encode_for_parquet, write_parquet
from .prose import keeping_prose


def write_examples(
    specs: Iterable[ExampleSpec], path: StrPath, *, format: str | None = None
) -> None:
    """Write examples to a file or a folder.

    A file is written whole or not at all, and replaces any old one. A Markdown example of the same
    name keeps its prose and comments. In a folder, each example gets its own file and nothing is
    replaced: a name that is taken gets a number.

    Args:
        path: A file, a folder, or `-` for standard output. `.gz` compresses.
        format: "md", "json", "jsonl" or "parquet". By default it follows the suffix. A folder needs
            "md" or "json".

    Raises:
        EditSpecError: The format can't store an example. The message names the field.
        OSError: The file can't be written.
    """
    path = os.fspath(path)
    if format is None:
        format = "jsonl" if path == STDIO else format_of(path)
    if format not in ENCODERS:
        raise EditSpecError(f'format must be "md", "json", "jsonl" or "parquet", not {format!r}')
    items = encode_specs(specs, ENCODERS[format], path)
    is_file = path == STDIO or (split_name(path)[1] == "md" and not os.path.isdir(path))
    is_folder = (format == "md" and not is_file) or (format == "json" and names_folder(path))
    with Transaction(replace=not is_folder) as transaction:
        if is_folder:
            write_folder(items, path, format, transaction, rename=True)
        else:
            write_file(items, path, format, transaction)


def encode_specs(
    specs: Iterable[ExampleSpec], encode: Callable[[Record], bytes], path: str | None
) -> Iterator[tuple[str, bytes]]:
    for index, spec in enumerate(specs):
        try:
            yield spec.name, encode(spec._writable_record())
        except EditSpecError as error:
            raise EditSpecError(f"example {index}: {error.message}", path=path) from None


ENCODERS: dict[str, Callable[[Record], bytes]] = {
    "md": lambda record: write_markdown(record).encode(),
    "json": lambda record: json_text.dump(record, indented=True),
    "jsonl": json_text.dump,
    "parquet": encode_for_parquet,
}


def write_file(
    items: Iterable[tuple[str, bytes]], path: str, format: str, transaction: Transaction
) -> None:
    """Write examples that `ENCODERS[format]` has encoded, each given with its name."""
    with open_output(path, transaction) as stream:
        encoded = (keeping_prose(path, *item) if format == "md" else item[1] for item in items)
        if format == "parquet":
            write_parquet(encoded, stream)
        else:
            stream.writelines(_frame(encoded, path, format))


def write_text(path: str, pieces: Iterable[str]) -> None:
    """Replace a file, whole or not at all."""
    with Transaction(replace=True) as transaction, open_output(path, transaction) as stream:
        stream.writelines(piece.encode(errors="backslashreplace") for piece in pieces)


@contextlib.contextmanager
def open_output(path: str, transaction: Transaction) -> Iterator[IO[bytes]]:
    if path == STDIO:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with transaction.open(path) as stream:
        if is_gzip(path):
            # No name and no time, so that equal records give equal files.
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as archive:
                yield cast(IO[bytes], archive)
        else:
            yield stream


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
        message = f"a Markdown file can store one example, and there are {count}"
        raise EditSpecError(message, path=None if path == STDIO else path)
    else:
        yield b"["
        for index, data in enumerate(itertools.chain(first, encoded)):
            yield (b",\n  " if index else b"\n  ") + data.replace(b"\n", b"\n  ")
        yield b"\n]\n" if first else b"]\n"
