"""The `context` command: add syntax ranges and related files to examples."""

import argparse
import contextlib
import shlex
import sys

from .._errors import require_extra
from .._files.find import STDIO
from .terminal import Terminal

require_extra("context", "context", "tree_sitter", "rapidfuzz")

from ..evaluation._printing.choices import DEFAULT_TIMEOUT  # noqa: E402
from . import steps  # noqa: E402


def _language_server(text: str) -> tuple[str, list[str]]:
    language, _, command = text.partition("=")
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":  # There a backslash is part of a path.
        lexer.escape = ""
    with contextlib.suppress(ValueError):
        if words := list(lexer):
            return language.strip(), words
    raise argparse.ArgumentTypeError(
        f"expected LANGUAGE=COMMAND, as in 'python=ty server', not {text!r}"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps.add_arguments(parser)
    parser.add_argument(
        "--language-server",
        action="append",
        default=[],
        type=_language_server,
        metavar="LANGUAGE=COMMAND",
        help="find related files with it; may be repeated. Some servers run a repository's code, "
        "such as its build scripts, so use them only on repositories that you trust",
    )
    about = "the seconds that a language server may take for one example (default: %(default)s)"
    parser.add_argument(
        "--timeout", type=steps.number, default=DEFAULT_TIMEOUT, metavar="S", help=about
    )


def run(options: argparse.Namespace) -> int:
    options.output = options.output or (None if options.in_place else STDIO)
    servers = dict(options.language_server)
    return steps.run_step(options, Terminal(), language_servers=servers, timeout=options.timeout)
