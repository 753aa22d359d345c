"""Find the URL by which others can reach a clone's repository."""

import re

from .._errors import EditSpecError
from .._formats.names import is_web_page, split_repository_url, zed_spelling
from .._text.display import quote
from .clone import Clone


def public_url(clone: Clone, given: str | None) -> str:
    """Return `given` or else a remote's URL, without credentials and spelt as Zed needs it."""
    if given is not None:
        if not split_repository_url(given) or is_web_page(given):
            raise EditSpecError(f"{quote(given)} is not a URL of the form https://HOST/OWNER/NAME")
        return _cleaned(given)
    for name in sorted(clone.remotes, key=lambda name: name != "origin"):
        url = _cleaned(clone.remotes[name][0])
        if not split_repository_url(url):  # Perhaps an `insteadOf` shorthand.
            url = _cleaned(clone.git("remote", "get-url", "--", name).strip())
        if split_repository_url(url):
            return url
    cause = "remote with an owner and a name in its URL" if clone.remotes else "remote"
    raise EditSpecError(f"the clone has no {cause}: add --url https://HOST/OWNER/NAME")


def _cleaned(url: str) -> str:
    url = without_credentials(url)
    return zed_spelling(url) or url


def without_credentials(url: str) -> str:
    match = re.fullmatch(r"(?s)([A-Za-z][A-Za-z0-9+.-]*://)(?:(.*)@)?([^?#]*).*", url)
    if not match:
        return re.sub(r"^([^/@:]+):[^/@]*@", r"\1@", url)
    scheme, user, rest = match.groups()
    # Over SSH the user is part of the address, and over HTTP it is often a token.
    return f"{scheme}{user.partition(':')[0]}@{rest}" if user and "ssh" in scheme else scheme + rest
