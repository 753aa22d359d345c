"""Repository names, and the paths of files inside a repository."""

import re

from .._errors import EditSpecError
from .._text.display import quote

_REPOSITORY_URL = re.compile(
    r"(?:[A-Za-z][A-Za-z0-9+.-]*://[^/\s]+/|[^/\s@:]+@[^/\s:]+:/?)([^\s?#]+)"
)
_FILENAME_TABLE = str.maketrans(dict.fromkeys(' :~^?*[\\@{/<>|"', "-"))
_UNSAFE_PATH = re.compile(r"^[/\\]|^[A-Za-z]:[/\\]|(?:^|[/\\])\.\.(?:[/\\]|\Z)")


def filename(name: str) -> str:
    return name.translate(_FILENAME_TABLE)


def split_repository_url(url: str) -> tuple[str, str] | None:
    """The owner and the name, or None if the URL lacks them."""
    match = _REPOSITORY_URL.fullmatch(url)
    if not match:
        return None
    owner, _, name = match[1].rstrip("/").removesuffix(".git").rpartition("/")
    return (owner, name) if name and all(owner.split("/")) else None


def repo_name(url: str) -> tuple[str, str]:
    names = split_repository_url(url)
    if names is None:
        raise EditSpecError(f"repository_url {quote(url)} has no owner and name")
    return names


def is_unsafe(path: str) -> bool:
    """Whether `path` is absolute or has a `..`, on any system."""
    return _UNSAFE_PATH.search(path) is not None


def spellings(path: str, repository_url: str) -> list[str]:
    """What `path` may mean, likeliest first: older examples start it with the repository's name."""
    names = split_repository_url(repository_url)
    first, _, rest = path.partition("/")
    return [rest, path] if names and rest and first == names[1] else [path]
