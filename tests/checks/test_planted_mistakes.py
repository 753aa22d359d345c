"""Mistakes of people who write examples by hand, with the repairs and the hints that they get."""

import json

import pytest

from edit_spec import Clones, ExampleSpec, check_markdown, fix_markdown, read_examples

from ..support.data import (
    FRONT,
    RECORD,
    REVISION,
    SAMPLES,
    SOUND,
    STRAY,
    URL,
    ZED_EVALS,
    example,
    json_lines,
    read,
    section,
    write,
)
from ..support.repository import make_clone

HEADER = "--- a/cart.py\n+++ b/cart.py\n"
CURSOR = section("Cursor Position", "if tax:\n    pri<|user_cursor|>\n", info="cart.py")


def expecting(*lines):
    return example(CURSOR, section("Expected Patch", HEADER + "".join(n + "\n" for n in lines)))


def found(text, **options):
    return [(each.rule, each.severity) for each in check_markdown(text, **options)]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        *[
            (f"    print({marker})", "    print(<|user_cursor|>)")
            for marker in ("<|user-cursor|>", "<user_cursor>", "[CURSOR_POSITION]")
        ],
        ("\u00a0 \u00a0 print()", "    print()"),
        ("\t\tprint()", "        print()"),
    ],
)
def test_a_slip_in_an_added_line_is_fixed(wrong, right):
    assert fix_markdown(expecting("-    pri", "+" + wrong)) == expecting("-    pri", "+" + right)


@pytest.mark.parametrize("line", ['    print("[CURSOR_POSITION]")', "    print('\u00a0\t')"])
def test_text_in_quotes_is_meant(line):
    assert found(expecting("-    pri", "+" + line)) == []


@pytest.mark.parametrize(
    ("label", "is_wrong"),
    [
        *[(each, True) for each in ("### Wrong answer", "#### Bad: too long", "**Incorrect:**")],
        *[(each, False) for each in ("### Wrong type is fixed too", "### Also right")],
    ],
)
def test_a_block_that_is_labelled_wrong_is_not_taken_for_right(label, is_wrong):
    text = expecting("-    pri", "+    print()") + f"\n{label}\n\n```diff\n{HEADER}-    pri\n```\n"
    assert found(text) == [("wrong-answer-expected", "error")] * is_wrong
    is_fixed = ExampleSpec.from_markdown(fix_markdown(text)).rejected_patch is not None
    assert is_fixed == (is_wrong and label.startswith("#"))


def test_lost_content_is_an_error_and_a_note_is_a_warning():
    diff = section("Recent Edits", HEADER + "+a\n")
    note = section("Notes", "make test\n", info="sh")
    assert found(example(diff, note)) == [
        ("unknown-section", kind) for kind in ("error", "warning")
    ]
    assert found(example().replace("```cart.py", "```python")) == [("language-as-path", "error")]


@pytest.fixture
def shop():
    """Return a function that checks an example against a clone with two look-alike functions."""
    body = "def {}(cart):\n    size = len(cart)\n    total = 0\n    return {}\n"
    code = body.format("count", "size") + "\n" * 40 + body.format("price", "totl")
    revision = make_clone("shop", {"cart.py": code, "tax.py": "def rate():\n    tax = 0\n"})
    cursor = section(
        "Cursor Position", "    total = 0\n    return totl<|user_cursor|>\n", info="cart.py"
    )
    return lambda *parts: example(FRONT.replace(REVISION, revision), *parts[:-1], cursor, parts[-1])


def test_the_nearest_place_is_looked_for_in_the_excerpt_first(shop):
    text = shop(
        section("Expected Patch", HEADER + "     total = 0\n-    return tot\n+    return 1\n")
    )
    with Clones("shop") as clones:
        (finding,) = check_markdown(text, clones=clones)
    assert "the nearest place is line 47" in finding.message


@pytest.mark.parametrize("url", ["https://github.com/fork/shop", "https://other.host/acme/shop"])
def test_a_fork_is_no_finding_and_a_typo_is_never_fixed(cli, shop, url):
    text = shop(section("Expected Patch", ""))
    assert (
        cli("check", write("a.md", text.replace(URL, url)), "--strict", "--checkout", "shop").status
        == 0
    )
    write("a.md", text := text.replace(URL, URL + "p"))
    assert "other-repository" in cli("check", "a.md", "--fix", "--checkout", "shop").out
    assert read("a.md") == text


def test_the_history_gets_the_same_repair_as_the_patch(cli, shop):
    def text(space):
        history = f"--- a/tax.py\n+++ b/tax.py\n{space}def rate():\n{space}    tax = 0\n+    pass\n"
        patch = f"{HEADER}{space}    total = 0\n-    return totl\n+    return total\n"
        return shop(section("Edit History", history), section("Expected Patch", patch))

    assert cli("check", write("a.md", text("")), "--fix", "--checkout", "shop").status == 0
    assert read("a.md") == text(" ")


def test_a_tools_edit_of_look_alike_code_is_no_mismatch():
    lines = [
        "@mod.route('/')",
        "def index():",
        "+    first = url_for('a')",
        "+    second = url_for('b')",
    ]
    hunk = "@@ -21,2 +21,4 @@\n" + "".join(f"{' ' * (n[0] != '+')}{n}\n" for n in lines)
    excerpt = "<|user_cursor|>@app.route('/')\ndef home():\n" + "".join(
        n[1:] + "\n" for n in lines[2:]
    )
    cursor = section("Cursor Position", excerpt, info="cart.py")
    assert found(example(section("Edit History", HEADER + hunk), cursor)) == []


def test_the_hook_compares_names_with_single_examples_in_the_same_folder(cli):
    for path in "evals/new.md", "other/old.md":
        write(path, example("# one\n"))
    write("evals/all.jsonl", json_lines(RECORD, RECORD | {"name": "two"}))
    write("evals/run.json", json.dumps(RECORD | {"predictions": [{"actual_patch": ""}]}))
    assert cli("check", "--only-examples", "evals/new.md").status == 0
    assert cli("check", "evals/new.md", "evals/run.json").status == 0
    write("evals/old.md", example("# one\n"))
    run = cli("check", "--only-examples", "evals/new.md", "--format", "concise")
    assert (run.status, "old.md" in run.out, "(hint: rename one" in run.out) == (1, True, True)


@pytest.mark.parametrize(
    ("name", "text", "fixed"),
    [
        ("a.md", STRAY, SOUND),
        ("a.md", SOUND, SOUND),
        ("a.md", "Prose.", "Prose."),
        ("a.py", "x", "x"),
    ],
    ids=["repaired", "clean", "no example", "code"],
)
def test_fix_is_a_filter_for_standard_input(cli, name, text, fixed):
    run = cli("check", "--fix", "--only-examples", "--stdin-filename", name, stdin=text)
    assert (run.status, run.out) == (0, fixed)


@pytest.mark.parametrize("prefix", ["//", "#", None])
def test_setting_what_was_read_adds_no_noise(prefix):
    for spec in read_examples(SAMPLES, *filter(lambda path: path.is_dir(), [ZED_EVALS])):
        excerpt, patches = spec.cursor_excerpt(), spec.expected_patches_with_cursor_positions()
        spec.set_cursor_excerpt(*excerpt, prefix)
        spec.set_expected_patches_with_cursor_positions(patches)
        after = spec.cursor_excerpt()  # With a marker line, the text has no final newline.
        assert (after.text.rstrip("\n"), after.offset) == (
            excerpt.text.rstrip("\n"),
            excerpt.offset,
        )
        assert spec.expected_patches_with_cursor_positions() == patches
        assert "no_final_newline" not in spec.to_markdown()
