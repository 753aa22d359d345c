"""Work with paths on the local machine."""

import os


def relative_path(path: str, start: str) -> str:
    """Return the path from `start`, with slashes. On another drive, it stays absolute."""
    try:
        path = os.path.relpath(path, start)
    except ValueError:
        path = os.path.abspath(path)
    return path.replace(os.sep, "/")
