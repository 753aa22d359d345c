"""`load_example`."""

import pytest

from edit_spec import CursorError, ExampleSpec, PatchError, load_example

from ..support.data import HEADER, URL

EDIT = HEADER + "@@ -1 +1 @@\n-a\n+b\n"


def load(files, path="f", excerpt="b<|user_cursor|>", **fields):
    spec = ExampleSpec(repository_url=URL, cursor_path=path, cursor_position=excerpt, **fields)
    return load_example(spec, files.get)


def test_the_uncommitted_diff_comes_before_the_history():
    history = HEADER + "-b\n+é\n+日b\n"
    assert load({"f": "a\n"}, uncommitted_diff=EDIT, edit_history=history) == ("é\n日b\n", 7)


def test_a_history_that_the_uncommitted_diff_holds_is_not_applied_twice():
    fields = {"uncommitted_diff": EDIT, "edit_history": EDIT}
    assert load({"f": "a\n"}, **fields, uncommitted_diff_contains_edit_history=True) == ("b\n", 1)


def test_files_are_created_deleted_and_renamed():
    history = (
        "--- a/f\n+++ /dev/null\n-old\n"
        "--- /dev/null\n+++ b/new file\n+a\n"
        "diff --git a/new file b/café\nrename from new file\nrename to café\n"
        '--- "a/caf\\303\\251"\n+++ b/f\n-a\n+b\n'
    )
    assert load({"f": "old\n"}, edit_history=history) == ("b\n", 1)
    with pytest.raises(PatchError, match="no file `café`"):
        load({"f": "old\n"}, "café", edit_history=history)


def test_a_path_is_tried_without_the_repositorys_name_first():
    assert load({"f": "b1", "shop/f": "b2"}, "shop/f").text == "b1"
    assert load({"shop/f": "b2"}, "shop/f").text == "b2"


def test_crlf_and_a_bom_read_as_in_an_editor():
    assert load({"f": "\ufeffa\r\nc\r\n"}, edit_history=EDIT) == ("b\nc\n", 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\n", "is not in `f`"), ("b\nb\n", "more than once, first at lines 1 and 2")],
)
def test_the_excerpt_must_occur_once(text, message):
    with pytest.raises(CursorError, match=message):
        load({"f": text})


def test_an_error_names_the_field_and_its_line():
    with pytest.raises(PatchError, match=r"^line 3: edit_history: in `f`, the hunk does not match"):
        load({"f": "x\n"}, edit_history=EDIT)


@pytest.mark.parametrize("path", ["../f", "/f", "shop/../../f"])
def test_a_path_out_of_the_repository_is_never_read(path):
    spec = ExampleSpec(repository_url=URL, cursor_path=path, cursor_position="<|user_cursor|>")
    with pytest.raises(PatchError, match="leads out"):
        load_example(spec, pytest.fail)
