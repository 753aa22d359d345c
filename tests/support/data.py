"""The test data, and small builders of examples."""

import json
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "docs" / "examples"
# Zed's own evals are GPL, so they are read in place where present and never copied here.
ZED_EVALS = ROOT.parent / "shared" / "zed-evals"
needs_zed_evals = pytest.mark.skipif(not ZED_EVALS.is_dir(), reason="Zed's evals are absent")
# Answers of real models, recorded by the authors of cursortab.nvim. They too stay where they are.
RECORDED = ROOT.parent / "shared" / "recorded" / "answers.jsonl"
needs_recorded = pytest.mark.skipif(not RECORDED.exists(), reason="the recorded answers are absent")

# Recordings of real editing, and people's verdicts on suggestions. These too are other people's.
SESSIONS = ROOT.parent / "shared" / "sessions"
needs_sessions = pytest.mark.skipif(not SESSIONS.is_dir(), reason="the recordings are absent")

SCRIPTS = sysconfig.get_path("scripts")
COMMAND = [sys.executable, "-m", "edit_spec"]
URL = "https://github.com/acme/shop"
REVISION = "0123456789abcdef0123456789abcdef01234567"
FRONT = f'+++\nrepository_url = "{URL}"\nrevision = "{REVISION}"\n+++\n'
HEADER = "--- a/f\n+++ b/f\n"
RECORD = {
    "name": "one",
    "repository_url": URL,
    "revision": REVISION,
    "uncommitted_diff": "",
    "cursor_path": "f",
    "cursor_position": "a<|user_cursor|>\n",
    "edit_history": "",
    "expected_patches": [HEADER + "-a\n+b\n"],
    "zed_version": None,
}


def read_json_lines(path):
    return [json.loads(line) for line in path.read_bytes().split(b"\n") if line]


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def vector_cases(name):
    """The files have a suffix that is not ours, since many examples in them are wrong."""
    folder = ROOT / "tests" / "conformance"
    reported = [
        case for case in read_json_lines(folder / "reported.ndjson") if case["kind"] == name
    ]
    return read_json_lines(folder / f"{name}.ndjson") + reported


def vectors(name):
    cases = vector_cases(name)
    assert cases
    return pytest.mark.parametrize("case", cases, ids=[case["id"] for case in cases])


# A sound example. Its excerpt is on lines 23 to 27, and its expected patch on 33 to 40.
SOUND = vector_cases("read")[0]["markdown"]


def changed(old, new, text=SOUND):
    """`text` with the last `old` replaced."""
    before, found, after = text.rpartition(old)
    assert found
    return before + new + after


STRAY = changed(" def total", "def total")


def write(path, content):
    """Exactly this content, in a folder that is made if need be."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def visible_files():
    """The names in the current folder, without the store of answers."""
    return sorted(path.name for path in Path().iterdir() if path.name != ".edit-spec")


def read(path):
    return Path(path).read_bytes().decode()


def example(*parts):
    """`parts`, with whichever of the front matter, the cursor and a patch they lack."""
    text = "\n".join(parts)
    if "+++\n" not in text:
        text = f"{FRONT}\n{text}"
    if "## Cursor Position" not in text:
        cursor = section("Cursor Position", "pri<|user_cursor|>\n", info="cart.py")
        before, heading, after = text.partition("## Expected Patch")
        text = f"{before}\n{cursor}\n{heading}{after}"
    return text if "## Expected Patch" in text else f"{text}\n{section('Expected Patch', '')}"


def section(heading, *blocks, info="diff"):
    return f"## {heading}\n" + "".join(f"\n```{info}\n{block}```\n" for block in blocks)


def line_of(part, text):
    """The line of `text`, from 1, on which the last `part` starts."""
    return text.count("\n", 0, text.rindex(part)) + 1
