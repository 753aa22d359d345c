"""The manual's recipe in real Zed, and our prompts against those that it sends."""

import html
import itertools
import json
import re
import shutil
import time
from pathlib import Path

import pytest

from edit_spec import datasets
from edit_spec import evaluation as ev
from edit_spec._cli.editors import program_path
from edit_spec.datasets._recordings import moments
from edit_spec.datasets._recordings.answers import Answer

from ..support.data import RECORD, ROOT, json_lines, read, read_json_lines, write
from ..support.editor import entries_in, logs_in, replayed
from ..support.repository import make_clone
from ..support.server import completion, serving
from ..support.zed import require_offline, zed

CODE = "".join(
    f"def step_{n}(value):\n    total = value + {n}\n    return total * 2\n\n\n" for n in range(60)
)
FILES = {"long.py": CODE, "short.py": "import os\n\nname = 'é'\n"}


def settings_from_report(cli, server, provider):
    examples = write("one.jsonl", json_lines(RECORD))
    cli("eval", examples, *server.options, "-p", provider, "--html", "page.html")
    server.requests.clear()
    return json.loads(html.unescape(re.search(r"(?s)<pre>\s*(\{.*?)</pre>", read("page.html"))[1]))


@pytest.mark.parametrize("provider", ["fim:qwen", "zeta1"])
def test_zed_is_recorded_and_sends_our_prompts(cli, monkeypatch, provider):
    require_offline("zed")
    make_clone(folder := Path("project").absolute(), FILES)
    (recipe,) = re.findall(r"(?s)```json\n(.*?)```", read(ROOT / "docs/your-typing.md"))
    recipe = json.loads(recipe.replace("/PATH/TO/edit-spec", program_path()))
    # One of the language's own servers, which leaves a file if it is started.
    recipe["lsp"]["ruff"] = {
        "binary": {"path": shutil.which("touch"), "arguments": [str(Path("own").absolute())]}
    }
    given = (
        write("zeta.toml", 'base = "zeta1"\ninstruction = "X"') if provider == "zeta1" else provider
    )
    sent = []

    def respond(request):
        sent.append((time.time() * 1000, request))
        return completion("")

    with serving(respond) as server:
        settings = recipe | settings_from_report(cli, server, given)
        limit = sent.pop()[1]["max_tokens"]
        with zed(folder, "long.py", settings) as editor:
            assert editor.wake_until(lambda: "long.py" in replayed(entries_in(folder)))
            time.sleep(3)
            editor.press("End", "Return")
            editor.type("x = 1")
            time.sleep(2)
            editor.type("23")
            editor.press("BackSpace", "ctrl+g", *"153", "Return", "End")
            editor.type(" + 4")
            editor.press("ctrl+p", *"short", "Return", "ctrl+End")
            editor.type("y = 2")
            time.sleep(2)
            editor.type("5")
            editor.press("ctrl+s", "ctrl+p", *"long", "Return", "ctrl+End", "Up", "Up", "Up", "End")
            editor.type(" - 6")
            editor.press("ctrl+s")
            time.sleep(2)
    # Zed may start the recorder twice.
    path = max(logs_in(folder), key=lambda each: each.stat().st_size)
    log = read_json_lines(path)
    assert replayed(log) == {name: read(folder / name) for name in FILES}
    assert "x = 12" in read(folder / "long.py") and Path("own").exists()
    assert {request["max_tokens"] for _, request in sent} == {limit}

    if provider == "zeta1":  # The sentence is Zed's, so it is taken from Zed.
        instruction = re.search(r"(?s):\n(.*?)\n\n### User Edits", sent[0][1]["prompt"])[1]
        write(given, f'base = "zeta1"\ninstruction = {json.dumps(instruction)}')
    # Every moment must give an example, even one whose right answer is not clear.
    monkeypatch.setattr(
        moments, "answer_at", lambda step, *_: Answer(step.cursor, step.cursor, [], False)
    )
    specs = {int(s.name.rpartition("-")[2]): s for s in datasets.from_recording(path, all=True)}
    compared = 0
    for number, (entry, following) in enumerate(itertools.pairwise(log), 1):
        # After Return, Zed asks with its cursor before the indentation that it has just added.
        if number in specs and not entry["edit"][0][2].startswith("\n"):
            end = min(following["time"], entry["time"] + 350)
            for request in (request for at, request in sent if entry["time"] <= at < end):
                ours = ev.format_prompt(specs[number], given)["input"]
                assert request["prompt"].replace(f"{folder.name}/", "") == ours
                compared += 1
    assert compared >= 18
