"""Finding where a hunk hangs over an excerpt's edge."""

from hypothesis import given
from hypothesis import strategies as st

from edit_spec._patch.overhang import _match_lengths

LINES = st.lists(st.sampled_from("ab"), max_size=12)


@given(LINES, LINES)
def test_the_linear_search_agrees_with_comparing_at_each_row(pattern, lines):
    assert _match_lengths(pattern, lines) == [
        max(size for size in range(len(pattern) + 1) if lines[row : row + size] == pattern[:size])
        for row in range(len(lines) + 1)
    ]
