"""Keep the prose and the comments of a Markdown example that is written again."""

import os

from .._errors import EditSpecError, ParseError
from .._formats.markdown.document import Document
from .._formats.markdown.labels import has_prose
from .atomic import descriptor_of
from .entries import MarkdownEntry
from .find import STDIO, split_name
from .identity import is_same_example
from .read import entries_of
from .rewrite import with_record


def keeping_prose(path: str, data: bytes) -> bytes:
    """Return the bytes to write to `path` for the Markdown example in `data`.

    If the file has that example, only the fields that differ are rewritten. If it has another
    one, with prose that would be lost, raise `EditSpecError`.
    """
    if path == STDIO or descriptor_of(path) is not None or not os.path.isfile(path):
        return data
    old = next(entries_of(path), None) if split_name(path)[1] == "md" else None
    try:
        if not (isinstance(old, MarkdownEntry) and old.is_example()):
            return data
        document = old.document
    except ParseError:
        return data
    record = Document(data.decode()).record()
    known = document.fields | {"name": document.fields["name"] or old.default_name}
    record["name"] = record["name"] or old.default_name
    if not is_same_example(known, record):
        if has_prose(document):
            message = "this is another example, whose prose would be lost: remove the file first"
            raise EditSpecError(message, path=path)
        return data
    try:
        return with_record(old, record).data
    except EditSpecError as error:
        message = f"its prose can't be kept, so repair or remove the file first: {error.message}"
        raise EditSpecError(message, path=path, line=error.line) from None
