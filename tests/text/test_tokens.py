"""Tokens."""

from hypothesis import given
from hypothesis import strategies as st

from edit_spec._text.tokens import fine_tokens, tokens, visible_tokens

CODE = "HTTPPrice_x2Y >>>= größeÄb\r\n\n\t...."


def test_the_three_kinds():
    assert tokens(CODE) == [
        "HTTPPrice_x2Y",
        " ",
        ">>>=",
        " ",
        "größeÄb",
        "\r\n\n",
        "\t",
        "...",
        ".",
    ]
    visible = ["HTTP", "Price", "_", "x2", "Y", ">>>=", "größe", "Äb", "...", "."]
    assert visible_tokens(CODE) == [each for each in fine_tokens(CODE) if each.strip()] == visible


@given(st.text("aAB1_ .>=\n\x1c"))
def test_the_quick_patterns_for_ascii_agree_with_the_general_ones(text):
    for split in (tokens, fine_tokens, visible_tokens):
        assert [*split(text), "→"] == split(text + "→")
    assert "".join(fine_tokens(text)) == text
