"""The diffs that we write apply, and are small."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edit_spec import PatchError, apply_patch, byte_offset, make_patch

PIECES = ["a", "b", "é", "\n", "\n", " ", "-- a/f", "++ b/f", "@@", "\\", "\f", "\u2028"]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@given(texts, texts, st.data())
def test_applying_it_gives_the_new_text_and_the_cursor(old, new, data):
    index = data.draw(st.none() | st.integers(0, len(new)))
    cursor = None if index is None else byte_offset(new, index)
    patch = make_patch(old, new, path="a b.py", cursor=cursor)
    assert apply_patch(patch, old) == (new, cursor if patch else None)
    assert (patch == "") == (old == new)


def changed_lines(old, new):
    patch = make_patch("".join(old), "".join(new))
    return sum(line.startswith(("-", "+")) for line in patch.split("\n"))


def test_lines_that_repeat_do_not_make_it_large():
    lines = [f"{n % 7}\n" for n in range(200)]
    assert changed_lines(lines, ["first\n", *lines, "last\n"]) == 2


def test_many_changes_in_a_long_text():
    old = [f"line {n}\n" for n in range(50_000)]
    assert (
        changed_lines(old, [line if n % 10 else "x" + line for n, line in enumerate(old)]) == 10_000
    )


@pytest.mark.parametrize(
    ("patch", "text", "cause"),
    [
        ("--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+z\n", "a\n", "exists already"),
        ("@@ -1 +1 @@\n-new\n+old\n", "old\n", "reversed"),
        ("Rename the variable.\n", "a\n", "not a unified diff"),
    ],
)
def test_what_does_not_apply_says_why(patch, text, cause):
    with pytest.raises(PatchError, match=cause):
        apply_patch(patch, text)
