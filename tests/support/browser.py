"""Browsers, for the tests, the benchmark and the README's picture."""

import contextlib
import glob
import os
import shutil
import subprocess

import pytest


@contextlib.contextmanager
def chromium(*, loopback=False):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        # No name resolves, so not even the browser's own services reach out.
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND" + ", EXCLUDE 127.0.0.1" * loopback]
        with contextlib.closing(
            driver.chromium.launch(executable_path=path, args=flags)
        ) as browser:
            yield browser


DRIVERS = {"chromium": "chromedriver", "firefox": "geckodriver", "webkit": "WebKitWebDriver"}


@contextlib.contextmanager
def driven(engine):
    """Any of the three engines through WebDriver, since Playwright needs its own builds of two."""
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (driver := shutil.which(DRIVERS[engine])):
        pytest.skip(f"{DRIVERS[engine]} is not installed")
    with contextlib.ExitStack() as stack:
        if engine == "chromium":
            options = webdriver.ChromeOptions()
            options.binary_location = shutil.which("chromium")
            flags = ["--headless", "--host-resolver-rules=MAP * ~NOTFOUND"]
            for flag in flags + ["--no-sandbox"] * (os.geteuid() == 0):
                options.add_argument(flag)
            browser = webdriver.Chrome(options, webdriver.ChromeService(driver))
        elif engine == "firefox":
            options = webdriver.FirefoxOptions()
            options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
            options.add_argument("-headless")
            options.set_preference("network.dns.disabled", True)
            browser = webdriver.Firefox(options, webdriver.FirefoxService(driver))
        else:
            screen = subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE)
            stack.enter_context(screen)
            stack.callback(screen.terminate)
            env = os.environ | {"DISPLAY": f":{int(screen.stdout.readline())}"}
            options = webdriver.WebKitGTKOptions()
            options.binary_location = glob.glob("/usr/lib/*/webkit2gtk-*/MiniBrowser")[0]
            options.add_argument("--automation")
            browser = webdriver.WebKitGTK(options, webdriver.WebKitGTKService(driver, env=env))
        stack.callback(browser.quit)
        yield browser
