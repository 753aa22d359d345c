"""Read and write the paths in the header lines of a diff."""

import re

DEV_NULL = "/dev/null"
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_CONTROLS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
# With diff.mnemonicPrefix, git writes commit, index, work tree or object for `a/` and `b/`.
_MNEMONICS = ("c/", "i/", "w/", "o/")


def unquote(spelling: str) -> str:
    """Return the path, with its prefix, from the text after `--- ` or `rename from `."""
    spelling = spelling.lstrip(" \t")
    quoted = _QUOTED.match(spelling)
    if not quoted:
        return spelling.partition("\t")[0].rstrip(" ")
    data = _ESCAPE.sub(_unescape, quoted[1].encode("utf-8", "surrogatepass"))
    return data.decode("utf-8", "surrogateescape")


def _unescape(match: re.Match[bytes]) -> bytes:
    code = match[1]
    return bytes([int(code, 8) if len(code) == 3 else _CONTROLS.get(code[0], code[0])])


def spell(path: str) -> str:
    """Quote a path if needed, as the inverse of `unquote`.

    Zed ends an unquoted path at a space, and doesn't decode octal escapes.
    """
    if not re.search(r'[\x00-\x20"\\]', path):
        return path
    escaped = re.sub(r'["\\]', r"\\\g<0>", path)
    return '"' + re.sub(r"[\x00-\x1f]", lambda match: f"\\{ord(match[0]):03o}", escaped) + '"'


def has_git_prefixes(old: str, new: str) -> bool:
    return (old == DEV_NULL or old.startswith("a/")) and (new == DEV_NULL or new.startswith("b/"))


def has_mnemonic_prefixes(old: str, new: str) -> bool:
    return old != new and old[:2] in _MNEMONICS and new[:2] in _MNEMONICS and old[2:] == new[2:]


def without_prefix(path: str, *, mnemonic: bool) -> str | None:
    """Remove a prefix such as `a/`. Return None for /dev/null."""
    if path == DEV_NULL:
        return None
    return path[2:] if path.startswith(_MNEMONICS if mnemonic else ("a/", "b/")) else path


def git_line_paths(line: str) -> tuple[str, str]:
    """Return the two paths of a `diff --git` line for one file. They are equally long."""
    paths = line.removeprefix("diff --git ")
    middle = len(paths) // 2
    return unquote(paths[:middle]), unquote(paths[middle + 1 :])


def file_header(old_path: str | None, new_path: str | None) -> str:
    """Return the `---` and `+++` lines, after git's rename lines if the paths differ."""
    old = spell(f"a/{old_path}") if old_path is not None else DEV_NULL
    new = spell(f"b/{new_path}") if new_path is not None else DEV_NULL
    pair = f"--- {old}\n+++ {new}\n"
    if old_path is None or new_path is None or old_path == new_path:
        return pair
    rename = f"rename from {spell(old_path)}\nrename to {spell(new_path)}\n"
    return f"diff --git {old} {new}\n{rename}{pair}"
