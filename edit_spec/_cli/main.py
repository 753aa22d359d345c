"""Choose the command, and turn whatever stops it into a message and an exit status."""

import argparse
import functools
import gc
import importlib
import io
import os
import signal
import sys
from typing import Any, NoReturn

from .._errors import EditSpecError, MissingExtraError, UsageError
from .._text.display import printable
from .._text.fuzzy import most_alike
from .._version import version
from .commands import COMMANDS, overview
from .terminal import describe, discard, is_closed_pipe, note


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # Given no width, argparse imports shutil and three compressors to find one.
        formatter = functools.partial(argparse.RawDescriptionHelpFormatter, width=80)
        super().__init__(**settings, allow_abbrev=False, formatter_class=formatter)

    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def script() -> int:
    """Run the command line as its own process.

    A signal raises `KeyboardInterrupt`, so that temporary files are removed on the way out.
    """
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # A second one must not cut the cleaning short.
            raise KeyboardInterrupt(number)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, stop)
    # Imports make most of the objects and none of them dies. Not collecting them takes a fifth
    # off the hook's time.
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        return main(sys.argv[1:])
    finally:
        gc.freeze()


def main(arguments: list[str]) -> int:
    """Run one command, and return its exit status."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The process was started with it closed.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt as interrupt:
        note("interrupted")
        return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
    except MissingExtraError as error:
        note(f"error: {error}")
        return 2
    except EditSpecError as error:
        note(f"error: {error}")
        return 1
    except OSError as error:
        if is_closed_pipe(error):
            discard(sys.stdout)
            # A command that gives a verdict has not passed if it could not finish.
            return 1 if set(arguments[:1]) & {"check", "rebase", "eval", "compare", "bench"} else 0
        note(f"error: {describe(error)}")
        try:
            sys.stdout.flush()
        except OSError:
            discard(sys.stdout)
        return 2
    return status


def _run(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        return _overview(arguments)
    name, *rest = arguments
    module, summary, example = COMMANDS[name]
    # Only the chosen command is imported, because the hook starts at every commit.
    command = importlib.import_module(f"{__package__}.{module}")
    parser = _Parser(
        prog=f"edit-spec {name}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=f"example:\n  edit-spec {name} {example}",
    )
    parser.set_defaults(command=name)
    command.add_arguments(parser)
    if "--" in rest and parser.get_default("pathspec") is not None:  # As git takes it.
        parser.set_defaults(pathspec=rest[rest.index("--") + 1 :])
        rest = rest[: rest.index("--")]
    # Intermixed parsing loses a `--` before Python 3.12.
    if "--" in rest:
        options = parser.parse_args(rest)
    else:
        options = parser.parse_intermixed_args([_protect_file_name(argument) for argument in rest])
    if sys.platform == "win32":
        _expand_patterns(options)
    try:
        # What the recorder writes is kept for long, so only its own flag lets a key in. `check`
        # reads the settings itself.
        if getattr(options, "allow_secrets", None) is False and name not in ("record", "check"):
            from .._checks.settings import read_settings

            options.allow_secrets = read_settings().allow_secrets
        status: int = command.run(options)
    except UsageError as error:
        parser.error(str(error))
    return status


def _expand_patterns(options: argparse.Namespace) -> None:
    """Expand patterns such as `evals\\*.md` in lists of files, which Windows shells don't."""
    import glob

    for name in ("paths", "inputs", "files", "runs"):
        expanded = []
        for path in getattr(options, name, ()):
            is_pattern = "*" in path or "?" in path  # No file's name has these on Windows.
            found = glob.glob(path.replace("[", "[[]"), recursive=True) if is_pattern else []
            expanded += sorted(found) or [path]
        if expanded:
            setattr(options, name, expanded)


def _protect_file_name(argument: str) -> str:
    """Put `./` before a file named like `-notes.md`, which pre-commit passes as it is."""
    is_file = argument.startswith("-") and ("." in argument or "/" in argument)
    return os.path.join(".", argument) if is_file and os.path.isfile(argument) else argument


def _overview(arguments: list[str]) -> int:
    parser = _Parser(
        prog="edit-spec",
        usage="edit-spec [-h] [--version] COMMAND ...",
        description="Check, convert and score Zed's edit-prediction examples.",
        epilog=overview(),
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    if arguments and not arguments[0].startswith("-"):
        nearest = most_alike(arguments[0], COMMANDS)
        advice = f"did you mean {nearest}?" if nearest else "`edit-spec --help` lists them"
        parser.error(f"there is no command {arguments[0]!r}; {advice}")
    if not parser.parse_args(arguments).version:
        parser.print_help(sys.stderr)
        return 2
    print(version())
    return 0
