"""Run tree-sitter in a child process, so that a grammar that crashes costs only one example.

YAML's grammar does crash, on about 260 levels of nesting.
"""

import contextlib
import os
import pickle
import subprocess
import sys
from typing import Any

from ..._errors import EditSpecError, require_extra
from . import syntax
from .syntax import GRAMMARS, Span


class Parser:
    """The child process, which is started when it is first needed. Always `close` it."""

    def __init__(self) -> None:
        modules = {f"tree_sitter_{module}" for module, _ in GRAMMARS.values()}
        require_extra("context", "context", *modules)
        self._process: subprocess.Popen[bytes] | None = None

    def enclosing_nodes(self, data: bytes, language: str, cursor: int) -> list[Span]:
        return list(self._call("enclosing_nodes", data, language, cursor))

    def nearest_names(
        self, data: bytes, language: str, cursor: int, spans: list[Span]
    ) -> list[tuple[int, int]]:
        return list(self._call("nearest_names", data, language, cursor, spans))

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with contextlib.suppress(OSError):
                process.communicate()

    def _call(self, name: str, data: bytes, language: str, *more: object) -> Any:
        self._process = process = self._process or subprocess.Popen(
            [sys.executable, "-P", syntax.__file__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert process.stdin and process.stdout
        try:
            pickle.dump((name, (data, language, *more)), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            message = f"the {language} parser crashed on its file, which may be nested too deeply"
            raise EditSpecError(message) from None
