"""Start git in a way that the caller's environment and a clone's remotes can't affect."""

import os
from typing import IO, TYPE_CHECKING

from .._errors import EditSpecError

if TYPE_CHECKING:
    from subprocess import Popen

# These are about some other repository, such as the one whose hook started us.
_REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DEFAULT_HASH",
    "GIT_DEFAULT_REF_FORMAT",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
_SETTINGS = {
    "GIT_NO_LAZY_FETCH": "1",
    # An older git ignores the line above, and this then stops a partial clone's fetch.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}


class GitError(EditSpecError):
    """git ran and failed. The message is its own."""

    status = 0


class NoGitError(OSError):
    """git could not be started."""


def start(
    folder: str,
    *args: str,
    env: dict[str, str] | None = None,
    reads_errors: bool = False,
    stdin: IO[bytes] | None = None,
) -> "Popen[bytes]":
    import subprocess  # See docs/performance.md on start-up.

    inherited = {
        key: value for key, value in os.environ.items() if key not in _REPOSITORY_VARIABLES
    }
    command = ["git", "-C", os.path.abspath(folder), "-c", "core.fsmonitor=false", *args]
    try:
        return subprocess.Popen(
            command,
            env=inherited | _SETTINGS | (env or {}),
            stdin=stdin or subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # With no terminal, ssh can't ask for a password either.
            stderr=subprocess.PIPE if reads_errors else subprocess.DEVNULL,
        )
    except FileNotFoundError:
        raise NoGitError("this needs git, which is not installed or not on PATH") from None


def run(
    folder: str,
    *args: str,
    data: bytes = b"",
    env: dict[str, str] | None = None,
    also_succeeds: int = 0,
) -> str:
    """Return git's output. Raise `GitError` unless its status is 0 or `also_succeeds`."""
    with start(folder, *args, env=env, reads_errors=True) as process:
        try:
            output, errors = process.communicate(data)
        finally:
            process.terminate()  # Ctrl-C does not reach its session.
    if process.returncode not in (0, also_succeeds):
        lines = errors.decode(errors="replace").splitlines()
        causes = [
            line.partition(": ")[2] for line in lines if line.startswith(("error: ", "fatal: "))
        ]
        message = causes[0] if causes else f"git failed with status {process.returncode}"
        if advice := next((line for line in lines if "--add safe.directory" in line), None):
            message += f"; if you trust it, run `{advice.strip()}`"
        error = GitError(message)
        error.status = process.returncode
        raise error
    return output.decode(errors="surrogateescape")
