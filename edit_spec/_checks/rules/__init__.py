"""The rules. Importing a module puts its rules in the registry."""

from . import accepted, checkout, cursors, diffs, markdown, patches, places, repeated_edit, zed  # noqa: F401
