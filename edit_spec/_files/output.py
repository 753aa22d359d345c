"""Open a file or standard output for writing."""

import contextlib
import gzip
import sys
from collections.abc import Iterable, Iterator
from typing import IO, cast

from .atomic import Transaction
from .find import STDIO, is_gzip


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
