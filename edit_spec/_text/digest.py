"""The short hash by which a stored result names what it was made from."""

import hashlib


def digest(*parts: object) -> str:
    """Return a short hash of some texts and numbers. Records store it, so it must never change."""
    data = "\0".join(map(str, parts)).encode(errors="surrogatepass")
    return hashlib.sha256(data).hexdigest()[:16]
