"""Released pickles name this module."""

from ._running.connection import Server, ServerError

__all__ = ["Server", "ServerError"]
