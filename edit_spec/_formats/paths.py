"""Decide whether two paths of an example mean the same file."""

from collections.abc import Iterable, Mapping

from .names import split_repository_url


def normal(path: str) -> str:
    return "/".join([part for part in path.split("/") if part not in ("", ".")])


class Paths:
    """Resolves the paths of one example. `named` lists the paths that its diffs use."""

    def __init__(self, url: str, cursor_path: str, named: Iterable[str] = ()) -> None:
        self.repository = (split_repository_url(url) or ("", ""))[1]
        self.cursor_path = cursor_path
        self._normal_cursor = normal(cursor_path)
        # With no files to ask, the diffs tell which spelling of the cursor's path is meant.
        known = {self.spellings(path, exists=False)[0] for path in named}
        spellings = self.spellings(cursor_path)
        self.cursor = next(filter(known.__contains__, spellings), spellings[0])

    def spellings(self, path: str, *, exists: bool = True) -> list[str]:
        """Return the files of the repository that `path` may mean, likeliest first.

        Older examples start paths with the repository's name. If the cursor's path doesn't exist,
        Zed drops its first component, whatever that is.
        """
        path = normal(path)
        first, _, rest = path.partition("/")
        if rest and first == self.repository:
            return [rest, path]
        return [path, rest] if rest and exists and path == self._normal_cursor else [path]

    def identity(self, path: str | None) -> str:
        """Return a key that all spellings of a file share. None means the cursor's file."""
        if path is None or normal(path) == self._normal_cursor:
            return self.cursor
        return self.spellings(path)[0]

    def renamed(self, path: str, moves: Mapping[str, str]) -> str:
        """Return where a file has moved, in the style of `path`. `moves` has identities."""
        identity = self.identity(path)
        if identity not in moves:
            return path
        return normal(path).removesuffix(identity) + moves[identity]
