"""Hypothesis strategies, heavy in whatever Markdown, TOML or a diff could take for syntax."""

from hypothesis import strategies as st

from edit_spec import INLINE_CURSOR_MARKER, ExampleSpec, HumanFeedback, RecentFile, byte_offset
from edit_spec._formats.record import KEYS
from edit_spec._text.offsets import WHITESPACE

from .data import HEADER, SOUND

PIECES = [
    *"ab #`~*_<>[]()!&\\\"'-+=.:|^\t\0\f\v\x1c\x85\xa0\u2028\ufeffé日😀\r",
    *["\n"] * 8,
    *["\r\n", "\n\n", "    ", "```", "````", "~~~", "\n```\n", "\n   ```", "\r```", "\n+++\n"],
    *["# ", "\n## ", "\n## Expected Patch\n", "\n##### ", "\n---\n", "\n===\n", "\n> ", "\n- "],
    *["&amp;", "&#13;", "<!--", "-->", "<pre>", "[a]: b", "1. ", "[CURSOR_POSITION]"],
    *["// User accepted prediction:", INLINE_CURSOR_MARKER, 'repository_url = "x"'],
]
hard_text = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=12).map(
    "".join
)
paths = hard_text.map(
    lambda text: text.replace("\n", "").replace("\r", "").strip(WHITESPACE) or "f"
)
_json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | hard_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(hard_text, inner, max_size=3),
    max_leaves=5,
)
_json_objects = st.dictionaries(
    hard_text.filter(lambda key: key not in KEYS), _json_values, max_size=2
)
_recent_files = st.lists(
    st.builds(
        RecentFile,
        paths.map(lambda path: path.replace("\t", "")),
        st.none() | st.integers(0, 2**64 - 1),
    ),
    max_size=2,
)
specs = st.builds(
    ExampleSpec,
    name=hard_text,
    repository_url=hard_text,
    revision=hard_text,
    tags=st.lists(hard_text, max_size=2),
    reasoning=st.none() | hard_text,
    uncommitted_diff=hard_text,
    recently_opened_files=_recent_files,
    recently_viewed_files=_recent_files,
    uncommitted_diff_contains_edit_history=st.booleans(),
    cursor_path=paths,
    cursor_position=hard_text.filter(bool),
    edit_history=hard_text,
    expected_patches=st.lists(hard_text, max_size=3),
    rejected_patch=st.none() | hard_text,
    telemetry=st.none() | _json_objects,
    human_feedback=st.lists(st.builds(HumanFeedback, hard_text), max_size=2),
    rating=st.sampled_from([None, "Positive", "Negative"]),
    extra=_json_objects,
    zed_version=st.none() | hard_text,
)


@st.composite
def texts_with_cursor(draw):
    text = draw(hard_text.filter(lambda text: INLINE_CURSOR_MARKER not in text))
    return text, byte_offset(text, draw(st.integers(0, len(text))))


_line_texts = hard_text.map(lambda text: text.replace("\n", "").replace("\r", "")).filter(
    lambda text: INLINE_CURSOR_MARKER not in text and not text.startswith("++ ")
)


@st.composite
def patches_with_cursor(draw):
    """A patch with no marker, and an offset that is in one of its added lines."""
    lines = st.lists(st.tuples(st.sampled_from(" -+"), _line_texts), max_size=4)
    before, target, after = draw(lines), draw(_line_texts), draw(lines)
    rows = [sign + text for sign, text in [*before, ("+", target), *after]]
    rows.insert(draw(st.integers(0, len(rows))), "@@ ... @@")
    above = "".join(text + "\n" for sign, text in before if sign != "-")
    offset = len((above + target[: draw(st.integers(0, len(target)))]).encode())
    return HEADER + "\n".join(rows) + draw(st.sampled_from(["", "\n"])), offset


DIFF_ROWS = [
    *["--- a/f", "+++ b/f", "--- f", "+++ f", "--- /dev/null", "diff --git a/f b/f", "stray"],
    *["@@ -1,2 +1,2 @@", "@@ -1 +1 @@ f", "@@ ... @@", "@@ x", "\\ No newline at end of file"],
    *["", " a", " é", "-a", "-é", "+b", "+日", "+b\r", "#^[CURSOR_POSITION]", "rename from f"],
    *[f"{sign}é{INLINE_CURSOR_MARKER}b" for sign in ("+", "+", "+", "-", " ", "+++ ", "")],
    *["rename to g", "+" + INLINE_CURSOR_MARKER * 2],
]
rough_patches = st.builds(
    lambda header, rows, end: header + "\n".join(rows) + end,
    st.sampled_from(["", HEADER, HEADER + "@@ -1,2 +1,2 @@\n"]),
    st.lists(st.sampled_from(DIFF_ROWS), max_size=7),
    st.sampled_from(["", "\n"]),
)

# Few enough that lines repeat, and some look like a diff's own syntax once they have a sign.
_FILE_LINES = [
    "",
    "a",
    "b",
    "c = 1",
    "\tcafé",
    "日本語 😀",
    "-- x",
    "++ y",
    "@@",
    "```",
    "\\",
    "\f",
]
file_texts = st.builds(
    lambda lines, end: "\n".join(lines) + end,
    st.lists(st.sampled_from(_FILE_LINES), max_size=25),
    st.sampled_from(["", "\n", "\n"]),
)


@st.composite
def edits_of(draw, text):
    lines = text.split("\n")
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(lines)))
        new = draw(st.lists(st.sampled_from(_FILE_LINES), max_size=3))
        lines[start : start + draw(st.integers(0, 2))] = new
    return "\n".join(lines)


MISTAKES = [
    *["#  ^[CURSOR_POSITION]", "#      ^[CURSOR_POSITION]", "#<[CURSOR_POSITION]", "+é日"],
    *["def total(items):", "    return sum(prices)", "# a __b__ c", "prose", "<!-- note -->", ""],
    *["## Uncommitted Diff\n\n```diff\n" + HEADER + "@@ -1,9 +1,9 @@\n-a\n+b\n```\n", "```"],
    *["## Rejected Patch", "// User accepted prediction:", "@@ -1 +1 @@", "+a\r", "> q", "- i"],
]


@st.composite
def flawed_examples(draw):
    """The sound example, with some of the mistakes that people and editors make."""
    lines = SOUND.split("\n")
    if draw(st.booleans()):
        lines = [line.replace(INLINE_CURSOR_MARKER, "") for line in lines]
    for _ in range(draw(st.integers(0, 4))):
        lines.insert(draw(st.integers(4, len(lines))), draw(st.sampled_from(MISTAKES)))
    lines[0] = draw(st.sampled_from(["+++", "+++", "\ufeff+++", "\n+++", "+++ "]))
    return draw(st.sampled_from(["\n", "\n", "\r\n"])).join(lines)
