"""Write examples as Markdown, JSON, JSON Lines or Parquet."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator

from .._errors import EditSpecError
from .._formats import json_text
from .._formats.markdown.writer import write_markdown
from .._formats.record import Record
from .._spec import ExampleSpec
from .atomic import Transaction, descriptor_of
from .find import STDIO, StrPath, format_of, split_name
from .folder import names_folder, write_folder
from .output import open_output
from .parquet import encode_for_parquet, write_parquet
from .prose import keeping_prose
from .read import entries_of


def write_examples(
    specs: Iterable[ExampleSpec], path: StrPath, *, format: str | None = None
) -> None:
    """Write examples to a file or a folder.

    A file is written whole or not at all, and replaces any old one. In a folder, an example that
    is already there updates its own file, and each other one gets a new file. A Markdown file
    keeps its prose and comments.

    Args:
        path: A file, a folder, or `-` for standard output. `.gz` compresses.
        format: "md", "json", "jsonl" or "parquet". By default it follows the suffix. A folder needs
            "md" or "json".

    Raises:
        EditSpecError: The format can't store an example, or writing would lose another example's
            prose or empty a file of examples.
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
    with Transaction(replace=True) as transaction:
        if is_folder:
            write_folder(items, path, format, transaction)
        else:
            write_file(items, path, format, transaction)


def encode_specs(
    specs: Iterable[ExampleSpec], encode: Callable[[Record], bytes], path: str | None
) -> Iterator[bytes]:
    for index, spec in enumerate(specs):
        try:
            yield encode(spec._writable_record())
        except EditSpecError as error:
            raise EditSpecError(f"example {index}: {error.message}", path=path) from None


ENCODERS: dict[str, Callable[[Record], bytes]] = {
    "md": lambda record: write_markdown(record).encode(),
    "json": lambda record: json_text.dump(record, indented=True),
    "jsonl": json_text.dump,
    "parquet": encode_for_parquet,
}


def write_file(items: Iterable[bytes], path: str, format: str, transaction: Transaction) -> None:
    """Write examples that `ENCODERS[format]` has encoded."""

    def checked() -> Iterator[bytes]:
        data = None
        for data in items:
            yield keeping_prose(path, data) if format == "md" else data
        if data is None and _has_examples(path):
            raise EditSpecError("there is no example to write, so it was left as it is", path=path)

    with open_output(path, transaction) as stream:
        encoded = checked()
        if format == "parquet":
            write_parquet(encoded, stream)
        else:
            stream.writelines(_frame(encoded, path, format))


def _has_examples(path: str) -> bool:
    if path == STDIO or descriptor_of(path) is not None or not os.path.isfile(path):
        return False
    return any(entries_of(path)) if split_name(path)[1] else os.path.getsize(path) > 0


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
