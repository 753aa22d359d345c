"""`ExampleSpec` as a JSON record, and the small public helpers."""

import json
import pickle

import pytest

import edit_spec
from edit_spec import (
    CursorError,
    CursorText,
    EditEvent,
    EditSpecError,
    ExampleSpec,
    ParseError,
    PatchError,
    RecentFile,
    byte_offset,
    char_index,
    check_markdown,
)

from ..support.data import HEADER, RECORD, SOUND

NAN = float("nan")


def test_the_public_names_are_these():
    assert set(edit_spec.__all__) == {
        *["ExampleSpec", "RecentFile", "HumanFeedback", "CursorText", "EditEvent", "Finding"],
        *[
            "__version__",
            "check_paths",
            "rebase",
            "edit_examples",
            "Clones",
            "fix_spec",
            "make_patch",
            "update_markdown",
        ],
        *["EditSpecError", "ParseError", "CursorError", "PatchError", "byte_offset", "char_index"],
        *["extract_cursor_from_patch", "encode_cursor_in_patch", "apply_patch", "load_example"],
        *["read_examples", "write_examples", "check_markdown", "check_spec", "fix_markdown"],
        *["CURSOR_POSITION_MARKER", "INLINE_CURSOR_MARKER"],
    }


@pytest.mark.parametrize("gap", [None, NAN])
def test_gaps_of_an_export_are_absent(gap):
    optional = "tags reasoning recently_opened_files rejected_patch telemetry human_feedback rating"
    row = RECORD | dict.fromkeys([*optional.split(), "uncommitted_diff", "zed_version"], gap)
    assert ExampleSpec.from_dict(row).to_dict() == RECORD
    assert ExampleSpec.from_json(json.dumps(row)).to_dict() == RECORD


def test_floats_of_an_export_are_integers_and_booleans():
    files = ({"path": "a", "cursor_position": 120.0}, {"path": "b", "cursor_position": NAN})
    row = RECORD | {"recently_viewed_files": files, "uncommitted_diff_contains_edit_history": 1.0}
    spec = ExampleSpec.from_dict(row)
    assert spec.recently_viewed_files == [RecentFile("a", 120), RecentFile("b")]
    assert '120},{"path":"b"}],"uncommitted_diff_contains_edit_history":true' in spec.to_json()


def test_unknown_keys_keep_their_order_before_the_version():
    spec = ExampleSpec.from_dict({"qa": None} | RECORD | {"score": [{"é": 1.0}]})
    assert spec.to_json().endswith('"qa":null,"score":[{"é":1.0}],"zed_version":null}')


def test_the_older_expected_patch_key_is_read():
    row = {key: value for key, value in RECORD.items() if key != "expected_patches"}
    spec = ExampleSpec.from_dict(row | {"expected_patch": "p"})
    assert (spec.expected_patches, spec.extra) == (["p"], {})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"expected_patches": ["", "", 3]}, "expected_patches[2] must be a string"),
        ({"expected_patches": "p"}, "expected_patches must be a list"),
        ({"revision": None}, "revision is missing"),
        ({"rating": "positive"}, 'rating must be "Positive"'),
        ({"telemetry": []}, "telemetry must be an object"),
        ({"human_feedback": [{"message": "", "by": 1}]}, "human_feedback[0].by"),
        ({"recently_opened_files": [{}]}, "recently_opened_files[0].path is missing"),
        ({"recently_opened_files": [{"path": "", "cursor_position": -1}]}, "negative"),
        ({"recently_opened_files": [{"path": "", "cursor_position": 1.5}]}, "an integer"),
        ({"recently_opened_files": [{"path": "", "cursor_position": True}]}, "an integer"),
    ],
)
def test_a_bad_field_is_named(change, message):
    with pytest.raises(ParseError) as caught:
        ExampleSpec.from_dict(RECORD | change)
    assert message in caught.value.message


def test_bad_json_has_its_line_and_column():
    with pytest.raises(ParseError, match="invalid JSON") as caught:
        ExampleSpec.from_json('{\n "a": }')
    assert (caught.value.line, caught.value.column) == (2, 7)


@pytest.mark.parametrize(
    ("url", "owner"),
    [
        ("git@host:acme/shop.git", "acme"),
        ("https://host/acme/shop/", "acme"),
        ("ssh://git@host:22/acme/shop.git/", "acme"),
        ("https://host/acme/team/shop", "acme/team"),
    ],
)
def test_repo_name(url, owner):
    assert ExampleSpec(repository_url=url).repo_name() == (owner, "shop")


@pytest.mark.parametrize("url", ["", "shop", "https://host/shop", "git@host:shop.git"])
def test_a_url_without_an_owner_is_refused(url):
    with pytest.raises(EditSpecError, match="no owner and name"):
        ExampleSpec(repository_url=url).repo_name()


def test_filename():
    assert ExampleSpec(name='é :~^?*[\\@{/<>|".]}').filename() == "é" + "-" * 15 + ".]}"


def test_offsets_count_bytes():
    assert (byte_offset("é日a", 2), char_index("é日a", 5)) == (5, 2)
    cursor = CursorText("a\né日", 4)
    assert cursor.before == "a\né"
    assert cursor.after == "日"
    assert cursor.row == 1
    assert cursor.column == 2


@pytest.mark.parametrize(("offset", "cause"), [(-1, "outside"), (3, "outside"), (1, "inside")])
def test_an_offset_must_be_between_characters(offset, cause):
    with pytest.raises(CursorError, match=cause):
        char_index("é", offset)


def test_a_cursor_outside_the_added_lines_is_left_out_only_on_request():
    spec = ExampleSpec()
    pairs = [(HEADER + " a\n+b\n", 0), (HEADER + " a\n+b\n", 3)]
    with pytest.raises(CursorError, match="not in an added line"):
        spec.set_expected_patches_with_cursor_positions(pairs)
    spec.set_expected_patches_with_cursor_positions(pairs, strict=False)
    assert spec.expected_patches_with_cursor_positions() == [(pairs[0][0], None), pairs[1]]


def test_the_history_splits_into_one_event_for_each_file_section():
    history = (
        "diff --git a/f b/f\nindex 12..34 100644\n" + HEADER + "@@ -1 +1 @@\n-a\n+b\n"
        "// User accepted prediction:\n--- a/f\n+++ b/g h\n@@ ... @@\n b\n+c\n"
        "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+n\n\\ No newline at end of file\n"
        "--- a/old\n+++ /dev/null\n@@ -1 +0,0 @@\n-o\n"
    )
    assert ExampleSpec(edit_history=history).edit_events() == [
        EditEvent("f", "f", "@@ -1 +1 @@\n-a\n+b\n", False),
        EditEvent("g h", "f", "@@ ... @@\n b\n+c\n", True),
        EditEvent("new", "new", "@@ -0,0 +1 @@\n+n\n\\ No newline at end of file\n", False),
        EditEvent("old", "old", "@@ -1 +0,0 @@\n-o\n", False),
    ]
    assert ExampleSpec().edit_events() == []


def test_specs_and_findings_pickle():
    values = [ExampleSpec.from_markdown(SOUND), *check_markdown("# x"), CursorText("a", 1)]
    assert pickle.loads(pickle.dumps(values)) == values


@pytest.mark.parametrize("kind", [EditSpecError, ParseError, CursorError, PatchError])
def test_errors_pickle_whole(kind):
    error = pickle.loads(pickle.dumps(kind("why", path="a.md", line=2, column=3)))
    assert (type(error), str(error)) == (kind, "a.md:2:3: why")
    assert error.message == "why"
    assert error.path == "a.md"
    assert error.line == 2
    assert error.column == 3
