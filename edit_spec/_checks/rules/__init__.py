"""The rules. Importing a module puts its rules in the registry."""

from . import (  # noqa: F401
    accepted,
    added_lines,
    checkout,
    cursors,
    damage,
    diffs,
    keys,
    markdown,
    patches,
    places,
    repeated_edit,
    secret,
    targets,
    zed,
)
