"""Repository names, and the paths of files inside a repository."""

import re

from .._errors import EditSpecError
from .._text.display import quote

COMMIT_TAG = "from-commit"
RECORDING_TAG = "from-recording"  # An example with this tag never had a repository.

_REPOSITORY_URL = re.compile(
    r"(?:[A-Za-z][A-Za-z0-9+.-]*://[^/\s]+/|[^/\s@:]+@[^/\s:]+:/?)([^\s?#]+)"
)
# The three hosts have no subgroups, so whatever follows the name there is a page.
_WEB_PAGE = (
    r"(?i)https?://(?:(?:www\.)?(?:github\.com|bitbucket\.org|codeberg\.org)/[^/]+/[^/]+/[^/]"
    r"|[^/]+/[^/]+/[^/]+/(?:(?:.*/)?-/|(?:tree|blob|commits?|pulls?|issues)/[^/]))"
)
_FILENAME_TABLE = str.maketrans(dict.fromkeys(' :~^?*[\\@{/<>|"', "-"))
_UNSAFE_PATH = re.compile(r"^[/\\]|^[A-Za-z]:[/\\]|(?:^|[/\\])\.\.(?:[/\\]|\Z)")


def filename(name: str) -> str:
    return name.translate(_FILENAME_TABLE)


def is_device_name(name: str) -> bool:
    """Return whether Windows takes a file of this name for a device, whatever its suffix."""
    return re.match(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", name) is not None


def split_repository_url(url: str) -> tuple[str, str] | None:
    """Return a URL's owner and repository name, or None if it lacks them."""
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
    """Return whether a path is absolute or has a `..`, on any system."""
    return _UNSAFE_PATH.search(path) is not None


def is_web_page(url: str) -> bool:
    """Return whether a URL is a page about a repository, such as `/tree/main`."""
    return re.match(_WEB_PAGE, url) is not None


def zed_spelling(url: str) -> str | None:
    """Return the URL in one of the two forms that Zed can fetch, or None if there is none."""
    names = split_repository_url(url)
    if names is None or "/" in names[0]:
        return None
    path = "/".join(names)
    if url.rstrip("/").endswith(".git"):
        path += ".git"
    scheme, slashes, rest = url.partition("://")
    if not slashes:
        return f"git@{url.partition('@')[2].partition(':')[0]}:{path}"
    address = rest.partition("/")[0].rpartition("@")[2]
    host, _, port = address.partition(":")
    if "ssh" in scheme.lower() and port in ("", "22"):
        return f"git@{host}:{path}"
    return f"https://{address if scheme.lower().startswith('http') else host}/{path}"


def branch_name(name: str) -> str:
    """Return the nearest name whose `filename()` is a valid git branch, which Zed needs."""
    name = re.sub(r"[\x00-\x1f\x7f]|\.\.+(?!$)|\.(?=lock\.*$)", "-", name).rstrip(".")
    name = name[len(name) - len(filename(name).lstrip("-.")) :]
    return name if name not in ("", "HEAD") else f"{name}-example".lstrip("-")
