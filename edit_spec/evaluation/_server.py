"""Released pickles name this module."""

from ._running.server import Server, ServerError

__all__ = ["Server", "ServerError"]
