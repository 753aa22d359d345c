"""The manual's recipe in a real Neovim, which is sent real keys."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from edit_spec import datasets, read_examples

from ..support.data import ROOT, read, write
from ..support.editor import entries_in, replayed
from ..support.repository import make_clone
from ..support.zed import eventually

pytestmark = pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")

CODE = "".join(f"value_{number} = {number}\n" for number in range(12))
FILES = {"a.py": CODE, "crlf.py": CODE.replace("\n", "\r\n"), "old name.py": CODE, "gone.py": CODE}
BUFFERS = """
local texts = {}
for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
  if vim.api.nvim_buf_is_loaded(buffer) then
    local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ":t")
    local eol = vim.bo[buffer].fileformat == "dos" and "\\r\\n" or "\\n"
    texts[name] = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), eol) .. eol
  end
end
return vim.json.encode(texts)
"""


class Neovim:
    def __init__(self):
        (recipe,) = re.findall(r"```lua\n(.*?)```", read(ROOT / "docs/your-typing.md"), re.S)
        self._address = os.path.abspath("socket")
        programs = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
        homes = {f"XDG_{name}_HOME": os.getcwd() for name in ("CONFIG", "DATA", "STATE", "CACHE")}
        settings = os.path.abspath(write("init.lua", recipe))
        self.process = subprocess.Popen(
            ["nvim", "--headless", "-n", "-u", settings, "--listen", self._address],
            cwd="clone",
            env=os.environ | homes | {"PATH": programs},
            stdin=subprocess.DEVNULL,
        )
        assert eventually(lambda: os.path.exists(self._address))

    def _ask(self, *arguments):
        command = ["nvim", "--headless", "--clean", "--server", self._address, *arguments]
        done = subprocess.run(command, capture_output=True, check=True, timeout=20)
        return done.stdout.decode()

    def lua(self, code):
        return self._ask(
            "--remote-expr", f"luaeval('dofile(_A)', '{Path(write('ask.lua', code)).absolute()}')"
        )

    def press(self, *keys):
        for each in keys:
            self._ask("--remote-send", each)

    def edit(self, name):
        self.press(f":edit {name}<CR>")
        assert eventually(lambda: self.lua("return #vim.lsp.get_clients({bufnr = 0})") == "1")


@pytest.fixture
def editor():
    make_clone("clone", FILES)
    write("clone/.env", "PASSWORD=swordfish\n")
    started = Neovim()
    yield started
    started.process.kill()
    started.process.wait()


def test_an_afternoon_in_neovim_ends_in_a_ranking(editor, cli, monkeypatch):
    def is_logged():
        texts = json.loads(editor.lua(BUFFERS))
        texts.pop(".env", None)
        return replayed(entries_in("clone/.git")).items() >= texts.items()

    for name, keys in [
        ("a.py", ["Go", *"total = 1", "<Esc>"]),
        ("a.py", ["o", "face = '😀é'", "<Esc>", "hhx", "A # 😁<Esc>"]),
        ("a.py", ["ggdd", "u", "<C-r>", "u"]),
        ("a.py", ["ggqaA + 1<Esc>jq", "3@a"]),
        ("a.py", ["gg<C-v>3jImy_<Esc>"]),
        ("a.py", [":%s/value/amount/<CR>"]),
        ("crlf.py", ["jo", "added = 1", "<CR>", "more", "<Esc>", "ggJ"]),
        ("gone.py", ["ggdG", "inew = 1<CR>", "newer = 2<Esc>", ":w<CR>"]),
        ("old name.py", ["x", ":saveas new\\ name.py<CR>", "A # renamed<Esc>"]),
        ("a.py", [":file other.py<CR>", "A # unsaved<Esc>"]),
        (".env", ["oTOKEN=marlin<Esc>"]),
    ]:
        editor.edit(name.replace(" ", "\\ "))
        editor.press(*keys)
        assert eventually(is_logged), keys

    write("clone/gone.py", "reloaded = True\n")
    editor.edit("gone.py")
    editor.press(":edit!<CR>", "A # last<Esc>")
    assert eventually(is_logged)
    editor.process.kill()
    log = entries_in("clone/.git")
    assert replayed(log)["gone.py"] == "reloaded = True # last\n"
    assert not re.search("swordfish|marlin|[.]env", json.dumps(log))
    assert "selectionChanged" in {entry["kind"] for entry in log}

    monkeypatch.chdir("clone")
    made = cli("from-recording", "--all", "-o", "mine.jsonl")
    assert made.status == 0 and "warning" not in made.err
    assert any(spec.expected_patches for spec in read_examples("mine.jsonl"))
    write("models.toml", '[best]\nbaseline = "expected"\n[silent]\nbaseline = "no-edit"\n')
    ranked = cli("bench", "models.toml", "mine.jsonl", "-o", "runs")
    assert ranked.status == 0 and ranked.out.index("best") < ranked.out.index("silent")


def test_what_is_undone_or_formatted_is_nobodys_answer(editor):
    def slowly(*keys):
        for key in keys:
            editor.press(key)
            time.sleep(0.02)

    write("clone/long.py", CODE * 4)
    editor.edit("long.py")
    slowly("o", *"kept", "<Esc>", "o", *'print("junk")', "<Esc>", "u", "jdd", "u")
    edits = "for n = 0, 11 do table.insert(edits, {newText = '#', range = {start = {line = 4 * n, "
    edits += "character = 0}, ['end'] = {line = 4 * n, character = 0}}}) end"
    editor.lua(
        f"local edits = {{}} {edits} vim.lsp.util.apply_text_edits(edits, vim.fn.bufnr(), 'utf-16')"
    )
    assert eventually(lambda: replayed(entries_in("clone/.git"))["long.py"].count("#") == 12)
    specs = list(datasets.from_recording("clone/.git", all=True))
    results = {each.text for spec in specs for each in spec.expected_excerpts()}
    assert len(results) == 1 and results.pop().startswith("value_0 = 0\nkept\nvalue_1 = 1\nvalue_2")
