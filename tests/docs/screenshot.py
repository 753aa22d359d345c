"""The README's picture of the HTML report: python -m tests.docs.screenshot"""

import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from edit_spec import read_examples, write_examples
from edit_spec.evaluation import format_prompt

from ..support.data import COMMAND, ROOT, SAMPLES

# How the made-up model departs from each right answer.
MISTAKES = {
    "add-a-translation": ('さようなら",', 'さようなら"'),
    "follow-a-rename": ("self.radius * self.radius", "self.radius * self.r"),
}


def answered(spec):
    spec.extra["prompt"] = prompt = format_prompt(spec)
    output = prompt["expected_output"].replace(*MISTAKES.get(spec.name, ("", "")))
    spec.extra["predictions"] = [{"actual_output": output, "model": "made-up"}]
    return spec


with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
    run, report = Path(folder, "run.jsonl"), Path(folder, "run.html")
    write_examples(map(answered, read_examples(SAMPLES)), run)
    subprocess.run([*COMMAND, "eval", run, "--html", report], check=True)
    browser = driver.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
    )
    page = browser.new_page(viewport={"width": 1000, "height": 600})
    page.goto(report.as_uri())
    page.get_by_role("button", name="follow-a-rename").dispatch_event("click")
    page.screenshot(path=ROOT / "docs" / "report.png", full_page=True)
