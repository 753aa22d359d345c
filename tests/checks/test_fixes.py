"""What `fix_markdown` changes and what it must keep."""

import contextlib

import attrs
import pytest
from hypothesis import assume, given

from edit_spec import (
    CursorError,
    ExampleSpec,
    ParseError,
    check_markdown,
    check_spec,
    fix_markdown,
    read_examples,
)
from edit_spec._checks.registry import RULES
from edit_spec._formats.record import key_meant_by

from ..support import strategies
from ..support.data import SAMPLES, SOUND, STRAY, changed, example

LEGACY = changed("(<|user_cursor|>)\n", "()\n#          ^[CURSOR_POSITION]\n")


@pytest.mark.parametrize("name", ["front-matter-layout", "name-markup", "legacy-patch-cursor"])
def test_a_rules_wrong_example_is_fixed_into_its_right_one(name):
    assert fix_markdown(example(RULES[name].wrong)) == example(RULES[name].right)


def test_only_what_is_at_fault_changes():
    prose = "\nProse  \n\n<!-- a comment -->\n\n* a\t\n"
    flawed = "\ufeff\n" + changed(" def total", "def total", LEGACY) + prose
    assert fix_markdown(flawed.replace("\n", "\r\n")) == SOUND + prose


@pytest.mark.parametrize(
    "text",
    [
        changed("-    pri\n", "#  ^[CURSOR_POSITION]\n-    pri\n", changed("<|user_cursor|>", "")),
        changed("#          ^", "#                ^", LEGACY),
        changed(" def total(items):", "def other():"),
        STRAY + "<!-- edit-spec: ignore stray-diff-line -->\n",
    ],
    ids=["into a context line", "past the end", "not in the excerpt", "ignored"],
)
def test_what_has_no_sure_repair_is_left(text):
    assert fix_markdown(text) == text
    assert not any(found.fixable for found in check_markdown(text))


@given(strategies.flawed_examples())
def test_fixing_is_idempotent_and_leaves_nothing_fixable(text):
    fixed = fix_markdown(text)
    assert fix_markdown(fixed) == fixed
    assert not any(found.fixable for found in check_markdown(fixed))
    assert (fixed != text) == any(found.fixable for found in check_markdown(text))


@given(strategies.flawed_examples())
def test_fixing_keeps_the_meaning(text):
    try:
        before = ExampleSpec.from_markdown(text)
    except ParseError:
        return
    after = ExampleSpec.from_markdown(fix_markdown(text))
    rules = {found.rule for found in check_markdown(text)}
    may_change = set()
    if "legacy-patch-cursor" in rules:
        may_change |= {"expected_patches", "rejected_patch"}
    if "hunk-counts" in rules:
        may_change |= {"uncommitted_diff"}
    if "stray-diff-line" in rules:
        may_change |= {"expected_patches", "rejected_patch", "uncommitted_diff", "edit_history"}
    else:
        with contextlib.suppress(CursorError):
            meant = before.expected_patches_with_cursor_positions()
            assert after.expected_patches_with_cursor_positions() == meant
    assert attrs.evolve(after, **{key: getattr(before, key) for key in may_change}) == before


@given(strategies.specs, strategies.texts_with_cursor(), strategies.patches_with_cursor())
def test_what_we_write_from_a_sound_record_has_no_errors(noise, excerpt, patch):
    assume(not any(map(key_meant_by, noise.extra)))  # A misspelt key is not sound.
    for sample in read_examples(SAMPLES):
        kept = ("name", "tags", "reasoning", "human_feedback", "extra", "zed_version")
        spec = attrs.evolve(sample, **{key: getattr(noise, key) for key in kept})
        rules = {found.rule for found in check_markdown(spec.to_markdown())}
        assert rules <= {"zed-cannot-check-out"}
        # These may be unsound, but then no more so for being written.
        spec.set_cursor_excerpt(*excerpt, "#")
        spec.set_expected_patches_with_cursor_positions([patch])
        as_record = {found.rule for found in check_spec(spec)}
        assert {found.rule for found in check_markdown(spec.to_markdown())} == as_record
