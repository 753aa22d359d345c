"""The code in the README and the docs runs, and prints what they say."""

import doctest
import os
import re
import shutil
import subprocess
import sys

import pytest

import edit_spec
from edit_spec import datasets, evaluation
from edit_spec.evaluation._jobs.models_file import read_models

from ..support.data import ROOT, SAMPLES, read, write
from ..support.platforms import needs_unix
from . import rules_page
from .transcripts import follow

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIALS = [
    ROOT / "docs" / f"{name}.md" for name in ("first-example", "choosing-a-model", "your-typing")
]


@pytest.fixture(autouse=True)
def samples(own_folder_and_git_settings):
    shutil.copytree(SAMPLES, "docs/examples", copy_function=shutil.copyfile)


def blocks(page, language):
    found = re.findall(r"(?ms)^(`{3,})(\w+)\n(.*?)^\1$", read(page))
    return [text for _, info, text in found if info == language]


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language) and page not in TUTORIALS]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pages_with("pycon")
def test_interactive_examples(page):
    test = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, "", "", 0)
    assert doctest.DocTestRunner().run(test).failed == 0


@pages_with("console")
@needs_unix("a POSIX shell")
def test_commands(page):
    for step in follow(read(page)):
        assert step.is_as_shown(), step.printed


def run_script(name):
    """The page's own assertions are the test."""
    script = "\n".join(blocks(ROOT / "docs" / name, "python"))
    assert "assert " in script
    env = os.environ | {"HF_HOME": "cache", "HF_HUB_OFFLINE": "1"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=env)
    assert done.returncode == 0, done.stderr.decode()


def test_the_training_script():
    run_script("datasets.md")


def test_the_scripts_of_the_api():
    pytest.importorskip("dask.bag")
    run_script("api.md")


def test_the_script_that_edits_a_folder():
    run_script("checking.md")


def test_no_other_page_has_a_script():
    assert {page.name for page in PAGES if blocks(page, "python")} == {
        "api.md",
        "checking.md",
        "datasets.md",
    }


def test_the_recipes_for_editors_are_those_that_record_prints():
    printed = read(ROOT / "edit_spec" / "_cli" / "editors" / "recipes.txt")
    assert all(
        blocks(TUTORIALS[2], language)[0] in printed
        for language in ("json", "sh", "lua", "toml", "elisp")
    )


@pages_with("markdown")
def test_the_examples_are_clean(page):
    (example,) = blocks(page, "markdown")
    assert edit_spec.check_markdown(example) == []


def test_the_rules_page_is_the_table_of_rules():
    assert read(rules_page.PATH) == rules_page.page()


@pytest.mark.parametrize("module", [edit_spec, evaluation, datasets])
def test_every_public_name_is_documented(module):
    text = read(ROOT / "docs" / "api.md")
    assert [name for name in module.__all__ if name not in text] == []


@pytest.mark.parametrize("module", [edit_spec, evaluation, datasets])
def test_every_public_name_has_a_docstring(module):
    values = [getattr(module, name) for name in module.__all__]
    assert [value for value in values if callable(value) and not value.__doc__] == []


def test_the_index_lists_every_page():
    index = read(ROOT / "docs" / "README.md")
    pages = [page.name for page in (ROOT / "docs").glob("*.md") if page.name != "README.md"]
    assert [name for name in pages if f"({name})" not in index] == []


def test_no_page_is_taken_for_an_example(cli):
    assert cli("check", ROOT / "docs").out.startswith("Checked 4 examples: no findings;")


@pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", read(page)):
        path = page.parent / target if target else page
        assert path.exists()
        headings = re.findall(r"(?m)^#+ (.*)", read(path)) if anchor else []
        assert not anchor or anchor in [
            h.lower().replace(" ", "-").replace("'", "") for h in headings
        ]


def test_our_own_repository_is_clean(cli):
    assert cli("check", "--strict", ROOT).status == 0


def test_the_models_file_is_valid():
    (text,) = blocks(ROOT / "docs" / "comparing.md", "toml")
    assert list(read_models(write("models.toml", text))) == ["qwen", "hosted"]


def test_the_provider_files_work(cli):
    texts = blocks(ROOT / "docs" / "models.md", "toml")
    assert texts
    for text in texts:
        assert "A right answer" in cli("providers", write("own.toml", text)).out
