"""Keep the prose and the comments of a Markdown example that is written again."""

import os

from .._errors import EditSpecError, ParseError
from .._formats.markdown.document import Document
from .._formats.markdown.update import update
from .atomic import descriptor_of
from .entries import MarkdownEntry
from .find import STDIO, split_name
from .read import entries_of


def keeping_prose(path: str, name: str, data: bytes) -> bytes:
    """Return the bytes to write to `path` for the Markdown example in `data`.

    If the file has an example of that name, only the fields that differ are rewritten.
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
    own_name = document.fields.get("name", "")
    if (name or old.default_name) != (own_name or old.default_name):
        return data
    try:
        # A file that is named only by its path gets no title.
        record = Document(data.decode()).record() | {"name": own_name and name}
        return update(document.text, record).encode()
    except EditSpecError as error:
        message = f"its prose can't be kept, so repair or remove the file first: {error.message}"
        raise EditSpecError(message, path=path, line=error.line) from None
