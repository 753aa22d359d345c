"""Applying patches, beyond the conformance vectors."""

import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edit_spec import CursorError, PatchError, apply_patch, extract_cursor_from_patch
from edit_spec._patch.write import unified_hunks

from ..support import strategies
from ..support.data import HEADER, read, write
from ..support.platforms import needs_git

TWO_FILES = HEADER + "-a\n+b\n--- a/g\n+++ b/g\n-a\n+<|user_cursor|>c\n"


@given(strategies.file_texts, st.integers(0, 3), st.data())
@needs_git
def test_what_git_diff_prints_applies_whatever_its_counts(old, context, data):
    new = data.draw(strategies.edits_of(old))
    write("old/f", old)
    write("new/f", new)
    command = ["git", "diff", "--no-index", f"-U{context}", "old/f", "new/f"]
    patch = subprocess.run(command, capture_output=True).stdout.decode()
    assert apply_patch(patch, old).text == new

    # Only the counts can tell this content from a file header.
    if not re.search(r"\n--- x\n\+\+\+ y", patch):
        counts = data.draw(st.tuples(st.integers(0, 9), st.integers(0, 9)))
        wrong = r"@@ -\1,{} +\2,{} @@".format(*counts)
        scrambled = re.sub(r"(?m)^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@", wrong, patch)
        assert apply_patch(scrambled, old).text == new


@given(strategies.file_texts, st.data())
@needs_git
def test_our_own_diffs_apply_here_and_in_git(old, data):
    new = data.draw(strategies.edits_of(old).filter(lambda new: new != old))
    patch = HEADER + unified_hunks(old, new)
    assert apply_patch(patch, old).text == new
    write("f", old)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch.encode(), check=True)
    assert read("f") == new


def test_a_duplicated_block_keeps_its_context_on_both_sides():
    hunks = unified_hunks("1\n2\n3\n4\n5\n", "1\n2\n3\n4\n1\n2\n3\n4\n5\n")
    assert hunks == "@@ -2,4 +2,8 @@\n 2\n 3\n 4\n+1\n+2\n+3\n+4\n 5\n"


@given(strategies.rough_patches)
def test_the_shortcut_for_inline_markers_agrees_with_the_reader(patch):
    def outcome(text):
        try:
            return extract_cursor_from_patch(text)
        except CursorError as error:
            return error.message

    # CRLF reads as LF, and is never given the shortcut.
    assert outcome(patch) == outcome(re.sub(r"(?<!\r)\n", "\r\n", patch))


@pytest.mark.parametrize(
    ("hunks", "result"),
    [
        ("@@ ... @@\n-c\n+é<|user_cursor|>\n@@ ... @@\n-a\n+1\n+2\n", ("1\n2\nb\né\n", 8)),
        ("@@ ... @@\n-a\n+<|user_cursor|>1\n@@ ... @@\n-c\n+3\n", ("1\nb\n3\n", 0)),
        ("@@ ... @@\n-a\n@@ ... @@\n b\n-c\n+xy\n# ^[CURSOR_POSITION]\n", ("b\nxy\n", 3)),
    ],
)
def test_the_cursor_is_placed_in_the_whole_text(hunks, result):
    assert apply_patch(HEADER + hunks, "a\nb\nc\n") == result


def test_path_chooses_a_file_and_the_cursor_stays_in_its_own():
    assert apply_patch(TWO_FILES, "a\n", path="f") == ("b\n", None)
    assert apply_patch(TWO_FILES, "a\n", path="g") == ("c\n", 0)


@pytest.mark.parametrize(
    ("patch", "path", "message", "line"),
    [
        (TWO_FILES, None, "for 2 files", None),
        (TWO_FILES, "h", "does not name `h`", None),
        (HEADER + "@@ -9 +9 @@\n-a\n+b\n", None, "matches at lines 1, 3", 3),
        (HEADER + "-a\n+b\nx\n-a\n", None, "belong to no file", 5),
        (HEADER + " x = 1\n-a \n+b\n", None, "where line 3 has `a` (only whitespace", 3),
        (HEADER + "+b\n", None, "no line number", 3),
    ],
)
def test_a_patch_that_has_no_one_place_says_why(patch, path, message, line):
    with pytest.raises(PatchError) as caught:
        apply_patch(patch, "a\nx = 1\na\n", path=path)
    assert message in caught.value.message
    assert caught.value.line == line
