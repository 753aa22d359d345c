"""Work with paths on the local machine."""

import os
import re


def relative_path(path: str, start: str) -> str:
    """Return the path from `start`, with slashes. On another drive, it stays absolute."""
    try:
        path = os.path.relpath(path, start)
    except ValueError:
        path = os.path.abspath(path)
    return path.replace(os.sep, "/")


def file_of(uri: str) -> str | None:
    """Return the file that a URI names, or None if it names something else."""
    import urllib.parse
    import urllib.request  # It is slow to import, and most commands never need it.

    scheme, _, address = uri.partition("://")
    if scheme != "file" or "%00" in address or "\0" in address:
        return None
    # Many servers escape a drive's colon, and Python would not see the drive then.
    path = re.sub(r"(?i)^(/[a-z])%3A", r"\1:", urllib.parse.urlsplit(uri).path)
    return urllib.request.url2pathname(path)
