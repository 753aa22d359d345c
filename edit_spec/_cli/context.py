"""The `context` command: add syntax ranges and related files to examples."""

import argparse
import contextlib
import shlex
import sys

import attrs

from .._errors import EditSpecError, require_extra
from .terminal import UsageError

require_extra("context", "context", "tree_sitter", "rapidfuzz")

from ..evaluation._context.editor import Editor  # noqa: E402
from ..evaluation._running.server import DEFAULT_TIMEOUT, require_timeout  # noqa: E402
from . import steps  # noqa: E402
from .checkouts import open_clones  # noqa: E402
from .session import open_session  # noqa: E402
from .streams import Streams  # noqa: E402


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
    try:
        require_timeout(options.timeout)
        editor = Editor(dict(options.language_server), options.timeout)
    except EditSpecError as error:
        raise UsageError(error.message) from None
    clones = open_clones(options)
    plan = attrs.evolve(steps.make_plan(options, clones), editor=editor, require_clone=True)
    with clones, contextlib.closing(editor), open_session(Streams.of(options), plan) as session:
        session.complete(None, writes=True)
    return 1 if session.failures else 0
