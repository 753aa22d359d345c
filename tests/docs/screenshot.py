"""The README's picture of the HTML report: python -m tests.docs.screenshot"""

import subprocess
import tempfile
from pathlib import Path

from edit_spec import read_examples, write_examples
from edit_spec.evaluation import format_prompt

from ..support.browser import chromium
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


with tempfile.TemporaryDirectory() as folder, chromium() as browser:
    write_examples(map(answered, read_examples(SAMPLES)), Path(folder, "run.jsonl"))
    commands = [
        ["score", SAMPLES, "--baseline", "repeat", "-o", "repeat.jsonl"],
        ["score", SAMPLES, "--baseline", "no-edit", "-o", "floor.jsonl"],
        "eval run.jsonl --compare repeat.jsonl --compare floor.jsonl --html run.html".split(),  # noqa: SIM905
    ]
    for command in commands:
        subprocess.run([*COMMAND, *command], cwd=folder, check=True)
    page = browser.new_page(viewport={"width": 1180, "height": 600})
    page.goto(Path(folder, "run.html").as_uri())
    page.get_by_role("button", name="follow-a-rename").dispatch_event("click")
    page.screenshot(path=ROOT / "docs" / "report.png", full_page=True)
