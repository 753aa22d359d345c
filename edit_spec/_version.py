"""The name and the version that scores and reports are signed with."""


def version() -> str:
    from importlib import metadata  # See docs/performance.md on start-up.

    return f"edit-spec {metadata.version('edit-spec')}"
