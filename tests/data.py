"""The test data, and small builders of examples."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "docs" / "examples"
# Zed's own evals are GPL, so they are read in place where present and never copied here.
ZED_EVALS = ROOT.parent / "shared" / "zed-evals"
needs_zed_evals = pytest.mark.skipif(not ZED_EVALS.is_dir(), reason="Zed's evals are absent")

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


def vectors(name):
    cases = read_json_lines(ROOT / "tests" / "conformance" / f"{name}.jsonl")
    assert cases
    return pytest.mark.parametrize("case", cases, ids=[case["id"] for case in cases])


# A sound example: 1-4 front matter, 6 name, 8-18 history, 20-28 cursor, 30-41 expected patch.
SOUND = read_json_lines(ROOT / "tests" / "conformance" / "read.jsonl")[0]["markdown"]


def changed(old, new, text=SOUND):
    """`text` with the last `old` replaced."""
    before, found, after = text.rpartition(old)
    assert found
    return before + new + after
