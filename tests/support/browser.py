"""Chromium, for the tests, the benchmark and the README's picture."""

import contextlib
import shutil

import pytest


@contextlib.contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        # No name resolves, so not even the browser's own services reach out.
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        with contextlib.closing(
            driver.chromium.launch(executable_path=path, args=flags)
        ) as browser:
            yield browser
