"""Renew the README's picture of the HTML report: python -m tests.docs.screenshot CLONE"""

import subprocess
import sys
import tempfile
from pathlib import Path

from ..support.browser import chromium
from ..support.data import COMMAND, ROOT, SAMPLES

clone = "--checkout", Path(sys.argv[1]).resolve()
with tempfile.TemporaryDirectory() as folder, chromium() as browser:
    for command in (
        ["from-commits", *clone, "-o", "evals.jsonl"],
        ["bench", SAMPLES / "models.toml", "evals.jsonl", *clone, "-o", "runs"],
    ):
        subprocess.run([*COMMAND, *command], cwd=folder, check=True)
    page = browser.new_page(viewport={"width": 1180, "height": 955})
    page.goto(Path(folder, "runs", "report.html").as_uri())
    page.screenshot(path=ROOT / "docs" / "report.png")
