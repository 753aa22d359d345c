"""What earlier releases wrote and promised. The files in version-1 are never made again."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from edit_spec import Finding, PatchError, read_examples

from ..support.data import read
from .program import full_spec

HERE = Path(__file__).parent
FIRST = HERE / "version-1"


def test_a_program_for_the_first_release_prints_what_it_did():
    done = subprocess.run([sys.executable, HERE / "program.py"], capture_output=True, check=True)
    assert done.stdout.decode().split("\n") == read(FIRST / "program.txt").split("\n")


@pytest.mark.parametrize(
    "name", ["markdown.md", "record.json", "lines.jsonl", "packed.jsonl.gz", "table.parquet"]
)
def test_its_files_open_whole(name):
    assert list(read_examples(FIRST / name)) == [full_spec(name.partition(".")[0])]


def test_its_pickles_open():
    spec, excerpt, event, finding, error = pickle.loads((FIRST / "objects.pickle").read_bytes())
    assert spec == full_spec("pickled")
    assert (excerpt, event) == (spec.cursor_excerpt(), spec.edit_events()[0])
    assert (type(finding), finding.column, finding.example) == (Finding, 2, None)
    assert (type(error), str(error)) == (PatchError, "p:3: m")


def test_its_rule_names_stay(cli):
    names = {line.split()[0] for line in cli("rules").out.splitlines()}
    assert names >= set(read(FIRST / "rules.txt").split())
