"""Syntax ranges, and related files from real language servers and from one that misbehaves."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from edit_spec import Clones, EditSpecError, ExampleSpec, make_patch, read_examples, write_examples
from edit_spec import evaluation as ev

from ..support.data import COMMAND, RECORD, ROOT, SCRIPTS, read, read_json_lines, write
from ..support.keys import KEY
from ..support.platforms import needs_unix
from ..support.repository import commit, git, make_clone, snapshot

pytest.importorskip("tree_sitter")
CURSOR = "<|user_cursor|>"
LIBRARY = "def tax(price):\n    return price // 5\n\n\n\nclass Cart:\n    size = 0\n\n" + "".join(
    f"    def add_{n}(self):\n" + "        self.size += 1\n" * 8 + "\n" for n in range(3)
)
MAIN = (
    "from lib import Cart, tax, fresh\n"
    + "\n" * 9
    + f"cart = Cart()\nlabel = '合計🛒' + str(tax({CURSOR}fresh()))\n"
)


def example(revision, path, marked, **fields):
    fields |= {"revision": revision, "cursor_path": path, "cursor_position": marked}
    return ExampleSpec.from_dict(RECORD | {"expected_patches": []} | fields)


def with_context(specs, **servers):
    with Clones("shop") as clones:
        found = ev.add_context(specs, clones, language_servers=servers, on_error=pytest.fail)
        return [spec.extra["prompt_inputs"] for spec in found]


def installed(name, *arguments):
    if not (path := shutil.which(name, path=SCRIPTS + os.pathsep + os.environ["PATH"])):
        pytest.skip(f"{name} is absent: .ci/run installs it")
    return [path, *arguments]


def fake(habit, *more):
    return [
        sys.executable,
        str(ROOT / "tests/support/language_server.py"),
        habit,
        os.path.abspath("log"),
        *more,
    ]


@pytest.fixture
def python_example():
    revision = make_clone(
        "shop", {"lib.py": LIBRARY, "main.py": MAIN.replace(CURSOR, ""), "other.py": ""}
    )
    history = make_patch(LIBRARY, LIBRARY + "\n\n\ndef fresh():\n    return 1\n", path="lib.py")
    return example(revision, "main.py", MAIN, edit_history=history)


@pytest.fixture
def leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(folder := tmp_path / "temporary"))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    folder.mkdir()
    yield
    assert os.listdir(folder) == []
    for started in read_json_lines(Path("log")):
        for process in started["ids"]:
            state = subprocess.run(["ps", "-o", "stat=", "-p", str(process)], capture_output=True)
            assert state.stdout.strip()[:1] in (b"", b"Z")


@pytest.mark.parametrize(
    ("suffix", "head", "line", "tail"),
    [
        ("py", "def f():", "    value = compute(1)", "    pass"),
        ("rs", "fn f() {", "    let value = compute(1);", "}"),
        ("go", "func f() {", "\tvalue := compute(1)", "}"),
        ("ts", "function f() {", "  value = <number>compute(1);", "}"),
        ("tsx", "function f() {", "  value = <b>{compute(1)}</b>;", "}"),
        ("js", "function f() {", "  value = <b>{compute(1)}</b>;", "}"),
        ("c", "void f() {", "  value = compute(1);", "}"),
        ("h", "class F {", "  int value = compute(1);", "};"),
        ("java", "class F {", "  int value = compute(1);", "}"),
        ("cs", "class F {", "  int value = compute(1);", "}"),
        ("rb", "def f", "  value = compute(1)", "end"),
        ("sh", "f() {", "  compute --value 1", "}"),
        ("css", "a {", "  color: compute(1);", "}"),
        ("json", "{", '  "value": "compute(1)",', '  "last": 1 }'),
        ("yaml", "- f:", "    - value: compute(1)", "    - last"),
        ("md", "# f", "- value is compute(1)", "- last"),
    ],
)
def test_ranges_snap_to_each_grammars_nodes(suffix, head, line, tail):
    # A block that reaches 200 tokens above the cursor, where plain growth ends at about 175.
    block = f"{head}\n" + f"{line}\n" * (200 // (len(line) // 3)) + f"{tail}\n"
    text, at = block * 3, len(block) * 2 - len(tail) - 4
    marked = text[:at] + CURSOR + text[at:]
    spec = example(make_clone("shop", {f"f.{suffix}": text}), f"f.{suffix}", marked)
    (inputs,) = with_context([spec])
    snapped, plain = (
        each["excerpt_ranges"]["editable_350"] for each in (inputs, ev.load_project(spec))
    )
    assert snapped["start"] <= len(block) < plain["start"]
    assert len(block) in [node["start"] for node in inputs["syntax_ranges"]]


def test_php_is_parsed_inside_its_tags():
    text = "<b></b>\n<?php\nfunction f() { return 1; }\n"
    spec = example(make_clone("shop", {"f.php": text}), "f.php", text.replace("1", "1" + CURSOR))
    (inputs,) = with_context([spec])
    assert text.index("function") in [node["start"] for node in inputs["syntax_ranges"]]


def test_ty_finds_another_files_definitions_as_the_history_leaves_them(python_example):
    before = snapshot("shop")
    (inputs,) = with_context([python_example], python=installed("ty", "server"))
    (file,) = inputs["related_files"]
    assert (file["path"], snapshot("shop")) == ("shop/lib.py", before)
    texts = {each["text"].split("\n")[0]: each for each in file["excerpts"]}
    assert texts["def tax(price):"]["text"] == "def tax(price):\n    return price // 5"
    assert (texts["def fresh():"]["order"], texts["def tax(price):"]["order"]) == (0, 1)
    shown = "\n".join(each["text"] for each in file["excerpts"])
    assert "class Cart:" in shown
    assert shown.count("def add_") == 3
    assert shown.count("+= 1") == 3


def test_gopls_does_too(monkeypatch):
    monkeypatch.setenv("GOPROXY", "off")
    monkeypatch.setenv("GOTOOLCHAIN", "local")
    fields = "".join(
        f"\tfield{n} struct {{\n" + "".join(f"\t\tinner{k} int\n" for k in range(20)) + "\t}\n"
        for n in "AB"
    )
    library = f"package main\n\ntype Cart struct {{\n{fields}}}\n"
    main = f'package main\n\nfunc main() {{\n\tprint("合計🛒", fresh({CURSOR}Cart{{}}))\n}}\n'
    files = {
        "go.mod": "module shop\n\ngo 1.20\n",
        "lib.go": library,
        "main.go": main.replace(CURSOR, ""),
    }
    history = "--- /dev/null\n+++ b/new.go\n+package main\n+\n+func fresh(Cart) int { return 1 }\n"
    spec = example(make_clone("shop", files), "main.go", main, edit_history=history)
    (inputs,) = with_context([spec], go=installed("gopls"))
    cart, fresh = (
        "\n".join(e["text"] for e in file["excerpts"]) for file in inputs["related_files"]
    )
    assert fresh == "func fresh(Cart) int { return 1 }"
    assert "fieldB struct" in cart
    assert "inner9" not in cart
    assert cart.endswith("\t}\n}")


def test_a_result_depends_on_no_earlier_example_and_no_patch(python_example):
    other = example(
        commit("shop", {"lib.py": "def tax(): ...\n", "other.py": None}), "main.py", MAIN
    )
    patched = ExampleSpec.from_dict(
        python_example.to_dict() | {"expected_patches": ["-x\n"], "rejected_patch": "?"}
    )
    server = installed("ty", "server")
    alone = [with_context([each], python=server)[0] for each in (python_example, other)]
    assert with_context([python_example, other, patched], python=server) == [*alone, alone[0]]
    assert alone[0]["related_files"] != alone[1]["related_files"]


def test_prompts_show_the_context_as_zeds_do(python_example):
    zed = pytest.importorskip("zeta_bindings")
    (inputs,) = with_context([python_example], python=installed("ty", "server"))
    python_example.extra["prompt_inputs"] = inputs
    for name in ("V0211SeedCoder", "V0318SeedMultiRegions"):
        theirs = zed.format_prompt(zed.Zeta2PromptInput.from_dict(inputs), name)
        assert ev.format_prompt(python_example, f"zeta2:{name}")["input"] == theirs
    for provider in ("zeta2", "teacher", "mercury", "sweep", "sweep2"):
        assert "price // 5" in ev.format_prompt(python_example, provider)["input"]


def run_context(cli, server, *options):
    command = "--language-server", f"python={shlex.join(server)}", "--checkout", "shop"
    return cli("context", "a.jsonl", *command, *options)


def test_later_steps_keep_the_context_until_it_is_stale(cli, python_example, leaves_nothing):
    write_examples([python_example], "a.jsonl")
    run_context(cli, fake("works"), "-i")
    assert "11 21" in read("log.asked").split("\n")  # `tax`, in UTF-16 units.
    assert cli("eval", "a.jsonl", "-i", "--baseline", "no-edit").status == 0
    cli("load-project", "a.jsonl", "-i", "--refresh", "--checkout", "shop")
    (spec,) = read_examples("a.jsonl")
    assert spec.extra["prompt_inputs"]["related_files"] and spec.extra["score"]
    spec.cursor_position = CURSOR + MAIN.replace(CURSOR, "")
    run = cli("load-project", "-", "--checkout", "shop", stdin=spec.to_json())
    inputs = json.loads(run.out)["prompt_inputs"]
    assert (inputs["related_files"], inputs["syntax_ranges"]) == (None, [])
    assert "dropped the stale context of 1 example" in run.err


def test_a_records_own_related_files_stay_unless_refreshed(cli, python_example):
    python_example.extra["prompt_inputs"] = {
        "related_files": [{"path": "mine", "max_row": 0, "excerpts": []}]
    }
    write_examples([python_example], "a.jsonl")
    assert '"mine"' in run_context(cli, fake("works")).out
    assert '"mine"' not in run_context(cli, fake("works"), "--refresh").out


def test_the_run_counts_what_it_could_not_add(cli):
    names = ["a.txt", "a.go", "a.py"]
    revision = make_clone("shop", dict.fromkeys(names, "x = (((\n"))
    write_examples([example(revision, name, f"x{CURSOR} = (((\n") for name in names], "a.jsonl")
    run = run_context(cli, fake("works"))
    assert run.status == 0
    assert run.err.count("1 example had no") == 2
    assert "found nothing for 1" in run.err
    assert "had no grammar: .txt" in run.err
    assert "there is no clone of" in cli("context", "a.jsonl").err


def test_a_server_that_gives_only_errors_does_not_wipe_the_related_files(cli, python_example):
    write_examples([python_example], "a.jsonl")
    assert "requests with an error" in run_context(cli, fake("errs")).err
    run_context(cli, fake("works"), "-i")
    before = read("a.jsonl")
    run = run_context(cli, fake("errs"), "-i", "--refresh")
    assert run.status == 1
    assert "no index" in run.err
    assert read("a.jsonl") == before


def test_a_run_says_that_new_context_drops_its_scores(cli, python_example):
    write_examples([python_example], "a.jsonl")
    cli("score", "a.jsonl", "-i", "--baseline", "no-edit")
    assert "dropped the scores of 1 example" in run_context(cli, fake("works"), "-i").err


def test_a_file_that_crashes_its_grammar_costs_one_example_at_most(cli):
    files = {"a.yaml": "".join(" " * n + f"k{n}:\n" for n in range(600)), "b.yaml": "k0:\n"}
    revision = make_clone("shop", files)
    write_examples([example(revision, name, f"k0:{CURSOR}\n") for name in files], "a.jsonl")
    _, after = cli("context", "a.jsonl", "--checkout", "shop").out.splitlines()
    assert json.loads(after)["prompt_inputs"]["syntax_ranges"]


REAL_SERVERS = {
    "rust": (
        ["rust-analyzer"],
        {
            "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/levy.rs": "pub fn tax() -> u8 { 5 }\n",
            "src/main.rs": f'mod levy;\nfn main() {{ ("合計🛒", levy::tax({CURSOR})); }}\n',
        },
    ),
    "typescript": (
        ["typescript-language-server", "--stdio"],
        {
            "tsconfig.json": "{}\n",
            "levy.ts": "export function tax() { return 5; }\n",
            "main.ts": f'import {{ tax }} from "./levy";\n["合計🛒", tax({CURSOR})];\n',
        },
    ),
    "python": (
        ["jedi-language-server"],
        {
            "levy.py": "def tax(): return 5\n",
            "main.py": "import levy\n" + "\n" * 9 + f"['合計合計合計🛒', levy.tax({CURSOR})]\n",
        },
    ),
}


@pytest.mark.parametrize("language", REAL_SERVERS)
def test_a_real_server_finds_an_imported_function(language, monkeypatch):
    monkeypatch.setenv("CARGO_NET_OFFLINE", "true")
    command, files = REAL_SERVERS[language]
    if subprocess.run([installed(*command)[0], "--version"], capture_output=True).returncode:
        pytest.skip(f"{command[0]} does not start")  # rustup has a stand-in of that name.
    revision = make_clone("shop", {path: text.replace(CURSOR, "") for path, text in files.items()})
    *_, (path, marked) = files.items()
    (inputs,) = with_context([example(revision, path, marked)], **{language: installed(*command)})
    (file,) = inputs["related_files"]
    assert "levy" in file["path"] and "tax()" in file["excerpts"][0]["text"]


def test_only_what_differs_is_written_and_a_servers_litter_goes(python_example, leaves_nothing):
    with_context([python_example] * 2, python=fake("litters"))
    first, second = (each["files"] for each in read_json_lines(Path("log")))
    assert first.keys() == second.keys()
    assert [name for name in first if first[name] != second[name]] == ["other.py"]


@pytest.mark.parametrize(
    ("habit", "message"),
    [
        ("exits", "exited"),
        ("hangs", "in 3 s"),
        ("babbles", "invalid message: `Hello!`"),
        ("shapeless", "wrong shape"),
        ("misspells", "wrong shape"),
    ],
)
def test_a_server_that_fails_costs_one_example(cli, python_example, leaves_nothing, habit, message):
    write_examples([python_example], "a.jsonl")
    run = run_context(cli, fake(habit), "--timeout", 3 if habit == "hangs" else 60)
    assert run.status == 1
    assert run.out.count("\n") == 1
    assert message in run.err
    assert "my last words" in run.err


def test_a_missing_server_stops_the_run_before_it_starts():
    with pytest.raises(EditSpecError, match="not installed"):
        ev.add_context([], Clones("."), language_servers={"python": ["no-such-server"]})


@needs_unix("signals")
def test_ctrl_c_leaves_no_process_and_no_folder(python_example, leaves_nothing):
    write_examples([python_example], "a.jsonl")
    command = (
        "context",
        "a.jsonl",
        "--checkout",
        "shop",
        "--language-server",
        f"python={shlex.join(fake('hangs'))}",
    )
    with subprocess.Popen(
        [*COMMAND, *command], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while not (os.path.exists("log") and read("log")):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130


def test_no_link_leads_outside_and_odd_entries_do_no_harm(cli, python_example, leaves_nothing):
    secret = write("outside/secret.py", "secret\n").resolve()
    for link, target in {
        "out": secret.parent,
        "here": ".",
        "up": "here/..",
        "in.py": "lib.py",
    }.items():
        os.symlink(target, f"shop/{link}")
    commit("shop", {"Case.py": "", "case.py": ""})
    git("shop", "update-index", "--add", "--cacheinfo", f"160000,{python_example.revision},module")
    git("shop", "commit", "-qm", "Add a submodule")
    revision = git("shop", "rev-parse", "HEAD").strip()
    through_link = "--- /dev/null\n+++ b/out/new.py\n+x\n"
    write_examples(
        [example(revision, "main.py", MAIN, edit_history=h) for h in (through_link, "")], "a.jsonl"
    )
    run = run_context(cli, fake("works", "out/secret.py"))
    assert run.status == 1
    assert run.err.count("error:") == 1
    assert os.listdir("outside") == ["secret.py"]
    assert "secret" not in run.out
    (started,) = read_json_lines(Path("log"))
    assert {"in.py", "Case.py", "case.py"} <= started["files"].keys()


def test_a_related_excerpt_with_a_key_is_left_out_and_counted(cli):
    library = LIBRARY.replace("price // 5", repr(KEY))
    revision = make_clone("shop", {"lib.py": library, "main.py": MAIN.replace(CURSOR, "")})
    write_examples([example(revision, "main.py", MAIN)], "a.jsonl")
    server = f"python={shlex.join(installed('ty', 'server'))}"
    run = cli("context", "a.jsonl", "--checkout", "shop", "--language-server", server)
    assert KEY not in run.out and "class Cart" in run.out
    assert "left out 1 related excerpt" in run.err
