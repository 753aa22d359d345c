"""The diffs that work on whole strings agree with the line diff."""

import random

import pytest

from edit_spec._patch.write import unified_hunks, write_hunks
from edit_spec._text.align import changes
from edit_spec._text.offsets import lines_with_ends
from edit_spec._text.spans import exact_spans, quick_spans

from ..support.generated import WIDE_WORDS, code, edited


def versions(seed):
    rng = random.Random(seed)
    old = new = code(rng, count := rng.choice([3, 600, 3000]), WIDE_WORDS)
    for _ in range(rng.randrange(6)):
        new = edited(rng, new, rng.choice([0, count, rng.randrange(count)]))
    return old[: rng.choice([None, None, -1])], new[: rng.choice([None, None, -1])]


@pytest.mark.parametrize("seed", range(60))
def test_spans_lead_to_the_new_text_and_hunks_are_those_of_the_whole_files(seed):
    old, new = versions(seed)
    for spans in (exact_spans(old, new), list(quick_spans(old, new))):
        text = old
        for start, stop, new_start, new_stop in reversed(spans):
            text = text[:start] + new[new_start:new_stop] + text[stop:]
        assert text == new
        assert len(spans) <= 11

    sides = lines_with_ends(old), lines_with_ends(new)
    assert unified_hunks(old, new) == write_hunks(*sides, changes(*sides))
