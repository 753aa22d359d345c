"""The name and the version that scores and reports are signed with."""

__version__ = "0.6.0"


def version() -> str:
    return f"edit-spec {__version__}"
