"""What we write loses nothing, and Zed's parser reads it."""

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edit_spec import (
    INLINE_CURSOR_MARKER,
    EditSpecError,
    ExampleSpec,
    RecentFile,
    encode_cursor_in_patch,
    extract_cursor_from_patch,
)

from ..support import strategies
from ..support.data import FRONT, RECORD, SOUND
from ..support.zed_parser import zed_outline


@given(strategies.specs)
def test_markdown_loses_nothing(spec):
    read = ExampleSpec.from_markdown(spec.to_markdown())
    assert read == spec
    assert read.to_json() == spec.to_json()


@given(strategies.specs)
def test_json_loses_nothing(spec):
    assert ExampleSpec.from_json(spec.to_json()) == spec
    assert ExampleSpec.from_dict(spec.to_dict()) == spec


@given(strategies.specs)
def test_zeds_parser_finds_the_same_name_headings_and_blocks(spec):
    def block(info, text):
        # Zed reads CRLF as LF, and a block always ends in a newline.
        return info, (text + "\n" * (text[-1:] not in "\n")).replace("\r\n", "\n")

    def recent(files):
        items = ((file.path, file.cursor_position) for file in files)
        return "".join(f"{path}\n" if at is None else f"{path}\t{at}\n" for path, at in items)

    wanted = []
    if spec.uncommitted_diff:
        wanted += [(2, "Uncommitted Diff"), block("diff", spec.uncommitted_diff)]
    for kind in ("Opened", "Viewed"):
        if files := getattr(spec, f"recently_{kind.lower()}_files"):
            wanted += [(2, f"Recently {kind} Files"), block("", recent(files))]
    wanted += [(2, "Edit History"), *[block("diff", spec.edit_history)] * bool(spec.edit_history)]
    wanted += [(2, "Cursor Position"), block(spec.cursor_path, spec.cursor_position)]
    wanted += [(2, "Expected Patch"), *(block("diff", patch) for patch in spec.expected_patches)]
    if spec.rejected_patch is not None:
        wanted += [(2, "Rejected Patch"), block("diff", spec.rejected_patch)]

    title, *found = zed_outline(spec.to_markdown().split("\n+++\n", 1)[1])
    assert title == (1, spec.name)
    if found[-2][0:2] == (2, "Extra Fields"):
        del found[-2:]
    assert found[-len(wanted) :] == wanted
    # In Reasoning, nothing may rename the example, open a section or make Zed refuse the file.
    assert not any(kind in (1, 2, 5, 6, None) for kind, _ in found[1 : -len(wanted)])


@given(strategies.texts_with_cursor(), st.sampled_from([None, "", "#", "//", "<!--", "^", "§"]))
def test_an_excerpts_cursor_comes_back(text_and_offset, prefix):
    text, offset = text_and_offset
    spec = ExampleSpec()
    spec.set_cursor_excerpt(text, offset, prefix)
    read = spec.cursor_excerpt()
    assert read.offset == offset
    if INLINE_CURSOR_MARKER in spec.cursor_position:
        assert read.text == text
    else:
        assert read.text.rstrip("\n") == text.rstrip("\n")


@given(strategies.patches_with_cursor())
def test_a_patchs_cursor_comes_back_and_encoding_is_idempotent(patch_and_offset):
    patch, offset = patch_and_offset
    encoded = encode_cursor_in_patch(patch, offset)
    assert extract_cursor_from_patch(encoded) == (patch, offset)
    assert encode_cursor_in_patch(encoded, offset) == encoded


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"cursor_path": ""}, "cursor_path"),
        ({"cursor_path": "a\nb"}, "cursor_path"),
        ({"cursor_path": "a "}, "cursor_path"),
        ({"cursor_position": ""}, "cursor_position"),
        ({"recently_opened_files": [RecentFile("a\tb")]}, "recently_opened_files[0].path"),
        ({"recently_viewed_files": [RecentFile("a", 2**64)]}, "recently_viewed_files[0]"),
        ({"expected_patches": ["", "\ud800"]}, "expected_patches[1]"),
        ({"extra": {"name": 1}}, "extra"),
        ({"extra": {"score": [float("nan")]}}, "score[0]"),
        ({"extra": {"score": {1}}}, "score"),
        ({"extra": {"score": {1: 2}}}, "score"),
        ({"tags": "python"}, "tags"),
        ({"rating": "Fine"}, "rating"),
    ],
)
def test_what_would_not_come_back_is_refused_by_name(fields, named):
    with pytest.raises(EditSpecError) as caught:
        attrs.evolve(ExampleSpec.from_dict(RECORD), **fields).to_markdown()
    assert named in caught.value.message


@given(
    st.just("x.y") | strategies.hard_text,
    st.just("main") | strategies.hard_text,
    st.none() | st.lists(st.sampled_from(['"a"', '"é #"', '""', '"\\t"', ",", ", ", ",\n", "\n"])),
)
def test_the_shortcut_for_the_usual_front_matter_agrees_with_tomllib(url, revision, tag_parts):
    tags = "" if tag_parts is None else f"tags = [{''.join(tag_parts)}]\n"

    def outcome(opening):
        front = f'{opening}\nrepository_url = "{url}"\nrevision = "{revision}"\n{tags}+++\n'
        try:
            return ExampleSpec.from_markdown(SOUND.replace(FRONT, front))
        except EditSpecError as error:
            return error.line

    # A space after the `+++` changes no meaning, and is never given the shortcut.
    assert outcome("+++") == outcome("+++ ")
