"""A project's settings, on which the hook, the editor, CI and tests must agree."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from .._errors import EditSpecError, UsageError
from .._text.display import quote
from .._text.fuzzy import most_alike
from .registry import require_rule

CHECKOUT_VARIABLE = "EDIT_SPEC_CHECKOUT"
_KEYS = ("checkouts", "ignore", "allow-secrets")


class Settings(NamedTuple):
    checkouts: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    allow_secrets: tuple[str, ...] = ()

    @property
    def clone_folders(self) -> list[str]:
        """The folders whose clones are used without being named."""
        listed = os.environ.get(CHECKOUT_VARIABLE, "").split(os.pathsep)
        return [*filter(None, listed), *self.checkouts]


def read_settings() -> Settings:
    """Return the settings of the nearest file that has some, in or above the current folder.

    Raise `UsageError`, naming the file, for an unknown key or rule.
    """
    for folder in (Path.cwd(), *Path.cwd().parents):
        paths = (folder / "edit-spec.toml", folder / "pyproject.toml")
        found = [(path, table) for path in paths if (table := _table_in(path)) is not None]
        if len(found) > 1:
            raise UsageError(f"{paths[1]} has settings too: keep one", path=str(paths[0]))
        for path, table in found:
            try:
                return _settings_of(table, folder)
            except EditSpecError as error:
                raise UsageError(error.message, path=str(path)) from None
    return Settings()


def _table_in(path: Path) -> Any:
    if not os.path.isfile(path):
        return None
    data, is_shared = path.read_bytes(), path.name == "pyproject.toml"
    if is_shared and b"edit-spec" not in data:
        return None
    import tomllib  # See docs/performance.md on start-up.

    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"this is not TOML: {str(error)[:200]}", path=str(path)) from None
    if not is_shared:
        return table
    return table["tool"].get("edit-spec") if isinstance(table.get("tool"), dict) else None


def _settings_of(table: Any, folder: Path) -> Settings:
    if not isinstance(table, dict):
        raise UsageError("tool.edit-spec must be a table")
    for key, value in table.items():
        if key not in _KEYS:
            nearest = most_alike(key[:100], _KEYS)
            advice = f"did you mean `{nearest}`?" if nearest else f"they are {', '.join(_KEYS)}"
            raise UsageError(f"there is no setting {quote(key)}; {advice}")
        if not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
            raise UsageError(f'`{key}` must be a list of strings, as in ["a"]')
    checkouts, ignore, allowed = (table.get(key, ()) for key in _KEYS)
    return Settings(
        tuple(os.path.join(folder, os.path.expanduser(each)) for each in checkouts),
        tuple(require_rule(name).name for name in ignore),
        tuple(pattern.removeprefix("./") for pattern in allowed),
    )
