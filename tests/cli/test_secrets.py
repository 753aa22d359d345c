"""No command lets a private file or a key out by default."""

import json
from pathlib import Path

import pytest

from edit_spec import EditSpecError, ExampleSpec, datasets, make_patch, read_examples
from edit_spec import evaluation as ev

from ..support.data import HEADER, RECORD, URL, example, json_lines, read, section, write
from ..support.keys import KEY, pem
from ..support.repository import commit, make_clone, stage
from ..support.server import serving

CODE = "".join(f"line_{number} = 0\n" for number in range(30))


def everything_in(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files).decode(errors="replace")


def test_new_leaves_private_files_out_and_refuses_a_key(cli):
    make_clone(".", {"a.py": CODE})
    stage(".", {"a.py": CODE + "x = 1\n", ".env": "PIN=4711\n", "keys/ID_RSA": "4711\n"})
    run = cli("new", "a.py:1:1")
    assert (run.status, "4711" in run.out, "2 private files" in run.err) == (0, False, True)
    assert cli("new", ".env:1:1").status == 1
    assert "4711" in cli("new", "a.py:1:1", "--allow-secrets").out

    write("a.py", CODE + f"x = '{KEY}'\n")
    run = cli("new", "a.py:1:1", "-o", "a.md")
    assert (run.status, Path("a.md").exists()) == (1, False)
    assert "a.py:31:" in run.err and KEY not in run.err


@pytest.mark.parametrize("options", [["--no-mix"], ["--all"], ["--all", "--", ".env.sh", "b.py"]])
def test_from_commits_skips_private_files_and_examples_with_keys(cli, options):
    files = {".env.sh": f"pin=4711\n{CODE}", "b.py": f"{CODE}{CODE}k = '{KEY}'\n"}
    make_clone(".", files)
    for path, text in files.items():
        commit(".", {path: text.replace("line_1 ", "row_1 ", 1).replace("line_3 ", "row_3 ", 1)})
    run = cli("from-commits", *options)
    assert run.out == ""
    assert "1 file: it is private" in run.err and "would have a key" in run.err
    assert "4711" in cli("from-commits", "--allow-secrets", *options).out


def typing(path, text, number=0):
    log = [
        {"kind": "documentEncountered", "id": number, "time": 0, "relativePath": path},
        {"kind": "setContent", "id": number, "time": 0, "content": ""},
    ]
    edits = [[at, at, character] for at, character in enumerate(text)] + [[0, len(text), "z"]]
    change = {"kind": "changed", "id": number}
    return log + [change | {"time": 100 * n, "edit": [each]} for n, each in enumerate(edits)]


@pytest.mark.parametrize(("path", "text"), [("a.py", f"k = '{KEY}'"), (".env.sh", "pin=4711")])
def test_a_recorded_file_that_is_private_or_ever_had_a_key_gives_nothing(cli, path, text):
    write("log.jsonl", json_lines(*typing(path, text), *typing("b.py", "total = 1", 1)))
    run = cli("from-recording", "log.jsonl", "--all")
    assert "b.py" in run.out and path not in run.out
    assert "skipped 1 file" in run.err
    specs = datasets.from_recording("log.jsonl", all=True, allow_secrets=True)
    assert path in {spec.cursor_path for spec in specs}


def test_a_private_entry_hides_its_path_in_every_log(cli):
    write("one.jsonl", json_lines(*typing("a.py", "k = 'half-typed")))
    write("two.jsonl", json_lines(typing("a.py", "")[0], {"kind": "private", "id": 0, "time": 0}))
    assert cli("from-recording", "one.jsonl", "--all").out
    assert cli("from-recording", "one.jsonl", "two.jsonl", "--all").out == ""


@pytest.mark.parametrize("format", ["full", "concise", "json", "github"])
@pytest.mark.parametrize("secret", [f"k = '{KEY}'\n", pem("PRIVATE KEY")], ids=["token", "pem"])
def test_check_reports_a_key_and_no_finding_prints_it(cli, format, secret):
    lines = "a = 1\nb = 2\n" + secret
    hidden = max(secret.split(), key=len).strip("'")
    patch = make_patch(lines.replace(hidden, hidden[::-1]), "", path="f").replace("-b", "b")
    cursor = section("Cursor Position", f"<|user_cursor|>{lines}", info="f")
    patches = section("Expected Patch", patch, make_patch(lines.replace(hidden, "x"), "", path="f"))
    write("a.md", text := example(cursor, patches))
    write("b.json", ExampleSpec.from_markdown(text).to_json())
    run = cli("check", "--format", format)
    assert run.status == 1
    assert run.out.count("secret") >= 2 and hidden[5:25] not in run.out + run.err
    assert "secret" not in cli("check", "--allow-secrets").out


def test_an_example_with_a_key_is_not_sent_stored_or_shown(cli):
    revision = make_clone(".", {"f": f"a\n\nk = '{KEY}'\n", "g": "a\n"})
    sound = RECORD | {"revision": revision, "cursor_path": "g", "expected_patches": [""]}
    records = [
        RECORD | {"revision": revision, "name": "in-the-file"},
        sound | {"name": "in-the-history", "edit_history": f"--- /dev/null\n+++ b/h\n+{KEY}\n"},
        sound | {"name": "private", "edit_history": "--- /dev/null\n+++ b/.env\n+PIN=x4711\n"},
        *(sound | {"name": name} for name in "ab"),
    ]
    write("a.jsonl", json_lines(*records))
    with serving() as server:
        write("models.toml", f'[m]\nurl = "{server.url}"\n')
        run = cli("bench", "models.toml", "a.jsonl", "-o", "runs")
        alone = cli("eval", "a.jsonl", *server.options, "--html", "runs/alone.html")
        shown = run.out + run.err + alone.out + everything_in("runs") + json.dumps(server.requests)
        assert KEY not in shown and "x4711" not in shown
        assert (run.status, alone.status) == (1, 1)
        assert "line 3 of `f` has what looks like a GitHub token" in run.err
        assert "Ranked on 2 examples" in run.out

        assert cli("bench", "models.toml", "a.jsonl", "-o", "runs", "--allow-secrets").status == 0
    assert KEY in read("runs/m.jsonl") and KEY not in read("runs/report.html")


def test_in_place_an_example_with_a_key_is_kept(cli):
    write("a.jsonl", json_lines(RECORD | {"cursor_position": f"<|user_cursor|>{KEY}"}))
    assert cli("load-project", "a.jsonl", "-i").status == 1
    assert KEY in read("a.jsonl")
    (spec,) = read_examples("a.jsonl")
    assert spec.repository_url == URL
    for step in ev.load_project, ev.format_prompt:
        with pytest.raises(EditSpecError, match="line 1 of cursor_position"):
            step(spec)
        assert KEY in json.dumps(step(spec, allow_secrets=True))


def test_distill_copies_no_key_from_an_answer(cli):
    answers = [{"actual_patch": f"{HEADER}-a\n+{text}\n"} for text in (KEY, "c")]
    write("run.jsonl", json_lines(RECORD | {"predictions": answers}))
    run = cli("distill", "run.jsonl", "--all")
    assert (KEY in run.out, "+c" in run.out, "1 prediction with a key" in run.err) == (
        False,
        True,
        True,
    )
