"""Marks for the tests that need what some platforms lack."""

import shutil
import sys

import pytest

IS_WINDOWS = sys.platform == "win32"
only_on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="this is not Windows")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is absent")


def needs_unix(feature):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows lacks {feature}")


def require_git():
    if not shutil.which("git"):
        pytest.skip("git is absent")
