"""Keeps `Server` importable from here, because pickles of older releases name it."""

from ._running.server import Server, ServerError

__all__ = ["Server", "ServerError"]
