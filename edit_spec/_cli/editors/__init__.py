"""What an editor needs in order to start the recorder: a recipe, or an extension."""

import importlib.resources
import json
import os
import sys
import sysconfig
import zipfile

from ..._files.atomic import Transaction
from ..._version import __version__


def _resource(name: str) -> str:
    return (importlib.resources.files(__name__) / name).read_text(encoding="utf-8")


def program_path() -> str:
    """Return the absolute path of `edit-spec`, since an editor may not have the shell's PATH."""
    folder = sysconfig.get_path("scripts")
    if os.path.basename(sys.argv[0]).startswith("edit-spec"):
        folder = os.path.dirname(os.path.abspath(sys.argv[0]))
    return os.path.join(folder, "edit-spec.exe" if sys.platform == "win32" else "edit-spec")


def recipes() -> str:
    return _resource("recipes.txt").replace('"/PATH/TO/edit-spec"', json.dumps(program_path()))


def write_extension(path: str, arguments: list[str]) -> None:
    """Write the extension for VS Code, which runs `edit-spec` with these arguments."""
    setting = {
        "type": "string",
        "default": program_path(),
        "scope": "machine",  # Or else a repository's settings could choose the program.
        "description": "The path of the program edit-spec.",
    }
    manifest = {
        "name": "recorder",
        "publisher": "edit-spec",
        "displayName": "edit-spec recorder",
        "description": "Records your editing, to make edit-prediction examples from it.",
        "version": __version__,
        "engines": {"vscode": "^1.75.0"},
        "extensionKind": ["workspace"],
        "main": "extension.js",
        "activationEvents": ["onStartupFinished"],
        "contributes": {
            "commands": [
                {"command": "editSpec.toggle", "title": "edit-spec: Pause or Resume Recording"}
            ],
            "configuration": {"title": "edit-spec", "properties": {"editSpec.path": setting}},
        },
        "recorderArguments": arguments,
    }
    with (
        Transaction(replace=True) as transaction,
        transaction.open(path) as stream,
        zipfile.ZipFile(stream, "w") as archive,
    ):
        archive.writestr("extension/package.json", json.dumps(manifest, indent=2))
        archive.writestr("extension/extension.js", _resource("extension.js"))
