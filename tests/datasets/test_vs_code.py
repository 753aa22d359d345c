"""The extension in real VS Code, as code-server runs it in a browser."""

import json
import shutil
import subprocess
from pathlib import Path

import requests

from ..evaluation.test_real_servers import free_port
from ..support.browser import chromium
from ..support.data import read, write
from ..support.editor import entries_in, replayed
from ..support.keys import KEY
from ..support.repository import make_clone
from ..support.zed import eventually, own_home, require_offline, running

FILES = {"a.py": "one = 1\r\ntwo = 2\r\n", "b.py": "x = 0\n", "local.env": "A=1\n"}


def answers(address):
    try:
        return requests.get(address, timeout=5).ok
    except requests.RequestException:
        return False


def test_the_extension_records_pauses_and_warns(cli):
    require_offline("code-server")
    make_clone(folder := Path("project").absolute(), FILES)
    assert cli("record", "--vsix", "recorder.vsix").status == 0
    env, port = own_home(), free_port()
    # It runs the first `node` on the path, and needs the one that was installed with it.
    env["PATH"] = f"{Path(shutil.which('code-server')).parent}:{env['PATH']}"
    program = ["code-server", "--extensions-dir", Path("extensions").absolute()]
    subprocess.run([*program, "--install-extension", "recorder.vsix"], env=env, check=True)
    quiet = {
        "workbench.startupEditor": "none",
        "files.autoSave": "off",
        "editor.quickSuggestions": False,
    }
    write("home/DATA/code-server/User/settings.json", json.dumps(quiet))
    command = [*program, "--auth", "none", "--disable-workspace-trust", "--bind-addr"]
    with running([*command, f"127.0.0.1:{port}", folder], env), chromium(loopback=True) as browser:
        assert eventually(lambda: answers(f"http://127.0.0.1:{port}"))
        page = browser.new_page()
        page.set_default_timeout(60_000)
        page.goto(f"http://127.0.0.1:{port}/?folder={folder}")
        page.get_by_text("Recording edits").wait_for()

        def edit(name, *keys):
            page.get_by_role("treeitem", name=name).dblclick()
            page.wait_for_selector(f".editor-instance .monaco-editor.focused[data-uri$='{name}']")
            press(*keys)

        def press(*keys):
            for key in keys:
                page.keyboard.type(key[1:], delay=50) if key[0] == "=" else page.keyboard.press(key)
                page.wait_for_timeout(200)

        edit("a.py", "End", "=  # 😀é", "Enter", "=junk", "Control+z", "Control+Home")
        press("Shift+Alt+ArrowDown", "=my_", "Escape", "Control+s")
        assert eventually(
            lambda: (
                replayed(entries_in(folder)).get("a.py") == read(folder / "a.py") != FILES["a.py"]
            )
        )
        log = entries_in(folder)
        assert any(each.get("metadata") == {"source": "tool"} for each in log)  # The undo.
        assert any(len(each.get("selection", ())) > 1 for each in log)
        assert sum(each["kind"] == "setContent" for each in log) == 1

        edit("local.env", "=swordfish")
        page.get_by_text("Recording edits").click()
        page.get_by_text("Not recording").wait_for()
        edit("b.py", "=marlin", *["Backspace"] * 6)
        page.get_by_text("Not recording").click()
        edit("b.py", "End", f"= # {KEY}")
        page.get_by_text("b.py has what looks like").first.wait_for()
    written = json.dumps(entries_in(folder))
    assert [word for word in ("swordfish", "marlin", "x = 0") if word in written] == []
    assert cli("from-recording", folder / ".git", "--all").status == 0
