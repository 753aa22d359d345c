"""Imports point one way, and only some layers reach outside the process."""

import ast
import importlib.util
import inspect
import subprocess
import sys

import pytest

import edit_spec

from .support.data import RECORD, ROOT, SAMPLES, json_lines, write

LAYERS = [
    *[
        {"_cli"},
        {"evaluation"},
        {"_streams"},
        {"datasets"},
        {"_rebase"},
        {"_checks"},
        {"_files", "_git"},
        {"_replay"},
    ],
    *[
        {"_spec"},
        {"_formats"},
        {"_patch"},
        {"_text"},
        {"_errors", "_limits", "_lock", "_paths", "_version"},
    ],
]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names}
PACKAGE = ROOT / "edit_spec"
MODULES = [path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or path.stem in RANKS]
OUTSIDE = {"subprocess", "socket", "tempfile", "shutil", "gzip", "requests", "argparse"}
# The modules of `evaluation` that use the network, a process or a temporary folder.
REACHING = {"connection", "lsp", "folder", "editor", "parser", "run_file"}


def imports(path):
    package = ".".join(path.parent.relative_to(ROOT).parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("path", MODULES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_imports_point_down(path):
    own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
    for name in imports(path):
        top, layer, *_ = [*name.split("."), ""]
        if top == "edit_spec" and layer != own:
            assert RANKS[layer] > RANKS[own], name
        if own not in ("_cli", "datasets", "_files", "_git") and path.stem not in REACHING:
            assert top not in OUTSIDE


EVALUATION = [
    *["_api", "_jobs", "_printing", "_reports", "_running", "_saved", "_asking", "_baselines"],
    *["_metrics", "_providers", "_context", "_freshness", "_records"],
]


@pytest.mark.parametrize("own", EVALUATION[1:])
def test_imports_inside_evaluation_point_down(own):
    paths = [path for path in MODULES if f"evaluation/{own}" in path.as_posix()]
    assert paths
    for name in (name for path in paths for name in imports(path)):
        if name.startswith("edit_spec.evaluation."):
            assert name.split(".")[2] in EVALUATION[EVALUATION.index(own) :], name


def test_the_commands_use_only_what_prints_of_evaluations_private_parts():
    names = [name for path in PACKAGE.glob("_cli/*.py") for name in imports(path)]
    private = {name.split(".")[2] for name in names if name.startswith("edit_spec.evaluation._")}
    assert private == {"_printing"}


def test_every_public_name_has_its_source():
    for name in edit_spec.__all__:
        if callable(value := getattr(edit_spec, name)):
            assert f" {name}" in inspect.getsource(value)


def loaded_by(*arguments):
    code = (
        "import sys; from edit_spec._cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
    return set(done.stdout.decode().split())


def test_a_command_loads_only_what_it_needs():
    extras = {"requests", "rapidfuzz", "jinja2", "pyarrow", "rensa", "tree_sitter"}
    assert not loaded_by("check", SAMPLES) & {"regex", "tomli_w", "edit_spec._spec", *extras}
    assert not loaded_by("convert", write("a.jsonl", json_lines(RECORD))) & {"mistune", *extras}


def test_reading_and_writing_an_example_loads_neither_checks_nor_git():
    code = (
        "import sys, edit_spec; text = edit_spec.ExampleSpec(name='a').to_json();"
        "edit_spec.ExampleSpec.from_json(text); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert not {b"edit_spec._checks", b"edit_spec._git"} & set(done.stdout.split())


def test_help_and_type_checkers_see_every_public_name():
    typed = {name.rpartition(".")[2] for name in imports(PACKAGE / "__init__.py")}
    assert typed >= set(edit_spec.__all__)
    code = "import edit_spec; help(edit_spec)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert b"check_paths(" in done.stdout and not hasattr(edit_spec, "check_path")
